//! Outbound TCP listeners that take a whole port for one host.
//!
//! Plain TCP does not say which host it is for, so Istio tells services apart by their addresses.
//! A service with no address gets a listener on every address, and then also receives what was
//! meant for any other host on that port.

use std::net::SocketAddr;

use xdscope_core::istio::ClusterName;

use crate::formats::endpoints::address;
use crate::formats::json::Json;
use crate::proxy::index::{Filter, filter_chains};

/// What a filter chain can tell hosts apart by.
const HOST_CRITERIA: [&str; 2] = ["prefix_ranges", "server_names"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoleDestination {
    pub port: u16,
    /// The service that gets the connections.
    pub host: String,
    pub cluster: String,
}

/// The service that a listener sends plain TCP to, whatever address it was meant for.
pub fn sole_destination(listener: Json<'_>) -> Option<SoleDestination> {
    let bound: SocketAddr = address(listener.get("address")).parse().ok()?;
    // A gateway binds its port, and what arrives there was meant for the gateway.
    if !bound.ip().is_unspecified() || listener.get("bind_to_port").flag() != Some(false) {
        return None;
    }
    let cluster =
        filter_chains(listener).filter(|chain| takes_any_host(*chain)).find_map(|chain| {
            let mut filters = chain.get("filters").items().map(Filter::new);
            let proxy = filters.find(|filter| filter.is("TcpProxy"))?.settings;
            let weighted = proxy.get("weighted_clusters").get("clusters").items().next();
            Some(proxy.get("cluster").or(weighted.unwrap_or_default().get("name")).text())
        })?;
    let service = ClusterName::parse(&cluster).filter(|name| !name.inbound)?;
    Some(SoleDestination {
        port: bound.port(),
        host: service.host.to_owned(),
        cluster: cluster.to_string(),
    })
}

pub fn takes_any_host(chain: Json<'_>) -> bool {
    let rule = chain.get("filter_chain_match").object();
    HOST_CRITERIA.iter().all(|criterion| rule.get(criterion).items().next().is_none())
}
