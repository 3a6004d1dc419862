//! Whose Envoy it is, which decides the words and commands of a report.

use xdscope_core::istio::{ClusterName, NodeId};

use super::Proxy;

const ISTIO_NODE_TYPES: [&str; 5] = ["sidecar", "router", "waypoint", "ingress", "egress"];
/// Cilium gives every proxy this one node id, which has the form of Istio's.
const CILIUM_NODE: &str = "~no-id~";
const CILIUM_XDS_CLUSTER: &str = "xds-grpc-cilium";
/// Envoy Gateway names a cluster after the route that it serves.
const ENVOY_GATEWAY_CLUSTERS: [&str; 5] =
    ["httproute/", "grpcroute/", "tlsroute/", "tcproute/", "udproute/"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Istio,
    Cilium,
    EnvoyGateway,
    Other,
}

impl Proxy {
    /// Goes by the node where one was seen, and otherwise by the names of clusters and secrets.
    pub fn product(&self) -> Product {
        if self.istio_node().is_some() {
            return Product::Istio;
        }
        let node = self.node_name();
        let configured = || self.active_clusters();
        let logged = self.log.as_ref().and_then(|log| log.xds_cluster());
        let names = || {
            let listed = self.clusters.keys().map(String::as_str);
            configured().map(|cluster| cluster.name.as_str()).chain(listed).chain(logged)
        };
        let has_cluster = |name: &str| {
            names().any(|known| known == name)
                || self.stat(&format!("cluster.{name}.upstream_cx_total")).is_some()
        };
        let mut addresses = configured().filter_map(|c| Some(&c.transport.as_ref()?.address));
        if node.is_some_and(|id| id.contains(CILIUM_NODE)) || has_cluster(CILIUM_XDS_CLUSTER) {
            Product::Cilium
        } else if addresses.any(|address| address.starts_with("envoy-gateway"))
            || names().any(|name| ENVOY_GATEWAY_CLUSTERS.iter().any(|kind| name.starts_with(kind)))
        {
            Product::EnvoyGateway
        } else if node.is_none()
            && (has_cluster("xds-grpc")
                || self.log.as_ref().is_some_and(|log| log.is_istio())
                || self.traffic_log.as_ref().is_some_and(|log| log.is_istio)
                || names().any(|name| ClusterName::parse(name).is_some())
                || self.secrets().iter().any(|secret| secret.name == "ROOTCA"))
        {
            Product::Istio
        } else {
            Product::Other
        }
    }

    /// Whether Istio's words and tools apply.
    pub fn is_istio(&self) -> bool {
        self.product() == Product::Istio
    }

    /// The node id taken apart, if it is really Istio's.
    pub fn istio_node(&self) -> Option<NodeId<'_>> {
        self.snapshot.node_id().filter(|id| ISTIO_NODE_TYPES.contains(&id.node_type))
    }
}
