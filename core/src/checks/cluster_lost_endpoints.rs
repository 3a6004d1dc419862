//! A cluster that had healthy endpoints and has none.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use crate::collections::Map;
use crate::coverage::Document;
use crate::hash;
use crate::metrics::catalog::{CLUSTER_LOST_ENDPOINTS, series};
use crate::snapshot::{Cluster, Hosts, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId::new("cluster_lost_endpoints"),
    needs: &[Document::Clusters],
    searches: &[Document::Endpoints],
    export: Some(Export { metrics: &[&CLUSTER_LOST_ENDPOINTS], judge: Judge::OnChange(judge) }),
};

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
    let mut by_service_name = Map::new();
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

/// Most meshes have services that are scaled to zero, so only a loss is a finding.
fn judge(judging: &mut Judging<'_>) {
    let snapshot = judging.snapshot;
    let had = std::mem::take(judging.remembered.had_endpoints);
    // A cluster may be forgotten only when the endpoints that were read could have named it.
    if !CHECK.coverage(snapshot).is_whole() {
        judging.remembered.had_endpoints.clone_from(&had);
    }
    for (cluster, hosts) in with_endpoints(snapshot).unwrap_or_default() {
        let key = hash::stable(cluster.name.as_bytes());
        let lost = hosts.healthy == 0 && had.contains(&key);
        if lost {
            let labels = series::ClusterLostEndpoints { cluster_name: &cluster.name };
            judging.report(labels, 1, judging.priority_of_cluster(&cluster.name));
        }
        if lost || hosts.healthy > 0 {
            judging.remembered.had_endpoints.insert(key);
        }
    }
}
