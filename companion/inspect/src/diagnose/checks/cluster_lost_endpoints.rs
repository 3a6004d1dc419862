//! Clusters with no healthy endpoint, and why they have none.
//!
//! Istio sends a proxy every service of the mesh, and most meshes have some that are scaled to
//! zero. Such a service is only noted, unless something shows that traffic is meant to reach it.

use std::collections::HashSet;

use xdscope_core::checks::cluster_lost_endpoints;
use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CLUSTER_LOST_ENDPOINTS, FAILURES};
use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::Hosts;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use super::unhealthy;
use crate::judge::Facts;
use crate::judge::endpoints::clusters::ClusterFacts;
use crate::judge::endpoints::{dns_name, host_counts, host_health};
use crate::proxy::index::ResourceKind;
use crate::proxy::watcher::Gauges;
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: &cluster_lost_endpoints::CHECK,
    heading: Heading::Endpoints,
    title: "clusters have healthy endpoints",
    fault: "a cluster has no healthy endpoint",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "requests fail for want of one while a live proxy is sampled",
        warns_when: "a cluster's name does not resolve, all its hosts are unhealthy, or it has none \
                     and is not an idle Istio service",
        subjects: "clusters",
    },
    judge,
    healthy: "every cluster has one",
    next: |proxy| hints::admin(proxy, "clusters"),
};

/// Istio's bootstrap long had this cluster whether or not a Zipkin was installed.
const ISTIO_DEFAULT_TRACER: &str = "zipkin";
const IDLE_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let seen = host_counts(proxy);
    let Some(seen) = seen.filter(|seen| !seen.is_empty() || proxy.lists(ResourceKind::Endpoints))
    else {
        return by_stats(facts, answer);
    };
    let is_empty_by_design = |name: &str| {
        istio::is_passthrough(name) || name == istio::BLACK_HOLE_CLUSTER || is_own_resource(name)
    };
    let seen: Vec<_> = seen.into_iter().filter(|(name, _)| !is_empty_by_design(name)).collect();
    let (in_demand, is_istio) = (in_demand(facts), proxy.is_istio());
    let mut idle = Vec::new();
    for &(name, hosts) in seen.iter().filter(|(_, hosts)| hosts.healthy < hosts.total.max(1)) {
        let cluster = facts.cluster(name);
        let is_asked_for = in_demand.contains(name) || cluster.is_some_and(was_asked_for);
        let (verdict, state) = if hosts.total > 0 {
            with_unhealthy_hosts(name, hosts, facts, answer)
        } else if proxy.may_be_cut_at(name) {
            (Verdict::Unknown, "ends /clusters, which may be cut off before its endpoints".into())
        } else if is_istio && !is_asked_for && is_idle(name, facts) {
            idle.push(name);
            continue;
        } else {
            (Verdict::Warn, without_hosts(name, facts, answer))
        };
        let shown = if name.is_empty() { "the service" } else { name };
        match cluster.and_then(|cluster| cluster.rise("upstream_cx_none_healthy")) {
            Some(failed @ 2..) if verdict == Verdict::Warn => {
                let message =
                    format!("{shown} {state}; {failed} requests failed between the samples");
                answer.add(Verdict::Fail, name, message);
            }
            _ => answer.add(verdict, name, format!("{shown} {state}")),
        }
    }
    if answer.verdict >= Verdict::Warn && is_istio {
        answer.advise("kubectl get endpointslices -A".to_owned());
    }
    let healthy: u64 = seen.iter().map(|(_, hosts)| u64::from(hosts.healthy)).sum();
    answer.pass(format!("clusters seen: {}; healthy endpoints: {healthy}", seen.len()));
    if !idle.is_empty() {
        answer.pass(format!("idle, with no endpoints: {}", listing::first(&idle, IDLE_SHOWN)));
    }
}

/// While one host is healthy, Envoy routes around the others, so those are only noted.
fn with_unhealthy_hosts(
    name: &str,
    hosts: &Hosts,
    facts: &Facts<'_>,
    answer: &mut Answer,
) -> (Verdict, String) {
    let endpoints = facts.proxy.endpoints(name);
    let mut all = endpoints.iter().flat_map(|all| all.iter());
    // Kubernetes still lists such hosts as ready, so the answer is in the server's own log.
    if let Some(host) = all.find(|host| hosts.healthy == 0 && host_health::is_envoys_verdict(host))
    {
        answer.advise(format!("read the log of the server at {}", host.address));
    }
    let reasons = endpoints.as_ref().map(|all| unhealthy::reasons(all));
    let reasons = reasons.filter(|text| !text.is_empty()).map(|text| format!(" ({text})"));
    let (total, reasons) = (hosts.total, reasons.unwrap_or_default());
    match hosts.healthy {
        0 => (Verdict::Warn, format!("has no healthy endpoint among its {total}{reasons}")),
        healthy => (Verdict::Pass, format!("has {healthy} healthy of {total}{reasons}")),
    }
}

fn without_hosts(name: &str, facts: &Facts<'_>, answer: &mut Answer) -> String {
    let Some(host) = looked_up(name, facts) else { return "has no endpoints".to_owned() };
    answer.advise(hints::resolve(&host));
    match facts.proxy.cluster(name).exists() {
        true => format!("has no address: {host} does not resolve"),
        false => format!("has no endpoints, as when {host} does not resolve in DNS"),
    }
}

/// With no list of endpoints, a cluster's stats can still show a name that does not resolve.
fn by_stats(facts: &Facts<'_>, answer: &mut Answer) {
    for cluster in facts.clusters.iter().filter(|c| c.stat("membership_total") == Some(0)) {
        if let Some(host) = dns_name(facts.proxy.cluster(cluster.name))
            .filter(|_| cluster.name != ISTIO_DEFAULT_TRACER)
        {
            let message = format!("{} has no address: {host} does not resolve", cluster.name);
            answer.add(Verdict::Warn, cluster.name, message);
            answer.advise(hints::resolve(&host));
        }
    }
    if answer.findings.is_empty() {
        answer.unseen("the endpoints", hints::admin(facts.proxy, "clusters"));
    }
}

/// The name that a cluster looks up in DNS. Without its config, only its own name hints that it is
/// a ServiceEntry's outside host.
fn looked_up(name: &str, facts: &Facts<'_>) -> Option<String> {
    let config = facts.proxy.cluster(name);
    if config.exists() {
        return dns_name(config);
    }
    let host = ClusterName::parse(name)?.host;
    istio::namespace_of_host(host).is_none().then(|| host.to_owned())
}

/// The clusters that xdscope has seen lose their endpoints, or fail traffic.
fn in_demand<'a>(facts: &Facts<'a>) -> HashSet<&'a str> {
    let gauges = Gauges::of(CHECK.core.id.known_as, facts.proxy).into_iter();
    let lost = gauges.flat_map(|gauges| gauges.raised(&CLUSTER_LOST_ENDPOINTS, Label::ClusterName));
    let failed = facts.proxy.own_series.of(&FAILURES).iter();
    lost.chain(failed.map(|series| series.label(Label::ClusterName))).collect()
}

fn was_asked_for(cluster: &ClusterFacts<'_>) -> bool {
    cluster.count("upstream_cx_none_healthy") > 0
}

/// Istio makes a route to every service, so only a VirtualService's route shows intent.
fn is_idle(name: &str, facts: &Facts<'_>) -> bool {
    let is_service = ClusterName::parse(name).is_some() && looked_up(name, facts).is_none();
    name == ISTIO_DEFAULT_TRACER || (is_service && facts.route_to(name).is_none_or(str::is_empty))
}
