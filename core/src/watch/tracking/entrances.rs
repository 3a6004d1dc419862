//! Notices when a gateway or waypoint loses an entrance to a service: a TLS host name, a port, or
//! the handshake that its clients were making.
//!
//! Callers then reach no filter, and nothing on a stock proxy counts them.

use crate::collections::{Map, Set};
use crate::coverage::Document;
use crate::hash;
use crate::istio::{ClusterName, TLS_TABLE, WAYPOINT_CLUSTER};
use crate::metrics::Metric;
use crate::metrics::catalog::{ENTRANCE_REMOVALS, SERVICE_REMOVALS};
use crate::snapshot::{Route, Snapshot};

#[derive(Debug, Default)]
pub struct Entrances {
    /// The hash of each entrance, with each service that it leads to.
    known: Vec<(u64, String)>,
}

impl Entrances {
    /// Each service that has lost an entrance since the last call, with the counter for that.
    pub fn lost(&mut self, snapshot: &Snapshot) -> Vec<(&'static Metric, String)> {
        let is_gateway = snapshot.node_id().is_some_and(|node| node.is_gateway());
        let is_whole = |document| snapshot.coverage(document).is_whole();
        // `seen` holds the hash of each entrance, of each service, and of each pair of the two.
        let (mut known, mut seen) = (Vec::new(), Set::new());
        let mut add = |entrance: u64, service: &str| {
            let key = hash::stable(service.as_bytes());
            if !service.is_empty() && seen.insert(hash::pair(entrance, key)) {
                known.push((entrance, service.to_owned()));
            }
            seen.insert(entrance);
            seen.insert(key);
        };
        match is_gateway {
            true if is_whole(Document::Listeners) && is_whole(Document::Routes) => {
                of_gateway(snapshot, &mut add);
            }
            false if is_whole(Document::Clusters) => of_waypoint(snapshot, &mut add),
            _ => return Vec::new(),
        }
        let mut lost = Vec::new();
        for (entrance, service) in std::mem::replace(&mut self.known, known) {
            if !seen.contains(&entrance) {
                // A waypoint cannot tell a Service that was deleted from one that no longer uses it.
                let is_certain = is_gateway || seen.contains(&hash::stable(service.as_bytes()));
                lost.push((
                    if is_certain { &ENTRANCE_REMOVALS } else { &SERVICE_REMOVALS },
                    service,
                ));
            }
        }
        lost
    }
}

fn of_gateway(snapshot: &Snapshot, add: &mut dyn FnMut(u64, &str)) {
    let mut add_route = |entrance: u64, route: &Route| {
        // An entrance stands even while its routes only answer or redirect.
        add(entrance, "");
        route.clusters.iter().for_each(|cluster| add(entrance, ClusterName::service_of(cluster)));
    };
    let mut handshakes = Map::<u64, u64>::new();
    for listener in snapshot.listeners.as_deref().unwrap_or_default() {
        let place = hash::stable(listener.name.as_bytes());
        listener.tcp_routes.iter().for_each(|it| add_route(hash::pair(place, it.entrance), it));
        for (table, handshake) in &listener.handshakes {
            *handshakes.entry(*table).or_default() = *handshake;
        }
    }
    for table in snapshot.route_configs.as_deref().unwrap_or_default() {
        let key = hash::stable(table.name.as_bytes());
        let handshake = handshakes.get(&key).copied().unwrap_or_default();
        for host in &table.virtual_hosts {
            let port = hash::stable(host.name.rsplit(':').next().unwrap_or_default().as_bytes());
            for route in &host.routes {
                // Over plain HTTP a lost name is no entrance, since its requests arrive and are counted.
                let names = if table.name.starts_with(TLS_TABLE) { route.entrance } else { key };
                add_route(hash::pair(hash::pair(port, names), handshake), route);
            }
        }
    }
}

fn of_waypoint(snapshot: &Snapshot, add: &mut dyn FnMut(u64, &str)) {
    for cluster in snapshot.clusters.as_deref().unwrap_or_default() {
        if cluster.name.starts_with(WAYPOINT_CLUSTER)
            && let Some(ClusterName { host, port, .. }) = ClusterName::parse(&cluster.name)
        {
            add(hash::of_parts(&[host, port]), host);
        }
    }
}
