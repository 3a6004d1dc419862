//! A proxy in Kubernetes, reached through `kubectl`. No shell is involved.

use std::io::{BufRead as _, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow, bail, ensure};
use xdscope_core::admin::without_key_material;

use super::admin::Admin;
use super::budget::MAX_DOCUMENT_BYTES;
use super::evidence::Evidence;
use super::need::Need;
use super::origin::{Origin, Pod, PodOptions};
use super::{document, live};

const POD_KINDS: [&str; 3] = ["pod", "pods", "po"];
const WORKLOAD_KINDS: [&str; 8] = [
    "deploy",
    "deployment",
    "deployments",
    "deployment.apps",
    "sts",
    "statefulset",
    "ds",
    "daemonset",
];

/// Ends the process when dropped.
struct Kubectl(Child);

impl Drop for Kubectl {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Pod {
    /// `None` when the source does not name a Kubernetes workload.
    pub(super) fn parse(source: &str, options: &PodOptions) -> Option<Result<Self>> {
        let (kind, name) = source.split_once('/')?;
        if !POD_KINDS.contains(&kind) && !WORKLOAD_KINDS.contains(&kind) {
            return None;
        }
        let mut names = [name, &options.container].into_iter().chain(options.namespace.as_deref());
        Some(match names.find(|name| !is_kubernetes_name(name)) {
            None => Ok(Self { resource: source.to_owned(), options: options.clone() }),
            Some(name) => Err(anyhow!(
                "cannot read {source}: {name:?} is not a Kubernetes name; use lower-case letters, \
                 digits, '-' and '.', as `kubectl get pods` shows them"
            )),
        })
    }

    /// Where admin cannot be reached, the log alone may still say why.
    pub(super) fn read(
        mut self,
        timeout: Duration,
        need: Need,
        errors: &mut Vec<Error>,
    ) -> Option<Evidence> {
        let label = self.resource.clone();
        let read = match self.options.admin_port {
            Some(port) => self.forward(port, timeout).and_then(|(_forwarding, admin)| {
                live::read(&mut |path| admin.get(path), &label, need, errors)
            }),
            None => live::read(&mut |path| self.ask_admin(path, timeout), &label, need, errors),
        };
        let mut evidence = read.map_err(|error| errors.push(error)).ok();
        // These two only add detail: old agents have no such flag, and logs may be forbidden.
        let wants_log = evidence.is_some() || need != Need::Trace;
        let container = self.options.container.as_str();
        let log = wants_log
            .then(|| self.run(&["logs", &self.resource, "-c", container, "--tail=5000"], timeout));
        let has_agent = evidence.is_some() && self.options.admin_port.is_none();
        let metrics = (has_agent && need != Need::Trace)
            .then(|| self.ask_agent(&["--debug-port=15020", "GET", "stats/prometheus"], timeout));
        for bytes in log.into_iter().chain(metrics).flatten() {
            for part in document::read("", bytes).into_iter().flatten() {
                evidence.get_or_insert_default().absorb(part);
            }
        }
        evidence.map(|evidence| Evidence { label, origin: Origin::Pod(self), ..evidence })
    }

    fn ask_admin(&mut self, path: &'static str, timeout: Duration) -> Result<Vec<u8>> {
        let answer = self.ask_agent(&["GET", path.trim_start_matches('/')], timeout)?;
        self.keep_to_the_pod_in(&answer);
        Ok(answer)
    }

    /// For a workload kubectl picks a pod anew each time, and samples of two would not compare.
    fn keep_to_the_pod_in(&mut self, dump: &[u8]) {
        let Some((kind, workload)) = self.resource.split_once('/') else { return };
        let mut snapshot = xdscope_core::snapshot::Snapshot::default();
        if !POD_KINDS.contains(&kind)
            && xdscope_core::admin::dump::read_sections(dump, &mut snapshot).is_ok()
            && let Some(node) = snapshot.node_id()
            && node.name.starts_with(workload)
            && is_kubernetes_name(node.name)
        {
            self.resource = format!("pod/{}", node.name);
        }
    }

    fn ask_agent(&self, request: &[&str], timeout: Duration) -> Result<Vec<u8>> {
        let exec = ["exec", &self.resource, "-c", &self.options.container];
        self.run(&[&exec[..], &["--", "pilot-agent", "request"], request].concat(), timeout)
    }

    fn spawn(&self, arguments: &[&str]) -> Result<Kubectl> {
        let (own, remote) = arguments
            .split_at(arguments.iter().position(|a| *a == "--").unwrap_or(arguments.len()));
        let mut command = Command::new("kubectl");
        command.args(own);
        command.args(self.options.namespace.iter().flat_map(|namespace| ["-n", namespace]));
        command.args(self.options.context.iter().map(|context| format!("--context={context}")));
        command.args(remote).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().map_err(|error| {
            anyhow!("kubectl did not start ({error}); put it on PATH, or name saved files")
        })?;
        Ok(Kubectl(child))
    }

    fn run(&self, arguments: &[&str], timeout: Duration) -> Result<Vec<u8>> {
        let mut kubectl = self.spawn(arguments)?;
        let complaints = read_in_background(kubectl.0.stderr.take(), 64 << 10);
        let output = read_in_background(kubectl.0.stdout.take(), MAX_DOCUMENT_BYTES + 1);
        let Ok(output) = output.recv_timeout(timeout) else {
            bail!("kubectl gave no whole answer in time; check the cluster, or raise --timeout");
        };
        ensure!(
            output.len() as u64 <= MAX_DOCUMENT_BYTES,
            "the answer is over the limit of {} MiB; save it in parts",
            MAX_DOCUMENT_BYTES >> 20
        );
        if !kubectl.0.wait()?.success() {
            return Err(failure(&complaints));
        }
        Ok(output)
    }

    fn forward(&self, port: u16, timeout: Duration) -> Result<(Kubectl, Admin)> {
        let ports = format!(":{port}");
        let mut kubectl =
            self.spawn(&["port-forward", &self.resource, &ports, "--address=127.0.0.1"])?;
        let complaints = read_in_background(kubectl.0.stderr.take(), 64 << 10);
        let stdout = kubectl.0.stdout.take().context("kubectl has no stdout")?;
        let (sender, announced) = channel();
        // It logs each connection as well, and would die of a closed pipe.
        std::thread::spawn(move || {
            for line in BufReader::new(stdout).lines().map_while(Result::ok) {
                let address = line.strip_prefix("Forwarding from 127.0.0.1:");
                let port = address.and_then(|rest| rest.split(' ').next()?.parse::<u16>().ok());
                port.map(|port| sender.send(port));
            }
        });
        let local = (announced.recv_timeout(timeout).map_err(|_| failure(&complaints)))
            .with_context(|| format!("cannot forward port {port} of {}", self.resource))?;
        Ok((kubectl, Admin::new(&format!("127.0.0.1:{local}"), timeout)?))
    }
}

fn is_kubernetes_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.';
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(allowed)
}

fn read_in_background(pipe: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|pipe| pipe.take(limit).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

fn failure(complaints: &Receiver<Vec<u8>>) -> Error {
    let said = complaints.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
    let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
    anyhow!(
        "kubectl failed: {}; check the name, -n and --context, and for a proxy that is not \
         Istio's give --admin-port and -c",
        without_key_material(&said)
    )
}
