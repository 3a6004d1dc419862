//! Names the listener that an exchange came through, which Envoy does not tell a filter.

use serde::{Deserialize, Serialize};

use crate::collections::Map;
use crate::istio::{BLACK_HOLE_CLUSTER, VIRTUAL_INBOUND, VIRTUAL_OUTBOUND, is_passthrough};
use crate::snapshot::{Direction, Listener};

/// What the watcher tells the workers about listeners.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListenerTable {
    names_by_address: Map<String, String>,
    /// Keyed by a listener's name and a cluster's, with a space between. Istio records a TCP route's
    /// VirtualService on its filter chain, which no attribute shows to a filter.
    tcp_virtual_services: Map<String, String>,
    /// Listeners that take what no other does.
    virtual_inbound: String,
    virtual_outbound: String,
}

/// How well a listener fits a destination, from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    #[default]
    None,
    Virtual,
    WildcardPort,
    Exact,
}

impl ListenerTable {
    /// `addresses` are the pairs from `/listeners`; `details` may be older, or empty.
    pub fn new<'a>(
        addresses: &[(String, String)],
        details: impl Iterator<Item = &'a Listener>,
    ) -> Self {
        let mut table = Self::default();
        for listener in details {
            if listener.use_original_dst && listener.direction != Direction::Inbound {
                table.virtual_outbound.clone_from(&listener.name);
            }
            table.add_tcp_routes(listener);
        }
        for (name, address) in addresses {
            match name.as_str() {
                VIRTUAL_INBOUND => table.virtual_inbound.clone_from(name),
                VIRTUAL_OUTBOUND => table.virtual_outbound.clone_from(name),
                _ => {}
            }
            table.names_by_address.insert(address.clone(), name.clone());
        }
        table
    }

    fn add_tcp_routes(&mut self, listener: &Listener) {
        let mut services: Map<&str, &str> = Map::new();
        for route in &listener.tcp_routes {
            // A connection whose cluster is absent reports an empty cluster name, so the route is
            // recorded under that too. Istio's catch-all clusters always exist, and need no such entry.
            let catch_all = |name: &String| is_passthrough(name) || name == BLACK_HOLE_CLUSTER;
            let unnamed = (!route.clusters.iter().all(catch_all)).then_some("");
            for cluster in route.clusters.iter().map(String::as_str).chain(unnamed) {
                // Chains that share a cluster cannot be told apart, so neither gets the credit.
                let service = services.entry(cluster).or_insert(&route.virtual_service);
                if *service != route.virtual_service {
                    *service = "";
                }
            }
        }
        for (cluster, service) in services.into_iter().filter(|(_, service)| !service.is_empty()) {
            self.tcp_virtual_services
                .insert([&listener.name, cluster].join(" "), service.to_owned());
        }
    }

    /// Exact address, else wildcard port, else the virtual listener.
    pub fn resolve(&self, destination: &str, direction: Direction) -> (Fit, &str) {
        if let Some(name) = self.names_by_address.get(destination) {
            return (Fit::Exact, name);
        }
        // An inbound connection stays on virtualInbound: wildcard listeners take only outbound ones.
        if direction == Direction::Inbound && !self.virtual_inbound.is_empty() {
            return (Fit::Virtual, &self.virtual_inbound);
        }
        let port = destination.rsplit(':').next().unwrap_or_default();
        let wildcards =
            if destination.starts_with('[') { ["[::]", "0.0.0.0"] } else { ["0.0.0.0", "[::]"] };
        match wildcards.iter().find_map(|any| self.names_by_address.get(&[any, port].join(":"))) {
            Some(name) => (Fit::WildcardPort, name),
            None if self.virtual_outbound.is_empty() => (Fit::None, ""),
            None => (Fit::Virtual, &self.virtual_outbound),
        }
    }

    pub fn tcp_virtual_service(&self, listener: &str, cluster: &str) -> &str {
        self.tcp_virtual_services.get(&[listener, cluster].join(" ")).map_or("", String::as_str)
    }
}
