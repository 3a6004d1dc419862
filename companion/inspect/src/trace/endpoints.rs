//! A cluster's endpoints, and why it may have none to use.

use std::net::SocketAddr;

use xdscope_core::istio::ClusterName;

use super::chain::{Chain, LinkKind, Step};
use super::config::Config;
use super::wire::Wire;
use crate::formats::endpoints::{self, Endpoint};
use crate::formats::json::Object;
use crate::judge::endpoints::{host_health, panic_mode};
use crate::wording::verdict::Verdict;

/// An address that the request may be sent to.
#[derive(Clone, Copy)]
pub struct Destination {
    pub address: SocketAddr,
    pub wire: Wire,
}

/// `wire_to` tells how an endpoint is reached, where that differs between them.
pub fn follow(
    config: &Config<'_>,
    name: &str,
    cluster: &Object<'_>,
    wire_to: impl Fn(&str) -> Option<Wire>,
    chain: &mut Chain,
) -> Step<Vec<Endpoint>> {
    let assigned = || config.assignment(name, cluster).map(endpoints::from_assignment);
    let listed = config.proxy.clusters.get(name).map(|status| status.endpoints.clone());
    let configured = endpoints::from_assignment(cluster.get("load_assignment"));
    let Some(mut endpoints) = listed.or_else(assigned) else {
        let unseen = format!("not seen: add {}", config.where_to_get("/clusters", "endpoints"));
        for Endpoint { address, .. } in &configured {
            chain.add(LinkKind::Endpoint, address, Verdict::Unknown, format!("health {unseen}"));
        }
        if configured.is_empty() {
            chain.add(LinkKind::Endpoint, "", Verdict::Unknown, unseen);
        }
        return Ok(configured);
    };
    for endpoint in &endpoints {
        let (verdict, state) = state(endpoint);
        chain.add(LinkKind::Endpoint, &endpoint.address, verdict, state).tls =
            wire_to(&endpoint.address);
    }
    if endpoints.is_empty() {
        let why =
            format!("there are none{}: no healthy upstream", why_none(name, cluster, &configured));
        return chain.broken(LinkKind::Endpoint, "", why);
    }
    let panic = panic_mode::of(config.cluster(name).unwrap_or_default(), &endpoints);
    endpoints.retain(|endpoint| endpoint.fault.is_none());
    if endpoints.is_empty() {
        return chain.broken(
            LinkKind::Endpoint,
            "",
            "none is healthy; only panic mode would still try them",
        );
    }
    if let Some(panic_mode::Panic { healthy, total, fails_traffic, .. }) = panic {
        let state =
            format!("only {healthy} of {total} are healthy, so the cluster is in panic mode");
        if fails_traffic {
            return chain.broken(
                LinkKind::Endpoint,
                "",
                format!("{state}, and is set to fail all traffic"),
            );
        }
        chain.add(
            LinkKind::Endpoint,
            "",
            Verdict::Warn,
            format!("{state}, and uses the others too"),
        );
    }
    Ok(endpoints)
}

fn state(endpoint: &Endpoint) -> (Verdict, String) {
    if let Some(why) = host_health::why_unhealthy(endpoint) {
        return (Verdict::Warn, format!("{why}: {}", endpoint.flags.join(", ")));
    }
    match host_health::trouble(endpoint.counters, None) {
        Some(trouble) => (
            Verdict::Warn,
            format!("listed as healthy, but {}", host_health::symptom(trouble, endpoint.counters)),
        ),
        None => (Verdict::Pass, "healthy".to_owned()),
    }
}

fn why_none(name: &str, cluster: &Object<'_>, configured: &[Endpoint]) -> String {
    let discovery = cluster.get("cluster_type").get("name").or(cluster.get("type")).text();
    let subset = ClusterName::parse(name).map_or("", |name| name.subset);
    match configured.first() {
        Some(first) if discovery.to_ascii_lowercase().ends_with("dns") => {
            format!(", as {} does not resolve", first.address)
        }
        _ if !subset.is_empty() => {
            format!(", as the labels of subset {subset} select no ready pod")
        }
        _ => String::new(),
    }
}
