//! A workload on a host of its own: pilot-agent, its Envoy, and an application behind them.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use xdscope_sandbox::http::{self, Connection};
use xdscope_sandbox::process::Process;
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::{upstream, wait};

use super::kubernetes::Kubernetes;
use super::network::{Host, Network, SERVICE_RANGE};
use super::programs::{istio_file, program, provided};
use super::registry;
use super::workload::{Kind, Workload};
use crate::expect::Expect;

/// Where every application serves HTTP, and where it echoes.
pub const HTTP_PORT: u16 = 8080;
pub const ECHO_PORT: u16 = 9000;
pub const DRAIN_SECONDS: u64 = 4;

/// The agent keeps modules under /var/lib, so each gets a private one. Unlike `unshare --fork`,
/// this leaves the agent as our own child.
const WITH_OWN_VAR_LIB: &str = r#"mount --bind var/lib /var/lib && exec "$@""#;

pub struct Proxy {
    pub workload: Workload,
    pub host: Host,
    pub(super) folder: PathBuf,
    starts: usize,
    agent: Option<Process>,
}

impl Proxy {
    /// Does all that comes before a pod's containers start.
    pub(super) fn create(
        network: &Network,
        kubernetes: &Kubernetes,
        folder: PathBuf,
        workload: Workload,
    ) -> Result<Self> {
        let host = network.add_host()?;
        let token = workload.register(kubernetes, host.ip)?;
        let root = wait::until(120, || {
            let namespace = &workload.namespace;
            let field = r"jsonpath={.data.root-cert\.pem}";
            kubernetes.kubectl(&format!("get cm istio-ca-root-cert -n {namespace} -o {field}"))
        })?;
        let proxy = Self::with_credentials(host, folder, workload, &token, &root)?;
        proxy.capture_traffic()?;
        Ok(proxy)
    }

    /// For a pod that the API server already has.
    pub fn with_credentials(
        host: Host,
        folder: PathBuf,
        workload: Workload,
        token: &str,
        root: &str,
    ) -> Result<Self> {
        let proxy = Self { workload, host, folder, starts: 0, agent: None };
        proxy.write_file("/var/run/secrets/tokens/istio-token", token.trim().as_bytes())?;
        proxy.write_file("/var/run/secrets/istio/root-cert.pem", root.as_bytes())?;
        Ok(proxy)
    }

    /// Redirects traffic to Envoy as Istio's iptables rules do. Envoy itself connects to the
    /// application from 127.0.0.6, and those connections are let through.
    fn capture_traffic(&self) -> Result<()> {
        let Self { host, .. } = self;
        host.redirect(&format!("-d {SERVICE_RANGE}"), 15001)?;
        let applications = [
            (HTTP_PORT, host.enter(upstream::http)?),
            (ECHO_PORT, host.enter(|| upstream::serve(upstream::echo))?),
        ];
        for (port, application) in applications {
            let inbound = format!("-d {} --dport {port}", host.ip);
            host.redirect(&inbound, 15006)?;
            host.redirect(&format!("{inbound} -s 127.0.0.6"), application.port())?;
        }
        Ok(())
    }

