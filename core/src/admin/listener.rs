//! Listeners and their states.

use super::common::{Address, Metadata, TransportSocket, distinct};
use super::digest::Digested;
use super::route::{WeightedClusters, WireRouteConfig};
use super::shape::{Each, Present, shape};
use crate::snapshot::{
    Direction, Filter, Listener, ListenerStates, RejectedListener, Route, Warming,
};
use crate::time::parse_timestamp;
use crate::{hash, istio};

const MAX_DETAILS_CHARS: usize = 1_000;

shape! {
    pub struct DynamicListener {
        name: String,
        active_state: Option<Box<ListenerEntry>>,
        warming_state: Option<Box<ListenerEntry>>,
        draining_state: Present,
        error_state: Option<Box<ErrorState>>,
    }
    pub struct ListenerEntry { listener: WireListener, last_updated: String }
    pub struct ErrorState { details: String, last_update_attempt: String }

    pub struct WireListener {
        name: String,
        address: Address,
        traffic_direction: String,
        internal_listener: Present,
        use_original_dst: bool,
        listener_filters: Digested<Present>,
        filter_chains: Each<Digested<FilterChain>>,
        default_filter_chain: Digested<FilterChain>,
    }
    pub struct FilterChain {
        filter_chain_match: Digested<Present>,
        filters: Each<WireFilter>,
        metadata: Metadata,
        transport_socket: Digested<Option<Box<TransportSocket>>>,
    }
    pub struct WireFilter {
        name: String,
        typed_config: Option<Box<FilterConfig>>,
        config: Option<Box<FilterConfig>>,
        config_discovery: Present,
    }
    pub struct FilterConfig {
        any_type = "@type": String,
        // A TypedStruct's own type, and its contents.
        type_url: String,
        value: Option<Box<FilterConfig>>,
        cluster: String,
        weighted_clusters: WeightedClusters,
        rds: Rds,
        route_config: Option<Box<WireRouteConfig>>,
        http_filters: HttpFilters,
        config: PluginConfig,
    }
    pub struct Rds { route_config_name: String }
    pub struct PluginConfig { root_id: String }
}

type HttpFilters = Each<WireFilter, Option<Filter>>;

impl WireFilter {
    /// The filter's type URL and its config, without any TypedStruct around it.
    fn unwrap_config(&mut self) -> (String, FilterConfig) {
        let mut config = *self.typed_config.take().or(self.config.take()).unwrap_or_default();
        let type_url = match config.type_url.as_str() {
            "" => std::mem::take(&mut config.any_type),
            _ => std::mem::take(&mut config.type_url),
        };
        (type_url, config.value.take().map_or(config, |inner| *inner))
    }

    fn as_extension(&self, type_url: &str, config: &FilterConfig) -> Option<Filter> {
        (self.config_discovery.0 || type_url.ends_with(".Wasm")).then(|| Filter {
            name: self.name.clone(),
            type_url: type_url.to_owned(),
            root_id: config.config.root_id.clone(),
        })
    }
}

impl From<WireFilter> for Option<Filter> {
    fn from(mut wire: WireFilter) -> Self {
        let (type_url, config) = wire.unwrap_config();
        wire.as_extension(&type_url, &config)
    }
}

impl From<WireFilter> for Filter {
    fn from(mut wire: WireFilter) -> Self {
        let (type_url, config) = wire.unwrap_config();
        Self { name: wire.name, type_url, root_id: config.config.root_id }
    }
}

impl From<WireListener> for Listener {
    fn from(wire: WireListener) -> Self {
        let mut listener = Self {
            name: wire.name,
            address: wire.address.into_text(),
            direction: match wire.traffic_direction.as_str() {
                "INBOUND" => Direction::Inbound,
                "OUTBOUND" => Direction::Outbound,
                _ => Direction::Unspecified,
            },
            internal: wire.internal_listener.0,
            use_original_dst: wire.use_original_dst,
            ..Self::default()
        };
        let chains = wire.filter_chains.items.into_iter().chain([wire.default_filter_chain]);
        for Digested { inner: chain, digest } in chains {
            let handshake = hash::pair(wire.listener_filters.digest, chain.transport_socket.digest);
            if let Some(socket) = chain.transport_socket.inner {
                socket.add_secrets_to(&mut listener.secrets);
            }
            for filter in chain.filters.items {
                add_filter(
                    &mut listener,
                    filter,
                    &chain.metadata.filter_metadata.istio.config,
                    [chain.filter_chain_match.digest, handshake, digest],
                );
            }
        }
        listener.rds_names = distinct(listener.rds_names);
        listener.secrets = distinct(listener.secrets);
        listener.extension_filters = distinct(listener.extension_filters);
        listener
    }
}

