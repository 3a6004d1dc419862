//! One Envoy with its two control sockets and an application behind it.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result};
use serde_json::Value;
use xdscope_xds::address::Address;
use xdscope_xds::resources::Kind;
use xdscope_xds::server::Server;

use crate::certificates::{Authority, DAY, root_secret};
use crate::envoy::Envoy;
use crate::http::Connection;
use crate::mesh::{Mesh, Named};
pub use crate::options::Options;
use crate::process::free_port;
use crate::{istio_bootstrap, patches, upstream};

/// Where the module is, relative to Envoy's working folder: give it to `--module-file`.
pub const MODULE_FILE: &str = "xdscope.wasm";

/// Everything but Envoy. Change `mesh` and `bootstrap` as needed, then [`Control::launch`].
pub struct Control {
    pub options: Options,
    pub bootstrap: Value,
    pub mesh: Mesh,
    pub ads: Server,
    pub sds: Server,
    pub authority: Authority,
    pub app: SocketAddr,
    pub echo: SocketAddr,
    rejections: Arc<Mutex<Vec<String>>>,
    folder: tempfile::TempDir,
}

impl Control {
    /// Starts the servers, holding the config of [`Mesh::shop`] and a 24-hour certificate.
    /// `module` is written to [`MODULE_FILE`].
    pub fn new(options: Options, module: &[u8]) -> Result<Self> {
        // Not under TMPDIR, which can be too long for a socket's path.
        let folder = tempfile::Builder::new().prefix("xdscope-").tempdir_in("/tmp")?;
        std::fs::write(folder.path().join(MODULE_FILE), module)?;
        let rejections = Arc::new(Mutex::new(Vec::new()));
        let server = |socket: &str| -> Result<Server> {
            let rejections = rejections.clone();
            let mut server =
                Server::new(Address::Unix(folder.path().join(socket)), move |verdict| {
                    rejections
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .extend(verdict.rejection);
                });
            server.start().map(|()| server)
        };
        let (ads, sds) = (server("XDS")?, server("secrets")?);
        let (app, echo) = (upstream::http()?, upstream::serve(upstream::echo)?);
        let control = Self {
            bootstrap: istio_bootstrap::build(&options, free_port()?, ads.address(), sds.address()),
            mesh: Mesh::shop(app, echo, options.tls.then_some(&options.sds_cluster)),
            authority: Authority::expiring_in(3_650 * DAY)?,
            options,
            ads,
            sds,
            app,
            echo,
            rejections,
            folder,
        };
        control.put_secret(&root_secret(&[&control.authority]))?;
        control.put_secret(&control.authority.workload_secret(-60, DAY)?)?;
        Ok(control)
    }

    /// Envoy's working folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn put_secret(&self, secret: &Value) -> Result<()> {
        self.sds.update(|resources| resources.put(Kind::Secret, secret))
    }

    /// Changes the mesh, applies its EnvoyFilters, and pushes what differs.
    pub fn push(&mut self, change: impl FnOnce(&mut Mesh)) -> Result<()> {
        change(&mut self.mesh);
        let mesh = patches::apply(&self.mesh, &self.bootstrap["node"]["metadata"])?;
        let kinds: [(Kind, Named); 5] = [
            (Kind::Cluster, mesh.clusters),
            (Kind::Endpoints, mesh.endpoints),
            (Kind::Listener, mesh.listeners),
            (Kind::Routes, mesh.routes),
            (Kind::Extension, mesh.extensions),
        ];
        self.ads.update(|resources| {
            kinds.into_iter().try_for_each(|(kind, all)| {
                resources.set(kind, &all.into_values().collect::<Vec<_>>())
            })
        })
    }

    /// The reason of every NACK so far.
    pub fn rejections(&self) -> Vec<String> {
        self.rejections.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Starts Envoy, without waiting for it to be ready.
    pub fn spawn(mut self) -> Result<Sidecar> {
        self.push(|_| {})?;
        let envoy = Envoy::start(
            self.folder(),
            &self.bootstrap,
            self.options.workers,
            &self.options.environment,
        )?;
        Ok(Sidecar { envoy, control: self })
    }

    /// Starts Envoy, and waits until it is ready.
    pub fn launch(self) -> Result<Sidecar> {
        let mut sidecar = self.spawn()?;
        let ready = sidecar.envoy.wait_until_ready(120);
        ready.with_context(|| format!("config rejected: {:?}", sidecar.control.rejections()))?;
        Ok(sidecar)
    }
}

pub struct Sidecar {
    pub envoy: Envoy,
    pub control: Control,
}

impl Sidecar {
    /// A connection from the application to `destination`, captured by `virtualOutbound`.
    pub fn outbound(&self, destination: &str) -> Result<Connection> {
        Connection::captured(self.envoy.listener_address("virtualOutbound")?, destination.parse()?)
    }

    /// Where Prometheus scrapes.
    pub fn stats_address(&self) -> Result<SocketAddr> {
        self.envoy.listener_address(istio_bootstrap::STATS_LISTENER)
    }
}
