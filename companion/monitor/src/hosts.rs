//! The names of hosts, and the hosts that a route takes calls for and sends them to.

use serde_json::Value;
use xdscope_inspect::formats::json::tree::{items, text};

pub fn without_port(authority: &str) -> &str {
    let split = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    split.map_or(authority, |(host, _)| host)
}

/// One spelling for all names of a host: `NAME.NAMESPACE` for a Service. `namespace` is that of
/// whoever wrote the name.
pub fn host_id(host: &str, namespace: &str) -> String {
    let host = without_port(host).trim_end_matches('.').to_ascii_lowercase();
    match host.split_once(".svc.").map(|(id, _)| id).or(host.strip_suffix(".svc")) {
        Some(id) => id.to_owned(),
        None if host.contains(['.', '*']) || host.is_empty() || namespace.is_empty() => host,
        None => format!("{host}.{namespace}"),
    }
}

/// Whether a host's id is the one that `pattern` names, or falls under its wildcard.
pub fn covers(pattern: &str, id: &str) -> bool {
    pattern == id || pattern.strip_prefix('*').is_some_and(|suffix| id.ends_with(suffix))
}

/// The id of the object that a reference of the Gateway API names.
pub fn referred_to(reference: &Value, home: &str) -> String {
    format!("{}.{}", text(&reference["name"]), reference["namespace"].as_str().unwrap_or(home))
}

/// The ids of the hosts for which a route decides where calls from inside the mesh go.
pub fn mesh_hosts(route: &Value) -> impl Iterator<Item = String> {
    let (spec, home) = (&route["spec"], text(&route["metadata"]["namespace"]));
    let is_in_mesh =
        spec["gateways"][0].is_null() || items(&spec["gateways"]).any(|it| it == "mesh");
    let parents = items(&spec["parentRefs"]).filter(|parent| parent["kind"] == "Service");
    let hosts = items(&spec["hosts"]).filter(move |_| is_in_mesh);
    parents
        .map(move |one| referred_to(one, home))
        .chain(hosts.map(move |one| host_id(text(one), home)))
}

/// The ids of the hosts that get a share of a route's traffic.
pub fn destinations(route: &Value) -> impl Iterator<Item = String> {
    let (spec, home) = (&route["spec"], text(&route["metadata"]["namespace"]));
    let backends = items(&spec["rules"]).flat_map(|rule| items(&rule["backendRefs"]));
    let backends = backends.filter(|one| one["weight"] != 0).map(move |one| referred_to(one, home));
    let rules = ["http", "tcp", "tls"].into_iter().flat_map(move |key| items(&spec[key]));
    let shares = rules.flat_map(|rule| {
        let is_alone = rule["route"][1].is_null();
        items(&rule["route"]).filter(move |one| is_alone || one["weight"].as_u64() > Some(0))
    });
    backends.chain(shares.map(move |one| host_id(text(&one["destination"]["host"]), home)))
}

/// The namespace and name of each of a VirtualService's delegates.
pub fn delegates_of(root: &Value) -> impl Iterator<Item = (&str, &str)> {
    let named = items(&root["spec"]["http"]).filter_map(|rule| rule.get("delegate"));
    named.map(|it| {
        (text(it.get("namespace").unwrap_or(&root["metadata"]["namespace"])), text(&it["name"]))
    })
}
