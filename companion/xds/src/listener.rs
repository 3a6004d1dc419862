//! Accepts connections up to a limit, and speaks HTTP/2 on each.
//!
//! tonic's own server is not used, because it cannot close a connection that says nothing, and
//! tries again without a pause when it cannot accept one.

use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinHandle;
use tokio_stream::{Stream, StreamExt as _};

use crate::connection::Connection;
use crate::limits::MAX_STREAMS_PER_CONNECTION;
use crate::outbox::CHUNK_BYTES;
use crate::refusal::Refusal;
use crate::services;
use crate::shared::Shared;

/// How messages name a client whose address is not known.
pub const UNNAMED: &str = "a client";
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
const PING_INTERVAL: Duration = Duration::from_secs(30);
/// How much a client may send ahead of what has been read.
const WINDOW_BYTES: u32 = 64 << 10;

/// The open connections with their tasks, oldest first.
type Open = Vec<(Arc<Connection>, JoinHandle<()>)>;

pub async fn accept<Socket: AsyncRead + AsyncWrite + Unpin + Send + 'static>(
    mut incoming: impl Stream<Item = io::Result<Socket>> + Unpin,
    name_client: impl Fn(&Socket) -> String,
    shared: Arc<Shared>,
) {
    let mut open = Open::new();
    while let Some(accepted) = incoming.next().await {
        open.retain(|(_, task)| !task.is_finished());
        match accepted {
            Ok(socket) => {
                let (client, limit) = (name_client(&socket), shared.limits.connections);
                if open.len() < limit || close_oldest_unused(&mut open, &shared).await {
                    let connection = Connection::new(client);
                    let task = tokio::spawn(serve(socket, connection.clone(), shared.clone()));
                    open.push((connection, task));
                } else {
                    shared.refusals.report(&client, &Refusal::TooManyConnections(limit));
                }
            }
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            // The usual cause is a lack of file descriptors, which lasts until one is closed.
            Err(error) => {
                shared.refusals.report(UNNAMED, &Refusal::CannotAccept(error));
                // The pause comes first, so that the newest connection has time to ask for
                // something and is not taken for an unused one.
                tokio::time::sleep(ACCEPT_PAUSE).await;
                close_oldest_unused(&mut open, &shared).await;
            }
        }
    }
}

/// Returns whether there was one. Its file descriptor is free by then.
async fn close_oldest_unused(open: &mut Open, shared: &Shared) -> bool {
    let unused = open.iter().position(|(connection, _)| !connection.is_in_use());
    let Some((connection, task)) = unused.map(|index| open.remove(index)) else { return false };
    task.abort();
    let _ = task.await;
    shared.refusals.report(&connection.client, &Refusal::Displaced);
    true
}

async fn serve(
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    connection: Arc<Connection>,
    shared: Arc<Shared>,
) {
    let service = service_fn(|call| {
        std::future::ready(Ok::<_, Infallible>(services::answer(call, &connection, &shared)))
    });
    let serving = http2::Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        // Pings free the streams of peers that have gone without closing.
        .keep_alive_interval(PING_INTERVAL)
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        .initial_connection_window_size(WINDOW_BYTES)
        .initial_stream_window_size(WINDOW_BYTES)
        .max_send_buf_size(CHUNK_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    tokio::select! {
        // The watch on the streams must begin before the first of them can open and end.
        biased;
        reason = connection.reason_to_close(shared.limits) => {
            shared.refusals.report(&connection.client, &reason);
        }
        _ = serving => {}
    }
}
