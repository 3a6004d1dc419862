//! The protobuf messages among Envoy's attributes.

use prost::Message as _;

use crate::snapshot::Node;
use crate::wire::protobuf::{self, Struct};

/// `filter_metadata.istio.config` in an encoded `Metadata`; empty when absent.
pub fn istio_config(metadata: &[u8]) -> String {
    Struct::decode(metadata).unwrap_or_default().get::<Struct>("istio").text("config")
}

/// Decodes the `xds.node` attribute.
pub fn node(encoded: &[u8]) -> Option<Node> {
    let node = protobuf::Node::decode(encoded).ok()?;
    let version = node.user_agent_build_version.version;
    let envoy_version = version.map(|it| format!("{}.{}.{}", it.major, it.minor, it.patch));
    Some(Node {
        id: node.id,
        istio_version: node.metadata.text("ISTIO_VERSION"),
        envoy_version: envoy_version.unwrap_or_default(),
    })
}
