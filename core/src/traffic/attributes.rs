//! Envoy's attributes, and the protobuf messages among them.

use crate::snapshot::Node;
use crate::wire::protobuf::Message;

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

/// Field numbers, by message and field name.
mod field {
    pub const METADATA_FILTER_METADATA: u64 = 1;
    pub const STRUCT_FIELDS: u64 = 1;
    pub const VALUE_STRING: u64 = 3;
    pub const NODE_ID: u64 = 1;
    pub const NODE_METADATA: u64 = 3;
    pub const NODE_BUILD_VERSION: u64 = 8;
    pub const BUILD_VERSION_VERSION: u64 = 1;
    pub const VERSION_MAJOR_MINOR_PATCH: [u64; 3] = [1, 2, 3];
}

/// `filter_metadata.istio.config` in an encoded `Metadata`; empty when absent.
pub fn istio_config(metadata: &[u8]) -> String {
    string_in_struct(
        Message(metadata).map_value(field::METADATA_FILTER_METADATA, "istio"),
        "config",
    )
}

/// Decodes the `xds.node` attribute.
pub fn node(encoded: &[u8]) -> Option<Node> {
    let node = Some(Message(encoded)).filter(|node| node.is_well_formed())?;
    let version =
        node.message(field::NODE_BUILD_VERSION).optional_message(field::BUILD_VERSION_VERSION);
    let envoy_version = version.map(|version| {
        let [major, minor, patch] = field::VERSION_MAJOR_MINOR_PATCH;
        format!("{}.{}.{}", version.integer(major), version.integer(minor), version.integer(patch))
    });
    Some(Node {
        id: node.text(field::NODE_ID),
        istio_version: string_in_struct(node.message(field::NODE_METADATA), "ISTIO_VERSION"),
        envoy_version: envoy_version.unwrap_or_default(),
    })
}

fn string_in_struct(fields: Message<'_>, key: &str) -> String {
    fields.map_value(field::STRUCT_FIELDS, key).text(field::VALUE_STRING)
}
