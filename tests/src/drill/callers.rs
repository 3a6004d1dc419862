//! Steady traffic, and the record of what each request really did.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::TcpSocket;
use tonic::codegen::Bytes;
use tonic::codegen::http::Request;

use super::Pace;
use super::application::Protocol;
use super::style::Style;
use crate::mesh::network::Host;

pub const GREETING: &[u8; 5] = b"\0ping";
pub const AUTHORIZATION: &str = "authorization: Bearer opaque";
/// The callers outside the mesh, which come through the gateway.
pub const OUTSIDE: &str = "outside";
/// The caller with no sidecar, which comes through the waypoint with the identity of `web`.
pub const TUNNELLED: &str = "tunnelled";

/// One workload's calls to one service.
#[derive(Clone, Debug)]
pub struct Flow {
    pub caller: &'static str,
    pub service: &'static str,
    /// The workload that should answer.
    pub server: &'static str,
    pub protocol: Protocol,
    pub host: String,
    pub path: &'static str,
    pub address: SocketAddr,
    /// A scanner, or a caller that is meant to be denied. Its failures are no outage.
    pub is_unwanted: bool,
    /// When each request was sent, and whether it succeeded.
    requests: Arc<Mutex<Vec<(Instant, bool)>>>,
}

pub fn flows(namespace: &str, number: u8, style: Style) -> Vec<Flow> {
    let flow = |caller, service, server, protocol, last: u8, port: u16, path| Flow {
        caller,
        service,
        server,
        protocol,
        host: format!("{service}.{namespace}.svc.cluster.local"),
        path,
        address: ([127, 96, number, last], port).into(),
        is_unwanted: false,
        requests: Arc::default(),
    };
    let api = |caller, path| flow(caller, "api", "api", Protocol::Http, 1, 80, path);
    let ledger =
        |caller| flow(caller, "ledger", "store", Protocol::Grpc, 2, 9090, "/bank.Ledger/Post");
    let db = |caller| flow(caller, "db", "store", Protocol::Tcp, 3, 5432, "");
    let shop = |path| Flow {
        host: "shop.example.com".into(),
        address: (Ipv4Addr::UNSPECIFIED, 8080).into(),
        ..api(OUTSIDE, path)
    };
    let partner = Flow {
        host: "partner.example.com".into(),
        address: (partner_address(number), 80).into(),
        ..flow("web", "partner", "partner", Protocol::Http, 0, 0, "/rates")
    };
    let unwanted =
        [shop("/wp-login.php"), db("web")].map(|flow| Flow { is_unwanted: true, ..flow });
    let wanted = [
        api("web", "/orders/7"),
        shop("/orders/7"),
        ledger("web"),
        ledger("api"),
        db("api"),
        partner,
    ];
    let cart = flow(TUNNELLED, "cart", "cart", Protocol::Http, 4, 80, "/items/7");
    wanted.into_iter().chain((style == Style::Ambient).then_some(cart)).chain(unwanted).collect()
}

/// A host outside the mesh, which is reached by passthrough.
pub fn partner_address(number: u8) -> Ipv4Addr {
    Ipv4Addr::new(10, 2, 0, number)
}

impl Flow {
    pub fn name(&self) -> String {
        format!("{} -> {}", self.caller, self.service)
    }

    /// How many of the requests that were sent since then have failed, and how many have ended.
    pub fn failed_since(&self, start: Instant) -> (usize, usize) {
        let requests = self.requests.lock().expect("no holder panics");
        let since = || requests.iter().filter(|(sent, _)| *sent >= start);
        (since().filter(|(_, succeeded)| !succeeded).count(), since().count())
    }

    /// Sends a request every five seconds from this host, to the address that `resolve` gives.
    pub async fn call(self, from: (Host, Ipv4Addr), resolve: impl Fn() -> SocketAddr, pace: Pace) {
        tokio::time::sleep(pace.seconds(5).mul_f64(fastrand::f64())).await;
        loop {
            tokio::time::sleep(pace.seconds(5)).await;
            // If a change lets an unwanted caller in, undoing it would take real successes away.
            let lately = Instant::now().checked_sub(pace.seconds(1_200));
            let (failed, sent) = lately.map_or((0, 0), |lately| self.failed_since(lately));
            if self.is_unwanted && failed < sent {
                continue;
            }
            let (flow, from, address, sent) =
                (self.clone(), from.clone(), resolve(), Instant::now());
            tokio::spawn(async move {
                let request = tokio::time::timeout(pace.seconds(20), flow.request(from, address));
                let succeeded = matches!(request.await, Ok(Ok(())));
                flow.requests.lock().expect("no holder panics").push((sent, succeeded));
            });
        }
    }

    async fn request(&self, (host, source): (Host, Ipv4Addr), address: SocketAddr) -> Result<()> {
        let socket = host.enter(|| Ok(TcpSocket::new_v4()?))?;
        socket.bind((source, 0).into())?;
        let mut stream = socket.connect(address).await?;
        stream.set_nodelay(true)?;
        let Self { host, path, .. } = self;
        match self.protocol {
            Protocol::Http => {
                let head =
                    format!("GET {path} HTTP/1.1\r\nhost: {host}\r\n{AUTHORIZATION}\r\n\r\n");
                stream.write_all(head.as_bytes()).await?;
                let mut answer = [0; 4_096];
                let length = stream.read(&mut answer).await?;
                ensure!(matches!(
                    answer[..length].strip_prefix(b"HTTP/1.1 "),
                    Some([b'2' | b'3', ..])
                ));
            }
            Protocol::Tcp => {
                stream.write_all(GREETING).await?;
                let mut answer = [0; 5];
                stream.read_exact(&mut answer).await?;
                ensure!(answer == *GREETING);
            }
            Protocol::Grpc => {
                let (client, driver) =
                    h2::client::Builder::new().handshake::<_, Bytes>(stream).await?;
                tokio::spawn(driver);
                let call = Request::post(format!("http://{host}:{}{path}", address.port()))
                    .header("content-type", "application/grpc")
                    .header("te", "trailers");
                let response = client.ready().await?.send_request(call.body(())?, true)?.0.await?;
                let trailers = response.into_body().trailers().await?.context("it was refused")?;
                ensure!(trailers.get("grpc-status").is_some_and(|status| status == "0"));
            }
        }
        Ok(())
    }
}
