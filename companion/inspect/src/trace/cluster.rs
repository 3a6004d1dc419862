//! From a route's action to clusters, their endpoints and their secrets.

use xdscope_core::istio;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::connection::Connection;
use super::endpoints::Destination;
use super::request::Request;
use super::{destination, upstream};
use crate::formats::json::{Json, Object};
use crate::judge::endpoints::discovery;
use crate::judge::routes::existence::{self, Existence};
use crate::judge::routes::stand_in;
use crate::proxy::index::{ResourceKind, istio_source};

/// Each is followed in full, so more would let a small dump ask for a huge report.
const MAX_WEIGHTED_CLUSTERS: usize = 256;
/// Clusters that are followed inside one aggregate or composite cluster.
const MAX_MEMBERS: usize = 8;

/// A request on its way from a route or a TCP proxy to a cluster.
pub struct Leg<'r> {
    pub request: &'r Request,
    pub connection: &'r Connection<'r>,
    /// Whether the router sends it, as opposed to a TCP proxy or the end of a tunnel.
    pub is_http: bool,
    /// Whether Istio's ALPN filter has chosen the protocols that mutual TLS offers.
    pub overrides_alpn: bool,
    /// The one that names the cluster.
    pub virtual_service: String,
}

/// Follows a `RouteAction` or a TCP proxy. A broken cluster does not hide its siblings.
pub fn follow_action(
    config: &Config<'_>,
    action: &Object<'_>,
    leg: &Leg<'_>,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    if !action.has("weighted_clusters") {
        let name = cluster_name(action, "cluster", leg.request, chain)?;
        return follow_cluster(config, &name, leg, chain);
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
        let name = cluster_name(entry, "name", leg.request, chain);
        reached.push(name.and_then(|name| follow_cluster(config, &name, leg, chain)));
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
    leg: &Leg<'_>,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    let cluster = find(config, name, leg, chain)?;
    let discovery = discovery(config.proxy.cluster(name));
    let order = match discovery.rsplit('.').next() {
        Some("aggregate") => "uses the first of these that has healthy endpoints",
        Some("composite") => "uses the first of these, and the next at each retry",
        _ => return upstream::follow(config, name, &cluster, leg, chain),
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
        let member = find(config, name, leg, chain)?;
        upstream::follow(config, name, &member, leg, chain)
    };
    let follow_members =
        |chain: &mut Chain| members.iter().map(|name| follow_member(name, chain)).collect();
    Ok(chain.nested(|chain| chain.alternatives(follow_members))?.swap_remove(0))
}

fn find<'a>(config: &Config<'a>, name: &str, leg: &Leg<'_>, chain: &mut Chain) -> Step<Object<'a>> {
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
    let is_misnamed = why.is_empty() && stand_in::absent_cluster(name).is_none();
    let near = is_misnamed.then(|| destination::nearest_cluster(config, name)).flatten();
    let words = near.map(|near| format!("; the nearest is {near}")).unwrap_or_default();
    let link =
        chain.fail(LinkKind::Cluster, name, format!("{state}, so its traffic fails{why}{words}"));
    link.virtual_service.clone_from(&leg.virtual_service);
    let near = near.map(|near| config.proxy.cluster(near).object()).unwrap_or_default();
    link.destination_rule = istio::destination_rule(&istio_source(&near));
    Err(Stop)
}
