//! Reads a pod's documents side by side, since each `kubectl exec` spends most of its time waiting.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context as _, Result};

use super::kubectl::Kubectl;
use super::need::Need;
use super::origin::{Origin, Pod};
use crate::formats::document;
use crate::proxy::Proxy;

const COUNTERS: [&str; 2] = ["stats", "clusters"];

impl Pod {
    /// What a trace needs, the log, and two samples of the counters that are `interval` apart.
    /// Each part that cannot be read adds an error, and costs nothing else.
    pub fn read_at_once(
        self,
        timeout: Duration,
        interval: Duration,
        errors: &mut Vec<anyhow::Error>,
    ) -> Option<Proxy> {
        if self.options.admin_port.is_some() {
            return self.read(timeout, Need::Snapshot { interval }, errors).map(Proxy::settled);
        }
        let (namespace, context) = (self.options.namespace.as_deref(), &self.options.context);
        let advice = "it takes `create` on pods/exec and `get` on pods/log";
        let kubectl = Kubectl { namespace, context: context.as_deref(), timeout, advice };
        let (pod, container) = (self.resource.as_str(), self.options.container.as_str());
        let admin =
            |path| vec!["exec", pod, "-c", container, "--", "pilot-agent", "request", "GET", path];
        let mut absorb = |proxy: &mut Proxy, answers: Vec<Result<Vec<Proxy>>>| {
            for answer in answers {
                match answer.with_context(|| format!("cannot read {pod}")) {
                    Ok(parts) => parts.into_iter().for_each(|part| proxy.absorb(part)),
                    Err(error) => errors.push(error),
                }
            }
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let mut proxy = Proxy { taken: Some(now.as_millis() as u64), ..Proxy::default() };
        let began = Instant::now();
        absorb(&mut proxy, run_all(&kubectl, COUNTERS.map(admin).into()));
        let mut rest = vec![vec!["logs", pod, "-c", container, "--tail=5000"]];
        let has_admin = proxy.stats().is_some();
        if has_admin {
            rest.extend(["config_dump?include_eds", "certs"].map(admin));
        }
        absorb(&mut proxy, run_all(&kubectl, rest));
        if has_admin {
            std::thread::sleep(interval.saturating_sub(began.elapsed()));
            proxy.begin_sample();
            absorb(&mut proxy, run_all(&kubectl, COUNTERS.map(admin).into()));
        }
        proxy.parts.clear();
        let label = self.resource.clone();
        let has_any = has_admin || proxy.log.is_some() || proxy.traffic_log.is_some();
        has_any.then(|| Proxy { label, origin: Origin::Pod(self), ..proxy }.settled())
    }
}

fn run_all(kubectl: &Kubectl<'_>, commands: Vec<Vec<&str>>) -> Vec<Result<Vec<Proxy>>> {
    std::thread::scope(|scope| {
        let start =
            |command: Vec<_>| scope.spawn(move || document::read("", kubectl.run(&command)?));
        let running: Vec<_> = commands.into_iter().map(start).collect();
        let joined = running.into_iter().map(|one| one.join());
        joined.map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
