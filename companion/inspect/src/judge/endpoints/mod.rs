//! Whether a cluster has endpoints that can take traffic.

use xdscope_core::checks::cluster_lost_endpoints;
use xdscope_core::snapshot::Hosts;

pub mod clusters;
pub mod host_health;
pub mod panic_mode;

use self::panic_mode::Panic;
use crate::formats::endpoints::{self, Endpoint};
use crate::formats::json::Json;
use crate::proxy::Proxy;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndpointState {
    /// Enough hosts are healthy, and Envoy routes around the others.
    Serving,
    /// Some are healthy, but too few.
    Panicking(Panic),
    /// There are hosts, and at most panic mode still tries them.
    NoneHealthy(Option<Panic>),
    Empty,
}

impl EndpointState {
    pub fn of(proxy: &Proxy, cluster: &str, endpoints: &[Endpoint]) -> Self {
        let healthy = endpoints.iter().filter(|endpoint| endpoint.fault.is_none()).count();
        let panic = || panic_mode::of(proxy.cluster(cluster), endpoints);
        match healthy {
            _ if endpoints.is_empty() => Self::Empty,
            _ if healthy == endpoints.len() => Self::Serving,
            0 => Self::NoneHealthy(panic()),
            _ => panic().map_or(Self::Serving, Self::Panicking),
        }
    }
}

/// STATIC, EDS, another built-in way to find hosts, or the name of a custom one.
pub fn discovery(cluster: Json<'_>) -> String {
    let named = cluster.get("cluster_type").get("name").or(cluster.get("type"));
    named.or(Json::new(r#""STATIC""#)).text().into()
}

/// The name that a cluster looks up in DNS. If it has no endpoints, that name does not resolve.
pub fn dns_name(cluster: Json<'_>) -> Option<String> {
    if !discovery(cluster).to_ascii_lowercase().ends_with("dns") {
        return None;
    }
    let (first, _) = endpoints::in_assignment(cluster.get("load_assignment")).next()?;
    Some(first.address.rsplit_once(':')?.0.to_owned())
}

/// The hosts of each cluster that should have some, as the filter counts them.
pub fn host_counts(proxy: &Proxy) -> Option<Vec<(&str, &Hosts)>> {
    let snapshot = &proxy.snapshot;
    if let Some(paired) = cluster_lost_endpoints::with_endpoints(snapshot) {
        return Some(paired.into_iter().map(|(cluster, hosts)| (&*cluster.name, hosts)).collect());
    }
    let named = snapshot.hosts.iter().flatten();
    let assigned = snapshot.endpoint_configs.iter().flatten().map(|(name, hosts)| (name, hosts));
    let all = named.chain(assigned.filter(|_| snapshot.hosts.is_none()));
    // No cluster's type is known here, but Istio's inbound clusters make their hosts on demand.
    let kept = all.filter(|(name, _)| !name.starts_with("inbound|"));
    (snapshot.hosts.is_some() || snapshot.endpoint_configs.is_some())
        .then(|| kept.map(|(name, hosts)| (name.as_str(), hosts)).collect())
}
