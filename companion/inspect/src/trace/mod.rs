//! Follows one request through a proxy's config, by the rules that Envoy applies.

mod chain;
mod cluster;
mod config;
mod connection;
mod destination;
mod endpoints;
mod filter_chain;
mod filters;
mod forwarding;
mod http;
mod listener;
mod normalise;
mod rbac;
pub mod report;
mod request;
mod route_match;
mod secrets;
mod server;
mod sockets;
mod termination;
mod virtual_host;
mod walk;
mod wire;

pub use chain::{Chain, Outcome};
pub use request::{Request, RequestOptions};

use anyhow::Result;

use crate::fetch;
use crate::proxy::Proxy;
use config::Config;

/// Where one of `others` runs at an endpoint, the request is followed into it as well.
pub fn trace(proxy: &Proxy, others: &[Proxy], request: &Request) -> Chain {
    let (config, mut chain) = (Config::new(proxy), Chain::default());
    // If the walk stops, the chain's last link says why.
    if let Ok(onward) = walk::follow(&config, request, &mut chain)
        && !request.options.inbound
    {
        server::follow_all(&config, &onward, others, &mut chain);
    }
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
