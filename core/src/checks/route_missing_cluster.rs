//! Routes that name a cluster the proxy does not have.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use crate::collections::Set;
use crate::coverage::Document;
use crate::istio;
use crate::metrics::catalog::{ROUTE_MISSING_CLUSTER, series};
use crate::snapshot::{Route, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId::new("route_missing_cluster"),
    needs: &[Document::Clusters, Document::WarmingClusters],
    searches: &[Document::Listeners, Document::Routes],
    export: Some(Export { metrics: &[&ROUTE_MISSING_CLUSTER], judge: Judge::Confirmed(judge) }),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MissingCluster<'a> {
    /// The route table, or for a TCP proxy its listener.
    pub route_config: &'a str,
    pub cluster: &'a str,
    pub virtual_service: &'a str,
    /// Empty unless it is needed to tell which Gateway API route that stands for.
    pub route: &'a str,
}

/// Searches the routes that were seen. A cluster that is only warming is not missing, because
/// the warming check reports it.
pub fn find(snapshot: &Snapshot) -> Option<Set<MissingCluster<'_>>> {
    let mut present = Set::new();
    present.extend(snapshot.active_clusters()?.map(|cluster| cluster.name.as_str()));
    present.extend(snapshot.warming_clusters.iter().flatten().map(|c| c.name.as_str()));

    // A sidecar gets a virtual host on port 80 for each host of a VirtualService, even for a service
    // with no such port. Istio gives that port to its destinations too, unless they name another.
    let [on_port_80, elsewhere] = [true, false].map(|is_80| {
        let services = present.iter().filter_map(|name| istio::ClusterName::parse(name));
        Set::from_iter(services.filter(|it| (it.port == "80") == is_80).map(|it| it.host))
    });
    let is_spare = |table: &str, host: &str| {
        let host = host.strip_suffix(":80").filter(|_| table == "80");
        host.is_some_and(|it| elsewhere.contains(it) && !on_port_80.contains(it))
    };

    let listeners = || snapshot.static_listeners.iter().chain(&snapshot.listeners).flatten();
    let inline = listeners().flat_map(|listener| &listener.inline_route_configs);
    let http = snapshot.route_configs.iter().flatten().chain(inline).flat_map(|table| {
        table.virtual_hosts.iter().flat_map(|host| {
            host.routes.iter().map(|route| (table.name.as_str(), host.name.as_str(), route))
        })
    });
    // A proxy that may open no tunnels still has the listener for them, with no cluster behind it.
    let tcp = listeners().filter(|it| it.name != "connect_originate").flat_map(|listener| {
        listener.tcp_routes.iter().map(|route| (listener.name.as_str(), "", route))
    });
    let mut missing = Set::new();
    for (route_config, host, Route { name, clusters, virtual_service, .. }) in http.chain(tcp) {
        for cluster in clusters.iter().filter(|name| !present.contains(name.as_str())) {
            if cluster.starts_with("outbound|80|") && is_spare(route_config, host) {
                continue;
            }
            let route = if istio::is_made_up(virtual_service) { name.as_str() } else { "" };
            missing.insert(MissingCluster { route_config, cluster, virtual_service, route });
        }
    }
    Some(missing)
}

fn judge(judging: &mut Judging<'_>) {
    // Envoy does not say which absent cluster a failed request was for.
    let priority = judging.priority_of_cluster("");
    for missing in find(judging.snapshot).unwrap_or_default() {
        let MissingCluster { route_config, cluster: cluster_name, virtual_service, route } =
            missing;
        let route_object = &istio::route_object(virtual_service, route);
        let labels = series::RouteMissingCluster {
            route_config,
            cluster_name,
            virtual_service,
            route_object,
        };
        judging.report(labels, 1, priority);
    }
}
