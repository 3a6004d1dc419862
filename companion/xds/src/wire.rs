//! Requests and responses as protobuf, in both variants of the protocol.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

use crate::api::envoy::service::discovery::v3::{DeltaDiscoveryResponse, DiscoveryResponse};
use crate::refusal::Refusal;
use crate::session::{Names, Request, Response};

#[derive(Clone, Copy)]
pub enum Variant {
    StateOfTheWorld,
    Delta,
}

/// A response, which is these parts joined.
pub struct Encoded {
    pub shared: Vec<Bytes>,
    pub own: Vec<u8>,
}

impl Variant {
    pub fn decode(self, message: &[u8]) -> Result<Request, Refusal> {
        let request = match self {
            Self::StateOfTheWorld => DiscoveryRequest::decode(message).map(Request::from),
            Self::Delta => DeltaDiscoveryRequest::decode(message).map(Request::from),
        };
        request.map_err(|error| Refusal::Malformed(error.to_string()))
    }

    pub fn encode(self, response: Response) -> Encoded {
        let Response { kind, version, nonce, resources, removed } = response;
        let type_url = kind.type_url().to_owned();
        let bodies = resources.iter().map(|(_, resource)| &resource.body);
        match self {
            Self::StateOfTheWorld => {
                let rest = DiscoveryResponse {
                    version_info: version,
                    type_url,
                    nonce,
                    ..Default::default()
                };
                let shared = bodies.map(|body| body.state_of_the_world.clone()).collect();
                Encoded { shared, own: rest.encode_to_vec() }
            }
            Self::Delta => {
                let rest = DeltaDiscoveryResponse {
                    system_version_info: version,
                    removed_resources: removed,
                    type_url,
                    nonce,
                    ..Default::default()
                };
                let shared = bodies.map(|body| body.delta.clone()).collect();
                Encoded { shared, own: rest.encode_to_vec() }
            }
        }
    }
}

// These are Envoy's messages with only the fields that the server reads. Decoding skips the rest,
// such as a node's extensions, which can take far more memory than they take on the wire.

#[derive(Message)]
struct DiscoveryRequest {
    #[prost(message, optional, tag = "2")]
    node: Option<Node>,
    #[prost(string, repeated, tag = "3")]
    resource_names: Vec<String>,
    #[prost(string, tag = "4")]
    type_url: String,
    #[prost(string, tag = "5")]
    response_nonce: String,
    #[prost(message, optional, tag = "6")]
    error_detail: Option<ErrorDetail>,
}

#[derive(Message)]
struct DeltaDiscoveryRequest {
    #[prost(message, optional, tag = "1")]
    node: Option<Node>,
    #[prost(string, tag = "2")]
    type_url: String,
    #[prost(string, repeated, tag = "3")]
    resource_names_subscribe: Vec<String>,
    #[prost(string, repeated, tag = "4")]
    resource_names_unsubscribe: Vec<String>,
    #[prost(btree_map = "string, string", tag = "5")]
    initial_resource_versions: BTreeMap<String, String>,
    #[prost(string, tag = "6")]
    response_nonce: String,
    #[prost(message, optional, tag = "7")]
    error_detail: Option<ErrorDetail>,
}

#[derive(Message)]
struct Node {
    #[prost(string, tag = "1")]
    id: String,
}

#[derive(Message)]
struct ErrorDetail {
    #[prost(string, tag = "2")]
    message: String,
}

impl From<DiscoveryRequest> for Request {
    fn from(request: DiscoveryRequest) -> Self {
        Self {
            node: request.node.map(|node| node.id),
            type_url: request.type_url,
            names: Names::All(request.resource_names),
            nonce: request.response_nonce,
            error: request.error_detail.map(|status| status.message),
        }
    }
}

impl From<DeltaDiscoveryRequest> for Request {
    fn from(request: DeltaDiscoveryRequest) -> Self {
        Self {
            node: request.node.map(|node| node.id),
            type_url: request.type_url,
            names: Names::Delta {
                subscribe: request.resource_names_subscribe,
                unsubscribe: request.resource_names_unsubscribe,
                held: request.initial_resource_versions.into_iter().collect(),
            },
            nonce: request.response_nonce,
            error: request.error_detail.map(|status| status.message),
        }
    }
}
