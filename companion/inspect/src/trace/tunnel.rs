//! Internal listeners, and the CONNECT tunnels that they open and end, such as Istio's HBONE.

use std::net::{IpAddr, SocketAddr};

use xdscope_core::istio::ClusterName;

use super::config::Config;
use super::destination::names_service;
use super::protocol::Version;
use super::request::{Request, Scheme};
use super::wire::Wire;
use crate::formats::endpoints::{self, Endpoint};
use crate::formats::json::{Json, Object};
use crate::proxy::Proxy;
use crate::proxy::index::{Filter, ResourceKind};

/// The port on which ztunnel, waypoints and sidecars take tunnels.
pub const HBONE_PORT: u16 = 15_008;
const ORIGINAL_DESTINATION: &str = "envoy.filters.listener.original_dst";

/// An endpoint that is a listener of the same proxy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Internal {
    pub listener: String,
    /// The address that the listener takes the connection to be for, where the endpoint sets one.
    pub local: Option<SocketAddr>,
    /// The waypoint through which that address is reached.
    pub waypoint: Option<SocketAddr>,
}

/// The healthy internal endpoints of a cluster. `/clusters` lists them without their metadata, but
/// Istio repeats the address in an endpoint's id.
pub fn internal_endpoints(assignment: Json<'_>, listed: &[Endpoint]) -> Vec<Internal> {
    let assigned = endpoints::in_assignment(assignment).filter_map(|(endpoint, entry)| {
        let address = entry.get("endpoint").get("address").get("envoy_internal_address");
        let metadata = entry.get("metadata").get("filter_metadata").get(ORIGINAL_DESTINATION);
        let [local, waypoint] = ["local", "waypoint"].map(|k| metadata.get(k).text().parse().ok());
        let listener = address.get("server_listener_name").text().into();
        (address.exists() && endpoint.fault.is_none()).then_some(Internal {
            listener,
            local,
            waypoint,
        })
    });
    let assigned: Vec<Internal> = assigned.collect();
    let listed = listed.iter().filter_map(|endpoint| {
        let (listener, id) = endpoint.address.strip_prefix("envoy://")?.split_once('/')?;
        Some(Internal { listener: listener.to_owned(), local: id.parse().ok(), waypoint: None })
    });
    if assigned.is_empty() { listed.collect() } else { assigned }
}

/// The request as an internal listener gets it.
pub fn entering(sent: &Request, endpoint: &Internal) -> Request {
    let mut request = sent.clone();
    if let Some(local) = endpoint.local {
        (request.ip, request.port) = (Some(local.ip()), local.port());
    }
    request.options.listener = Some(endpoint.listener.clone());
    request.waypoint = endpoint.waypoint;
    request.wire =
        Some(if request.scheme == Scheme::Https { Wire::Passthrough } else { Wire::Plain });
    request.handshake = None;
    request
}

/// The CONNECT request that carries `payload` to `authority`, or else to the address it is for.
pub fn opened(payload: &Request, authority: Option<&str>) -> Request {
    let own = payload.ip.map(|ip| SocketAddr::new(ip, payload.port).to_string());
    let own = own.unwrap_or_else(|| format!("{}:{}", payload.host, payload.port));
    let mut connect = payload.clone();
    (connect.scheme, connect.version, connect.headers) = (Scheme::Http, Version::Http2, Vec::new());
    connect.set_header(":method", "CONNECT");
    connect.set_header(":authority", authority.unwrap_or(&own));
    let mut payload = payload.clone();
    if let Some(target) = authority.and_then(|it| it.parse::<SocketAddr>().ok()) {
        (payload.ip, payload.port) = (Some(target.ip()), target.port());
    }
    connect.payload = Some(Box::new(payload));
    connect
}

/// What a route that ends a tunnel sends on. `None` where the route or the request is of another kind.
pub fn ended(connect: &Request, action: &Object<'_>) -> Option<Request> {
    action.get("upgrade_configs").items().find(|one| one.get("connect_config").exists())?;
    let mut payload = connect.payload.as_deref()?.clone();
    payload.options = connect.options.clone();
    payload.tunnel_authority = connect.header(":authority");
    Some(payload)
}

/// A sidecar that accepts HBONE has `main_internal` as well, beside its virtual listeners.
pub fn is_waypoint(proxy: &Proxy) -> bool {
    let has = |name| proxy.index().get(ResourceKind::Listener, name).is_some();
    match proxy.istio_node() {
        Some(node) => node.node_type == "waypoint",
        None => has("main_internal") && !has(xdscope_core::istio::VIRTUAL_OUTBOUND),
    }
}

/// Whether the proxy is a waypoint that has the service with this full name.
pub fn is_waypoint_of(proxy: &Proxy, service: &str) -> bool {
    let mut clusters = proxy.active_clusters().filter_map(|it| ClusterName::parse(&it.name));
    is_waypoint(proxy) && clusters.any(|name| name.inbound && name.host == service)
}

/// The request as it reaches a waypoint from a caller's ztunnel. Of a dump that lacks the
/// listener for tunnels, the one behind it is taken.
pub fn at_waypoint(config: &Config<'_>, request: &Request) -> Request {
    let inner = config.listeners.iter().find(|listener| listener.has("filter_chain_matcher"));
    let mut payload = request.clone();
    payload.ip = request.ip.or_else(|| service_address(config, inner?, request));
    let port = |it: &Object<'_>| it.get("address").get("socket_address").get("port_value").number();
    let outer = config.listeners.iter().find(|listener| port(listener) == Some(HBONE_PORT));
    let mut connect = opened(&payload, None);
    match (outer, inner) {
        (None, Some(inner)) => {
            payload.tunnel_authority = connect.header(":authority");
            payload.options.listener = Some(inner.get("name").text().into());
            payload
        }
        _ => {
            (connect.ip, connect.port, connect.wire) = (None, HBONE_PORT, Some(Wire::Mutual));
            connect.options.listener = outer.map(|outer| outer.get("name").text().into());
            connect
        }
    }
}

/// The address under which a waypoint's matcher leads to a chain of the request's host.
fn service_address(
    config: &Config<'_>,
    listener: &Object<'_>,
    request: &Request,
) -> Option<IpAddr> {
    let tree = listener.get("filter_chain_matcher").get("matcher_tree");
    let mut entries = Filter::new(tree.get("custom_match")).settings.get("range_matchers").items();
    let own = entries.find(|entry| {
        let mut names = entry.source().split('"').filter_map(ClusterName::parse);
        names.any(|name| names_service(config, &request.host, name.host))
    })?;
    own.get("ranges").items().next()?.get("address_prefix").text().parse().ok()
}
