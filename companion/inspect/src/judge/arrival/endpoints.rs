//! Compares endpoints. Envoy does not print these as they were sent, but makes them up again from
//! its hosts, so only what decides where a request goes is compared.

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::digest;
use crate::formats::json::Json;
use crate::judge::restart::{Unapplied, UnappliedState};
use crate::proxy::index::{Index, ResourceKind};

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host {
    address: u64,
    priority: u64,
    weight: u64,
    /// The metadata that chooses between mutual TLS and plain text.
    transport: u64,
}

/// The hosts of each endpoint list, and each one's share for its locality where that is given.
pub fn all(index: &Index) -> BTreeMap<&str, BTreeMap<Host, Option<u64>>> {
    let lists = index.active(ResourceKind::Endpoints);
    lists.map(|list| (list.name, hosts(list.body))).collect()
}

pub fn unapplied(running: &Index, wanted: &Index) -> Vec<Unapplied> {
    let differs = |name: &str, wanted: &BTreeMap<Host, Option<u64>>| {
        let list = running.get(ResourceKind::Endpoints, name);
        let running = list.map(|list| hosts(list.body)).unwrap_or_default();
        // Envoy prints the weights of localities only where it balances by them.
        let mut weights = running.values().zip(wanted.values());
        !running.keys().eq(wanted.keys()) || weights.any(|(a, b)| a.is_some() && a != b)
    };
    let differing = all(wanted).into_iter().filter(|(name, hosts)| differs(name, hosts));
    let names: BTreeSet<&str> = differing.map(|(name, _)| name).collect();
    let behind = |name| Unapplied::new(ResourceKind::Endpoints, name, UnappliedState::Undelivered);
    names.into_iter().map(behind).collect()
}

fn hosts(list: Json<'_>) -> BTreeMap<Host, Option<u64>> {
    let (mut hosts, mut addresses) = (BTreeMap::new(), BTreeSet::new());
    for locality in list.get("endpoints").items().map(Json::object) {
        for endpoint in locality.get("lb_endpoints").items().map(Json::object) {
            let metadata = endpoint.get("metadata").get("filter_metadata");
            let host = Host {
                address: digest(endpoint.get("endpoint").get("address")),
                priority: locality.get("priority").number().unwrap_or(0),
                weight: endpoint.get("load_balancing_weight").number().unwrap_or(1),
                transport: digest(metadata.get("envoy.transport_socket_match")),
            };
            // Of several endpoints with one address, Envoy keeps the first.
            if addresses.insert(host.address) {
                hosts.insert(host, locality.get("load_balancing_weight").number());
            }
        }
    }
    hosts
}
