//! Follows one request through a proxy's config, by the rules that Envoy applies.

mod authorship;
mod chain;
mod cluster;
mod config;
mod connection;
mod destination;
mod endpoints;
mod filter_chain;
mod filters;
mod forwarding;
mod handshake;
mod hop;
mod http;
mod inspection;
mod listener;
mod matcher;
mod nearest;
mod normalise;
mod passthrough;
mod protocol;
mod quantity;
mod rbac;
mod record;
mod redirect;
mod release;
pub mod report;
mod request;
mod route;
mod route_match;
mod route_miss;
mod secrets;
mod server;
mod sockets;
mod termination;
mod tunnel;
mod unevaluated;
mod unseen;
mod upstream;
mod virtual_host;
mod walk;
mod wire;

pub use chain::{Chain, Link, LinkKind, Outcome};
pub use rbac::NO_IDENTITY;
pub use request::{Request, RequestOptions};

use anyhow::Result;

use crate::fetch;
use crate::judge::routes::authors::Authors;
use crate::proxy::Proxy;
use config::Config;
use server::Journey;

/// Where one of `others` runs at an endpoint, the request is followed into it as well.
pub fn trace(proxy: &Proxy, others: &[Proxy], request: &Request) -> Chain {
    let (config, mut chain) = (Config::new(proxy), Chain::default());
    let takes_tunnels_only = tunnel::is_waypoint(proxy)
        && request.options.listener.is_none()
        && !listener::has_port(&config, request.port);
    let tunnelled = takes_tunnels_only.then(|| tunnel::at_waypoint(&config, request));
    // If the walk stops, the chain's last link says why.
    let _ =
        Journey::among(others).enter(&config, tunnelled.as_ref().unwrap_or(request), &mut chain);
    chain.settle();
    chain.name_authors(&Authors::default());
    chain
}

/// Takes any bytes and any target through recognition, the walk and both formats: the entry for
/// fuzzing.
pub fn trace_bytes(bytes: &[u8], target: &str, inbound: bool) -> Result<String> {
    let request = Request::new(target, RequestOptions { inbound, ..RequestOptions::default() })?;
    let proxies = fetch::from_bytes(bytes).proxies;
    let reports = proxies.iter().map(|proxy| {
        let chain = trace(proxy, &proxies, &request);
        report::text(&chain, Default::default()) + &report::json(&chain)
    });
    Ok(reports.collect())
}
