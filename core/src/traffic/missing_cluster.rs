//! Envoy does not say which absent cluster an exchange was for. Its route does, if all the routes
//! that it could be lead to one service.

use super::exchange::{Exchange, Protocol};
use crate::istio::{self, ClusterName};
use crate::snapshot::{Route, Snapshot};

pub(super) fn of(exchange: &Exchange, config: &Snapshot) -> Option<String> {
    let routes = possible_routes(exchange, config);
    let mut clusters = routes
        .iter()
        .flat_map(|route| &route.clusters)
        .filter(|cluster| !istio::is_passthrough(cluster) && *cluster != istio::BLACK_HOLE_CLUSTER);
    let first = clusters.next()?;
    let host = ClusterName::parse(first)?.host;
    let has_host = |cluster: &str| ClusterName::service_of(cluster) == host;
    // The name of a service that does not exist may be misspelt. If it also leads away from its
    // route's namespace, a page under that name might reach nobody.
    let home = routes.first()?.virtual_service.rsplit_once('.').map(|(_, home)| home);
    let is_astray = home.zip(istio::namespace_of_host(host)).is_some_and(|(own, its)| own != its)
        && !config.clusters.iter().flatten().any(|one| has_host(&one.name));
    (!is_astray && clusters.all(|other| has_host(other))).then(|| first.clone())
}

fn possible_routes<'a>(exchange: &Exchange, config: &'a Snapshot) -> Vec<&'a Route> {
    let mut routes = Vec::new();
    if exchange.protocol == Protocol::Tcp {
        for listener in config.listeners.as_deref().unwrap_or_default() {
            let address = listener.address.as_str();
            let port = address.strip_prefix("0.0.0.0").or(address.strip_prefix("[::]"));
            if port.map_or(address == exchange.destination, |it| exchange.destination.ends_with(it))
            {
                listener.tcp_routes.iter().for_each(|route| routes.push(route));
            }
        }
        return routes;
    }
    for table in config.route_configs.as_deref().unwrap_or_default() {
        for route in table.virtual_hosts.iter().flat_map(|host| &host.routes) {
            if route.name == exchange.route && route.virtual_service == exchange.virtual_service {
                routes.push(route);
            }
        }
    }
    routes
}
