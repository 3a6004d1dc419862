//! Whether what was accepted fits together: routes, clusters and endpoints.

use std::collections::HashSet;

use xdscope_core::checks::{clusters, routes};
use xdscope_core::istio::{self, ClusterName};
use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::{Hosts, Snapshot};

use super::check::{Blame, Check};
use super::{config, hints};
use crate::source::Evidence;
use crate::verdict::Verdict;

pub fn missing_clusters(evidence: &Evidence) -> Check {
    let title = "every route leads to a cluster that exists";
    let mut check = Check::new("route_missing_cluster", title, Blame::Config);
    let snapshot = &evidence.snapshot;
    let has_clusters = snapshot.active_clusters().is_some();
    let unlisted = routes::missing_from_routes_seen(snapshot).unwrap_or_default();
    for missing in unlisted.into_iter().filter(|missing| !evidence.lists_hosts_of(missing.cluster))
    {
        if !evidence.has_every_cluster {
            let message =
                format!("{} is not among the files, which may lack some", missing.cluster);
            check.add(Verdict::Unknown, missing.cluster, message);
            check.next.get_or_insert_with(|| hints::admin(evidence, "config_dump"));
            continue;
        }
        let source = match missing.virtual_service {
            "" => String::new(),
            name => format!(" (VirtualService {name})"),
        };
        let subset = match ClusterName::parse(missing.cluster).map_or("", |name| name.subset) {
            "" => String::new(),
            subset => format!("; does a DestinationRule define subset {subset}?"),
        };
        let (cluster, table) = (missing.cluster, missing.route_config);
        let table = if table.is_empty() { "a route" } else { table };
        let message = format!("{cluster} does not exist, and {table}{source} sends to it{subset}");
        check.add(Verdict::Fail, cluster, message);
    }
    if check.findings.is_empty() && !(has_clusters && has_all_routes(snapshot)) {
        let missing = if has_clusters { "the listeners and routes" } else { "the clusters" };
        return check.unknown(missing, hints::admin(evidence, "config_dump"));
    }
    check.conclude("none is missing", || hints::analyze(evidence, "clusters"))
}

/// Envoy leaves the routes section out where no listener serves HTTP.
fn has_all_routes(snapshot: &Snapshot) -> bool {
    snapshot.active_listeners().is_some_and(|mut listeners| {
        snapshot.route_configs.is_some() || listeners.all(|listener| listener.rds_names.is_empty())
    })
}

/// A listener goes active without its table once the fetch times out, and then answers 404.
pub fn missing_route_configs(evidence: &Evidence) -> Check {
    let title = "every listener has its route config";
    let mut check = Check::new("route_config_missing", title, Blame::ControlPlane);
    let snapshot = &evidence.snapshot;
    let Some(listeners) = snapshot.active_listeners().filter(|_| has_all_routes(snapshot)) else {
        return check.unknown("the listeners and routes", hints::admin(evidence, "config_dump"));
    };
    let present: HashSet<&str> =
        snapshot.route_configs.iter().flatten().map(|t| &*t.name).collect();
    // Anything less than a dump's own section may have been narrowed to a few tables.
    let is_whole = snapshot.static_route_configs.is_some();
    for listener in listeners {
        for name in listener.rds_names.iter().filter(|name| !present.contains(name.as_str())) {
            let (verdict, state) = match is_whole {
                true => (Verdict::Fail, "never came or was rejected, so every request gets 404"),
                false => (Verdict::Unknown, "is not among the files"),
            };
            check.add(verdict, name, format!("route config {name} of {} {state}", listener.name));
        }
    }
    let was_rejected = (snapshot.stats.iter().flat_map(|stats| stats.subscriptions("rds")))
        .any(|(_, subscription)| subscription.rejected > 0);
    if was_rejected || config::logged_rejection("rds", evidence).is_some() {
        check.blame = Blame::Config;
    }
    check.conclude("none is missing", || match is_whole {
        true => hints::log(evidence, "RouteConfiguration"),
        false => hints::admin(evidence, "config_dump"),
    })
}

/// Only a warning: a service scaled to zero is in most meshes, and one look shows no loss.
pub fn empty_clusters(evidence: &Evidence) -> Check {
    let title = "clusters have healthy endpoints";
    let mut check = Check::new("cluster_lost_endpoints", title, Blame::Config);
    let seen = endpoints_by_cluster(&evidence.snapshot);
    let Some(seen) = seen.filter(|seen| !seen.is_empty() || evidence.snapshot.hosts.is_some())
    else {
        return check.unknown("the endpoints", hints::admin(evidence, "clusters"));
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
        check.add(verdict, name, format!("{shown} {state}"));
    }
    let healthy: u64 = seen.iter().map(|(_, hosts)| u64::from(hosts.healthy)).sum();
    let summary = format!("clusters seen: {}; healthy endpoints: {healthy}", seen.len());
    check.conclude(summary, || match hints::is_istio(evidence) {
        true => "kubectl get endpointslices -A".to_owned(),
        false => hints::admin(evidence, "clusters"),
    })
}

fn endpoints_by_cluster(snapshot: &Snapshot) -> Option<Vec<(&str, &Hosts)>> {
    if let Some(paired) = clusters::with_endpoints(snapshot) {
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

/// Only a warning: a pod that is only a client has none either.
pub fn inbound_service(evidence: &Evidence) -> Check {
    let title = "a sidecar has an inbound service";
    let mut check = Check::new("inbound_service", title, Blame::Config);
    let snapshot = &evidence.snapshot;
    let node = snapshot.node_id();
    let names: Option<Vec<&str>> = match snapshot.active_clusters() {
        Some(clusters) => Some(clusters.map(|cluster| &*cluster.name).collect()),
        // `istioctl proxy-config endpoints` may be narrowed; admin's own list has the XDS cluster.
        None => (snapshot.hosts.as_ref().filter(|hosts| hosts.contains_key("xds-grpc")))
            .map(|hosts| hosts.keys().map(String::as_str).collect()),
    };
    let is_sidecar = match evidence.node_name() {
        Some(_) => Some(node.is_some_and(|node| node.node_type == "sidecar")),
        None if snapshot.bootstrap.is_some() => Some(false),
        None => (names.iter().flatten())
            .any(|name| name.starts_with("out.") || name.starts_with("InboundPassthrough"))
            .then_some(true),
    };
    if is_sidecar == Some(false) {
        return check.pass("it is not an Istio sidecar");
    }
    let inbound = names.iter().flatten().filter_map(|name| ClusterName::parse(name));
    let ports: Vec<&str> = inbound.filter(|name| name.inbound).map(|name| name.port).collect();
    if !ports.is_empty() {
        return check.pass(format!("on port {}", ports[..ports.len().min(20)].join(", ")));
    }
    let has_no_cds = snapshot.clusters.as_ref().is_some_and(Vec::is_empty);
    let is_partial = snapshot.clusters.is_some() && !evidence.has_every_cluster;
    if names.is_none() || is_sidecar.is_none() || has_no_cds || is_partial {
        return check.unknown("a sidecar's clusters", hints::admin(evidence, "config_dump"));
    }
    let ip = node.map_or("", |node| node.ip);
    let message = format!(
        "there is no inbound cluster: {} is in no Service or, on a VM, no WorkloadEntry; \
         fine if it is only a client",
        if ip.is_empty() { "its IP" } else { ip }
    );
    check.add(Verdict::Warn, ip, message);
    check.conclude("", || "kubectl get endpointslices,workloadentries -A -o wide".to_owned())
}
