//! A proxy in Kubernetes, reached through `kubectl`.

use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow};

use super::admin::Admin;
use super::kubectl::{Kubectl, Running, is_kubernetes_name};
use super::live;
use super::need::Need;
use super::origin::{ISTIO_CONTAINER, Origin, Pod, PodOptions};
use crate::formats::document;
use crate::proxy::Proxy;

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
/// How the names of saved files end. A mistyped one must not be taken for `POD.NAMESPACE`.
const FILE_ENDINGS: [&str; 13] =
    ["bak", "dump", "gz", "json", "log", "out", "prom", "tar", "tgz", "txt", "yaml", "yml", "zip"];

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

    /// istioctl's spelling, `POD.NAMESPACE`. `None` when the source does not look like that.
    pub(super) fn parse_dotted(source: &str, options: &PodOptions) -> Option<Result<Self>> {
        let (name, namespace) = source.rsplit_once('.')?;
        let is_namespace = is_kubernetes_name(namespace)
            && namespace.contains(char::is_alphabetic)
            && !FILE_ENDINGS.contains(&namespace);
        if !is_kubernetes_name(name) || !is_namespace {
            return None;
        }
        let options = PodOptions { namespace: Some(namespace.to_owned()), ..options.clone() };
        Self::parse(&format!("pod/{name}"), &options)
    }

    /// A pod whose proxy is Istio's.
    pub fn sidecar(name: &str, namespace: &str, context: Option<&str>) -> Result<Self> {
        let options = PodOptions {
            namespace: Some(namespace.to_owned()),
            context: context.map(str::to_owned),
            container: ISTIO_CONTAINER.to_owned(),
            admin_port: None,
        };
        Self::parse(&format!("pod/{name}"), &options).expect("`pod/` names a pod")
    }

    /// Istio's container has an agent, even when its admin is reached without it.
    pub fn has_agent(&self) -> bool {
        self.options.admin_port.is_none() || self.options.container == ISTIO_CONTAINER
    }

    /// Its dump, certificates and log.
    pub fn read_config(self, timeout: Duration) -> Result<Proxy> {
        let mut errors = Vec::new();
        let proxy = self.read(timeout, Need::Config, &mut errors);
        match proxy.filter(|proxy| !proxy.config_texts.is_empty()) {
            Some(proxy) => Ok(proxy.settled()),
            None => Err(errors.into_iter().next().unwrap_or_else(|| {
                anyhow!("its /config_dump holds no config; check that the container is Envoy's")
            })),
        }
    }

    /// Its dump with its endpoints, in a single request.
    pub fn read_dump(mut self, timeout: Duration) -> Result<Proxy> {
        let dump = document::read("", self.ask_admin("/config_dump?include_eds", timeout)?)?.pop();
        dump.map(Proxy::settled).context("its /config_dump is not Envoy's")
    }

    /// Where admin cannot be reached, the log alone may still say why.
    pub(super) fn read(
        mut self,
        timeout: Duration,
        need: Need,
        errors: &mut Vec<Error>,
    ) -> Option<Proxy> {
        let label = self.resource.clone();
        let read = match self.options.admin_port {
            Some(port) => self.forward(port, timeout).and_then(|(_forwarding, admin)| {
                live::read(&mut |path| admin.get(path), &label, need, errors)
            }),
            None => live::read(&mut |path| self.ask_admin(path, timeout), &label, need, errors),
        };
        let mut proxy = read.map_err(|error| errors.push(error)).ok();
        // The log only adds detail, and reading it may be forbidden.
        let wants_log = proxy.is_some() || need != Need::Trace;
        let container = self.options.container.as_str();
        let log = wants_log.then(|| {
            self.kubectl(timeout).run(&["logs", &self.resource, "-c", container, "--tail=5000"])
        });
        for bytes in log.into_iter().flatten() {
            for part in document::read("", bytes).into_iter().flatten() {
                proxy.get_or_insert_default().absorb(part);
            }
        }
        proxy.map(|proxy| Proxy { label, origin: Origin::Pod(self), ..proxy })
    }

    fn ask_admin(&mut self, path: &'static str, timeout: Duration) -> Result<Vec<u8>> {
        let exec = ["exec", &self.resource, "-c", &self.options.container, "--"];
        let request = ["pilot-agent", "request", "GET", path.trim_start_matches('/')];
        let answer = self.kubectl(timeout).run(&[&exec[..], &request].concat())?;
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

    fn kubectl(&self, timeout: Duration) -> Kubectl<'_> {
        let PodOptions { namespace, context, .. } = &self.options;
        let advice = "check the name, -n, --context and your rights; a source that is not Istio's \
                      proxy needs --admin-port and -c";
        Kubectl { namespace: namespace.as_deref(), context: context.as_deref(), timeout, advice }
    }

    fn forward(&self, port: u16, timeout: Duration) -> Result<(Running, Admin)> {
        let (forwarding, local) = self.kubectl(timeout).forward(&self.resource, port)?;
        Ok((forwarding, Admin::new(&format!("127.0.0.1:{local}"), timeout)?))
    }
}
