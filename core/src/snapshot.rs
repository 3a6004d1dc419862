//! What is known about one proxy. `None` always means "not seen", never "empty".

use crate::certificate::Certificate;
use crate::collections::Map;
use crate::coverage::Extent::{Partial, Unseen, Whole};
use crate::coverage::{Coverage, Document, Extent};
use crate::istio::{self, NodeId};
use crate::label_values::ConfigType;
use crate::label_values::ListenerKind;
use crate::stats::Stats;
use crate::time::Millis;

#[derive(Debug, Default)]
pub struct Snapshot {
    pub node: Option<Node>,
    pub bootstrap: Option<Bootstrap>,
    pub static_listeners: Option<Vec<Listener>>,
    pub listeners: Option<Vec<Listener>>,
    pub listener_states: Option<ListenerStates>,
    pub static_clusters: Option<Vec<Cluster>>,
    pub clusters: Option<Vec<Cluster>>,
    pub warming_clusters: Option<Vec<Warming>>,
    /// Inline tables as a dump lists them. Those of draining listeners are among them.
    pub static_route_configs: Option<Vec<RouteConfig>>,
    pub route_configs: Option<Vec<RouteConfig>>,
    pub static_secrets: Option<Vec<Secret>>,
    pub secrets: Option<Vec<Secret>>,
    pub warming_secrets: Option<Vec<Warming>>,
    /// The leaf certificates in use, from `/certs`. A dump also lists those that Envoy refused.
    pub served_certificates: Option<Vec<Certificate>>,
    /// Clusters to which traffic is failing now. An empty name stands for a cluster that is absent.
    pub failing_clusters: Vec<String>,
    /// By cluster name, from `/clusters`.
    pub hosts: Option<Map<String, Hosts>>,
    /// From `/config_dump?include_eds`, named by EDS service name where a cluster has one.
    pub endpoint_configs: Option<Vec<(String, Hosts)>>,
    /// Filters that came over ECDS.
    pub extensions: Option<Vec<Filter>>,
    pub stats: Option<Stats>,
    /// What the reader has said with [`Snapshot::cover`].
    pub stated_coverage: Vec<(Document, Coverage)>,
}

impl Snapshot {
    /// Says how old a document is, or that less than all of it was read. A document that is here
    /// counts as whole until then.
    pub fn cover(&mut self, document: Document, coverage: Coverage) {
        self.stated_coverage.retain(|(other, _)| *other != document);
        self.stated_coverage.push((document, coverage));
    }

    pub fn coverage(&self, document: Document) -> Coverage {
        let stated = self.stated_coverage.iter().find(|(other, _)| *other == document);
        let stated = stated.map_or(Coverage::WHOLE, |(_, coverage)| *coverage);
        Coverage { extent: stated.extent.min(self.extent_held(document)), ..stated }
    }

    fn extent_held(&self, document: Document) -> Extent {
        let whole_if = |is_here| if is_here { Whole } else { Unseen };
        let both = |fixed, dynamic| match (fixed, dynamic) {
            (true, true) => Whole,
            (false, false) => Unseen,
            _ => Partial,
        };
        match document {
            Document::Bootstrap => whole_if(self.bootstrap.is_some()),
            Document::Stats => whole_if(self.stats.is_some()),
            Document::Listeners => both(self.static_listeners.is_some(), self.listeners.is_some()),
            Document::ListenerStates => whole_if(self.listener_states.is_some()),
            Document::Routes => whole_if(self.route_configs.is_some()),
            Document::Clusters => both(self.static_clusters.is_some(), self.clusters.is_some()),
            Document::WarmingClusters => whole_if(self.warming_clusters.is_some()),
            Document::Endpoints => {
                whole_if(self.hosts.is_some() || self.endpoint_configs.is_some())
            }
            Document::Secrets => whole_if(self.secrets.is_some()),
            Document::ServedCertificates => whole_if(self.served_certificates.is_some()),
            Document::WarmingSecrets => whole_if(self.warming_secrets.is_some()),
        }
    }

