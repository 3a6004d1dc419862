//! Follows one request through a proxy's config, by the rules that Envoy applies.

mod chain;
mod cluster;
mod config;
mod filter_chain;
mod http;
mod listener;
pub mod report;
mod request;
mod route_match;
mod sockets;

pub use chain::{Chain, Outcome};
pub use request::{Request, RequestOptions};

use anyhow::Result;

use crate::index::Index;
use crate::source::{self, Evidence};
use chain::{Kind, Step};
use config::Config;

pub fn trace(evidence: &Evidence, request: &Request) -> Chain {
    let mut chain = Chain::default();
    // Where it stopped, and why, is in the chain's last link.
    let _ = follow(&Config::new(evidence, &Index::of(evidence)), request, &mut chain);
    chain
}

fn follow(config: &Config<'_>, request: &Request, chain: &mut Chain) -> Step<()> {
    let arrival = listener::select(config, request, chain)?;
    let filter_chain = filter_chain::select(&arrival, request, chain)?;
    let socket = filter_chain.get("transport_socket");
    cluster::follow_secrets(config, &[socket], true, 0, chain)?;
    for filter in filter_chain.get("filters").items() {
        let filter = config.index.filter(filter);
        if filter.is("HttpConnectionManager") {
            return http::follow(config, &filter.settings, request, socket.exists(), chain);
        }
        if filter.is("TcpProxy") {
            let settings = filter.settings;
            let mut v1_routes = settings.get("route_config").get("routes").items();
            let action = match (v1_routes.next(), v1_routes.next()) {
                (None, _) => settings,
                (Some(only), None) => only.object(),
                _ => return chain.undecided(Kind::Route, "", "v1 TCP routes are not evaluated"),
            };
            return cluster::follow_action(config, &action, request, chain);
        }
    }
    chain.undecided(Kind::Route, "", "the chain has no HTTP connection manager or TCP proxy")
}

/// Takes any bytes and any target through recognition, the walk and both formats: the entry for
/// fuzzing.
pub fn trace_bytes(bytes: &[u8], target: &str, inbound: bool) -> Result<String> {
    let request = Request::new(target, RequestOptions { inbound, ..RequestOptions::default() })?;
    let reports = source::from_bytes(bytes).proxies.into_iter().map(|proxy| {
        let chain = trace(&proxy, &request);
        report::text(&chain, Default::default()) + &report::json(&chain)
    });
    Ok(reports.collect())
}
