//! A real mesh without a cluster: Kubernetes's API server, istiod, and pilot-agent around Envoy.
//! There is no kubelet, so a pod is an object in the API and an agent that [`Mesh::run`] starts.

pub mod ambient;
pub mod bridge;
pub mod downloads;
pub mod istiod;
mod kubelet;
pub mod kubernetes;
pub mod load;
pub mod network;
mod programs;
pub mod proxy;
pub mod queue;
pub mod registry;
pub mod workload;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xdscope_sandbox::process::Process;

use crate::command::{binary, repository, succeed, xdscope};
use downloads::Downloads;
use istiod::Istiod;
use kubernetes::Kubernetes;
use network::Network;
pub use programs::istio_file;
use programs::program;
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

    /// Makes a workload's pod, without starting its proxy.
    pub fn create(&self, workload: Workload) -> Result<Proxy> {
        Proxy::create(&self.network, &self.kubernetes, self.folder.join(workload.id()), workload)
    }

    /// Starts a workload's proxy, and returns once it is ready.
    pub fn run(&self, workload: Workload) -> Result<Proxy> {
        let mut proxy = self.create(workload)?;
        proxy.start()?;
        Ok(proxy)
    }

    /// What `xdscope manifest` prints for these flags, with a quick poll and, unless they name
    /// another source, the module over HTTP.
    pub fn manifest(&self, flags: &str) -> Result<String> {
        let mut flags = flags.to_owned();
        if !flags.contains("--module-") && !flags.contains("--inline") {
            flags += &format!(" --module-url {}", self.downloads.url(downloads::MODULE));
        }
        if !flags.contains("--poll-interval") {
            flags += " --poll-interval 1s";
        }
        xdscope(&format!("manifest {flags}"))
    }

    pub fn install(&self, flags: &str) -> Result<()> {
        let manifest = self.manifest(flags)?;
        if flags.contains("--inline") {
            self.apply_on_server(&manifest)
        } else {
            self.apply(&manifest)
        }
    }

    pub fn uninstall(&self, flags: &str) -> Result<()> {
        self.delete(&self.manifest(flags)?)
    }

    /// Returns once istiod has pushed the change.
    pub fn apply(&self, yaml: &str) -> Result<()> {
        self.istiod.await_push(|| self.kubernetes.apply(yaml))
    }

    /// Like `apply`, for objects that hold the module.
    pub fn apply_on_server(&self, yaml: &str) -> Result<()> {
        self.istiod.await_push(|| self.kubernetes.feed("apply --server-side", yaml).map(drop))
    }

    /// Returns once istiod has pushed the change.
    pub fn delete(&self, yaml: &str) -> Result<()> {
        self.istiod.await_push(|| self.kubernetes.feed("delete", yaml).map(drop))
    }

    /// The command, with a kubectl that reaches istiod and these proxies. The arguments are split
    /// at spaces.
    pub fn xdscope(&self, arguments: &str, proxies: &[&Proxy]) -> Result<Command> {
        let mut command = self.with_kubelet(binary(), proxies)?;
        command.args(arguments.split_whitespace());
        Ok(command)
    }

    /// A line for the shell, which finds `xdscope` and such a kubectl.
    pub fn shell(&self, line: &str, proxies: &[&Proxy]) -> Result<Command> {
        let mut command = self.with_kubelet("sh".into(), proxies)?;
        command.args(["-c", &format!(r#"PATH=$PATH:${{0%/*}}; {line}"#)]).arg(binary());
        Ok(command)
    }

    fn with_kubelet(&self, name: PathBuf, proxies: &[&Proxy]) -> Result<Command> {
        let path = kubelet::stand_in(&self.folder, &self.kubernetes, proxies)?;
        let mut command = program(name, &self.folder);
        command.env("PATH", path);
        // In the mesh's own folder, `POD.NAMESPACE` would name the folder of that proxy's files.
        command.current_dir(self.folder.join("kubelet"));
        Ok(command)
    }

    /// Runs one of Kubernetes's programs beside the control plane.
    pub fn start_program(&self, name: &str, arguments: &str) -> Result<Process> {
        let log = self.folder.join(format!("{name}.log"));
        Process::start(program(name, &self.folder).args(arguments.split_whitespace()), &log)
    }

    pub fn helm(&self, arguments: &str) -> Result<String> {
        succeed(program("helm", &self.folder).args(arguments.split_whitespace()))
    }

    pub fn istioctl(&self, arguments: &str) -> Command {
        let mut command = program("istioctl", &self.folder);
        command.args(arguments.split_whitespace());
        command
    }
}
