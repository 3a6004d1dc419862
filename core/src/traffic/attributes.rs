//! Envoy's attributes, and the protobuf messages among them.

use prost::Message;

use crate::snapshot::Node;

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
    ResponseCode = "response" "code",
    ResponseDetails = "response" "code_details",
    ResponseFlags = "response" "flags",
    RouteMetadata = "xds" "route_metadata",
    RouteName = "xds" "route_name",
    TerminationDetails = "connection" "termination_details",
}

/// An integer attribute; 0 when absent.
pub fn integer(bytes: &[u8]) -> u64 {
    bytes.try_into().map(u64::from_le_bytes).unwrap_or_default()
}

/// `filter_metadata.istio.config` in an encoded `Metadata`; empty when absent.
pub fn istio_config(metadata: &[u8]) -> String {
    let namespaces = Metadata::decode(metadata).unwrap_or_default().filter_metadata;
    let istio = namespaces.into_iter().find(|namespace| namespace.key == b"istio");
    istio.and_then(|istio| istio.value).unwrap_or_default().into_string(b"config")
}

/// Decodes the `xds.node` attribute.
pub fn node(encoded: &[u8]) -> Option<Node> {
    let node = WireNode::decode(encoded).ok()?;
    let version = node.user_agent_build_version.and_then(|build| build.version);
    Some(Node {
        id: node.id,
        istio_version: node.metadata.unwrap_or_default().into_string(b"ISTIO_VERSION"),
        envoy_version: version
            .map(|v| format!("{}.{}.{}", v.major, v.minor, v.patch))
            .unwrap_or_default(),
    })
}

// Only the fields in use are declared. Nested structs are skipped, so depth costs nothing.

#[derive(Message)]
struct Metadata {
    #[prost(message, repeated, tag = "1")]
    filter_metadata: Vec<Namespace>,
}

#[derive(Message)]
struct Namespace {
    #[prost(bytes, tag = "1")]
    key: Vec<u8>,
    #[prost(message, optional, tag = "2")]
    value: Option<Struct>,
}

#[derive(Message)]
struct Struct {
    #[prost(message, repeated, tag = "1")]
    fields: Vec<Field>,
}

impl Struct {
    fn into_string(self, key: &[u8]) -> String {
        let field = self.fields.into_iter().find(|field| field.key == key);
        field.and_then(|field| field.value).unwrap_or_default().string_value
    }
}

#[derive(Message)]
struct Field {
    #[prost(bytes, tag = "1")]
    key: Vec<u8>,
    #[prost(message, optional, tag = "2")]
    value: Option<Value>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "3")]
    string_value: String,
}

#[derive(Message)]
struct WireNode {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(message, optional, tag = "3")]
    metadata: Option<Struct>,
    #[prost(message, optional, tag = "8")]
    user_agent_build_version: Option<BuildVersion>,
}

#[derive(Message)]
struct BuildVersion {
    #[prost(message, optional, tag = "1")]
    version: Option<SemanticVersion>,
}

#[derive(Message)]
struct SemanticVersion {
    #[prost(uint32, tag = "1")]
    major: u32,
    #[prost(uint32, tag = "2")]
    minor: u32,
    #[prost(uint32, tag = "3")]
    patch: u32,
}