fn add_filter(
    listener: &mut Listener,
    mut filter: WireFilter,
    istio_config: &str,
    [chain_match, handshake, digest]: [u64; 3],
) {
    let (type_url, config) = filter.unwrap_config();
    listener.extension_filters.extend(filter.as_extension(&type_url, &config));
    let is = |message, name| type_url.ends_with(message) || filter.name.ends_with(name);
    if is(".HttpConnectionManager", "http_connection_manager") {
        listener.serves_http = true;
        listener
            .handshakes
            .push((hash::stable(config.rds.route_config_name.as_bytes()), handshake));
        listener.rds_names.extend(Some(config.rds.route_config_name).filter(|n| !n.is_empty()));
        listener.inline_route_configs.extend(config.route_config.map(|table| (*table).into()));
        listener.extension_filters.extend(config.http_filters.items.into_iter().flatten());
    } else if is(".TcpProxy", "tcp_proxy") {
        let v1_routes = config.route_config.unwrap_or_default().routes.items;
        let clusters = std::iter::once(config.cluster)
            .chain(config.weighted_clusters.names())
            .chain(v1_routes.into_iter().map(|route| route.cluster))
            .filter(|cluster| !cluster.is_empty());
        listener.tcp_routes.push(Route {
            name: String::new(),
            virtual_service: istio::virtual_service(istio_config),
            clusters: clusters.collect(),
            is_untimed: true,
            entrance: hash::pair(chain_match, handshake),
            digest,
        });
    }
}

impl From<ListenerEntry> for Listener {
    fn from(entry: ListenerEntry) -> Self {
        Self { updated: parse_timestamp(&entry.last_updated), ..entry.listener.into() }
    }
}

impl From<ListenerEntry> for Warming {
    fn from(entry: ListenerEntry) -> Self {
        let listener = Listener::from(entry.listener);
        let secrets = listener.secrets.into_iter().map(|secret| secret.name);
        Self {
            name: listener.name,
            since: parse_timestamp(&entry.last_updated),
            needs: listener.rds_names.into_iter().chain(secrets).collect(),
        }
    }
}

/// One entry of `dynamic_listeners`, reduced.
pub struct ListenerVersions {
    active: Option<Listener>,
    // Boxed, as they are rare and this is held for every listener.
    warming: Option<Box<Warming>>,
    draining: bool,
    rejected: Option<Box<RejectedListener>>,
}

impl From<DynamicListener> for ListenerVersions {
    fn from(wire: DynamicListener) -> Self {
        let name = wire.name;
        Self {
            active: wire.active_state.map(|entry| (*entry).into()),
            warming: wire
                .warming_state
                .map(|e| Warming { name: name.clone(), ..(*e).into() }.into()),
            draining: wire.draining_state.0,
            rejected: wire.error_state.map(|error| {
                Box::new(RejectedListener {
                    name,
                    details: without_key_material(&error.details),
                    at: parse_timestamp(&error.last_update_attempt),
                })
            }),
        }
    }
}

pub fn split_by_state(entries: Vec<ListenerVersions>) -> (Vec<Listener>, ListenerStates) {
    let mut states = ListenerStates::default();
    // Collected straight from the entries, the listeners reuse their memory.
    let active = entries.into_iter().filter_map(|entry| {
        states.warming.extend(entry.warming.map(|warming| *warming));
        states.draining = states.draining.saturating_add(entry.draining.into());
        states.rejected.extend(entry.rejected.map(|rejected| *rejected));
        entry.active
    });
    let mut active: Vec<Listener> = active.collect();
    active.shrink_to_fit();
    (active, states)
}

/// A validation error quotes the whole rejected message, inline keys included.
pub fn without_key_material(details: &str) -> String {
    let markers = ["-----BEGIN", "inline_string", "inline_bytes", "inlineString", "inlineBytes"];
    let end = markers.iter().filter_map(|marker| details.find(marker)).min();
    let safe = end.and_then(|end| details.get(..end)).unwrap_or(details);
    let mut kept: String = safe.chars().take(MAX_DETAILS_CHARS).collect();
    if kept.len() < details.len() {
        kept.push_str("[...]");
    }
    kept
}
