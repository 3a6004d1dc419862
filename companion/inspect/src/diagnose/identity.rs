//! Who the proxy is, and whether it has started.

use super::check::{Blame, Check};
use super::hints;
use crate::source::Evidence;
use crate::source::agent_log::Event;
use crate::time::span;
use crate::verdict::Verdict;

/// `server.state` by its number.
const STATES: [&str; 4] = ["LIVE", "DRAINING", "PRE_INITIALIZING", "INITIALIZING"];
/// A start that takes less than this is not yet a fault.
pub const STARTING_SECONDS: u64 = 5;

pub fn node(evidence: &Evidence) -> Check {
    let mut check = Check::new("proxy_info", "the proxy says who it is", Blame::Proxy);
    let Some(node) = &evidence.snapshot.node else {
        if evidence.snapshot.bootstrap.is_some() {
            return check.pass("its bootstrap names no node");
        }
        return check
            .unknown("the bootstrap or /server_info", hints::admin(evidence, "server_info"));
    };
    let mut parts = vec![match evidence.snapshot.node_id() {
        Some(id) => {
            format!("{} {} in namespace {} at {}", id.node_type, id.name, id.namespace, id.ip)
        }
        None if node.id.is_empty() => "a node with no id".to_owned(),
        None => format!("node {}", node.id),
    }];
    for (product, version) in [("Istio", &node.istio_version), ("Envoy", &node.envoy_version)] {
        parts.extend((!version.is_empty()).then(|| format!("{product} {version}")));
    }
    check.add(Verdict::Pass, &node.id, parts.join(", "));
    check
}

pub fn started(evidence: &Evidence) -> Check {
    let mut check = Check::new("server_live", "Envoy has started", Blame::Proxy);
    let from_stats = || STATES.get(usize::try_from(evidence.stat("server.state")?).ok()?).copied();
    let up = evidence.uptime_seconds.map(|up| format!(", up {}", span(up))).unwrap_or_default();
    match from_stats().or(evidence.server_state.as_deref()) {
        Some("LIVE") => return check.pass(format!("LIVE{up}")),
        Some("DRAINING") => {
            check.add(Verdict::Warn, "", format!("DRAINING{up}: it is shutting down"))
        }
        Some(state) => {
            let is_young = evidence.uptime_seconds.is_some_and(|up| up < STARTING_SECONDS);
            let message = format!("{state}{up}: it serves nothing until its first config is whole");
            check.add(if is_young { Verdict::Warn } else { Verdict::Fail }, "", message);
        }
        None => {
            let log = evidence.log.as_ref();
            let standing = |event| log?.standing(event, &[Event::Ready]);
            match standing(Event::Exited).or(standing(Event::NotReady)) {
                Some(entry) => {
                    check.add(Verdict::Fail, "", format!("the log says: {}", entry.text))
                }
                None => {
                    return check.unknown("/server_info", hints::admin(evidence, "server_info"));
                }
            }
        }
    }
    check.conclude("", || hints::log(evidence, "warn|error|critical"))
}
