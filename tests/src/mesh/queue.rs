//! Holds up istiod's queue of pushes, as one stalled proxy does in a busy mesh.

use std::process::Command;

use anyhow::Result;
use prost::Message as _;
use serde_json::json;
use tokio::runtime::Runtime;
use tokio_stream::StreamExt as _;
use tonic::transport::Endpoint;
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::api::envoy::service::discovery::v3::{DiscoveryRequest, DiscoveryResponse};
use xdscope_xds::resources::Kind;
use xdscope_xds::transcode::to_protobuf;

use super::Mesh;
use super::kubernetes::Kubernetes;

/// HTTP/2's smallest usual window, which one answer more than fills.
const WINDOW_BYTES: u32 = 65_535;

/// A client that reads nothing. The queue moves again once it is dropped.
pub struct HeldQueue {
    _answers: tonic::Streaming<DiscoveryResponse>,
    _runtime: Runtime,
}

/// For [`Mesh::start_with`]: istiod then pushes to one proxy at a time.
pub fn make_holdable(kubernetes: &Kubernetes, istiod: &mut Command) -> Result<()> {
    istiod.env("PILOT_PUSH_THROTTLE", "1");
    kubernetes.add_namespace("jam")
}

impl HeldQueue {
    pub fn of(mesh: &Mesh) -> Result<Self> {
        let node = json!({
            "id": "sidecar~127.10.9.9~stalled.jam~jam.svc.cluster.local",
            "metadata": {"NAMESPACE": "jam", "CLUSTER_ID": "Kubernetes", "ISTIO_VERSION": "1.32.0"},
        });
        let node = Node::decode(to_protobuf("envoy.config.core.v3.Node", &node)?.as_slice())?;
        let type_url = Kind::Cluster.type_url().to_owned();
        let request = DiscoveryRequest { node: Some(node), type_url, ..Default::default() };
        let runtime = Runtime::new()?;
        let answers = runtime.block_on(async {
            let endpoint = (Endpoint::from_static("http://127.0.0.1:15010"))
                .initial_stream_window_size(WINDOW_BYTES);
            let mut client = AggregatedDiscoveryServiceClient::new(endpoint.connect().await?);
            let requests = tokio_stream::once(request).chain(tokio_stream::pending());
            anyhow::Ok(client.stream_aggregated_resources(requests).await?.into_inner())
        })?;
        // istiod has buffers of its own to fill before a push has to wait.
        (0..3).try_for_each(|_| mesh.apply(&bulky_edit()))?;
        Ok(Self { _answers: answers, _runtime: runtime })
    }
}

/// It changes the config of no proxy but the stalled one.
fn bulky_edit() -> String {
    let padding = format!("{:016x}", fastrand::u64(..)).repeat(12_000);
    let patch = json!({"operation": "ADD", "value": {"name": "bulk", "alt_stat_name": padding}});
    let spec = json!({"configPatches": [{"applyTo": "CLUSTER", "patch": patch}]});
    let metadata = json!({"name": "bulk", "namespace": "jam"});
    let version = "networking.istio.io/v1alpha3";
    json!({"apiVersion": version, "kind": "EnvoyFilter", "metadata": metadata, "spec": spec})
        .to_string()
}
