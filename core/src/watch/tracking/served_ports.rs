//! Notices when a waypoint loses a port of a service that it still serves.
//!
//! Callers of that port then match no filter chain, which nothing on a stock proxy counts. A service
//! that goes altogether is another matter, since its callers no longer come this way.

use crate::collections::{Map, Set};
use crate::coverage::Document;
use crate::hash;
use crate::istio::{ClusterName, WAYPOINT_CLUSTER};
use crate::metrics::catalog::PORT_REMOVALS;
use crate::snapshot::Snapshot;

/// Envoy never frees a series, so no more services than this get one.
const MAX_SERVICES: usize = 256;

#[derive(Debug, Default)]
pub struct ServedPorts {
    /// The hash of each port's host, by a hash of the two together.
    ports: Map<u64, u64>,
    counted: Set<u64>,
}

impl ServedPorts {
    /// The counter of each service that has lost a port since the last call.
    pub fn lost(&mut self, snapshot: &Snapshot) -> Vec<String> {
        let is_whole = snapshot.coverage(Document::Clusters).is_whole();
        let Some(clusters) = snapshot.clusters.as_ref().filter(|_| is_whole) else {
            return Vec::new();
        };
        let own = clusters.iter().filter(|cluster| cluster.name.starts_with(WAYPOINT_CLUSTER));
        let served = own.filter_map(|cluster| ClusterName::parse(&cluster.name));
        let mut before = std::mem::take(&mut self.ports);
        for ClusterName { host, port, .. } in served.clone() {
            self.ports.insert(hash::of_parts(&[host, port]), hash::stable(host.as_bytes()));
        }
        before.retain(|port, _| !self.ports.contains_key(port));
        let mut losers: Set<u64> = before.into_values().collect();
        let mut lost = Vec::new();
        for ClusterName { host, .. } in served {
            let key = hash::stable(host.as_bytes());
            if losers.remove(&key)
                && (self.counted.len() < MAX_SERVICES || self.counted.contains(&key))
            {
                self.counted.insert(key);
                lost.push(PORT_REMOVALS.series(&[host]));
            }
        }
        lost
    }
}
