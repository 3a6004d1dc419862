//! Whether the cluster that Istio's config leads to is the service that was asked for.

use std::net::IpAddr;

use xdscope_core::istio::ClusterName;

use super::config::Config;
use super::request::Request;
use crate::judge::routes::wildcard_tcp::SoleDestination;
use crate::proxy::index::ResourceKind;
use crate::wording::verdict::Verdict;

/// Where Istio sends what no service claims, by address or by resolving the host's name.
pub const CATCH_ALL_CLUSTERS: [&str; 2] = ["PassthroughCluster", "AllowAnyDynamicDNSCluster"];

/// Whether the request's host is a service's full name, or a shorter one that DNS expands to it.
pub fn names_service(config: &Config<'_>, request: &Request, service: &str) -> bool {
    let host = request.host.trim_end_matches('.');
    let expansion = match (host.contains('.'), config.proxy.istio_node()) {
        (false, Some(node)) => format!("{host}.{}.svc.", node.namespace),
        _ => format!("{host}."),
    };
    service == host
        || (service.starts_with(&expansion) && service.contains(".svc."))
        || service.strip_prefix('*').is_some_and(|suffix| host.ends_with(suffix))
}

/// The ports on which the proxy has a cluster for the request's host.
fn known_ports<'a>(config: &Config<'a>, request: &Request) -> Vec<&'a str> {
    let names = config
        .proxy
        .index()
        .active(ResourceKind::Cluster)
        .filter_map(|cluster| ClusterName::parse(cluster.name));
    let own = names.filter(|name| !name.inbound && names_service(config, request, name.host));
    let mut ports: Vec<&str> = own.map(|name| name.port).collect();
    ports.sort_unstable();
    ports.dedup();
    ports
}

/// For a request that reaches one of [`CATCH_ALL_CLUSTERS`].
pub fn judge_passthrough(config: &Config<'_>, request: &Request) -> (Verdict, String) {
    let host = request.host.trim_end_matches('.');
    let is_short_name = !host.contains(['.', ':']) && host != "localhost";
    if !(is_short_name || host.contains(".svc.") || host.ends_with(".svc")) {
        return (Verdict::Pass, "not a mesh service: sent on as it is".to_owned());
    }
    let ports = known_ports(config, request);
    let cause = if ports.is_empty() {
        "this proxy was not told of it: a Sidecar's egress hosts or an exportTo hides it, or it does not exist".to_owned()
    } else if ports.contains(&request.port.to_string().as_str()) {
        "no route or listener takes it under this name or address".to_owned()
    } else {
        format!("this proxy knows it only on port {}", ports.join(", "))
    };
    let detail = format!(
        "{host} is a name inside the cluster, but {cause}; it is sent on with no mutual TLS or routing"
    );
    (Verdict::Warn, detail)
}

/// For a connection that a wildcard listener sends to `sole`. `None` if that is where it belongs.
pub fn judge_wildcard(
    config: &Config<'_>,
    request: &Request,
    sole: &SoleDestination,
) -> Option<(Verdict, String)> {
    let cluster = Some(config.proxy.cluster(&sole.cluster)).filter(|cluster| cluster.exists())?;
    let keeps_the_address = cluster.get("type").text() == "ORIGINAL_DST";
    let is_an_endpoint = |ip: IpAddr| {
        let endpoints = &config.proxy.clusters.get(&sole.cluster)?.endpoints;
        Some(endpoints.iter().any(|endpoint| endpoint.socket().is_some_and(|at| at.ip() == ip)))
    };
    // An address that cannot be held against the endpoints may well be the service's own.
    let may_be_its_address = request.host.parse().is_ok_and(|ip| is_an_endpoint(ip) != Some(false));
    if keeps_the_address || may_be_its_address || names_service(config, request, &sole.host) {
        return None;
    }
    let is_a_service_too = known_ports(config, request).contains(&sole.port.to_string().as_str());
    let detail = format!(
        "it sends every address on port {} to {}, so this connection does not reach {}; give that \
         service an address in its ServiceEntry, or let Istio allocate one",
        sole.port, sole.host, request.host
    );
    Some((if is_a_service_too { Verdict::Fail } else { Verdict::Warn }, detail))
}
