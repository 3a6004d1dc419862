//! Whether xdscope's own filter is running in the proxy.

use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::Filter;

use super::check::{Blame, Check};
use super::hints;
use crate::source::Evidence;
use crate::source::agent_log::Event;
use crate::time::span;
use crate::verdict::Verdict;

/// Many polls at the default interval, and a lease's expiry.
const STALE_SECONDS: u64 = 120;

/// When the watcher last polled, in Unix seconds.
pub fn heartbeat(evidence: &Evidence) -> Option<u64> {
    let name = "xdscope_last_poll_timestamp_seconds";
    evidence.stat(&format!("wasmcustom.{name}")).or(evidence.stat(name)).filter(|at| *at > 0)
}

fn has_any_metric(evidence: &Evidence) -> bool {
    evidence.snapshot.stats.iter().any(|stats| {
        let mut custom = stats.starting_with("wasmcustom").chain(stats.starting_with("xdscope"));
        custom.any(|(name, _)| name.contains("xdscope_"))
    })
}

fn silence_seconds(evidence: &Evidence) -> Option<u64> {
    let heartbeat = heartbeat(evidence)?;
    Some(evidence.as_of().map_or(0, |now| (now / 1_000).saturating_sub(heartbeat)))
}

/// The watcher saw the updates as they came, so it knows their order.
pub fn sees_rejection(config_type: &str, evidence: &Evidence) -> Option<bool> {
    gauge("config_rejected", &format!("type={config_type}"), evidence)
}

/// One of the watcher's flags, for as long as it is polling.
pub fn gauge(metric: &str, label: &str, evidence: &Evidence) -> Option<bool> {
    silence_seconds(evidence).filter(|silence| *silence < STALE_SECONDS)?;
    let name = format!("tag.{label};.xdscope_{metric}");
    evidence.stat(&format!("wasmcustom.{name}")).or(evidence.stat(&name)).map(|value| value > 0)
}

/// A WasmPlugin's filter is named by Istio, after the resource.
fn is_ours(filter: &Filter) -> bool {
    is_own_resource(&filter.name) || filter.name.contains("xdscope")
}

pub fn loaded(evidence: &Evidence) -> Check {
    let title = "xdscope is loaded, if it is installed";
    let mut check = Check::new("xdscope_loaded", title, Blame::Proxy);
    let snapshot = &evidence.snapshot;
    let delivered = || snapshot.extensions.iter().flatten().filter(|filter| is_ours(filter));
    let logged = evidence.log.as_ref().and_then(|log| log.latest(Event::WasmFallback));
    let cause = logged.map(|entry| format!("; the log says: {}", entry.text)).unwrap_or_default();
    for Filter { name, .. } in delivered().filter(|filter| filter.type_url.ends_with(".RBAC")) {
        let message =
            format!("{name} was replaced by the RBAC fallback: its download failed{cause}");
        check.add(Verdict::Fail, name, message);
    }
    let listeners = snapshot.static_listeners.iter().chain(&snapshot.listeners).flatten();
    let mut references = listeners.flat_map(|listener| &listener.extension_filters);
    let reference = references.find(|filter| is_ours(filter)).or(delivered().next());
    // Stats that were filtered to one family would lack the heartbeat as well.
    let has_all_stats = evidence
        .stat("server.uptime")
        .and(evidence.stat("cluster_manager.active_clusters"))
        .is_some();
    match (silence_seconds(evidence), reference) {
        _ if check.verdict == Verdict::Fail => {}
        (Some(silence @ STALE_SECONDS..), _) => {
            let message =
                format!("the watcher last polled {} ago, so its gauges are stale", span(silence));
            check.add(Verdict::Warn, "", message);
        }
        (Some(_), _) => return check.pass("loaded, and the watcher is polling"),
        (None, Some(Filter { name, .. })) if has_all_stats => {
            let arrived = delivered().any(|filter| filter.type_url.ends_with(".Wasm"))
                || has_any_metric(evidence);
            let (verdict, state) = match arrived {
                true => (Verdict::Warn, "has arrived, but the watcher has not polled admin"),
                false => (
                    Verdict::Fail,
                    "is referred to, but not running: its default config or the RBAC fallback is",
                ),
            };
            check.add(verdict, name, format!("{name} {state}{cause}"));
        }
        (None, Some(_)) => {
            return check.unknown("/stats, with its heartbeat", hints::admin(evidence, "stats"));
        }
        (None, None) if snapshot.listeners.is_some() => return check.pass("not installed"),
        (None, None) => {
            return check.unknown("the listeners", hints::admin(evidence, "config_dump"));
        }
    }
    check.conclude("", || hints::log(evidence, "wasm"))
}
