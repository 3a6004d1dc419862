//! Notices when the routes or clusters that lead to a service change.
//!
//! A wrong rewrite, protocol or destination makes a sound application answer with errors. Only
//! their coming with such a change tells them from the application's own.

use crate::collections::Map;
use crate::coverage::Document;
use crate::hash;
use crate::istio::ClusterName;
use crate::snapshot::Snapshot;
use crate::traffic::calls::key_of;

#[derive(Debug, Default)]
pub struct Edits {
    /// By the key of each service, the sum of its digests at the last call, and now.
    sums: Map<u64, (u64, u64)>,
}

impl Edits {
    /// The keys of the services whose config has changed or gone since the last call.
    pub fn since_last(&mut self, snapshot: &Snapshot) -> Vec<u64> {
        let mut edited = Vec::new();
        let is_whole = |document| snapshot.coverage(document).is_whole();
        if !is_whole(Document::Routes) || !is_whole(Document::Clusters) {
            return edited;
        }
        let mut add = |cluster: &str, digest: u64| {
            let (_, sum) = self.sums.entry(key_of(ClusterName::service_of(cluster))).or_default();
            *sum = sum.wrapping_add(digest);
        };
        let clusters = snapshot.clusters.as_deref().unwrap_or_default();
        clusters.iter().for_each(|cluster| add(&cluster.name, cluster.digest));
        let listeners = snapshot.listeners.as_deref().unwrap_or_default();
        let inline = listeners.iter().flat_map(|it| &it.inline_route_configs);
        for table in snapshot.route_configs.iter().flatten().chain(inline) {
            for host in &table.virtual_hosts {
                // A route can take the requests of any that follows it.
                let mut digest = 0;
                for route in &host.routes {
                    digest = hash::pair(digest, route.digest);
                    route.clusters.iter().for_each(|cluster| add(cluster, digest));
                }
            }
        }
        for route in listeners.iter().flat_map(|it| &it.tcp_routes) {
            route.clusters.iter().for_each(|cluster| add(cluster, route.digest));
        }
        self.sums.retain(|key, (before, sum)| {
            if ![0, *sum].contains(before) {
                edited.push(*key);
            }
            *before = std::mem::take(sum);
            *before != 0
        });
        edited
    }
}
