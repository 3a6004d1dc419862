//! Hosts that Envoy holds to be healthy, and so keeps trying, though nothing sent to them works.

use xdscope_core::istio;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::facts::clusters::ClusterFacts;
use crate::facts::{Facts, obstacle};
use crate::hints;
use crate::source::endpoints::Counters;
use crate::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("endpoint_failing", needs: [], searches: [Endpoints]),
    heading: Heading::Endpoints,
    title: "healthy hosts accept connections",
    blame: Blame::Traffic,
    manual: Manual {
        fails_when: "every connection to a healthy host fails while a live proxy is sampled or, in \
                     saved files, no host of a routed cluster has ever accepted one",
        warns_when: "a healthy host has failed all or nearly all of its connections or requests",
        subjects: "clusters",
    },
    judge,
    healthy: "the counters show none that keeps failing",
    next: |evidence| hints::hosts(evidence, "cx_connect_fail|rq_error"),
};

/// A pod that starts or stops refuses a connection or two.
const FEW_FAILURES: u64 = 3;
/// It takes more to speak against a host that has also worked, or that does accept connections.
const MANY_FAILURES: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trouble {
    /// This many connections failed between the samples, and none worked.
    RefusingNow(u64),
    NeverConnected,
    /// It has worked, but nearly all of its connections failed and none is open.
    MostlyRefusing,
    /// It accepts connections, and no request has succeeded.
    NeverSucceeded,
}

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let is_live = !facts.evidence.earlier.is_empty();
    // A client picks the address behind a passthrough cluster, so a port scan fails there too.
    for cluster in facts.clusters.iter().filter(|cluster| !istio::is_passthrough(cluster.name)) {
        let healthy = cluster.endpoints_since().filter(|(endpoint, _)| endpoint.fault.is_none());
        let hosts: Vec<_> =
            healthy.map(|(host, first)| (host, trouble(host.counters, first))).collect();
        let is_unreachable = hosts.iter().all(|(_, found)| *found == Some(Trouble::NeverConnected));
        for (host, trouble) in hosts {
            let Some(trouble) = trouble else { continue };
            let fails = matches!(trouble, Trouble::RefusingNow(_))
                || (is_unreachable && !is_live && facts.route_to(cluster.name).is_some());
            let message = format!(
                "{} of {} is listed as healthy, but {}",
                host.address,
                cluster.name,
                describe(trouble, host.counters, cluster)
            );
            answer.add(if fails { Verdict::Fail } else { Verdict::Warn }, cluster.name, message);
        }
    }
    // An endpoint assignment lists the hosts without their counters.
    if facts.evidence.snapshot.hosts.is_none() {
        answer.unseen("the hosts' counters", hints::admin(facts.evidence, "clusters"));
    }
}

fn trouble(now: Counters, first: Option<Counters>) -> Option<Trouble> {
    let Counters { cx_active, cx_connect_fail: failed, cx_total, rq_error, rq_total, .. } = now;
    if let Some(first) = first {
        let failed_lately = failed.saturating_sub(first.cx_connect_fail);
        let served_lately = rq_total > first.rq_total;
        if failed_lately >= 2 && !served_lately {
            return Some(Trouble::RefusingNow(failed_lately));
        } else if served_lately && rq_error == first.rq_error {
            return None;
        }
    }
    // A connection that is still being made counts as active.
    if failed >= FEW_FAILURES && rq_total == 0 && failed.saturating_add(cx_active) >= cx_total {
        Some(Trouble::NeverConnected)
    } else if failed >= MANY_FAILURES.max(cx_total - cx_total / 10).max(rq_total / 10)
        && cx_active == 0
    {
        Some(Trouble::MostlyRefusing)
    } else {
        let all_failed = now.rq_success == 0 && rq_error.saturating_sub(failed) >= rq_total;
        (all_failed && rq_total >= MANY_FAILURES).then_some(Trouble::NeverSucceeded)
    }
}

fn describe(trouble: Trouble, counters: Counters, cluster: &ClusterFacts<'_>) -> String {
    let Counters { cx_connect_fail: failed, cx_total, rq_total, .. } = counters;
    let symptom = match trouble {
        Trouble::RefusingNow(failed) => {
            format!("all {failed} connections to it between the samples failed")
        }
        Trouble::NeverConnected => format!("all {failed} connections to it have failed"),
        Trouble::MostlyRefusing => {
            format!("{failed} of {cx_total} connections to it have failed, and none is open")
        }
        Trouble::NeverSucceeded => format!(
            "all {rq_total} requests to it have failed: it answers 5xx, or closes the connection \
             as a host that requires TLS does to plain text"
        ),
    };
    match obstacle::tls_failure(|stat| cluster.count(stat)) {
        Some(reason) => format!("{symptom}; the TLS handshake fails: {reason}"),
        None => symptom,
    }
}
