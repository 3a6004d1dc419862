//! One istiod pod. Its debug pages ask no login of a caller inside the pod.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use serde_json::Value;
use xdscope_console::http::Client;
use xdscope_xds::client::{self, Config};
use xdscope_xds::resources::Kind;

use crate::fetch::budget::MAX_DOCUMENT_BYTES;
use crate::fetch::kubectl::{Kubectl, Running};

const MONITORING_PORT: u16 = 15014;
/// It asks for no identity, and so gives out no secret.
const PLAIN_XDS_PORT: u16 = 15010;
pub const ADVICE: &str =
    "asking istiod takes the rights to list its pods, and to port-forward to them";

/// Set at the first request, to the local port or to why there is none.
type Forwarding = OnceLock<Result<(Running, u16), String>>;

pub struct Replica {
    /// `pod/NAME`
    resource: String,
    namespace: String,
    context: Option<String>,
    timeout: Duration,
    /// Each port has a kubectl of its own, because kubectl ends when a port turns out to be closed.
    monitoring: Forwarding,
    xds: Forwarding,
}

impl Replica {
    pub(super) fn new(
        pod: &str,
        namespace: String,
        context: Option<&str>,
        timeout: Duration,
    ) -> Self {
        let (resource, context) = (format!("pod/{pod}"), context.map(str::to_owned));
        let (monitoring, xds) = Default::default();
        Self { resource, namespace, context, timeout, monitoring, xds }
    }

    /// `POD.NAMESPACE`
    pub fn name(&self) -> String {
        format!("{}.{}", self.resource.trim_start_matches("pod/"), self.namespace)
    }

    /// Not every GET is harmless, so `docs/security.md` lists each path with the reason why it is.
    /// A forwarded port goes first, because each exec starts a large program in istiod's
    /// container, out of istiod's own memory.
    pub(super) fn get(&self, path: &'static str) -> Result<String> {
        let resource = self.resource.as_str();
        let exec = ["exec", resource, "-c", "discovery", "--", "pilot-discovery", "request"];
        let answer = match self.forward(&self.monitoring, MONITORING_PORT) {
            Ok(port) => self.fetch(&format!("http://127.0.0.1:{port}{path}")),
            Err(_) => self.kubectl().run(&[&exec[..], &["GET", path]].concat()),
        };
        let answer = answer.with_context(|| format!("cannot read {path} of {resource}"))?;
        String::from_utf8(answer).with_context(|| format!("{path} of {resource} is not text"))
    }

    pub(super) fn first_config(
        &self,
        node: &Value,
        follow: impl FnOnce(&mut Config) -> Vec<(Kind, Vec<String>)>,
    ) -> Result<Config> {
        let port = self.forward(&self.xds, PLAIN_XDS_PORT)?;
        client::first_config(port, node, self.timeout, follow).map_err(|error| {
            anyhow!(
                "{} gave no config on port {PLAIN_XDS_PORT}: {error:#}; check that istiod is well, \
                 and that its --grpcAddr has not closed that port",
                self.resource
            )
        })
    }

    pub(super) fn kubectl(&self) -> Kubectl<'_> {
        let (namespace, context) = (Some(self.namespace.as_str()), self.context.as_deref());
        Kubectl { namespace, context, timeout: self.timeout, advice: ADVICE }
    }

    fn forward(&self, forwarding: &Forwarding, port: u16) -> Result<u16> {
        let start = || self.kubectl().forward(&self.resource, port).map_err(|e| format!("{e:#}"));
        let started = forwarding.get_or_init(start).as_ref();
        started.map(|(_, local)| *local).map_err(|why| anyhow!("{why}"))
    }

    fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        Client::direct(self.timeout)?.get(url, MAX_DOCUMENT_BYTES).map_err(|error| {
            anyhow!("{error}; check that istiod is well, and serves its debug pages on port 15014")
        })
    }
}
