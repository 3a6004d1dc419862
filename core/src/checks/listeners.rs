//! Listeners: their kinds, and those that Envoy refused.

use crate::istio::{self, NodeId};
use crate::snapshot::{Direction, Listener, RejectedListener, Snapshot};

pub const KINDS: [&str; 7] =
    ["virtual", "inbound", "outbound_http", "outbound_tcp", "gateway", "internal", "other"];

/// One of [`KINDS`].
pub fn kind(listener: &Listener, node: Option<NodeId<'_>>) -> &'static str {
    // Istio's HTTP listeners end in a catch-all TCP chain, which does not make them TCP.
    let proxies_tcp = (listener.tcp_routes.iter().flat_map(|route| &route.clusters))
        .any(|name| !istio::is_passthrough(name) && name != istio::BLACK_HOLE_CLUSTER);
    let is_virtual = [istio::VIRTUAL_INBOUND, istio::VIRTUAL_OUTBOUND].contains(&&*listener.name);
    match listener.direction {
        _ if listener.internal => "internal",
        _ if is_virtual || listener.use_original_dst => "virtual",
        Direction::Inbound => "inbound",
        Direction::Unspecified => "other",
        Direction::Outbound if node.is_some_and(|node| node.is_gateway()) => "gateway",
        Direction::Outbound if listener.serves_http && !proxies_tcp => "outbound_http",
        Direction::Outbound => "outbound_tcp",
    }
}

/// The listeners refused in the latest LDS update, without Envoy's nameless repeats.
pub fn rejected(snapshot: &Snapshot) -> Option<Vec<&RejectedListener>> {
    let all = &snapshot.listener_states.as_ref()?.rejected;
    let any_named = all.iter().any(|listener| !listener.name.is_empty());
    Some(all.iter().filter(|listener| !listener.name.is_empty() || !any_named).collect())
}

/// Each reason, with the phrases of Envoy's that show it. The first match wins.
pub const REASONS: [(&str, &[&str]); 7] = [
    ("duplicate_listener", &["duplicate listener"]),
    (
        "address_conflict",
        &["duplicate address", "cannot bind", "already in use", "different address"],
    ),
    (
        "filter_chain_conflict",
        &["same matching rules", "overlapping matching rules", "duplicate matcher"],
    ),
    (
        "invalid_field",
        &["constraint validation failed", "unknown field", "unable to parse", "deprecated"],
    ),
    ("unknown_extension", &["registered implementation", "didn't find a registered"]),
    ("invalid_tls", &["certificate", "private key", "cipher", "trusted ca"]),
    ("invalid_route", &["domain", "unknown cluster", "regex"]),
];

/// A label for a rejection: one of [`REASONS`], or `other`.
pub fn reason(details: &str) -> &'static str {
    let details = details.to_ascii_lowercase();
    let found = REASONS.iter().find(|(_, phrases)| phrases.iter().any(|p| details.contains(p)));
    found.map_or("other", |(reason, _)| reason)
}
