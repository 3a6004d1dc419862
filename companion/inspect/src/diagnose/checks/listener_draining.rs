//! Filter chains that an update has replaced. HTTP clients are asked to reconnect in time, but a
//! TCP connection on such a chain is cut when the drain ends.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::endpoints::Counters;
use crate::judge::Facts;
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: diagnose_only!("listener_draining", needs: [], searches: [Stats, Endpoints]),
    heading: Heading::Config,
    title: "no drain is about to cut TCP connections",
    fault: "a drain is about to cut TCP connections",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "a listener or filter chain is draining while TCP connections are open",
        subjects: "",
    },
    judge,
    healthy: "none is",
    next: |proxy| hints::admin(proxy, "stats?filter=listener_manager"),
};

const CLUSTERS_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let [chains, listeners] = ["filter_chains", "listeners"].map(|what| {
        facts.proxy.stat(&format!("listener_manager.total_{what}_draining")).unwrap_or_default()
    });
    // Only the router judges a request, so a host with connections and no success carries TCP.
    let open_tcp = |host: Counters| match host.rq_success == 0 && host.rq_total > 0 {
        true => host.cx_active.min(host.rq_active),
        false => 0,
    };
    let open = facts.clusters.iter().map(|cluster| {
        let hosts = cluster.endpoints().iter().map(|host| open_tcp(host.counters));
        (cluster.name, hosts.fold(0, u64::saturating_add))
    });
    let open: Vec<_> = open
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{count} to {name}"))
        .collect();
    let draining = match (chains, listeners) {
        _ if open.is_empty() => return,
        (0, 0) => return,
        (1, _) => "a filter chain is".to_owned(),
        (0, 1) => "a listener is".to_owned(),
        (0, many) => format!("{many} listeners are"),
        (many, _) => format!("{many} filter chains are"),
    };
    let message = format!(
        "{draining} draining after an update, and any TCP connection still on it is cut when the \
         drain ends; Envoy does not say which of the open ones those are: {}",
        listing::first(&open, CLUSTERS_SHOWN)
    );
    answer.add(Verdict::Warn, "", message);
}
