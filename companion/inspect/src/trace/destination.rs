//! Whether the cluster that Istio's config leads to is the service that was asked for.

use std::net::IpAddr;

use xdscope_core::istio::ClusterName;

use super::config::Config;
use super::nearest;
use super::request::Request;
use crate::judge::routes::wildcard_tcp::SoleDestination;
use crate::proxy::index::ResourceKind;
use crate::wording::verdict::Verdict;

/// Whether a host is a service's full name, or a shorter one that DNS expands to it.
pub fn names_service(config: &Config<'_>, host: &str, service: &str) -> bool {
    let host = host.trim_end_matches('.');
    let expansion = match (host.contains('.'), config.proxy.istio_node()) {
        (false, Some(node)) => format!("{host}.{}.svc.", node.namespace),
        _ => format!("{host}."),
    };
    service == host
        || (service.starts_with(&expansion) && service.contains(".svc."))
        || service.strip_prefix('*').is_some_and(|suffix| host.ends_with(suffix))
}

/// The clusters that the proxy has for a host, in the order of their ports.
pub fn known_clusters<'a>(config: &Config<'a>, host: &str) -> Vec<(&'a str, ClusterName<'a>)> {
    let clusters = config.proxy.index().active(ResourceKind::Cluster);
    let names =
        clusters.filter_map(|cluster| Some((cluster.name, ClusterName::parse(cluster.name)?)));
    let mut own: Vec<_> =
        names.filter(|(_, name)| !name.inbound && names_service(config, host, name.host)).collect();
    own.sort_by_key(|(_, name)| (name.port, name.subset));
    own
}

/// The cluster that a route most likely meant by one that does not exist: the same host's, or else
/// that of a host which is spelt nearly the same.
pub fn nearest_cluster<'a>(config: &Config<'a>, absent: &str) -> Option<&'a str> {
    let host = ClusterName::parse(absent).map(|name| name.host).filter(|host| !host.is_empty());
    let siblings = host.map(|host| known_clusters(config, host)).unwrap_or_default();
    let sibling = siblings.into_iter().min_by_key(|(name, _)| nearest::distance(absent, name));
    let all = config.proxy.index().active(ResourceKind::Cluster).map(|it| (it.name, ()));
    sibling.map(|(name, _)| name).or_else(|| Some(nearest::typo(absent, all)?.0))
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
    if keeps_the_address || may_be_its_address || names_service(config, &request.host, &sole.host) {
        return None;
    }
    let is_a_service_too = known_clusters(config, &request.host)
        .iter()
        .any(|(_, name)| name.port == sole.port.to_string());
    let detail = format!(
        "it sends every address on port {} to {}, so this connection does not reach {}; give that \
         service an address in its ServiceEntry, or let Istio allocate one",
        sole.port, sole.host, request.host
    );
    Some((if is_a_service_too { Verdict::Fail } else { Verdict::Warn }, detail))
}
