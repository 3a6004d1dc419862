//! Hosts that Envoy holds to be healthy, and so keeps trying, though nothing sent to them works.

use xdscope_core::istio;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::endpoints::Counters;
use crate::judge::Facts;
use crate::judge::channels::obstacle;
use crate::judge::endpoints::clusters::ClusterFacts;
use crate::judge::endpoints::host_health::{self, Trouble, trouble};
use crate::proxy::index::ResourceKind;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("endpoint_failing", needs: [], searches: [Endpoints]),
    heading: Heading::Endpoints,
    title: "healthy hosts accept connections",
    fault: "a host that is listed as healthy keeps failing",
    blame: Blame::Traffic,
    manual: Manual {
        fails_when: "every connection to a healthy host fails while a live proxy is sampled or, in \
                     saved files, no host of a routed cluster has ever accepted one",
        warns_when: "a healthy host has failed all or nearly all of its connections or requests",
        subjects: "clusters",
    },
    judge,
    healthy: "the counters show none that keeps failing",
    next: |proxy| hints::hosts(proxy, "cx_connect_fail|rq_error"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let is_live = !facts.proxy.earlier.is_empty();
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
    if !facts.proxy.lists(ResourceKind::Endpoints) {
        answer.unseen("the hosts' counters", hints::admin(facts.proxy, "clusters"));
    }
}

fn describe(trouble: Trouble, counters: Counters, cluster: &ClusterFacts<'_>) -> String {
    let symptom = host_health::symptom(trouble, counters);
    match obstacle::tls_failure(|stat| cluster.count(stat)) {
        Some(reason) => format!("{symptom}; the TLS handshake fails: {reason}"),
        None => symptom,
    }
}
