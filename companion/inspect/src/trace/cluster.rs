//! From a route's action to clusters, their endpoints and their secrets.

use std::net::SocketAddr;

use xdscope_core::istio;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::destination::{self, CATCH_ALL_CLUSTERS};
use super::endpoints::{self, Destination};
use super::request::{Request, Scheme};
use super::secrets;
use super::sockets::Sockets;
use super::wire::Wire;
use crate::formats::json::{Json, Object};
use crate::judge::endpoints::discovery;
use crate::judge::routes::existence::{self, Existence};
use crate::judge::routes::stand_in;
use crate::proxy::index::{ResourceKind, istio_source};
use crate::wording::verdict::Verdict;

/// Each is followed in full, so more would let a small dump ask for a huge report.
const MAX_WEIGHTED_CLUSTERS: usize = 256;
/// Clusters that are followed inside one aggregate or composite cluster.
const MAX_MEMBERS: usize = 8;

/// Follows a `RouteAction` or a TCP proxy. A broken cluster does not hide its siblings.
pub fn follow_action(
    config: &Config<'_>,
    action: &Object<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    if !action.has("weighted_clusters") {
        let name = cluster_name(action, "cluster", request, chain)?;
        return follow_cluster(config, &name, request, chain);
    }
    let weighted: Vec<Object<'_>> =
        action.get("weighted_clusters").get("clusters").items().map(Json::object).collect();
    if weighted.len() > MAX_WEIGHTED_CLUSTERS {
        let why =
            format!("the route has over the limit of {MAX_WEIGHTED_CLUSTERS} weighted clusters");
        return chain.undecided(LinkKind::Cluster, "", why);
    }
    let mut reached = Vec::new();
    for entry in &weighted {
        let weight = entry.get("weight").number().unwrap_or_default();
        if weight == 0 {
            chain.pass(LinkKind::Cluster, &entry.get("name").text(), "gets no traffic").weight =
                Some(0);
            continue;
        }
        let position = chain.links.len();
        let name = cluster_name(entry, "name", request, chain);
        reached.push(name.and_then(|name| follow_cluster(config, &name, request, chain)));
        chain.links[position].weight = Some(weight);
    }
    Ok(reached.into_iter().collect::<Step<Vec<_>>>()?.concat())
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
        return chain.undecided(
            LinkKind::Cluster,
            "",
            "cannot evaluate a cluster specifier plugin",
        );
    }
    let header = owner.get("cluster_header").text();
    match request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(&header)) {
        Some((_, value)) => Ok(value.clone()),
        None => {
            chain.broken(LinkKind::Cluster, "", format!("header {header} names it, and is not set"))
        }
    }
}

/// The first link that it adds is the cluster's own.
fn follow_cluster(
    config: &Config<'_>,
    name: &str,
    request: &Request,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    let cluster = find(config, name, chain)?;
    let discovery = discovery(config.proxy.cluster(name));
    let order = match discovery.rsplit('.').next() {
        Some("aggregate") => "uses the first of these that has healthy endpoints",
        Some("composite") => "uses the first of these, and the next at each retry",
        _ => return follow_plain(config, name, &cluster, request, chain),
    };
    chain.pass(LinkKind::Cluster, name, order).discovery = discovery;
    let members = cluster.get("cluster_type").get("typed_config").get("clusters");
    let members: Vec<_> =
        members.items().map(|member| member.get("name").or(member).text()).collect();
    if !(1..=MAX_MEMBERS).contains(&members.len()) {
        let why =
            format!("it has {} members, and from 1 to {MAX_MEMBERS} are followed", members.len());
        return chain.nested(|chain| chain.undecided(LinkKind::Cluster, "", why));
    }
    let follow_member = |name: &str, chain: &mut Chain| {
        let member = find(config, name, chain)?;
        follow_plain(config, name, &member, request, chain)
    };
    let follow_members =
        |chain: &mut Chain| members.iter().map(|name| follow_member(name, chain)).collect();
    Ok(chain.nested(|chain| chain.alternatives(follow_members))?.swap_remove(0))
}

