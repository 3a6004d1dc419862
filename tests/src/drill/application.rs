//! What runs beside a proxy: a server of each protocol, which can stop, hang or slow down.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tonic::codegen::Bytes;
use tonic::codegen::http::{HeaderMap, Request, Response};

use crate::mesh::network::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Grpc,
    Tcp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It answers after this long.
    Answers(Duration),
    /// It accepts connections, and never answers.
    Hangs,
    Stopped,
}

pub const WELL: Health = Health::Answers(Duration::ZERO);

/// It ends when it is dropped.
pub struct Server(watch::Sender<Health>);

impl Server {
    pub fn start(runtime: &Handle, host: &Host, ip: Ipv4Addr, ports: &[(u16, Protocol)]) -> Self {
        let (sender, health) = watch::channel(WELL);
        for (port, protocol) in ports {
            runtime.spawn(listen(host.clone(), (ip, *port).into(), *protocol, health.clone()));
        }
        Self(sender)
    }

    pub fn set(&self, health: Health) {
        self.0.send_if_modified(|old| std::mem::replace(old, health) != health);
    }
}

async fn listen(
    host: Host,
    address: SocketAddr,
    protocol: Protocol,
    mut health: watch::Receiver<Health>,
) -> Result<()> {
    loop {
        health.wait_for(|health| *health != Health::Stopped).await?;
        let socket = host.enter(|| Ok(TcpSocket::new_v4()?))?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        // Dropping the set closes every connection, as the end of a process does.
        let (listener, mut connections) = (socket.listen(128)?, JoinSet::new());
        while *health.borrow() != Health::Stopped {
            tokio::select! {
                changed = health.changed() => changed?,
                accepted = listener.accept() => {
                    _ = connections.spawn(answer(accepted?.0, protocol, health.clone()));
                }
                Some(_) = connections.join_next() => {}
            }
        }
    }
}

async fn think(mut health: watch::Receiver<Health>) -> Result<()> {
    let now = *health.wait_for(|health| *health != Health::Hangs).await?;
    if let Health::Answers(delay) = now {
        tokio::time::sleep(delay).await;
    }
    Ok(())
}

async fn answer(
    stream: TcpStream,
    protocol: Protocol,
    health: watch::Receiver<Health>,
) -> Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = BufReader::new(stream);
    match protocol {
        Protocol::Http => loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                ensure!(stream.read_line(&mut head).await? > 0, "the client has left");
                ensure!(head.lines().next().is_some_and(|line| line.ends_with("HTTP/1.1")));
            }
            think(health.clone()).await?;
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await?;
        },
        Protocol::Tcp => {
            let mut greeting = [0; 5];
            stream.read_exact(&mut greeting).await?;
            ensure!(greeting == *super::callers::GREETING, "it is another protocol");
            think(health).await?;
            stream.write_all(&greeting).await?;
            Ok(stream.read_to_end(&mut Vec::new()).await.map(drop)?)
        }
        Protocol::Grpc => {
            let mut connection = h2::server::handshake(stream).await?;
            while let Some(call) = connection.accept().await {
                tokio::spawn(answer_call(call?, health.clone()));
            }
            Ok(())
        }
    }
}

async fn answer_call(
    (mut call, mut reply): (Request<h2::RecvStream>, h2::server::SendResponse<Bytes>),
    health: watch::Receiver<Health>,
) -> Result<()> {
    while call.body_mut().data().await.transpose()?.is_some() {}
    think(health).await?;
    let head = Response::builder().header("content-type", "application/grpc").body(())?;
    let trailers = HeaderMap::from_iter([("grpc-status".parse()?, 0.into())]);
    Ok(reply.send_response(head, false)?.send_trailers(trailers)?)
}
