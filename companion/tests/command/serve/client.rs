//! Clients of the server: one that speaks delta ADS, and one that sends any bytes on a stream.

use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use prost::Message as _;
use tokio::io::AsyncReadExt as _;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::codegen::{Bytes, http};
use tonic::transport::{Channel, Endpoint};
use tonic::{Status, Streaming};
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::api::envoy::service::discovery::v3::{
    DeltaDiscoveryRequest, DeltaDiscoveryResponse,
};
use xdscope_xds::resources::Kind;

pub const WATCHER: &str = "xdscope-watcher";
/// What an HTTP/2 client sends first: a fixed text, and its settings.
pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

pub async fn in_time<T>(future: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(Duration::from_secs(30), future).await.context("nothing came in time")
}

/// The window is small, so the server is held up as soon as a stream is not read.
pub async fn connect(address: &str) -> Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
    Ok(in_time(endpoint.initial_stream_window_size(16 << 10).connect()).await??)
}

pub fn subscription(names: impl IntoIterator<Item = impl Into<String>>) -> DeltaDiscoveryRequest {
    DeltaDiscoveryRequest {
        type_url: Kind::Extension.type_url().to_owned(),
        resource_names_subscribe: names.into_iter().map(Into::into).collect(),
        ..DeltaDiscoveryRequest::default()
    }
}

pub struct Proxy {
    requests: mpsc::UnboundedSender<DeltaDiscoveryRequest>,
    responses: Streaming<DeltaDiscoveryResponse>,
}

impl Proxy {
    /// Opens a stream and asks for nothing.
    pub async fn open(channel: &Channel) -> Result<Self> {
        let (requests, queue) = mpsc::unbounded_channel();
        let mut client = AggregatedDiscoveryServiceClient::new(channel.clone());
        let call = client.delta_aggregated_resources(UnboundedReceiverStream::new(queue));
        Ok(Self { requests, responses: in_time(call).await??.into_inner() })
    }

    /// A new connection, on which the watcher has been asked for and received.
    pub async fn served(address: &str) -> Result<Self> {
        let mut proxy = Self::open(&connect(address).await?).await?;
        proxy.ask(subscription([WATCHER])).await?;
        Ok(proxy)
    }

    pub fn send(&self, request: DeltaDiscoveryRequest) {
        // When the stream has ended, reading it tells why.
        let _ = self.requests.send(request);
    }

    pub async fn next(&mut self) -> Result<DeltaDiscoveryResponse> {
        in_time(self.responses.message()).await??.context("the stream ended")
    }

    pub async fn ask(&mut self, request: DeltaDiscoveryRequest) -> Result<DeltaDiscoveryResponse> {
        self.send(request);
        self.next().await
    }

    pub async fn next_has_max_series(&mut self, cap: u32) -> Result<bool> {
        let resource = self.next().await?.resources.swap_remove(0).resource.context("no body")?;
        Ok(regex::bytes::Regex::new(&format!("\"max_series\":{cap},"))?.is_match(&resource.value))
    }
}

/// The message of a call that the server must have refused for lack of room.
pub fn exhausted<T>(outcome: Result<T>) -> Result<String> {
    let Err(error) = outcome else { bail!("it was not refused") };
    let status: Status = error.downcast()?;
    ensure!(status.code() == tonic::Code::ResourceExhausted, "{status}");
    Ok(status.message().to_owned())
}

pub async fn expect_closed(mut socket: TcpStream) -> Result<()> {
    // A reset counts as closed.
    in_time(socket.read_to_end(&mut Vec::new())).await.map(drop)
}

/// A delta ADS stream, without gRPC's framing.
pub struct RawStream {
    sender: h2::SendStream<Bytes>,
    receiver: h2::RecvStream,
}

impl RawStream {
    pub async fn open(address: &str) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let (client, connection) = h2::client::handshake(socket).await?;
        tokio::spawn(connection);
        let service = "envoy.service.discovery.v3.AggregatedDiscoveryService";
        let call =
            http::Request::post(format!("http://{address}/{service}/DeltaAggregatedResources"));
        let (response, sender) = client.ready().await?.send_request(call.body(())?, false)?;
        Ok(Self { sender, receiver: in_time(response).await??.into_body() })
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.sender.send_data(Bytes::copy_from_slice(bytes), false)?)
    }

    /// Sends what comes before a message of this length.
    pub fn announce(&mut self, length: u32) -> Result<()> {
        self.send(&[[0].as_slice(), &length.to_be_bytes()].concat())
    }

    pub fn send_request(&mut self, request: &DeltaDiscoveryRequest) -> Result<()> {
        self.announce(request.encoded_len().try_into()?)?;
        self.send(&request.encode_to_vec())
    }

    pub async fn next_data(&mut self) -> Result<Bytes> {
        let data = in_time(self.receiver.data()).await?.context("the stream ended")??;
        self.receiver.flow_control().release_capacity(data.len())?;
        Ok(data)
    }

    pub async fn status(mut self) -> Result<Status> {
        let trailers = in_time(self.receiver.trailers()).await??.context("no trailers")?;
        Status::from_header_map(&trailers).context("no status")
    }
}
