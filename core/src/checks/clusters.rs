//! Clusters and their endpoints.

use std::collections::BTreeMap;

use crate::snapshot::{Cluster, Hosts, Snapshot};

/// Types that make hosts on demand, or borrow another cluster's, so that having none is normal.
const WITHOUT_OWN_HOSTS: [&str; 4] = [
    "ORIGINAL_DST",
    "envoy.cluster.original_dst",
    "envoy.clusters.aggregate",
    "envoy.clusters.dynamic_forward_proxy",
];

/// Each active cluster that should have endpoints, with the ones it has.
/// A cluster that the endpoint document does not mention is left out.
pub fn with_endpoints(snapshot: &Snapshot) -> Option<Vec<(&Cluster, &Hosts)>> {
    let mut by_service_name = BTreeMap::new();
    if snapshot.hosts.is_none() {
        let configs = snapshot.endpoint_configs.as_ref()?;
        by_service_name.extend(configs.iter().map(|(name, hosts)| (name.as_str(), hosts)));
    }
    let clusters = snapshot.active_clusters()?;
    let clusters = clusters.filter(|cluster| !WITHOUT_OWN_HOSTS.contains(&&*cluster.discovery));
    let paired = clusters.filter_map(|cluster| {
        let service = cluster.transport.as_ref().map(|t| t.eds_service_name.as_str());
        let service = service.filter(|name| !name.is_empty()).unwrap_or(&cluster.name);
        let hosts = match &snapshot.hosts {
            Some(hosts) => hosts.get(&cluster.name)?,
            None => by_service_name.get(service)?,
        };
        Some((cluster, hosts))
    });
    Some(paired.collect())
}
