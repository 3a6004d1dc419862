//! Envoys outside Istio, and `xdscope serve`.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::process::{Process, free_port};
use xdscope_sandbox::wait;

use crate::command::{command, xdscope_yaml};

/// What `xdscope bootstrap` prints with these flags, with the example listener on a free port.
pub fn bootstrap(flags: &str) -> Result<Value> {
    xdscope_yaml(&format!("bootstrap --admin {} --example-listener 0 {flags}", free_port()?))
}

/// A ready Envoy with two workers. The module is at `xdscope.wasm` in its working folder.
pub fn start(bootstrap: &Value) -> Result<(Envoy, tempfile::TempDir)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("xdscope.wasm"), xdscope::deploy::module::BYTES)?;
    let mut envoy = Envoy::start(folder.path(), bootstrap, 2, &[])?;
    envoy.wait_until_ready(60)?;
    Ok((envoy, folder))
}

pub struct Serve {
    pub process: Process,
    pub address: String,
}

impl Serve {
    pub fn start(folder: &Path, flags: &str) -> Result<Self> {
        let mut serve = command(&format!("serve {flags}"));
        let process = Process::start(serve.current_dir(folder), &folder.join("serve.log"))?;
        let address = wait::until(30, || {
            let log = process.log();
            let line = log.lines().find_map(|line| line.strip_prefix("Serving ADS and ECDS on "));
            line.map(str::to_owned).context(log)
        })?;
        Ok(Self { process, address })
    }

    pub fn tcp_address(&self) -> Result<SocketAddr> {
        Ok(self.address.parse()?)
    }

    pub fn expect_output(&self, text: &str) -> Result<()> {
        wait::until(30, || {
            let log = self.process.log();
            ensure!(log.contains(text), "{text:?} is not in:\n{log}");
            Ok(())
        })
    }
}
