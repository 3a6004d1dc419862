//! From a route's action to clusters, their endpoints and their secrets.

use std::collections::{BTreeMap, BTreeSet};

use xdscope_core::istio;

use super::chain::{Chain, Kind, Step, Stop};
use super::config::Config;
use super::request::Request;
use super::sockets;
use crate::index::{Filter, istio_source};
use crate::json::{Json, Object};
use crate::source::endpoints::{self, Endpoint};
use crate::time::time;
use crate::verdict::Verdict;

/// Each is followed in full, so more would let a small dump ask for a huge report.
const MAX_WEIGHTED_CLUSTERS: usize = 256;

/// Follows a `RouteAction` or a TCP proxy. A broken cluster does not hide its siblings.
pub fn follow_action(
    config: &Config<'_>,
    action: &Object<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<()> {
    if !action.has("weighted_clusters") {
        let name = cluster_name(action, "cluster", request, chain)?;
        return follow_cluster(config, &name, None, chain);
    }
    let weighted: Vec<Object<'_>> =
        action.get("weighted_clusters").get("clusters").items().map(Json::object).collect();
    if weighted.len() > MAX_WEIGHTED_CLUSTERS {
        let why =
            format!("the route has over the limit of {MAX_WEIGHTED_CLUSTERS} weighted clusters");
        return chain.undecided(Kind::Cluster, "", why);
    }
    let mut result = Ok(());
    for entry in &weighted {
        let weight = entry.get("weight").number().unwrap_or_default();
        if weight == 0 {
            chain.pass(Kind::Cluster, &entry.get("name").text(), "gets no traffic").weight =
                Some(0);
            continue;
        }
        let name = cluster_name(entry, "name", request, chain);
        result =
            result.and(name.and_then(|name| follow_cluster(config, &name, Some(weight), chain)));
    }
    result
}

fn cluster_name(
    owner: &Object<'_>,
    key: &str,
    request: &Request,
    chain: &mut Chain,
) -> Step<String> {
    if owner.has(key) {
        return Ok(owner.get(key).text().into());
    }
    if !owner.has("cluster_header") {
        return chain.undecided(Kind::Cluster, "", "cannot evaluate a cluster specifier plugin");
    }
    let header = owner.get("cluster_header").text();
    match request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(&header)) {
        Some((_, value)) => Ok(value.clone()),
        None => {
            chain.broken(Kind::Cluster, "", format!("header {header} names it, and is not set"))
        }
    }
}

fn follow_cluster(
    config: &Config<'_>,
    name: &str,
    weight: Option<u32>,
    chain: &mut Chain,
) -> Step<()> {
    let snapshot = &config.evidence.snapshot;
    let Some(cluster) = config.cluster(name).map(Json::object) else {
        let stop = if snapshot.warming_clusters.iter().flatten().any(|warming| warming.name == name)
        {
            chain.broken(Kind::Cluster, name, "it is still warming, so its traffic fails")
        } else if !config.evidence.has_every_cluster || config.evidence.lists_hosts_of(name) {
            let why =
                "its config was not seen; add all of `istioctl proxy-config clusters POD -o json`";
            chain.undecided(Kind::Cluster, name, why)
        } else {
            chain.broken(Kind::Cluster, name, "it does not exist, so its traffic fails")
        };
        chain.links.iter_mut().rev().take(1).for_each(|link| link.weight = weight);
        return stop;
    };
    let discovery = cluster.get("cluster_type").get("name").or(cluster.get("type")).text();
    let discovery = if discovery.is_empty() { "STATIC" } else { &discovery };
    let on_demand = discovery == "ORIGINAL_DST" || discovery.ends_with("original_dst");
    let (verdict, detail) = match name {
        istio::BLACK_HOLE_CLUSTER => (Verdict::Fail, "the mesh drops traffic to this destination"),
        "PassthroughCluster" => (Verdict::Pass, "not a mesh service: sent on as it is"),
        _ if on_demand => (Verdict::Pass, "sent on to the address that the client asked for"),
        _ => (Verdict::Pass, ""),
    };
    let link = chain.add(Kind::Cluster, name, verdict, detail);
    link.weight = weight;
    link.discovery = discovery.to_owned();
    link.destination_rule = istio::destination_rule(&istio_source(&cluster));
    if verdict == Verdict::Fail {
        return Err(Stop);
    }
    if discovery.ends_with(".aggregate") || discovery.ends_with(".dynamic_forward_proxy") {
        chain.add(Kind::Endpoint, "", Verdict::Unknown, "this type picks its hosts as it goes");
    } else if !on_demand {
        follow_endpoints(config, name, &cluster, chain)?;
    }
    let assignment = assignment(config, name, &cluster).unwrap_or(cluster.get("load_assignment"));
    let (sockets, all_in_use) = sockets::of_cluster(&cluster, assignment);
    follow_secrets(config, &sockets, all_in_use, 1, chain)
}

