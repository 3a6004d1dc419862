//! The kinds of listener.

pub use super::listener_rejected::{REASONS, find as rejected, reason};
use crate::istio::{self, NodeId};
use crate::snapshot::{Direction, Listener};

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
