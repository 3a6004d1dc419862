//! Which of a cluster's transport sockets its endpoints get.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::wire::Wire;
use crate::formats::endpoints::address;
use crate::formats::json::{Json, Object};

/// Each endpoint is tried against each match, so more would let a small dump take very long.
const MAX_MATCHES: usize = 256;

pub struct Sockets<'a> {
    pub candidates: Vec<Json<'a>>,
    /// Whether each candidate is known to be in use, as opposed to only possibly.
    pub all_in_use: bool,
    /// Empty where the endpoints' metadata was not seen.
    by_address: HashMap<String, (Wire, Json<'a>)>,
}

impl<'a> Sockets<'a> {
    pub fn of(cluster: &Object<'a>, assignment: Json<'_>) -> Self {
        let matches = || cluster.get("transport_socket_matches").items();
        let rules: Vec<_> = matches().map(|entry| labels(entry.get("match"))).collect();
        let mut candidates: Vec<_> = matches().map(|entry| entry.get("transport_socket")).collect();
        candidates.push(cluster.get("transport_socket"));
        let mut by_address = HashMap::new();
        if rules.is_empty() || rules.len() > MAX_MATCHES || cluster.has("transport_socket_matcher")
        {
            return Self { candidates, all_in_use: false, by_address };
        }
        let first_fit = |owner: Json<'_>| {
            let metadata = owner.get("metadata").get("filter_metadata");
            let own = labels(metadata.get("envoy.transport_socket_match"));
            rules
                .iter()
                .position(|rule| rule.iter().all(|(key, value)| own.get(key) == Some(value)))
        };
        let wires: Vec<Wire> = candidates.iter().map(|socket| Wire::of_socket(*socket)).collect();
        let mut picked = BTreeSet::new();
        for locality in assignment.get("endpoints").items() {
            let fallback = first_fit(locality).unwrap_or(rules.len());
            for endpoint in locality.get("lb_endpoints").items() {
                let position = first_fit(endpoint).unwrap_or(fallback);
                picked.insert(position);
                by_address.insert(
                    address(endpoint.get("endpoint").get("address")),
                    (wires[position], candidates[position]),
                );
            }
        }
        if picked.is_empty() {
            // A rule with no labels matches every endpoint, so the sockets after it are never used.
            candidates.truncate(rules.iter().position(Map::is_empty).unwrap_or(rules.len()) + 1);
            return Self { candidates, all_in_use: false, by_address };
        }
        let candidates = picked.into_iter().map(|position| candidates[position]).collect();
        Self { candidates, all_in_use: true, by_address }
    }

    pub fn wire(&self) -> Wire {
        Wire::of_all(self.candidates.iter().map(|socket| Wire::of_socket(*socket)))
    }

    pub fn wire_to(&self, address: &str) -> Option<Wire> {
        self.by_address.get(address).map(|(wire, _)| *wire)
    }

    /// Where the endpoint's own is not known, the one that would make mutual TLS stands for it.
    pub fn socket_to(&self, address: &str) -> Json<'a> {
        let mut all = self.candidates.iter().copied();
        let likely = || all.find(|it| Wire::of_socket(*it) == Wire::Mutual);
        let own = self.by_address.get(address).map(|(_, socket)| *socket).or_else(likely);
        own.or(self.candidates.first().copied()).unwrap_or_default()
    }
}

fn labels(object: Json<'_>) -> Map<String, Value> {
    serde_json::from_str(object.source()).unwrap_or_default()
}
