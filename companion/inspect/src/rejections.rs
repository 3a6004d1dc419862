//! Whether a rejected update still stands.

use std::collections::BTreeMap;

use xdscope_core::admin::stats::Subscription;
use xdscope_core::checks::config_rejected::Rejection;
use xdscope_core::checks::listener_rejected;

use crate::facts::watcher;
use crate::source::Evidence;
use crate::source::agent_log::{Entry, Event};
use crate::time::time;
use crate::verdict::Verdict;

/// The log's latest rejection of a type since Envoy started.
pub fn logged_rejection<'a>(
    config_type: &'static str,
    evidence: &'a Evidence,
) -> Option<&'a Entry> {
    let logged = evidence.log.as_ref()?.latest(Event::Rejected(config_type));
    logged.filter(|entry| entry.at >= evidence.started)
}

pub fn rejection(
    config_type: &'static str,
    subscriptions: &BTreeMap<&str, Subscription>,
    evidence: &Evidence,
) -> Option<(Verdict, String)> {
    let refused = listener_rejected::find(&evidence.snapshot).filter(|_| config_type == "lds");
    if let Some(listener) = refused.iter().flatten().next() {
        return Some((
            Verdict::Fail,
            format!("the latest update was rejected: {}", listener.details),
        ));
    }
    let logged = logged_rejection(config_type, evidence);
    let reason = logged.map(|entry| format!(": {}", entry.text)).unwrap_or_default();
    let troubled = || subscriptions.iter().filter(|(_, subscription)| subscription.rejected > 0);
    let count = troubled().fold(0, |sum, (_, one)| one.rejected.saturating_add(sum));
    if count == 0 {
        // Istio's stats matcher hides the counters of most types; the log still has their NACKs.
        let at = logged.filter(|_| subscriptions.is_empty() && refused.is_none())?.at;
        let at = at.map(|at| format!(" at {}", time(at))).unwrap_or_default();
        return Some((Verdict::Warn, format!("the log shows an update rejected{at}{reason}")));
    }
    let orders: Vec<Option<bool>> = troubled()
        .map(|(scope, now)| {
            let from_log = || Some(logged?.at? > now.accepted_at).filter(|_| now.accepted_at > 0);
            (is_latest(scope, *now, evidence).or_else(from_log))
                .or_else(|| watcher::sees_rejection(config_type, evidence))
        })
        .collect();
    // Envoy forgets a listener's error at the next LDS update, so no error means a later one.
    let is_repaired = refused.is_some() || orders.iter().all(|order| *order == Some(false));
    Some(if orders.contains(&Some(true)) {
        (Verdict::Fail, format!("the latest update was rejected{reason}"))
    } else if is_repaired && config_type == "lds" {
        (Verdict::Pass, format!("earlier updates rejected: {count}; no listener is refused now"))
    } else if is_repaired {
        let caveat = "a later one was accepted, which over delta xDS proves no repair";
        (Verdict::Warn, format!("updates rejected: {count}; {caveat}{reason}"))
    } else {
        let caveat = "the counters do not tell whether the latest is among them";
        (Verdict::Warn, format!("updates rejected: {count}; {caveat}{reason}"))
    })
}

fn is_latest(scope: &str, now: Subscription, evidence: &Evidence) -> Option<bool> {
    // Envoy had no `update_time` before 1.14.
    if now.accepted > 0 && now.accepted_at == 0 {
        return None;
    }
    let earlier = evidence.earlier.iter().filter_map(|s| s.stats.as_ref()?.subscription(scope));
    earlier.chain([now]).fold(Rejection::default(), Rejection::then).is_latest
}
