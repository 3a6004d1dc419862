//! A cluster's endpoints, and why it may have none to use.

use std::net::{IpAddr, SocketAddr};

use xdscope_core::istio::{self, ClusterName};

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::handshake::Handshake;
use super::protocol::Version;
use super::tunnel::Internal;
use super::wire::Wire;
use crate::formats::endpoints::{self, Endpoint};
use crate::formats::json::Object;
use crate::judge::endpoints::panic_mode::Panic;
use crate::judge::endpoints::{EndpointState, dns_name, host_health};
use crate::proxy::index::istio_source;
use crate::wording::verdict::Verdict;

/// A place that the request may be sent to, and how.
#[derive(Clone)]
pub struct Destination {
    pub address: Address,
    pub wire: Wire,
    pub version: Version,
    pub handshake: Option<Handshake>,
    pub sends_proxy_header: bool,
    pub cluster: String,
    /// The cluster's DestinationRule.
    pub rule: String,
}

#[derive(Clone)]
pub enum Address {
    Socket(SocketAddr),
    Internal(Internal),
    /// What a Service's name resolves to, so that Kubernetes picks the pod.
    Service {
        host: String,
        ip: Option<IpAddr>,
        port: u16,
        has_worked: bool,
    },
}

impl Address {
    pub fn socket(&self) -> Option<SocketAddr> {
        match self {
            Self::Socket(address) => Some(*address),
            Self::Internal(_) => None,
            Self::Service { ip, port, .. } => Some(SocketAddr::new((*ip)?, *port)),
        }
    }
}

/// `wire_to` tells how an endpoint is reached, where that differs between them.
pub fn follow(
    config: &Config<'_>,
    name: &str,
    cluster: &Object<'_>,
    wire_to: impl Fn(&str) -> Option<Wire>,
    chain: &mut Chain,
) -> Step<Vec<Endpoint>> {
    let configured = endpoints::from_assignment(cluster.get("load_assignment"));
    let Some(endpoints) = config.proxy.endpoints(name) else {
        let unseen = format!("not seen: add {}", config.where_to_get("/clusters", "endpoints"));
        for Endpoint { address, .. } in &configured {
            chain.add(LinkKind::Endpoint, address, Verdict::Unknown, format!("health {unseen}"));
        }
        if configured.is_empty() {
            chain.add(LinkKind::Endpoint, "", Verdict::Unknown, unseen);
        }
        return Ok(configured);
    };
    for endpoint in endpoints.iter() {
        let (verdict, state) = state(endpoint);
        chain.add(LinkKind::Endpoint, &endpoint.address, verdict, state).tls =
            wire_to(&endpoint.address);
    }
    let in_panic = |Panic { healthy, total, .. }| {
        format!("only {healthy} of {total} are healthy, so the cluster is in panic mode")
    };
    let why = match EndpointState::of(config.proxy, name, &endpoints) {
        EndpointState::Empty => {
            format!("there are none{}: no healthy upstream", why_none(config, name))
        }
        EndpointState::NoneHealthy(None) => "none is healthy: no healthy upstream".to_owned(),
        EndpointState::NoneHealthy(Some(_)) => {
            "none is healthy; only panic mode would still try them".to_owned()
        }
        EndpointState::Panicking(panic) if panic.fails_traffic => {
            format!("{}, and is set to fail all traffic", in_panic(panic))
        }
        state => {
            if let EndpointState::Panicking(panic) = state {
                let detail = format!("{}, and uses the others too", in_panic(panic));
                chain.add(LinkKind::Endpoint, "", Verdict::Warn, detail);
            }
            return Ok(endpoints.iter().filter(|one| one.fault.is_none()).cloned().collect());
        }
    };
    let link = chain.fail(LinkKind::Endpoint, "", why);
    if ClusterName::parse(name).is_some_and(|name| !name.subset.is_empty()) {
        link.destination_rule = istio::destination_rule(&istio_source(cluster));
    }
    Err(Stop)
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

fn why_none(config: &Config<'_>, name: &str) -> String {
    let subset = ClusterName::parse(name).map_or("", |name| name.subset);
    match dns_name(config.proxy.cluster(name)) {
        Some(host) => format!(", as {host} does not resolve"),
        None if subset.is_empty() => String::new(),
        None => format!(", as the labels of subset {subset} select no ready pod"),
    }
}