    pub fn node_id(&self) -> Option<NodeId<'_>> {
        NodeId::parse(&self.node.as_ref()?.id)
    }

    pub fn active_listeners(&self) -> Option<impl Iterator<Item = &Listener>> {
        Some(self.static_listeners.as_ref()?.iter().chain(self.listeners.as_ref()?))
    }

    pub fn active_clusters(&self) -> Option<impl Iterator<Item = &Cluster>> {
        Some(self.static_clusters.as_ref()?.iter().chain(self.clusters.as_ref()?))
    }

    /// Tables from RDS, then those inline in active listeners.
    pub fn active_route_configs(&self) -> Option<impl Iterator<Item = &RouteConfig>> {
        let inline = self.active_listeners()?.flat_map(|listener| &listener.inline_route_configs);
        Some(self.route_configs.as_ref()?.iter().chain(inline))
    }

    /// Every place where a listener or cluster that was seen names a secret.
    pub fn secret_references(&self) -> impl Iterator<Item = &SecretReference> {
        let listeners = self.static_listeners.iter().chain(&self.listeners).flatten();
        let clusters = self.static_clusters.iter().chain(&self.clusters).flatten();
        let transports = clusters.filter_map(|cluster| cluster.transport.as_deref());
        listeners.flat_map(|listener| &listener.secrets).chain(transports.flat_map(|t| &t.secrets))
    }

    pub fn active_secrets(&self) -> Option<impl Iterator<Item = &Secret>> {
        Some(self.secrets.as_ref()?.iter().chain(self.static_secrets.iter().flatten()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub id: String,
    pub istio_version: String,
    pub envoy_version: String,
}

/// How the bootstrap asks for config.
#[derive(Clone, Debug, Default)]
pub struct Bootstrap {
    pub ads: Option<ConfigSource>,
    pub cds: Option<ConfigSource>,
    pub lds: Option<ConfigSource>,
}

impl Bootstrap {
    /// Envoy counts a file that it cannot parse as a failure, as it does a broken stream.
    pub fn reads_from_file(&self, config_type: ConfigType) -> bool {
        let source = match config_type {
            ConfigType::Lds => &self.lds,
            ConfigType::Cds => &self.cds,
            _ => &None,
        };
        source.as_ref().is_some_and(|source| {
            !source.over_ads && source.api_type.is_empty() && source.cluster.is_empty()
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConfigSource {
    /// `GRPC`, `DELTA_GRPC`, ...; empty for a reference to ADS.
    pub api_type: String,
    /// The gRPC cluster; empty for a file, a reference to ADS or Google's gRPC client.
    pub cluster: String,
    pub over_ads: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Unspecified,
    Inbound,
    Outbound,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unspecified => "unspecified",
            Self::Inbound => "inbound",
            Self::Outbound => "outbound",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Listener {
    pub name: String,
    /// When Envoy last took in a change of it, in Unix time.
    pub updated: Option<Millis>,
    /// `ip:port` or a socket path; empty for an internal listener.
    pub address: String,
    pub direction: Direction,
    pub internal: bool,
    pub use_original_dst: bool,
    pub serves_http: bool,
    pub rds_names: Vec<String>,
    /// The hash of each of those names, with a digest of what a client must get through to reach
    /// that table: the listener's filters, and the chain's TLS settings.
    pub handshakes: Vec<(u64, u64)>,
    pub inline_route_configs: Vec<RouteConfig>,
    pub tcp_routes: Vec<Route>,
    pub secrets: Vec<SecretReference>,
    /// Network and HTTP filters that are ECDS references or Wasm, each once.
    pub extension_filters: Vec<Filter>,
}

impl Listener {
    pub fn kind(&self, node: Option<NodeId<'_>>) -> ListenerKind {
        // Istio's HTTP listeners end in a catch-all TCP chain, which does not make them TCP.
        let proxies_tcp = (self.tcp_routes.iter().flat_map(|route| &route.clusters))
            .any(|name| !istio::is_passthrough(name) && name != istio::BLACK_HOLE_CLUSTER);
        let is_virtual = [istio::VIRTUAL_INBOUND, istio::VIRTUAL_OUTBOUND].contains(&&*self.name);
        match self.direction {
            _ if self.internal => ListenerKind::Internal,
            _ if is_virtual || self.use_original_dst => ListenerKind::Virtual,
            Direction::Inbound => ListenerKind::Inbound,
            Direction::Unspecified => ListenerKind::Other,
            _ if node.is_some_and(|node| node.is_gateway()) => ListenerKind::Gateway,
            _ if self.serves_http && !proxies_tcp => ListenerKind::OutboundHttp,
            Direction::Outbound => ListenerKind::OutboundTcp,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Filter {
    pub name: String,
    /// Empty for an ECDS reference.
    pub type_url: String,
    /// A Wasm plugin's `root_id`.
    pub root_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SecretReference {
    pub name: String,
    /// The SDS cluster; empty when the secret comes over ADS or from a file.
    pub cluster: String,
}

#[derive(Clone, Debug, Default)]
pub struct ListenerStates {
    pub warming: Vec<Warming>,
    pub draining: usize,
    /// As listed: Envoy repeats some rejections in an entry with no name.
    pub rejected: Vec<RejectedListener>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RejectedListener {
    pub name: String,
    /// Cut short, and before anything that could be key material.
    pub details: String,
    pub at: Option<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Warming {
    pub name: String,
    pub since: Option<Millis>,
    /// The route tables and secrets that it names, where no field mask hid them.
    pub needs: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub name: String,
    /// When Envoy last took in a change of it, in Unix time.
    pub updated: Option<Millis>,
    /// STATIC, STRICT_DNS, LOGICAL_DNS, EDS, ORIGINAL_DST or the custom type's name.
    pub discovery: String,
    pub destination_rule: String,
    /// The namespace of the service in Istio's metadata.
    pub namespace: String,
    /// Absent when a field mask left all of it out.
    pub transport: Option<Box<Transport>>,
    /// A hash of its whole config, where it was read [with digests](crate::admin::WithDigests).
    pub digest: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transport {
    pub alt_stat_name: String,
    /// Empty where it is the cluster's own name.
    pub eds_service_name: String,
    /// The first configured endpoint: `ip:port` or a socket path.
    pub address: String,
    pub unix_socket: bool,
    pub http2: bool,
    /// TCP keepalive or HTTP/2 pings.
    pub keepalive: bool,
    pub secrets: Vec<SecretReference>,
}

#[derive(Clone, Debug, Default)]
pub struct RouteConfig {
    pub name: String,
    /// When Envoy last took in a change of it, in Unix time.
    pub updated: Option<Millis>,
    pub virtual_hosts: Vec<VirtualHost>,
    /// A hash of its whole config, where it was read [with digests](crate::admin::WithDigests).
    pub digest: u64,
}

#[derive(Clone, Debug, Default)]
pub struct VirtualHost {
    pub name: String,
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub name: String,
    pub virtual_service: String,
    /// Every cluster it can send to: single, weighted or mirror.
    pub clusters: Vec<String>,
    /// Whether it sets no limit on time, as Istio's routes do not by default.
    pub is_untimed: bool,
    /// A digest of what a client must ask for to get here: its virtual host's domains, or its filter
    /// chain's match and handshake.
    pub entrance: u64,
    /// A hash of its whole config, where it was read [with digests](crate::admin::WithDigests).
    pub digest: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Secret {
    pub name: String,
    pub updated: Option<Millis>,
    pub content: SecretContent,
}

/// Public certificates only: the parser never stores a key.
#[derive(Clone, Debug, Default)]
pub enum SecretContent {
    /// Leaf first.
    Chain(Vec<Certificate>),
    Roots(Vec<Certificate>),
    /// It holds certificates that the dump does not show: a file path, or bytes that do not parse.
    Unreadable,
    #[default]
    NoCertificate,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hosts {
    pub healthy: u32,
    pub total: u32,
    /// Summed over the hosts; all zero in an endpoint dump.
    pub counters: HostCounters,
}

impl Hosts {
    pub fn add(&mut self, healthy: bool) {
        self.total = self.total.saturating_add(1);
        self.healthy = self.healthy.saturating_add(healthy.into());
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct HostCounters {
    pub cx_active: u64,
    pub cx_connect_fail: u64,
    pub rq_active: u64,
    pub rq_total: u64,
}
