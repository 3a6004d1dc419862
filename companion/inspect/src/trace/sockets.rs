//! Which of a cluster's transport sockets its endpoints get.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::json::{Json, Object};

/// Each endpoint is tried against each match, so more would let a small dump take very long.
const MAX_MATCHES: usize = 256;

/// The sockets, and whether each is known to be in use or only may be.
pub fn of_cluster<'a>(cluster: &Object<'a>, assignment: Json<'_>) -> (Vec<Json<'a>>, bool) {
    let matches = || cluster.get("transport_socket_matches").items();
    let rules: Vec<_> = matches().map(|entry| labels(entry.get("match"))).collect();
    let mut sockets: Vec<_> = matches().map(|entry| entry.get("transport_socket")).collect();
    sockets.push(cluster.get("transport_socket"));
    if rules.is_empty() || rules.len() > MAX_MATCHES || cluster.has("transport_socket_matcher") {
        return (sockets, false);
    }
    let first_fit = |owner: Json<'_>| {
        let metadata = owner.get("metadata").get("filter_metadata");
        let own = labels(metadata.get("envoy.transport_socket_match"));
        rules.iter().position(|rule| rule.iter().all(|(key, value)| own.get(key) == Some(value)))
    };
    let mut picked = BTreeSet::new();
    for locality in assignment.get("endpoints").items() {
        let fallback = first_fit(locality).unwrap_or(rules.len());
        let endpoints = locality.get("lb_endpoints").items();
        picked.extend(endpoints.map(|endpoint| first_fit(endpoint).unwrap_or(fallback)));
    }
    if picked.is_empty() {
        // Nothing gets past a rule that matches everything.
        sockets.truncate(rules.iter().position(Map::is_empty).unwrap_or(rules.len()) + 1);
        return (sockets, false);
    }
    (picked.into_iter().map(|index| sockets[index]).collect(), true)
}

fn labels(object: Json<'_>) -> Map<String, Value> {
    serde_json::from_str(object.source()).unwrap_or_default()
}
