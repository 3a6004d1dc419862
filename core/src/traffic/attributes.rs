//! Envoy's attributes, and the protobuf messages among them.

use prost::Message as _;

use crate::snapshot::Node;
use crate::wire::protobuf::{self, Struct};

macro_rules! attributes {
    ($($name:ident = $scope:literal $field:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Attribute { $($name,)* }

        impl Attribute {
            pub fn path(self) -> [&'static str; 2] {
                match self { $(Self::$name => [$scope, $field],)* }
            }

            /// The path as the host takes it, so that a read builds nothing.
            pub fn encoded_path(self) -> &'static str {
                match self { $(Self::$name => concat!($scope, "\0", $field),)* }
            }
        }
    };
}

attributes! {
    ClusterMetadata = "xds" "cluster_metadata",
    ClusterName = "xds" "cluster_name",
    DestinationAddress = "destination" "address",
    ListenerDirection = "xds" "listener_direction",
    RequestDuration = "request" "duration",
    ResponseCode = "response" "code",
    ResponseDetails = "response" "code_details",
    ResponseFlags = "response" "flags",
    ResponseSize = "response" "size",
    RouteMetadata = "xds" "route_metadata",
    RouteName = "xds" "route_name",
    TerminationDetails = "connection" "termination_details",
    TransportFailure = "upstream" "transport_failure_reason",
    UpstreamAttempts = "upstream" "request_attempt_count",
    UpstreamLocalAddress = "upstream" "local_address",
}

/// An integer attribute; 0 when absent.
pub fn integer(bytes: &[u8]) -> u64 {
    bytes.try_into().map(u64::from_le_bytes).unwrap_or_default()
}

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
