//! One istiod pod. Its debug pages ask no login of a caller inside the pod.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};

use crate::fetch::budget::MAX_DOCUMENT_BYTES;
use crate::fetch::kubectl::{Kubectl, Running};

const MONITORING_PORT: u16 = 15014;
pub const ADVICE: &str =
    "asking istiod takes the rights to list its pods, and to port-forward or exec into them";

pub struct Replica {
    /// `pod/NAME`
    resource: String,
    namespace: String,
    context: Option<String>,
    timeout: Duration,
    /// Set at the first request, and `None` where the port cannot be forwarded.
    forwarding: OnceLock<Option<(Running, u16)>>,
}

impl Replica {
    pub fn new(pod: &str, namespace: String, context: Option<&str>, timeout: Duration) -> Self {
        let (resource, context) = (format!("pod/{pod}"), context.map(str::to_owned));
        Self { resource, namespace, context, timeout, forwarding: OnceLock::new() }
    }

    /// A forwarded port goes first, because each exec starts a large program in istiod's
    /// container, out of istiod's own memory.
    pub fn get(&self, path: &str) -> Result<String> {
        let Self { resource, timeout, .. } = self;
        let (namespace, context) = (Some(self.namespace.as_str()), self.context.as_deref());
        let kubectl = Kubectl { namespace, context, timeout: *timeout, advice: ADVICE };
        let forward = || kubectl.forward(resource, MONITORING_PORT).ok();
        let request = ["pilot-discovery", "request", "GET", path];
        let answer = match self.forwarding.get_or_init(forward) {
            Some((_, port)) => self.fetch(&format!("http://127.0.0.1:{port}{path}")),
            None => {
                kubectl.run(&[&["exec", resource, "-c", "discovery", "--"], &request[..]].concat())
            }
        };
        let answer = answer.with_context(|| format!("cannot read {path} of {resource}"))?;
        String::from_utf8(answer).with_context(|| format!("{path} of {resource} is not text"))
    }

    fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0);
        let agent: ureq::Agent = config.timeout_global(Some(self.timeout)).build().into();
        let read = || {
            agent.get(url).call()?.body_mut().with_config().limit(MAX_DOCUMENT_BYTES).read_to_vec()
        };
        read().map_err(|error| {
            anyhow!("{error}; check that istiod is well, and serves its debug pages on port 15014")
        })
    }
}
