//! Clusters and their endpoint assignments.

use super::common::{Address, Metadata, Named, TransportSocket, distinct};
use super::digest::Digested;
use super::shape::{Each, Present, Shape, shape};
use crate::istio;
use crate::snapshot::{Cluster, Hosts, Transport, Warming};
use crate::time::parse_timestamp;

shape! {
    pub struct WireCluster {
        name: String,
        discovery = "type": String,
        cluster_type: Named,
        metadata: Metadata,
        alt_stat_name: String,
        eds_cluster_config: EdsClusterConfig,
        load_assignment: LoadAssignment,
        hosts: Each<Address>,
        http2_protocol_options: Option<Box<Http2Options>>,
        typed_extension_protocol_options: ProtocolOptions,
        upstream_connection_options: ConnectionOptions,
        transport_socket: TransportSocket,
        transport_socket_matches: Each<TransportSocketMatch>,
    }
    pub struct EdsClusterConfig { service_name: String }
    pub struct TransportSocketMatch { transport_socket: TransportSocket }
    pub struct ConnectionOptions { tcp_keepalive: Present }
    pub struct ProtocolOptions {
        http = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": HttpOptions,
    }
    pub struct HttpOptions {
        explicit_http_config: HttpVersions,
        auto_config: HttpVersions,
        value: Option<Box<HttpOptions>>,
    }
    pub struct HttpVersions { http2_protocol_options: Option<Box<Http2Options>> }
    pub struct Http2Options { connection_keepalive: Present }

    pub struct LoadAssignment { endpoints: Each<Locality> }
    pub struct Locality { lb_endpoints: Each<LbEndpoint> }
    pub struct LbEndpoint { endpoint: Endpoint }
    pub struct Endpoint { address: Address }
}

/// One entry of an endpoint dump. There can be tens of thousands of endpoints, so they are counted
/// as they pass, and nothing else of them is read.
#[derive(Default)]
pub struct EndpointEntry {
    name: String,
    hosts: HostCount,
}

#[derive(Default)]
struct HostCount {
    so_far: Hosts,
    health_status: String,
}

/// It stands for the entry, for its `endpoint_config` and for each locality in that.
impl Shape for EndpointEntry {
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        match key {
            "endpoint_config" | "endpoints" => Some(self),
            "cluster_name" => Some(&mut self.name),
            "lb_endpoints" => Some(&mut self.hosts),
            _ => None,
        }
    }
    fn item(&mut self) -> Option<&mut dyn Shape> {
        Some(self)
    }
}

/// It stands for `lb_endpoints` and for each endpoint in that.
impl Shape for HostCount {
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        (key == "health_status").then_some(&mut self.health_status)
    }
    fn item(&mut self) -> Option<&mut dyn Shape> {
        Some(self)
    }
    fn end_item(&mut self) {
        self.so_far.add(!matches!(&*self.health_status, "UNHEALTHY" | "DRAINING" | "TIMEOUT"));
        self.health_status.clear();
    }
}

/// Envoy 1.7 listed a static cluster bare; later ones wrap it in `cluster`.
#[derive(Default)]
pub struct ClusterEntry {
    cluster: Digested<WireCluster>,
    last_updated: String,
}

impl Shape for ClusterEntry {
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        match key {
            "cluster" => Some(&mut self.cluster),
            "last_updated" => Some(&mut self.last_updated),
            _ => self.cluster.field(key),
        }
    }
}

impl From<WireCluster> for Cluster {
    fn from(wire: WireCluster) -> Self {
        let localities = wire.load_assignment.endpoints.items.into_iter();
        let endpoints =
            localities.flat_map(|it| it.lb_endpoints.items).map(|it| it.endpoint.address);
        let address = endpoints.chain(wire.hosts.items).next().unwrap_or_default();
        let mut http = wire.typed_extension_protocol_options.http;
        let http = http.value.take().map_or(http, |inner| *inner);
        let http2 = (wire.http2_protocol_options)
            .or(http.explicit_http_config.http2_protocol_options)
            .or(http.auto_config.http2_protocol_options);
        let mut secrets = Vec::new();
        wire.transport_socket.add_secrets_to(&mut secrets);
        for matched in wire.transport_socket_matches.items {
            matched.transport_socket.add_secrets_to(&mut secrets);
        }
        // Istio repeats the name here, which would make every cluster carry a `Transport`.
        let service_name = Some(wire.eds_cluster_config.service_name).filter(|it| *it != wire.name);
        let transport = Transport {
            alt_stat_name: wire.alt_stat_name,
            eds_service_name: service_name.unwrap_or_default(),
            unix_socket: !address.pipe.path.is_empty(),
            address: address.into_text(),
            http2: http2.is_some(),
            keepalive: wire.upstream_connection_options.tcp_keepalive.0
                || http2.is_some_and(|options| options.connection_keepalive.0),
            secrets: distinct(secrets),
        };
        let istio = wire.metadata.filter_metadata.istio;
        Self {
            name: wire.name,
            updated: None,
            digest: 0,
            // STATIC is the enum's zero, which protobuf's JSON leaves out.
            discovery: [wire.cluster_type.name, wire.discovery]
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_else(|| "STATIC".to_owned()),
            destination_rule: istio::destination_rule(&istio.config),
            namespace: istio.services.items.into_iter().next().unwrap_or_default().namespace,
            transport: (transport != Transport::default()).then(|| Box::new(transport)),
        }
    }
}

impl From<ClusterEntry> for Cluster {
    fn from(entry: ClusterEntry) -> Self {
        let Digested { inner, digest } = entry.cluster;
        Self { updated: parse_timestamp(&entry.last_updated), digest, ..inner.into() }
    }
}

impl From<ClusterEntry> for Warming {
    fn from(entry: ClusterEntry) -> Self {
        let cluster = Cluster::from(entry.cluster.inner);
        let needs = cluster.transport.unwrap_or_default().secrets;
        Self {
            name: cluster.name,
            since: parse_timestamp(&entry.last_updated),
            needs: needs.into_iter().map(|secret| secret.name).collect(),
        }
    }
}

impl From<EndpointEntry> for (String, Hosts) {
    fn from(entry: EndpointEntry) -> Self {
        (entry.name, entry.hosts.so_far)
    }
}