fn assignment<'a>(config: &Config<'a>, name: &str, cluster: &Object<'_>) -> Option<Json<'a>> {
    let service = cluster.get("eds_cluster_config").get("service_name").text();
    config.assignment(if service.is_empty() { name } else { &service })
}

fn follow_endpoints(
    config: &Config<'_>,
    name: &str,
    cluster: &Object<'_>,
    chain: &mut Chain,
) -> Step<()> {
    let assigned = || assignment(config, name, cluster).map(endpoints::from_assignment);
    let listed = config.evidence.clusters.get(name).map(|status| status.endpoints.clone());
    let Some(endpoints) = listed.or_else(assigned) else {
        let unseen =
            "not seen: add admin's /clusters, or `istioctl proxy-config endpoints POD -o json`";
        let configured = endpoints::from_assignment(cluster.get("load_assignment"));
        for Endpoint { address, .. } in &configured {
            chain.add(Kind::Endpoint, address, Verdict::Unknown, format!("health {unseen}"));
        }
        if configured.is_empty() {
            chain.add(Kind::Endpoint, "", Verdict::Unknown, unseen);
        }
        return Ok(());
    };
    for Endpoint { address, fault, .. } in &endpoints {
        match fault {
            Some(fault) => chain.add(Kind::Endpoint, address, Verdict::Warn, fault),
            None => chain.pass(Kind::Endpoint, address, "healthy"),
        };
    }
    if endpoints.is_empty() {
        chain.broken(Kind::Endpoint, "", "there are none: no healthy upstream")
    } else if endpoints.iter().all(|endpoint| endpoint.fault.is_some()) {
        chain.broken(Kind::Endpoint, "", "none is healthy; only panic mode would still try them")
    } else {
        Ok(())
    }
}

/// The SDS secrets that these transport sockets use. Unless all are in use, only a secret that
/// every one of them needs can break the chain.
pub fn follow_secrets(
    config: &Config<'_>,
    sockets: &[Json<'_>],
    all_in_use: bool,
    depth: u8,
    chain: &mut Chain,
) -> Step<()> {
    let mut users = BTreeMap::<_, usize>::new();
    for &socket in sockets {
        let tls = Filter::new(socket).settings.get("common_tls_context").object();
        let root = "validation_context_sds_secret_config";
        let roots = [tls.get(root), tls.get("combined_validation_context").get(root)];
        let references = tls.get("tls_certificate_sds_secret_configs").items().chain(roots);
        let names: BTreeSet<_> = references.map(|reference| reference.get("name").text()).collect();
        names.into_iter().for_each(|name| *users.entry(name).or_default() += 1);
    }
    let mut result = Ok(());
    for (name, users) in users.iter().filter(|(name, _)| !name.is_empty()) {
        let (mut verdict, mut state) = secret_state(config, name);
        if verdict == Verdict::Fail && !all_in_use && *users < sockets.len() {
            verdict = Verdict::Warn;
            state += "; whether an endpoint needs it shows in /config_dump?include_eds";
        }
        chain.add(Kind::Secret, name, verdict, state).depth = depth;
        if verdict == Verdict::Fail {
            result = Err(Stop);
        }
    }
    result
}

fn secret_state(config: &Config<'_>, name: &str) -> (Verdict, String) {
    let evidence = config.evidence;
    let now = evidence.as_of().unwrap_or_default();
    match config.expiry(name).map(|expires| expires.saturating_mul(1_000)) {
        Some(expires) if expires < now => (Verdict::Fail, format!("expired {}", time(expires))),
        Some(expires) => (Verdict::Pass, format!("expires {}", time(expires))),
        None if config.is_warming_secret(name) => {
            (Verdict::Fail, "it has not come, so no TLS handshake can work".to_owned())
        }
        None if config.lacks_secret(name) => {
            (Verdict::Fail, "the proxy does not have it, so no TLS handshake can work".to_owned())
        }
        None => (Verdict::Unknown, "its certificate was not seen".to_owned()),
    }
}
