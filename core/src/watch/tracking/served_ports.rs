//! Notices when a waypoint loses a port of a service that it still serves.
//!
//! Callers of that port then match no filter chain, which nothing on a stock proxy counts. A service
//! that goes altogether is another matter, since its callers no longer come this way.

use crate::collections::{Map, Set};
use crate::coverage::Document;
use crate::hash;
use crate::istio::{ClusterName, WAYPOINT_CLUSTER};
use crate::snapshot::Snapshot;

/// The hash of each port's host, by a hash of the two together.
#[derive(Debug, Default)]
pub struct ServedPorts(Map<u64, u64>);

impl ServedPorts {
    /// How many have gone since the last call. `None` on a proxy that is no waypoint.
    pub fn count_lost(&mut self, snapshot: &Snapshot) -> Option<u64> {
        let clusters = snapshot.clusters.as_ref();
        let (mut ports, mut hosts) = (Map::new(), Set::new());
        for cluster in clusters.filter(|_| snapshot.coverage(Document::Clusters).is_whole())? {
            if cluster.name.starts_with(WAYPOINT_CLUSTER)
                && let Some(ClusterName { host, port, .. }) = ClusterName::parse(&cluster.name)
            {
                let own = hash::stable(host.as_bytes());
                ports.insert(hash::of_parts(&[host, port]), own);
                hosts.insert(own);
            }
        }
        let before = std::mem::replace(&mut self.0, ports);
        let lost =
            before.iter().filter(|(port, host)| !self.0.contains_key(port) && hosts.contains(host));
        (!hosts.is_empty()).then(|| lost.count() as u64)
    }
}
