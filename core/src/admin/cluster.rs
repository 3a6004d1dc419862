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

    pub struct EndpointEntry { endpoint_config: LoadAssignment }
    pub struct LoadAssignment { cluster_name: String, endpoints: Each<Locality> }
    pub struct Locality { lb_endpoints: Each<LbEndpoint> }
    pub struct LbEndpoint { endpoint: Endpoint, health_status: String }
    pub struct Endpoint { address: Address }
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

impl LoadAssignment {
    fn into_endpoints(self) -> impl Iterator<Item = LbEndpoint> {
        self.endpoints.items.into_iter().flat_map(|locality| locality.lb_endpoints.items)
    }
}

impl From<WireCluster> for Cluster {
    fn from(wire: WireCluster) -> Self {
        let endpoints = wire.load_assignment.into_endpoints().map(|lb| lb.endpoint.address);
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
    fn from(mut entry: EndpointEntry) -> Self {
        let name = std::mem::take(&mut entry.endpoint_config.cluster_name);
        let mut hosts = Hosts::default();
        for endpoint in entry.endpoint_config.into_endpoints() {
            hosts.add(!matches!(&*endpoint.health_status, "UNHEALTHY" | "DRAINING" | "TIMEOUT"));
        }
        (name, hosts)
    }
}
