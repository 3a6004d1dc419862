//! Whether xdscope's own filter is running in the proxy.

use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::Filter;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::agent_log::Event;
use crate::judge::Facts;
use crate::proxy::watcher::{STALE_SECONDS, has_any_metric, silence_seconds};
use crate::wording::hints;
use crate::wording::time::span;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("xdscope_loaded", needs: [], searches: []),
    heading: Heading::Xdscope,
    title: "xdscope is loaded, if it is installed",
    fault: "xdscope is installed, but not working",
    blame: Blame::Proxy,
    manual: Manual {
        fails_when: "xdscope is installed, and the RBAC fallback or its default config runs instead",
        warns_when: "its watcher has not polled for 2 minutes",
        subjects: "extensions",
    },
    judge,
    healthy: "not installed",
    next: |proxy| hints::log(proxy, "wasm"),
};

/// A WasmPlugin's filter is named by Istio, after the resource.
fn is_ours(filter: &Filter) -> bool {
    is_own_resource(&filter.name) || filter.name.contains("xdscope")
}

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let snapshot = &proxy.snapshot;
    let delivered = || snapshot.extensions.iter().flatten().filter(|filter| is_ours(filter));
    let logged = proxy.log.as_ref().and_then(|log| log.latest(Event::WasmFallback));
    let cause = logged.map(|entry| format!("; the log says: {}", entry.text)).unwrap_or_default();
    for Filter { name, .. } in delivered().filter(|filter| filter.type_url.ends_with(".RBAC")) {
        let message =
            format!("{name} was replaced by the RBAC fallback: its download failed{cause}");
        answer.add(Verdict::Fail, name, message);
    }
    let mut references = proxy.listeners().flat_map(|listener| &listener.extension_filters);
    let reference = references.find(|filter| is_ours(filter)).or(delivered().next());
    // Stats that were filtered to one family would lack the heartbeat as well.
    let has_all_stats =
        proxy.stat("server.uptime").and(proxy.stat("cluster_manager.active_clusters")).is_some();
    match (silence_seconds(proxy), reference) {
        _ if answer.verdict == Verdict::Fail => {}
        (Some(silence @ STALE_SECONDS..), _) => {
            let message =
                format!("the watcher last polled {} ago, so its gauges are stale", span(silence));
            answer.add(Verdict::Warn, "", message);
        }
        (Some(_), _) => answer.pass("loaded, and the watcher is polling"),
        (None, Some(Filter { name, .. })) if has_all_stats => {
            let arrived = delivered().any(|filter| filter.type_url.ends_with(".Wasm"))
                || has_any_metric(proxy);
            let (verdict, state) = match arrived {
                true => (Verdict::Warn, "has arrived, but the watcher has not polled admin"),
                false => (
                    Verdict::Fail,
                    "is referred to, but not running: its default config or the RBAC fallback is",
                ),
            };
            answer.add(verdict, name, format!("{name} {state}{cause}"));
        }
        (None, Some(_)) => {
            answer.unseen("/stats, with its heartbeat", hints::admin(proxy, "stats"));
        }
        (None, None) if snapshot.listeners.is_some() => {}
        (None, None) => {
            answer.unseen("the listeners", hints::admin(proxy, "config_dump"));
        }
    }
}
