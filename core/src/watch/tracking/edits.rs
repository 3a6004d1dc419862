//! Notices when the routes or clusters that lead to a service change.
//!
//! A wrong rewrite or protocol makes a sound application answer with errors. Only their coming
//! with such a change tells them from the application's own.

use crate::collections::Map;
use crate::coverage::Document;
use crate::hash;
use crate::istio::ClusterName;
use crate::snapshot::Snapshot;

#[derive(Debug, Default)]
pub struct Edits {
    /// By the hash of each service, the sum of its digests at the last call, and now.
    sums: Map<u64, (u64, u64)>,
}

impl Edits {
    /// The services whose config has changed since the last call.
    pub fn since_last(&mut self, snapshot: &Snapshot) -> Vec<String> {
        let mut edited = Vec::new();
        let is_whole = |document| snapshot.coverage(document).is_whole();
        if !is_whole(Document::Routes) || !is_whole(Document::Clusters) {
            return edited;
        }
        let mut add = |cluster: &str, digest: u64| {
            let key = hash::stable(ClusterName::service_of(cluster).as_bytes());
            let (_, sum) = self.sums.entry(key).or_default();
            *sum = sum.wrapping_add(digest);
        };
        let clusters = snapshot.clusters.as_deref().unwrap_or_default();
        clusters.iter().for_each(|cluster| add(&cluster.name, cluster.digest));
        let inline = snapshot.listeners.iter().flatten().flat_map(|it| &it.inline_route_configs);
        for table in snapshot.route_configs.iter().flatten().chain(inline) {
            for route in table.virtual_hosts.iter().flat_map(|host| &host.routes) {
                route.clusters.iter().for_each(|cluster| add(cluster, route.digest));
            }
        }
        for cluster in clusters {
            let service = ClusterName::service_of(&cluster.name);
            if let Some((before, sum)) = self.sums.get_mut(&hash::stable(service.as_bytes()))
                && ![0, *sum].contains(&std::mem::replace(before, *sum))
            {
                edited.push(service.to_owned());
            }
        }
        self.sums.retain(|_, (_, sum)| std::mem::take(sum) != 0);
        edited
    }
}