fn find<'a>(config: &Config<'a>, name: &str, chain: &mut Chain) -> Step<Object<'a>> {
    let state = match (existence::of_cluster(config.proxy, name), stand_in::absent_cluster(name)) {
        (Existence::Active, _) => return Ok(config.proxy.cluster(name).object()),
        (Existence::Listed | Existence::Unseen, _) => {
            let source = config.where_to_get("/config_dump", "clusters");
            return chain.undecided(
                LinkKind::Cluster,
                name,
                format!("its config was not seen; add all of {source}"),
            );
        }
        (Existence::Warming, _) => "it does not serve yet".to_owned(),
        (Existence::Absent, Some(purpose)) => format!("it is {purpose}"),
        (Existence::Absent, None) => "it does not exist".to_owned(),
    };
    let why = config
        .held_back(ResourceKind::Cluster, name)
        .map(|why| format!("; {why}"))
        .unwrap_or_default();
    chain.broken(LinkKind::Cluster, name, format!("{state}, so its traffic fails{why}"))
}

/// A cluster that has endpoints of its own.
fn follow_plain(
    config: &Config<'_>,
    name: &str,
    cluster: &Object<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    let discovery = discovery(config.proxy.cluster(name));
    let kind = discovery.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let (verdict, detail) = match (name, config.held_back(ResourceKind::Cluster, name)) {
        (istio::BLACK_HOLE_CLUSTER, _) => {
            (Verdict::Fail, "the mesh drops traffic to this destination".to_owned())
        }
        (_, Some(why)) => (Verdict::Warn, format!("this may be an older version; {why}")),
        _ if CATCH_ALL_CLUSTERS.contains(&name) => destination::judge_passthrough(config, request),
        _ if kind == "original_dst" => {
            (Verdict::Pass, "sent on to the address that the client asked for".to_owned())
        }
        _ => (Verdict::Pass, String::new()),
    };
    let link = chain.add(LinkKind::Cluster, name, verdict, detail);
    link.discovery = discovery;
    link.destination_rule = istio::destination_rule(&istio_source(cluster));
    if verdict == Verdict::Fail {
        return Err(Stop);
    }
    let assignment = config.proxy.assignment(name).unwrap_or(cluster.get("load_assignment"));
    let sockets = Sockets::of(cluster, assignment);
    let carrying = |wire| {
        if wire == Wire::Plain && request.scheme == Scheme::Https {
            Wire::Passthrough
        } else {
            wire
        }
    };
    // Before transport sockets, a cluster had its TLS settings in `tls_context`.
    let wire = match cluster.get("tls_context") {
        old if old.exists() => Wire::of_tls(old.get("common_tls_context")),
        _ => carrying(sockets.wire()),
    };
    link.tls = Some(wire);
    let own_wire =
        |address: &str| sockets.wire_to(address).map(carrying).filter(|own| *own != wire);
    chain.nested(|chain| {
        let addresses: Vec<SocketAddr> = match kind.as_str() {
            "original_dst" => request.ip.map(|ip| (ip, request.port).into()).into_iter().collect(),
            "dynamic_forward_proxy" | "aggregate" | "composite" => {
                chain.add(
                    LinkKind::Endpoint,
                    "",
                    Verdict::Unknown,
                    "this type picks its hosts as it goes",
                );
                Vec::new()
            }
            _ => endpoints::follow(config, name, cluster, own_wire, chain)?
                .iter()
                .filter_map(|e| e.socket())
                .collect(),
        };
        secrets::of_sockets(config, &sockets.candidates, sockets.all_in_use, chain)?;
        let destination = |address: SocketAddr| Destination {
            address,
            wire: own_wire(&address.to_string()).unwrap_or(wire),
        };
        Ok(addresses.into_iter().map(destination).collect())
    })
}
