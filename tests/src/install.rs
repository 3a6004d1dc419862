//! Sidecars that get xdscope from what `xdscope manifest` prints.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use serde_json::Value;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::sidecar::{Control, MODULE_FILE, Options, Sidecar};

use crate::command::xdscope_yaml;
use crate::expect::Expect as _;

/// The EnvoyFilter for namespace `shop`, with these further flags.
pub fn manifest(flags: &str) -> Result<Value> {
    xdscope_yaml(&format!("manifest -n shop --module-file {MODULE_FILE} {flags}"))
}

/// The plugin config of each of a manifest's extensions.
pub fn plugin_configs(manifest: &mut Value) -> impl Iterator<Item = &mut Value> {
    let patches = manifest["spec"]["configPatches"].as_array_mut().into_iter().flatten();
    let extensions = patches.filter(|patch| patch["applyTo"] == "EXTENSION_CONFIG");
    extensions.map(|patch| &mut patch["patch"]["value"]["typed_config"]["config"])
}

/// The control plane of a sidecar that has the built module in its folder.
pub fn new_control(options: Options) -> Result<Control> {
    Control::new(options, xdscope::deploy::module::BYTES)
}

/// A proxy whose stats matcher also has what `xdscope prometheus stats-matcher` prints.
pub fn with_wider_stats() -> Result<Options> {
    let regexes =
        xdscope_yaml("prometheus stats-matcher")?["proxyStatsMatcher"]["inclusionRegexps"].take();
    Ok(Options { extra_stats: serde_json::from_value(regexes)?, ..Options::default() })
}

/// A sidecar that fails its test if, by the end, Envoy has died or a VM has trapped.
pub struct Watched(pub Sidecar);

impl Watched {
    /// The default sidecar.
    pub fn start(flags: &str) -> Result<Self> {
        Self::launch(new_control(Options::default())?, flags)
    }

    /// Returns once the watcher has read every document.
    pub fn launch(mut control: Control, flags: &str) -> Result<Self> {
        control.mesh.envoy_filters = vec![manifest(flags)?];
        let watched = Self(control.launch()?);
        watched.expect(40, &["check_known{check=route_missing_cluster} = 1"])?;
        Ok(watched)
    }

    /// A connection from outside to the pod's `port`, captured by `virtualInbound`.
    pub fn inbound(&self, port: u16) -> Result<Connection> {
        let virtual_inbound = self.envoy.listener_address("virtualInbound")?;
        Connection::captured(virtual_inbound, ([127, 1, 0, 1], port).into())
    }

    /// Pushes the manifest again with other flags.
    pub fn reconfigure(&mut self, flags: &str) -> Result<()> {
        let manifest = manifest(flags)?;
        self.control.push(|mesh| mesh.envoy_filters = vec![manifest])
    }
}

impl Deref for Watched {
    type Target = Sidecar;

    fn deref(&self) -> &Sidecar {
        &self.0
    }
}

impl DerefMut for Watched {
    fn deref_mut(&mut self) -> &mut Sidecar {
        &mut self.0
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let log = self.envoy.process.log();
        let lines = log.lines().filter(|line| !line.contains("eprecated"));
        let tail: Vec<&str> = lines.rev().take(15).collect();
        eprintln!("The end of Envoy's log, last line first:\n{}", tail.join("\n"));
        if !std::thread::panicking() {
            self.envoy.process.ensure_running().expect("Envoy is still running");
            assert!(!log.contains("RuntimeError") && !log.contains("panicked"), "a VM trapped");
        }
    }
}
