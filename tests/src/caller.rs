//! One request, sent either as plain HTTP or as a gRPC call over HTTP/2.

use anyhow::{Result, ensure};
use tokio::runtime::Runtime;
use tonic::codegen::Bytes;
use tonic::codegen::http::Request;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::sidecar::Sidecar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Http,
    Grpc,
}

/// A request that has been sent. Dropping it is the client leaving.
pub enum Pending {
    Http(Connection),
    Grpc(h2::client::ResponseFuture, Runtime),
}

impl Caller {
    /// Sends `target`, which is a host and a path, from the application to this address.
    pub fn send(self, sidecar: &Sidecar, address: &str, target: &str) -> Result<Pending> {
        let mut connection = sidecar.outbound(address)?;
        if self == Self::Grpc {
            return call(connection, target, None);
        }
        let (host, path) = target.split_once('/').unwrap_or((target, ""));
        connection.send(format!("GET /{path} HTTP/1.1\r\nhost: {host}\r\n\r\n").as_bytes())?;
        Ok(Pending::Http(connection))
    }
}

/// A gRPC call with no message. `deadline` is in the form of the `grpc-timeout` header.
pub fn call(connection: Connection, target: &str, deadline: Option<&str>) -> Result<Pending> {
    let mut request = Request::post(format!("http://{target}"))
        .header("content-type", "application/grpc")
        .header("te", "trailers");
    if let Some(deadline) = deadline {
        request = request.header("grpc-timeout", deadline);
    }
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_io().build()?;
    let response = runtime.block_on(async {
        let socket = connection.0.into_inner();
        socket.set_nonblocking(true)?;
        let socket = tokio::net::TcpStream::from_std(socket)?;
        let (client, driver) = h2::client::Builder::new().handshake::<_, Bytes>(socket).await?;
        tokio::spawn(driver);
        anyhow::Ok(client.ready().await?.send_request(request.body(())?, true)?.0)
    })?;
    Ok(Pending::Grpc(response, runtime))
}

impl Pending {
    /// Requires a reply of Envoy's own with this status, or for a call, 200 with a gRPC error.
    pub fn expect_refusal(self, status: u16) -> Result<()> {
        match self {
            Self::Http(mut connection) => {
                let answered = connection.read_response()?;
                ensure!(answered == status, "the status is {answered}, not {status}");
            }
            Self::Grpc(response, runtime) => {
                let response = runtime.block_on(response)?;
                let is_error = response.headers().get("grpc-status").is_some_and(|it| it != "0");
                ensure!(response.status() == 200 && is_error, "{response:?} is no gRPC error");
            }
        }
        Ok(())
    }
}
