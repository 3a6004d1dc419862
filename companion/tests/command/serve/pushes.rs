//! Each change of the settings reaches every client.

use std::io::Write as _;
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context as _, Result};
use tokio_stream::StreamExt as _;
use tonic::Streaming;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::api::envoy::service::discovery::v3::{DiscoveryRequest, DiscoveryResponse};
use xdscope_xds::resources::Kind;

use super::serving::Serving;

async fn subscribe(address: &str, type_url: &str) -> Result<Streaming<DiscoveryResponse>> {
    let request = DiscoveryRequest {
        type_url: type_url.to_owned(),
        resource_names: vec!["xdscope-watcher".to_owned()],
        ..DiscoveryRequest::default()
    };
    let mut client = AggregatedDiscoveryServiceClient::connect(format!("http://{address}")).await?;
    let requests = tokio_stream::once(request).chain(tokio_stream::pending());
    Ok(client.stream_aggregated_resources(requests).await?.into_inner())
}

async fn next_holds(stream: &mut Streaming<DiscoveryResponse>, text: &str) -> Result<bool> {
    let response = tokio::time::timeout(Duration::from_secs(60), stream.message())
        .await??
        .context("the stream ended")?;
    Ok(regex::bytes::Regex::new(text)?.is_match(&response.resources[0].value))
}

#[tokio::test]
async fn two_hundred_clients_get_each_push_while_others_stall_or_send_rubbish() -> Result<()> {
    let serving = Serving::start()?;
    let address = serving.address.clone();
    let extensions = Kind::Extension.type_url();

    // Each push holds the module, so this one's window fills within a few of them.
    let _never_reads = subscribe(&address, extensions).await?;
    let _unknown_type = subscribe(&address, "\u{1b}[2Jrubbish").await?;
    let _never_speaks = TcpStream::connect(&address)?;
    let mut rubbish = TcpStream::connect(&address)?;
    rubbish
        .write_all(&[b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".as_slice(), &[0xff; 4_096]].concat())?;

    let mut first = subscribe(&address, extensions).await?;
    for cap in 1..=14 {
        serving.set_max_series(cap)?;
        assert!(next_holds(&mut first, &format!("\"max_series\":{cap},")).await?);
    }
    let mut clients = Vec::new();
    for _ in 0..200 {
        let mut client = subscribe(&address, extensions).await?;
        assert!(next_holds(&mut client, "\"max_series\":14,").await?);
        clients.push(client);
    }
    serving.set_max_series(99)?;
    for client in &mut clients {
        assert!(next_holds(client, "\"max_series\":99,").await?);
    }
    Ok(())
}
