//! `/config_dump`, whole or narrowed by `?resource=`.

use super::bootstrap::{WireBootstrap, WireNode};
use super::cluster::{ClusterEntry, EndpointEntry};
use super::digest::Digested;
use super::error::Error;
use super::listener::{
    DynamicListener, ListenerEntry, ListenerVersions, WireFilter, split_by_state,
};
use super::route::WireRouteConfig;
use super::secret::SecretEntry;
use super::shape::{Each, Input, Present, Shape, shape};
use crate::snapshot::{
    Cluster, Filter, Hosts, Listener, ListenerStates, Node, RouteConfig, Secret, Snapshot, Warming,
};
use crate::time::parse_timestamp;

shape! {
    struct Section {
        any_type = "@type": String,
        bootstrap: Option<Box<WireBootstrap>>,
        static_listeners: Each<ListenerEntry, Listener>,
        dynamic_listeners: Each<DynamicListener, ListenerVersions>,
        // The v2 API had a list for each state.
        dynamic_active_listeners: Each<ListenerEntry, Listener>,
        dynamic_warming_listeners: Each<ListenerEntry, Warming>,
        dynamic_draining_listeners: Each<Present>,
        static_clusters: Each<ClusterEntry, Cluster>,
        dynamic_active_clusters: Each<ClusterEntry, Cluster>,
        dynamic_warming_clusters: Each<ClusterEntry, Warming>,
        static_route_configs: Each<RouteConfigEntry, RouteConfig>,
        dynamic_route_configs: Each<RouteConfigEntry, RouteConfig>,
        static_secrets: Each<SecretEntry, Secret>,
        dynamic_active_secrets: Each<SecretEntry, Secret>,
        dynamic_warming_secrets: Each<SecretEntry, Warming>,
        static_endpoint_configs: Each<EndpointEntry, (String, Hosts)>,
        dynamic_endpoint_configs: Each<EndpointEntry, (String, Hosts)>,
        ecds_filters: Each<EcdsEntry, Filter>,
    }
    struct EcdsEntry { ecds_filter: WireFilter }
    struct ServerInfo { node: Option<Box<WireNode>> }
}

/// Envoy 1.7 listed a table bare; later ones wrap it in `route_config`.
#[derive(Default)]
struct RouteConfigEntry {
    table: Digested<WireRouteConfig>,
    last_updated: String,
}

impl Shape for RouteConfigEntry {
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        match key {
            "route_config" => Some(&mut self.table),
            "last_updated" => Some(&mut self.last_updated),
            _ => self.table.field(key),
        }
    }
}

impl From<RouteConfigEntry> for RouteConfig {
    fn from(entry: RouteConfigEntry) -> Self {
        let Digested { inner, digest } = entry.table;
        Self { updated: parse_timestamp(&entry.last_updated), digest, ..inner.into() }
    }
}

impl From<EcdsEntry> for Filter {
    fn from(entry: EcdsEntry) -> Self {
        entry.ecds_filter.into()
    }
}

/// `configs` is an array, or in Envoy 1.7 an object keyed by section.
#[derive(Default)]
struct Sections(Vec<Section>);

/// Envoy writes about ten. Each takes kilobytes here, however short it is in the dump.
const MAX_SECTIONS: usize = 64;

impl Shape for Sections {
    fn field(&mut self, _: &str) -> Option<&mut dyn Shape> {
        self.item()
    }
    fn item(&mut self) -> Option<&mut dyn Shape> {
        if self.0.len() >= MAX_SECTIONS {
            return None;
        }
        self.0.push(Section::default());
        self.0.last_mut().map(|section| section as &mut dyn Shape)
    }
}

/// The outer object. It is checked strictly, so that other JSON never reads as an empty list.
#[derive(Default)]
struct Envelope<T> {
    configs: T,
    is_object: bool,
    has_other_keys: bool,
}

impl<T: Shape> Shape for Envelope<T> {
    fn begin_object(&mut self) {
        self.is_object = true;
    }
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        self.has_other_keys |= key != "configs";
        (key == "configs").then_some(&mut self.configs)
    }
}

