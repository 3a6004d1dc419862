//! Traffic that no service of the mesh claims, and that is sent on to the address that it was for.

use std::net::IpAddr;

use xdscope_core::istio::ClusterName;

use super::config::Config;
use super::destination::{known_clusters, names_service};
use super::request::{Request, Scheme};
use super::sockets::Sockets;
use super::wire::Wire;
use crate::proxy::index::ResourceKind;
use crate::wording::verdict::Verdict;

/// Where Istio sends what no service claims, by address or by resolving the host's name.
pub const CATCH_ALL_CLUSTERS: [&str; 2] = ["PassthroughCluster", "AllowAnyDynamicDNSCluster"];
/// A name of two labels is `SERVICE.NAMESPACE`, unless it ends in one of these or in a country.
const TOP_LEVEL_DOMAINS: [&str; 15] = [
    "app", "biz", "cloud", "com", "dev", "edu", "example", "gov", "info", "internal", "local",
    "net", "org", "test", "xyz",
];

pub struct Passthrough {
    pub verdict: Verdict,
    pub detail: String,
    /// The kind of object that most likely took the service away from this proxy.
    pub object: String,
    /// The name of the Service, where the address is one of the cluster's own.
    pub service: Option<String>,
}

/// `has_worked` says that traffic to this very address has succeeded lately.
pub fn judge(config: &Config<'_>, request: &Request, has_worked: bool) -> Passthrough {
    let declared = declared_as_http(config, request);
    let host = declared.as_deref().unwrap_or(request.host.trim_end_matches('.'));
    let known = known_clusters(config, host);
    let service = known.first().map(|(_, name)| name.host);
    let is_inside = service.map_or_else(|| is_in_cluster(request), |host| host.contains(".svc."));
    let on_port = known.iter().find(|(_, name)| name.port == request.port.to_string());
    let judged = |verdict, object: &str, detail| Passthrough {
        verdict,
        detail,
        object: object.to_owned(),
        service: is_inside.then(|| host.to_owned()),
    };
    let object = if is_inside { "Service" } else { "ServiceEntry" };
    let sent_on = "it is sent on with no mutual TLS or routing";
    match on_port {
        Some((cluster, _)) if declared.is_some() && request.scheme != Scheme::Http => {
            let fails = is_inside && has_sidecars(config, cluster);
            let effect = if fails { "the server's sidecar refuses it" } else { sent_on };
            let detail = format!(
                "port {} of {host} is declared as HTTP, by its name or appProtocol, and this is \
                 not plain HTTP, so no route takes it and {effect}",
                request.port
            );
            judged(if fails { Verdict::Fail } else { Verdict::Warn }, object, detail)
        }
        Some(_) if is_inside => {
            let cause = "no route or listener takes it under this name or address";
            judged(Verdict::Warn, "", format!("{host} is a service, but {cause}; {sent_on}"))
        }
        None if !known.is_empty() && is_inside => {
            let mut ports: Vec<&str> = known.iter().map(|(_, name)| name.port).collect();
            ports.dedup();
            let detail = format!("this proxy knows {host} only on port {}", ports.join(", "));
            // A headless Service's name leads to a pod, which may listen on any port.
            let is_headless = config.proxy.cluster(known[0].0).get("type").text() == "ORIGINAL_DST";
            match has_worked || is_headless {
                true => judged(Verdict::Warn, object, format!("{detail}; {sent_on}")),
                false => judged(Verdict::Fail, object, detail + ", so nothing answers on this one"),
            }
        }
        _ if is_inside => {
            let detail = format!(
                "{host} reads as a name inside the cluster, but this proxy was not told of it: a \
                 Sidecar's egress hosts or an exportTo hides it, or it does not exist; {sent_on}"
            );
            judged(Verdict::Warn, "Sidecar", detail)
        }
        // Istio gives a ServiceEntry an address from this reserved range, which no network routes.
        _ if matches!(request.ip, Some(IpAddr::V4(ip)) if ip.octets()[..2] == [240, 240]) => {
            let detail = "no ServiceEntry has this address and port, and only the mesh routes it";
            judged(Verdict::Fail, object, detail.to_owned())
        }
        _ => judged(Verdict::Pass, "", "not a mesh service: sent on as it is".to_owned()),
    }
}

fn is_in_cluster(request: &Request) -> bool {
    let host = request.host.trim_end_matches('.');
    let is_public = matches!(request.ip, Some(IpAddr::V4(ip))
        if !(ip.is_private() || ip.is_loopback() || ip.octets()[0] == 100));
    match host.split('.').collect::<Vec<_>>()[..] {
        _ if host.contains(".svc.") || host.ends_with(".svc") => true,
        [only] => only != "localhost" && !only.contains(':'),
        [_, last] => !is_public && last.len() > 2 && !TOP_LEVEL_DOMAINS.contains(&last),
        _ => false,
    }
}

/// The service that has this name or address in the route table of the port. Only HTTP ports do.
fn declared_as_http(config: &Config<'_>, request: &Request) -> Option<String> {
    let table = config.route_config(&request.port.to_string())?;
    let mut hosts = table.get("virtual_hosts").items();
    let own = hosts.find(|host| host.get("domains").items().any(|d| d.text() == request.host))?;
    Some(own.get("name").text().rsplit_once(':')?.0.to_owned())
}

fn has_sidecars(config: &Config<'_>, cluster: &str) -> bool {
    let assignment = config.proxy.assignment(cluster).unwrap_or_default();
    let wire = Sockets::of(&config.proxy.cluster(cluster).object(), assignment).wire();
    matches!(wire, Wire::Mutual | Wire::MutualWherePossible)
}

/// The port on which a server's pod gets what is sent to `port` of the Service that the client
/// calls `host`. An inbound cluster names the Services that select the pod.
pub fn target_port(client: &Config<'_>, server: &Config<'_>, host: &str, port: u16) -> Option<u16> {
    let serving = server.proxy.index().active(ResourceKind::Cluster).filter_map(|cluster| {
        let name = ClusterName::parse(cluster.name).filter(|name| name.inbound)?;
        let istio = cluster.body.get("metadata").get("filter_metadata").get("istio");
        let mut services = istio.get("services").items();
        let serves = services.any(|it| names_service(client, host, &it.get("host").text()));
        name.port.parse().ok().filter(|_| serves)
    });
    let ports: Vec<u16> = serving.collect();
    // An inbound virtual host is named after the Service's port.
    let by_name = || {
        let chains = server.listeners.iter().flat_map(|it| it.get("filter_chains").items());
        let mut named = chains.filter(|it| it.mentions(&format!("\"inbound|http|{port}\"")));
        named.find_map(|chain| {
            let own = chain.get("filter_chain_match").get("destination_port").number()?;
            ports.contains(&own).then_some(own)
        })
    };
    match ports[..] {
        [only] => Some(only),
        _ => by_name().or(ports.contains(&port).then_some(port)),
    }
}
