//! Clusters with no healthy endpoint.

use xdscope_core::checks::cluster_lost_endpoints;
use xdscope_core::istio;
use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::{Hosts, Snapshot};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::facts::Facts;
use crate::hints;
use crate::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &cluster_lost_endpoints::CHECK,
    heading: Heading::Routing,
    title: "clusters have healthy endpoints",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "a cluster has no healthy endpoint; one look cannot tell a loss from a service scaled to zero",
        subjects: "clusters",
    },
    judge,
    healthy: "every cluster has one",
    next: |evidence| match hints::is_istio(evidence) {
        true => "kubectl get endpointslices -A".to_owned(),
        false => hints::admin(evidence, "clusters"),
    },
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let evidence = facts.evidence;
    let seen = endpoints_by_cluster(&evidence.snapshot);
    let Some(seen) = seen.filter(|seen| !seen.is_empty() || evidence.snapshot.hosts.is_some())
    else {
        return answer.unseen("the endpoints", hints::admin(evidence, "clusters"));
    };
    let is_empty_by_design = |name: &str| {
        istio::is_passthrough(name) || name == istio::BLACK_HOLE_CLUSTER || is_own_resource(name)
    };
    let seen: Vec<_> = seen.into_iter().filter(|(name, _)| !is_empty_by_design(name)).collect();
    for (name, hosts) in seen.iter().filter(|(_, hosts)| hosts.healthy == 0) {
        let shown = if name.is_empty() { "the service" } else { name };
        let (verdict, state) = match hosts.total {
            0 if evidence.may_be_cut_at(name) => (
                Verdict::Unknown,
                "ends /clusters, which may be cut off before its endpoints".into(),
            ),
            0 => (Verdict::Warn, "has no endpoints".into()),
            total => (Verdict::Warn, format!("has no healthy endpoint among its {total}")),
        };
        answer.add(verdict, name, format!("{shown} {state}"));
    }
    let healthy: u64 = seen.iter().map(|(_, hosts)| u64::from(hosts.healthy)).sum();
    if answer.findings.is_empty() {
        answer.pass(format!("clusters seen: {}; healthy endpoints: {healthy}", seen.len()));
    }
}

fn endpoints_by_cluster(snapshot: &Snapshot) -> Option<Vec<(&str, &Hosts)>> {
    if let Some(paired) = cluster_lost_endpoints::with_endpoints(snapshot) {
        return Some(paired.into_iter().map(|(cluster, hosts)| (&*cluster.name, hosts)).collect());
    }
    // With no cluster types to go by: Istio's inbound clusters make their hosts on demand.
    let named = snapshot.hosts.iter().flatten();
    let assigned = snapshot.endpoint_configs.iter().flatten().map(|(name, hosts)| (name, hosts));
    let all = named.chain(assigned.filter(|_| snapshot.hosts.is_none()));
    let kept = all.filter(|(name, _)| !name.starts_with("inbound|"));
    (snapshot.hosts.is_some() || snapshot.endpoint_configs.is_some())
        .then(|| kept.map(|(name, hosts)| (name.as_str(), hosts)).collect())
}
