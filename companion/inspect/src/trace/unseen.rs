//! A server that is not among the sources. Its own config may refuse what the client's lets through.

use xdscope_core::istio::{ClusterName, namespace_of_host};

use super::chain::{Chain, LinkKind};
use super::endpoints::{Address, Destination};
use super::server::MAX_SERVERS;
use super::tunnel::HBONE_PORT;
use super::wire::Wire;
use crate::wording::verdict::Verdict;

/// `destinations` are those of one cluster. Nothing is noted of a host outside the mesh.
pub fn note(destinations: &[Destination], chain: &mut Chain) {
    let mut outward = destinations.iter().filter(|to| !matches!(to.address, Address::Internal(_)));
    let sockets = outward.clone().filter_map(|to| to.address.socket());
    let Some(to) = outward.next() else { return };
    let first = to.address.socket();
    let is_tunnel = first.is_some_and(|at| at.port() == HBONE_PORT);
    // A tunnel's cluster serves every service, so the cluster before it names this one.
    let clusters = chain.links.iter().rev().filter(|link| link.kind == LinkKind::Cluster);
    let earlier = clusters.filter(|_| is_tunnel).map(|link| &link.name);
    let namespace = [&to.cluster]
        .into_iter()
        .chain(earlier)
        .find_map(|cluster| Some(namespace_of_host(ClusterName::parse(cluster)?.host)?.to_owned()));
    let is_mutual = matches!(to.wire, Wire::Mutual | Wire::MutualWherePossible);
    let detail = if is_tunnel {
        "not seen: the tunnel ends at ztunnel, or at a proxy that is not among the sources, and its \
         policies may refuse it"
    } else if namespace.is_some() || (is_mutual && ClusterName::parse(&to.cluster).is_some()) {
        "not seen: a proxy there may refuse it, so name its pod too if it has one"
    } else {
        return;
    };
    let pods = sockets.take(MAX_SERVERS).filter_map(|at| Some((namespace.clone()?, at.ip())));
    let name = first.map(|at| at.to_string()).unwrap_or_default();
    chain.add(LinkKind::Server, &name, Verdict::Unknown, detail).unseen_pods = Some(pods.collect());
}
