//! A running server, and the handle that changes what it serves.

use std::os::unix::fs::FileTypeExt as _;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio::sync::{Semaphore, watch};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::server::TcpIncoming;

use crate::address::Address;
use crate::limits::{Limits, MAX_STREAMS, SHARED_BYTES};
use crate::listener::{self, UNNAMED};
use crate::refusal::Refusals;
use crate::resources::Resources;
pub use crate::session::Verdict;
pub use crate::shared::Fault;
use crate::shared::Shared;

pub struct Server {
    address: Address,
    shared: Arc<Shared>,
    runtime: Option<Runtime>,
}

impl Server {
    /// A server that does not listen until [`Server::start`]. `on_verdict` is given every ACK and
    /// NACK on a thread that serves clients, so it must not block.
    pub fn new(address: Address, on_verdict: impl Fn(Verdict) + Send + Sync + 'static) -> Self {
        Self::with_limits(address, Limits::default(), on_verdict, drop)
    }

    /// `on_refusal` is given a line for the operator, and must not block either.
    pub fn with_limits(
        address: Address,
        limits: Limits,
        on_verdict: impl Fn(Verdict) + Send + Sync + 'static,
        on_refusal: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        let shared = Shared {
            resources: watch::Sender::default(),
            fault: watch::Sender::new(Fault::None),
            limits,
            streams: Arc::new(Semaphore::new(MAX_STREAMS)),
            memory: Arc::new(Semaphore::new(SHARED_BYTES)),
            on_verdict: Box::new(on_verdict),
            refusals: Refusals::new(on_refusal),
        };
        Self { address, shared: Arc::new(shared), runtime: None }
    }

    /// After `start`, with the port that was really bound.
    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn start(&mut self) -> Result<()> {
        self.stop();
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let entered = runtime.enter();
        let shared = self.shared.clone();
        let name = self.address.to_string();
        let refused = |error| {
            anyhow!("cannot listen on {name}: {error}; choose another address with --listen")
        };
        match &mut self.address {
            Address::Tcp(address) => {
                let incoming =
                    TcpIncoming::bind(*address).map_err(refused)?.with_nodelay(Some(true));
                *address = incoming.local_addr()?;
                let name_client = |socket: &TcpStream| {
                    socket.peer_addr().map_or(UNNAMED.to_owned(), |peer| peer.to_string())
                };
                runtime.spawn(listener::accept(incoming, name_client, shared));
            }
            Address::Unix(path) => {
                remove_if_abandoned(path);
                let socket = tokio::net::UnixListener::bind(&*path).map_err(refused)?;
                let incoming = UnixListenerStream::new(socket);
                runtime.spawn(listener::accept(incoming, |_| UNNAMED.to_owned(), shared));
            }
        }
        drop(entered);
        self.runtime = Some(runtime);
        Ok(())
    }

    /// Drops every connection at once, as a killed process would.
    pub fn stop(&mut self) {
        if let (Some(runtime), Address::Unix(path)) = (self.runtime.take(), &self.address) {
            let _ = std::fs::remove_file(path);
            drop(runtime);
        }
    }

    /// Changes the resources and pushes the difference. After an error nothing has changed.
    pub fn update(&self, change: impl FnOnce(&mut Resources) -> Result<()>) -> Result<()> {
        let mut resources = Resources::clone(&self.shared.resources.borrow());
        change(&mut resources).context("cannot encode the config")?;
        self.shared.resources.send_replace(Arc::new(resources));
        Ok(())
    }

    /// Ends every open stream, and treats new ones as `fault` says.
    pub fn cut_streams(&self, fault: Fault) {
        self.shared.fault.send_replace(fault);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Clears a socket that a dead server left. Any other file, and a live socket, stays.
fn remove_if_abandoned(path: &Path) {
    let is_socket = path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket());
    let refused = |error: std::io::Error| error.kind() == std::io::ErrorKind::ConnectionRefused;
    if is_socket && std::os::unix::net::UnixStream::connect(path).is_err_and(refused) {
        let _ = std::fs::remove_file(path);
    }
}
