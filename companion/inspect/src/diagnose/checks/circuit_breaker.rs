//! Circuit breakers that turn traffic away.
//!
//! An HTTP request that finds the limit of connections reached only waits for one, and Envoy
//! still counts an overflow. So that limit refuses traffic only in a cluster that carries TCP.

use std::collections::HashSet;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::endpoints::Limits;
use crate::judge::endpoints::clusters::ClusterFacts;
use crate::judge::{Facts, failing_share};
use crate::proxy::index::ResourceKind;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("circuit_breaker", needs: [], searches: []),
    heading: Heading::Endpoints,
    title: "no limit turns traffic away",
    fault: "a circuit breaker turns traffic away",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a circuit breaker refuses 5% of a cluster's traffic while a live proxy is sampled",
        warns_when: "it has refused 5% since Envoy started, refuses as many retries, or is at its limit now",
        subjects: "clusters",
    },
    judge,
    healthy: "none has refused a share that matters, and none is reached",
    next: |proxy| hints::admin(proxy, "stats?filter=overflow|circuit_breakers"),
};

const REFUSED_REQUESTS: [&str; 2] = ["upstream_rq_pending_overflow", "upstream_rq_active_overflow"];
const REFUSED_CONNECTIONS: [&str; 1] = ["upstream_cx_overflow"];

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let has_hosts = facts.proxy.lists(ResourceKind::Endpoints);
    if facts.proxy.stats().is_none() && !has_hosts {
        return answer.unseen("/stats or /clusters", hints::admin(facts.proxy, "stats"));
    }
    let over_tcp: HashSet<&str> =
        facts.proxy.tcp_routes().flat_map(|r| &r.clusters).map(String::as_str).collect();
    for cluster in &facts.clusters {
        let carries_tcp = match cluster.stat("upstream_cx_total") {
            Some(1..) => ["http1", "http2", "http3"]
                .iter()
                .all(|version| cluster.count(&format!("upstream_cx_{version}_total")) == 0),
            // Istio gives a port of unknown protocol both kinds of route. Only HTTP has successes.
            _ => {
                over_tcp.contains(cluster.name)
                    && cluster.endpoints().iter().all(|host| host.counters.rq_success == 0)
            }
        };
        let found = [
            refused_retries(cluster),
            at_limit(cluster, carries_tcp),
            refusals(cluster, carries_tcp),
        ];
        // Of equal verdicts the last is taken, which says the most.
        let found = found.into_iter().flatten().max_by_key(|(verdict, _)| *verdict);
        if let Some((verdict, state)) = found {
            let limits = limits(cluster.status.map(|status| status.limits).unwrap_or_default());
            let message = format!("the circuit breaker of {} {state}{limits}", cluster.name);
            answer.add(verdict, cluster.name, message);
        }
    }
    let are_hidden = facts.clusters.iter().all(|c| c.stat("membership_total").is_none());
    if answer.findings.is_empty() && are_hidden && !facts.clusters.is_empty() {
        match has_hosts {
            true => answer.pass("none is reached now; no counters of earlier refusals were seen"),
            false => answer.unseen("the clusters' counters", hints::admin(facts.proxy, "clusters")),
        }
    }
}

fn refusals(cluster: &ClusterFacts<'_>, carries_tcp: bool) -> Option<(Verdict, String)> {
    let (stats, let_through, noun) = match carries_tcp {
        true => (&REFUSED_CONNECTIONS[..], "upstream_cx_total", "connections"),
        false => (&REFUSED_REQUESTS[..], "upstream_rq_total", "requests"),
    };
    // Some versions count one refusal in both counters.
    let refused = stats.iter().map(|stat| cluster.count(stat)).max().filter(|count| *count > 0)?;
    let lately = stats.iter().filter_map(|stat| cluster.rise(stat)).max();
    let (verdict, refused, passed, when) = match lately.zip(cluster.rise(let_through)) {
        None => (Verdict::Warn, refused, cluster.count(let_through), "since Envoy started"),
        Some((0, 0)) => {
            let when = "since Envoy started, perhaps long ago: the counters did not move";
            (Verdict::Unknown, refused, cluster.count(let_through), when)
        }
        Some((refused, passed)) => (Verdict::Fail, refused, passed, "between the samples"),
    };
    let total = refused.saturating_add(passed);
    failing_share::matters(refused, total)
        .then(|| (verdict, format!("refused {refused} of {total} {noun} {when}")))
}

/// `/clusters` shows this even where the stats matcher hides the cluster.
fn at_limit(cluster: &ClusterFacts<'_>, carries_tcp: bool) -> Option<(Verdict, String)> {
    let (limits, open) = cluster.status.map(|s| (s.limits, s.hosts().counters)).unwrap_or_default();
    let is_reached = |active, limit: Option<u64>| limit.is_some_and(|limit| active >= limit.max(1));
    let is_open = |gauge| cluster.count(&format!("circuit_breakers.default.{gauge}_open")) > 0;
    let full =
        if carries_tcp && (is_reached(open.cx_active, limits.max_connections) || is_open("cx")) {
            "connections"
        } else if is_reached(open.rq_active, limits.max_requests) || is_open("rq") {
            "requests"
        } else if is_open("rq_pending") {
            "waiting requests"
        } else {
            return None;
        };
    Some((Verdict::Warn, format!("is at its limit of {full}, so the next is refused")))
}

/// The request had failed already, so this only takes away its second chance.
fn refused_retries(cluster: &ClusterFacts<'_>) -> Option<(Verdict, String)> {
    let lately_or_ever = |stat| cluster.rise(stat).unwrap_or(cluster.count(stat));
    let refused = lately_or_ever("upstream_rq_retry_overflow");
    failing_share::matters(refused, lately_or_ever("upstream_rq_total")).then(|| {
        (Verdict::Warn, format!("refused {refused} retries, past max_retries or its retry budget"))
    })
}

fn limits(limits: Limits) -> String {
    let named = [
        ("max_connections", limits.max_connections),
        ("max_pending_requests", limits.max_pending_requests),
        ("max_requests", limits.max_requests),
    ];
    let known = named.into_iter().filter_map(|(name, limit)| Some(format!("{name} {}", limit?)));
    known
        .reduce(|all, one| format!("{all}, {one}"))
        .map(|all| format!(" ({all})"))
        .unwrap_or_default()
}
