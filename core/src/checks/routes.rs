//! Routes that name a cluster the proxy does not have.

use std::collections::BTreeSet;

use crate::snapshot::{Route, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MissingCluster<'a> {
    /// The route table, or for a TCP proxy its listener.
    pub route_config: &'a str,
    pub cluster: &'a str,
    pub virtual_service: &'a str,
}

/// A cluster that is only warming is not missing: the warming check reports it.
pub fn missing_clusters(snapshot: &Snapshot) -> Option<BTreeSet<MissingCluster<'_>>> {
    snapshot.warming_clusters.as_ref()?;
    snapshot.active_route_configs().and_then(|_| missing_from_routes_seen(snapshot))
}

/// The same over whichever routes were seen: it can show a fault, but not that there is none.
pub fn missing_from_routes_seen(snapshot: &Snapshot) -> Option<BTreeSet<MissingCluster<'_>>> {
    let mut present = BTreeSet::new();
    present.extend(snapshot.active_clusters()?.map(|cluster| cluster.name.as_str()));
    present.extend(snapshot.warming_clusters.iter().flatten().map(|c| c.name.as_str()));

    let listeners = || snapshot.static_listeners.iter().chain(&snapshot.listeners).flatten();
    let inline = listeners().flat_map(|listener| &listener.inline_route_configs);
    let http = snapshot.route_configs.iter().flatten().chain(inline).flat_map(|table| {
        let routes = table.virtual_hosts.iter().flat_map(|host| &host.routes);
        routes.map(|route| (table.name.as_str(), route))
    });
    let tcp = listeners().flat_map(|listener| {
        listener.tcp_routes.iter().map(|route| (listener.name.as_str(), route))
    });
    let mut missing = BTreeSet::new();
    for (route_config, Route { clusters, virtual_service, .. }) in http.chain(tcp) {
        for cluster in clusters.iter().filter(|name| !present.contains(name.as_str())) {
            missing.insert(MissingCluster { route_config, cluster, virtual_service });
        }
    }
    Some(missing)
}
