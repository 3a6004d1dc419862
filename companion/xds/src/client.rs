//! One short ADS connection, which asks for a proxy's first config and then closes.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use prost::Message as _;
use serde_json::Value;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

use crate::api::envoy::config::core::v3::Node;
use crate::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use crate::api::envoy::service::discovery::v3::{DiscoveryRequest, DiscoveryResponse};
use crate::resources::Kind;
use crate::{printing, transcode};

const NODE: &str = "envoy.config.core.v3.Node";
/// The limit for one answer. It is the size of the HTTP/2 windows too, because a server that has
/// to wait for a client holds up its pushes to the others.
const MAX_ANSWER_BYTES: u32 = 256 << 20;

/// Resources as Envoy would print them.
pub type Config = BTreeMap<Kind, Vec<Value>>;

/// Connects to a port on loopback as `node`, and asks for its clusters and listeners. `follow` is
/// given those, and names what else to ask for. Nothing is acknowledged or rejected.
pub fn first_config(
    port: u16,
    node: &Value,
    timeout: Duration,
    follow: impl FnOnce(&mut Config) -> Vec<(Kind, Vec<String>)>,
) -> Result<Config> {
    let node = Node::decode(transcode::to_protobuf(NODE, node)?.as_slice())?;
    // The worker goes on reading from the connection while this thread decodes.
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(1).enable_all().build()?.block_on(async {
        let exchange = tokio::time::timeout(timeout, exchange(port, node, follow));
        exchange.await.map_err(|_| anyhow!("no whole answer came in time"))?
    })
}

async fn exchange(
    port: u16,
    node: Node,
    follow: impl FnOnce(&mut Config) -> Vec<(Kind, Vec<String>)>,
) -> Result<Config> {
    let endpoint = (Endpoint::from_shared(format!("http://127.0.0.1:{port}"))?)
        .initial_stream_window_size(MAX_ANSWER_BYTES)
        .initial_connection_window_size(MAX_ANSWER_BYTES);
    let mut client =
        AggregatedDiscoveryServiceClient::new(endpoint.connect().await.map_err(cause)?)
            .max_decoding_message_size(MAX_ANSWER_BYTES as usize);
    let (requests, outgoing) = tokio::sync::mpsc::unbounded_channel();
    requests.send(DiscoveryRequest { node: Some(node), ..request(Kind::Cluster, Vec::new()) })?;
    requests.send(request(Kind::Listener, Vec::new()))?;
    let stream = client.stream_aggregated_resources(UnboundedReceiverStream::new(outgoing));
    let mut answers = stream.await.map_err(refusal)?.into_inner();

    let mut config = Config::new();
    while !config.contains_key(&Kind::Cluster) || !config.contains_key(&Kind::Listener) {
        let answer = answers.message().await.map_err(refusal)?;
        keep_first(answer.context("the stream ended before its first answers")?, &mut config)?;
    }
    for (kind, names) in follow(&mut config).into_iter().filter(|(_, names)| !names.is_empty()) {
        requests.send(request(kind, names))?;
    }
    // A server need not answer for names that it does not know. Closing our half makes it end the
    // stream once it has dealt with every request.
    drop(requests);
    while let Some(answer) = answers.message().await.map_err(refusal)? {
        keep_first(answer, &mut config)?;
    }
    Ok(config)
}

fn request(kind: Kind, resource_names: Vec<String>) -> DiscoveryRequest {
    DiscoveryRequest { type_url: kind.type_url().to_owned(), resource_names, ..Default::default() }
}

/// A later answer of the same type is a push, which may hold only a part of the resources.
fn keep_first(answer: DiscoveryResponse, config: &mut Config) -> Result<()> {
    if let Some(kind) = Kind::of(&answer.type_url).filter(|kind| !config.contains_key(kind)) {
        config.insert(kind, answer.resources.iter().map(printing::print).collect::<Result<_>>()?);
    }
    Ok(())
}

fn cause(error: tonic::transport::Error) -> anyhow::Error {
    anyhow!("{}", anyhow::Error::new(error).root_cause())
}

fn refusal(status: tonic::Status) -> anyhow::Error {
    anyhow!("the stream failed: {}", status.message())
}