    /// Puts a file where the proxy sees it. Only /var/lib is its own at the absolute path.
    pub fn write_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(path.trim_start_matches('/'));
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        Ok(std::fs::write(path, bytes)?)
    }

    /// Starts or restarts the agent, and returns how long it took to be ready.
    pub fn start(&mut self) -> Result<Duration> {
        self.launch()?;
        let began = Instant::now();
        let agent = self.agent.as_mut().context("the agent is not running")?;
        let ready = format!("http://{}:15021/healthz/ready", self.host.ip);
        // This polls more often than `wait::until` does, because a benchmark reports the time.
        while let Err(error) = http::get(&ready) {
            agent.ensure_running().with_context(|| self.workload.id())?;
            ensure!(
                began.elapsed().as_secs() < 180,
                "{} is not ready: {error}",
                self.workload.id()
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(began.elapsed())
    }

    /// Like `start`, without waiting. As in a new pod, the module cache is empty.
    pub fn launch(&mut self) -> Result<()> {
        self.stop()?;
        let cache = self.folder.join("var/lib/istio/data");
        let _ = std::fs::remove_dir_all(&cache);
        std::fs::create_dir_all(cache)?;
        std::fs::create_dir_all(self.folder.join("etc/istio/proxy"))?;
        self.starts += 1;
        let (mut command, log) = (self.command()?, format!("agent-{}.log", self.starts));
        self.agent =
            Some(self.host.enter(|| Process::start(&mut command, &self.folder.join(log)))?);
        Ok(())
    }

    pub fn stop(&mut self) -> Result<()> {
        self.agent = None;
        // Envoy is the agent's child, and may hold its ports a moment longer.
        wait::until(30, || {
            ensure!(self.admin("/server_info").is_err(), "Envoy is still running");
            Ok(())
        })
    }

    fn command(&self) -> Result<Command> {
        let Workload { name, namespace, kind, release, labels, variables, drain_seconds, workers } =
            &self.workload;
        let node_type = match kind {
            Kind::Sidecar | Kind::VirtualMachine => "sidecar",
            Kind::Gateway => "router",
            Kind::Waypoint => "waypoint",
        };
        let config = json!({
            "binaryPath": provided(release.envoy_variable())?,
            "discoveryAddress": format!("{}:15012", self.host.control_plane()),
            "drainDuration": format!("{drain_seconds}s"),
            "concurrency": workers,
        });
        let mut command = program("unshare", &self.folder);
        command.args(["--mount", "sh", "-c", WITH_OWN_VAR_LIB, "sh", "pilot-agent", "proxy"]);
        command.args([node_type, "--domain", &format!("{namespace}.svc.cluster.local")]);
        let template = istio_file("tools/packaging/common/envoy_bootstrap.json")?;
        // Only Istio's own build of Envoy has this extension, and a waypoint cannot turn it off.
        let template =
            std::fs::read_to_string(template)?.replace("if .metadata_discovery", "if false");
        self.write_file("/bootstrap.tmpl", template.as_bytes())?;
        command.args(["--templateFile", "bootstrap.tmpl"]);
        command.envs([
            ("PROXY_CONFIG", config.to_string().as_str()),
            ("ISTIOD_SAN", "istiod.istio-system.svc"),
            ("POD_NAME", name),
            ("POD_NAMESPACE", namespace),
            ("SERVICE_ACCOUNT", "default"),
            ("INSTANCE_IP", &self.host.ip.to_string()),
            ("ISTIO_META_CLUSTER_ID", "Kubernetes"),
            ("ISTIO_META_ISTIO_VERSION", release.version()),
            ("ISTIO_METAJSON_LABELS", &json!(labels).to_string()),
            ("PEER_METADATA_DISCOVERY", "false"),
            ("WASM_INSECURE_REGISTRIES", &registry::addresses().join(",")),
        ]);
        command.envs(variables);
        Ok(command)
    }

    pub fn admin(&self, path: &str) -> Result<String> {
        self.host.enter(|| http::get(&format!("http://127.0.0.1:15000{path}")))
    }

    /// One of Envoy's own counters or gauges; 0 until it is first used.
    pub fn stat(&self, name: &str) -> Result<u64> {
        let stats = self.admin("/stats")?;
        let value = stats.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        Ok(value.map_or(Ok(0), str::parse)?)
    }

    /// How often a listener has been added, replaced or removed.
    pub fn listener_changes(&self) -> Result<u64> {
        let stat = |change| self.stat(&format!("listener_manager.listener_{change}"));
        ["added", "modified", "removed"].into_iter().map(stat).sum()
    }

    pub fn envoy_process_id(&self) -> Result<u32> {
        let agent = self.agent.as_ref().context("it was stopped")?.id();
        let threads = std::fs::read_dir(format!("/proc/{agent}/task"))?.flatten();
        let mut children =
            threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
        children.find_map(|id| id.trim().parse().ok()).context("the agent has no child")
    }

    /// Port 15020 is the agent's merged scrape, and 15090 is Envoy's own.
    pub fn scrape(&self, port: u16) -> Result<Scrape> {
        Ok(Scrape::parse(&http::get(&format!("http://{}:{port}/stats/prometheus", self.host.ip))?))
    }

    /// A connection that this workload's application opens.
    pub fn connect(&self, address: &str) -> Result<Connection> {
        let address: SocketAddr = address.parse()?;
        self.host.enter(|| Connection::open(address))
    }

    /// The agent's and Envoy's output since the last start.
    pub fn log(&self) -> String {
        self.agent.as_ref().map(Process::log).unwrap_or_default()
    }

    /// The agent ends when Envoy does, so a live one means that Envoy has not crashed.
    pub fn ensure_unharmed(&mut self) -> Result<()> {
        let id = self.workload.id();
        self.agent.as_mut().context("it was stopped")?.ensure_running().context(id.clone())?;
        http::get(&format!("http://{}:15021/healthz/ready", self.host.ip))?;
        let log = self.log();
        let trap = log.lines().find(|l| l.contains("RuntimeError") || l.contains("panicked"));
        ensure!(trap.is_none(), "a VM of {id} trapped: {trap:?}");
        Ok(())
    }
}

impl Expect for Proxy {
    fn metrics(&self) -> Result<Scrape> {
        self.scrape(15020)
    }
}
