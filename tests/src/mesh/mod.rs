//! A real mesh without a cluster: Kubernetes's API server, istiod, and pilot-agent around Envoy.
//! There is no kubelet, so a pod is an object in the API and an agent that [`Mesh::run`] starts.

pub mod downloads;
pub mod istiod;
pub mod kubernetes;
pub mod load;
pub mod network;
pub mod proxy;
pub mod registry;
pub mod workload;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::command::{repository, xdscope};
use downloads::Downloads;
use istiod::Istiod;
use kubernetes::Kubernetes;
use network::Network;
use proxy::Proxy;
use workload::Workload;

/// Fields drop in order, so istiod goes before the API server that it watches.
pub struct Mesh {
    pub istiod: Istiod,
    pub kubernetes: Kubernetes,
    pub downloads: Downloads,
    pub network: Network,
    /// Holds every program's log, and stays after the test.
    pub folder: PathBuf,
}

impl Mesh {
    /// Moves the calling thread into a network of its own, and starts a control plane there.
    pub fn start(name: &str) -> Result<Self> {
        Self::start_with(name, |_, _| Ok(()))
    }

    /// `prepare` runs before istiod does, and may add to its command.
    pub fn start_with(
        name: &str,
        prepare: impl FnOnce(&Kubernetes, &mut Command) -> Result<()>,
    ) -> Result<Self> {
        let folder = repository().join("build/istio").join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder)?;
        eprintln!("The logs are in {}", folder.display());
        let network = Network::isolate()?;
        let kubernetes = Kubernetes::start(&folder)?;
        let istiod = Istiod::start(&folder, |command| prepare(&kubernetes, command))?;
        Ok(Self { istiod, kubernetes, downloads: Downloads::serve(&network)?, network, folder })
    }

    /// Starts a workload's proxy, and returns once it is ready.
    pub fn run(&self, workload: Workload) -> Result<Proxy> {
        let mut proxy = Proxy::create(self, workload)?;
        proxy.start()?;
        Ok(proxy)
    }

    /// What `xdscope manifest` prints for these flags, with a quick poll and, unless they name
    /// another source, the module over HTTP.
    pub fn manifest(&self, flags: &str) -> Result<String> {
        let mut flags = flags.to_owned();
        if !flags.contains("--module-") {
            flags += &format!(" --module-url {}", self.downloads.url(downloads::MODULE));
        }
        if !flags.contains("--poll-interval") {
            flags += " --poll-interval 1s";
        }
        xdscope(&format!("manifest {flags}"))
    }

    pub fn install(&self, flags: &str) -> Result<()> {
        self.apply(&self.manifest(flags)?)
    }

    pub fn uninstall(&self, flags: &str) -> Result<()> {
        self.delete(&self.manifest(flags)?)
    }

    /// Returns once istiod has pushed the change.
    pub fn apply(&self, yaml: &str) -> Result<()> {
        self.istiod.await_push(|| self.kubernetes.apply(yaml))
    }

    /// Returns once istiod has pushed the change.
    pub fn delete(&self, yaml: &str) -> Result<()> {
        self.istiod.await_push(|| self.kubernetes.feed("delete", yaml).map(drop))
    }

    pub fn istioctl(&self, arguments: &str) -> Command {
        let mut command = program("istioctl", &self.folder);
        command.args(arguments.split_whitespace());
        command
    }
}

/// A program that sees none of the user's clusters, proxies or credentials.
fn program(name: &str, folder: &std::path::Path) -> Command {
    let mut command = Command::new(name);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.current_dir(folder).env("HOME", folder).env("KUBECONFIG", folder.join("kubeconfig"));
    // With any other value, Istio's programs probe the clouds' metadata addresses.
    command.env("CLOUD_PLATFORM", "none");
    command
}

fn provided(variable: &str) -> Result<PathBuf> {
    let path = std::env::var_os(variable).map(PathBuf::from);
    path.with_context(|| format!("${variable} is not set; run this through scripts/test-istio"))
}

/// A file in Istio's source.
pub fn istio_file(path: &str) -> Result<PathBuf> {
    Ok(provided("ISTIO_SOURCE")?.join(path))
}