fn configs<T: Shape + Default>(input: impl Input) -> Result<T, Error> {
    let mut envelope = Envelope::<T>::default();
    input.fill(&mut envelope)?;
    match envelope {
        Envelope { is_object: true, has_other_keys: false, configs } => Ok(configs),
        _ => Err(Error::NotA("a config dump")),
    }
}

/// Adds each section of a dump to `snapshot`. Returns how many sections it knew.
pub fn read_sections(input: impl Input, snapshot: &mut Snapshot) -> Result<usize, Error> {
    let sections = configs::<Sections>(input)?.0;
    Ok(sections.into_iter().filter_map(|section| section.apply_to(snapshot)).count())
}

impl Section {
    fn apply_to(self, snapshot: &mut Snapshot) -> Option<()> {
        match self.any_type.rsplit('.').next()? {
            "BootstrapConfigDump" => self.bootstrap.unwrap_or_default().apply_to(snapshot),
            "ListenersConfigDump" => {
                let (mut active, mut states) = split_by_state(self.dynamic_listeners.items);
                active.extend(self.dynamic_active_listeners.items);
                states.warming.extend(self.dynamic_warming_listeners.items);
                states.draining = states.draining.max(self.dynamic_draining_listeners.items.len());
                snapshot.static_listeners = Some(self.static_listeners.items);
                snapshot.listeners = Some(active);
                snapshot.listener_states = Some(states);
            }
            "ClustersConfigDump" => {
                snapshot.static_clusters = Some(self.static_clusters.items);
                snapshot.clusters = Some(self.dynamic_active_clusters.items);
                snapshot.warming_clusters = Some(self.dynamic_warming_clusters.items);
            }
            "RoutesConfigDump" => {
                snapshot.static_route_configs = Some(self.static_route_configs.items);
                snapshot.route_configs = Some(self.dynamic_route_configs.items);
            }
            "SecretsConfigDump" => {
                snapshot.static_secrets = Some(self.static_secrets.items);
                snapshot.secrets = Some(self.dynamic_active_secrets.items);
                snapshot.warming_secrets = Some(self.dynamic_warming_secrets.items);
            }
            "EndpointsConfigDump" => {
                let mut configs = self.static_endpoint_configs.items;
                configs.extend(self.dynamic_endpoint_configs.items);
                snapshot.endpoint_configs = Some(configs);
            }
            // There is one such section for each kind of filter.
            "EcdsConfigDump" => {
                snapshot.extensions.get_or_insert_default().extend(self.ecds_filters.items);
            }
            _ => return None,
        }
        Some(())
    }
}

/// Reads `?resource=dynamic_listeners`.
pub fn listeners(input: impl Input) -> Result<(Vec<Listener>, ListenerStates), Error> {
    Ok(split_by_state(configs::<Each<DynamicListener, _>>(input)?.items))
}

/// Reads `?resource=dynamic_active_clusters`.
pub fn clusters(input: impl Input) -> Result<Vec<Cluster>, Error> {
    Ok(configs::<Each<ClusterEntry, _>>(input)?.items)
}

/// Reads `?resource=dynamic_warming_clusters`.
pub fn warming_clusters(input: impl Input) -> Result<Vec<Warming>, Error> {
    Ok(configs::<Each<ClusterEntry, _>>(input)?.items)
}

/// Reads `?resource=dynamic_route_configs`.
pub fn route_configs(input: impl Input) -> Result<Vec<RouteConfig>, Error> {
    Ok(configs::<Each<RouteConfigEntry, _>>(input)?.items)
}

/// Reads `?resource=dynamic_warming_secrets`.
pub fn warming_secrets(input: impl Input) -> Result<Vec<Warming>, Error> {
    Ok(configs::<Each<SecretEntry, _>>(input)?.items)
}

/// Reads the node in `/server_info`.
pub fn server_node(input: impl Input) -> Result<Option<Node>, Error> {
    let mut info = ServerInfo::default();
    input.fill(&mut info)?;
    Ok(info.node.map(|node| (*node).into()))
}
