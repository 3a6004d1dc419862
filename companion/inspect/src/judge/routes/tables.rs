//! The proxy's virtual hosts as text, and the clusters that its routes name.

use std::collections::{HashMap, HashSet};

use super::owner;
use crate::formats::json::{Json, Object};
use crate::proxy::Proxy;
use crate::proxy::index::{Index, Resource, ResourceKind};

/// Each virtual host of the serving tables that `wanted` picks, with its table. Reading a
/// table costs far more than a test of its text does, so `wanted` should pass over most.
pub fn virtual_hosts<'a>(
    index: &'a Index,
    wanted: impl Fn(&Resource<'_>) -> bool,
) -> impl Iterator<Item = (Resource<'a>, Json<'a>)> {
    let tables = index.active(ResourceKind::RouteConfig).filter(move |table| wanted(table));
    tables.flat_map(|table| table.body.get("virtual_hosts").items().map(move |h| (table, h)))
}

pub const PATH_RULES: [&str; 5] =
    ["prefix", "path", "path_separated_prefix", "safe_regex", "regex"];

/// The kind of the rule for paths in a route's `match`, and its text.
pub fn path_of(rule: &Object<'_>) -> Option<(&'static str, String)> {
    let kind = PATH_RULES.into_iter().find(|kind| rule.has(kind))?;
    Some((kind, rule.get(kind).get("regex").or(rule.get(kind)).text().into()))
}

/// A route as in "route #2 (prefix /api; VirtualService pay.shop)". `position` counts from 1.
pub fn describe(position: usize, route: &Object<'_>) -> String {
    let path = path_of(&route.get("match").object()).map(|(kind, text)| format!("{kind} {text}"));
    let name = Some(route.get("name").text().into_owned()).filter(|name| !name.is_empty());
    let owner = owner::of(route).map(|owner| owner.to_string()).or(name);
    format!("route #{position} ({})", path.into_iter().chain(owner).collect::<Vec<_>>().join("; "))
}

/// Each cluster that a route, mirror or TCP proxy names, with a VirtualService that does so or
/// else an empty name.
pub fn destinations(proxy: &Proxy) -> HashMap<&str, &str> {
    let inline = proxy.listeners().flat_map(|listener| &listener.inline_route_configs);
    let hosts = proxy.tables().iter().chain(inline).flat_map(|t| &t.virtual_hosts);
    let mut destinations = HashMap::new();
    for route in hosts.flat_map(|host| &host.routes).chain(proxy.tcp_routes()) {
        for cluster in &route.clusters {
            let owner = destinations.entry(cluster.as_str()).or_insert("");
            *owner = (*owner).max(route.virtual_service.as_str());
        }
    }
    destinations
}

/// The clusters that get real traffic, which a mirror and a weight of 0 do not.
pub fn loaded_clusters(proxy: &Proxy) -> HashSet<String> {
    let hosts = virtual_hosts(proxy.index(), |_| true);
    let actions = hosts.flat_map(|(_, host)| host.get("routes").items()).map(|r| r.get("route"));
    let mut loaded: HashSet<String> = actions.flat_map(targets).collect();
    loaded.extend(proxy.tcp_routes().flat_map(|route| route.clusters.clone()));
    loaded
}

fn targets(action: Json<'_>) -> impl Iterator<Item = String> {
    let shares = action.get("weighted_clusters").get("clusters").items();
    let weighted = shares.filter(|share| share.get("weight").number::<u64>() > Some(0));
    weighted.map(|share| share.get("name")).chain([action.get("cluster")]).map(|n| n.text().into())
}
