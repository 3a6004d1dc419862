//! The hosts, pods and objects that a failing request passes through.

mod objects;

use std::collections::BTreeSet;

use xdscope_core::istio::{self, ClusterName};
use xdscope_inspect::proxy::Proxy;

use self::objects::{picks, serves_only_others};
use crate::hosts::{delegates_of, host_id};
use crate::why::objects::kinds::{GATEWAY_API, GATEWAY_LABEL};
use crate::why::objects::{Object, Store, items, text};
use crate::why::traffic::{Failure, Replay, is_waypoint, name_of};

pub struct Path {
    /// The ids of the hosts that the request named, or was sent to.
    pub hosts: BTreeSet<String>,
    /// The same as its client meant them, which decides whose routes bear on it. Empty if unknown.
    wanted: BTreeSet<String>,
    pub caller: Option<Object>,
    pub servers: Vec<Object>,
    pub namespaces: BTreeSet<String>,
    /// The kind and `NAME.NAMESPACE` of each object that a proxy says it was using.
    pub named: BTreeSet<(&'static str, String)>,
    /// The Gateways that the caller runs, as `NAME.NAMESPACE`.
    gateways: BTreeSet<String>,
    delegates: BTreeSet<String>,
    pub is_from_gateway: bool,
    /// The pod whose proxy saw the failure, as `POD.NAMESPACE`.
    place: String,
    root_namespace: String,
}

impl Path {
    pub fn of(failure: &Failure, replay: &Replay, proxies: &[Proxy], store: &Store) -> Self {
        let seen = &failure.seen;
        let mut pods = store.current("Pod").filter(|pod| pod.namespace() == failure.namespace);
        let own = pods.find(|pod| pod.belongs_to(&failure.pod)).cloned();
        let at = |address: &str| store.current("Pod").find(|pod| pod.is_at(address)).cloned();
        let objects = replay.links.iter().flat_map(|link| link.objects());
        let mut named: BTreeSet<_> = objects.map(|(kind, id)| (kind, id.to_owned())).collect();
        let own_route = Some(&seen.virtual_service).filter(|id| !istio::is_made_up(id));
        named.insert(("VirtualService", own_route.cloned().unwrap_or_default()));

        let mut hosts = failure.hosts(store);
        let clusters = replay.names("cluster").filter_map(ClusterName::parse);
        hosts.extend(
            clusters.filter(|name| !name.host.is_empty()).map(|name| host_id(name.host, "")),
        );
        // With no request to go by, any route for one of the service's names may have taken it.
        let mut wanted = hosts.clone();
        if !failure.is_logged && seen.cluster.is_empty() {
            wanted.extend(store.names_leading_to(&hosts));
        }
        // A request that no listener took reached no host, but a waypoint has a filter chain for each.
        if failure.result().is_empty() && !failure.proxy.is_some_and(|at| is_waypoint(&proxies[at]))
        {
            hosts.clear();
        }
        let (caller, mut servers) = match failure.is_inbound() {
            true => (at(&seen.source), Vec::from_iter(own)),
            false => (own, Vec::from_iter(at(&seen.upstream))),
        };
        if failure.is_inbound() {
            hosts.extend(servers.iter().flat_map(|pod| store.hosts_served_by(pod)));
        } else if seen.cluster.is_empty() && replay.names("cluster").next().is_none() {
            let routes =
                store.current("VirtualService").filter(|one| one.id() == seen.virtual_service);
            hosts.extend(routes.flat_map(Object::hosts).filter(|host| host != "*"));
        }
        // With no request on record, the answers came from wherever the host's routes now lead.
        if failure.is_error_answer() && !failure.is_logged && !failure.is_inbound() {
            let own = failure.hosts(store);
            let moves = store.moves().into_iter().filter(|(host, _)| own.contains(host));
            let successors = moves.filter(|_| seen.cluster.is_empty()).flat_map(|(_, to)| to);
            let successors: BTreeSet<String> = successors.collect();
            servers.extend(store.servers_of(&successors));
            hosts.extend(&successors | &store.backends_of(&own));
        }
        // The stand-in for a backend that is absent or not allowed does not bear its name.
        if replay.names("cluster").all(|name| ClusterName::parse(name).is_none()) {
            let routes =
                store.current("Route").filter(|it| named.contains(&(it.kind.title, it.id())));
            hosts.extend(routes.flat_map(Object::destinations));
        }
        let nearer: BTreeSet<String> = servers.iter().map(Object::id).collect();
        let others = store.servers_of(&hosts).into_iter();
        servers.extend(others.filter(|pod| !nearer.contains(&pod.id())));

        let runs = |gateway: &&Object| {
            caller.as_ref().is_some_and(|pod| match gateway.kind.group == GATEWAY_API {
                true => is_run_by(gateway, pod, store),
                false => picks(gateway, pod),
            })
        };
        let gateways: BTreeSet<String> =
            store.ever("Gateway").filter(runs).map(Object::id).collect();
        let node =
            failure.proxy.filter(|_| !failure.is_inbound()).and_then(|at| proxies[at].istio_node());
        let services = store.services().filter(|one| one.hosts().any(|id| hosts.contains(&id)));
        // Whether a gateway takes a route can depend on the labels of that route's namespace.
        let routes = store
            .current("Route")
            .filter(|route| seen.cluster.is_empty() && route.hosts().any(|id| hosts.contains(&id)))
            .filter(|route| !serves_only_others(route, &gateways, store));
        let members = caller.iter().chain(&servers).chain(services).chain(routes);
        let members = members.map(Object::namespace);
        let namespaces = members.chain([failure.namespace.as_str(), &store.root_namespace]);
        let mut path = Self {
            namespaces: namespaces.map(str::to_owned).collect(),
            is_from_gateway: node.map_or(!gateways.is_empty(), |node| node.is_gateway()),
            place: failure.place(),
            root_namespace: store.root_namespace.clone(),
            wanted: &wanted | &hosts,
            hosts,
            caller,
            servers,
            named,
            gateways,
            delegates: BTreeSet::new(),
        };
        // A request that found no route may have been meant for any delegate of its host.
        let roots = store.current("VirtualService").filter(|_| seen.cluster.is_empty());
        let roots =
            roots.filter(|it| delegates_of(&it.json).next().is_some() && path.has(it, store));
        let delegates = roots.flat_map(|root| delegates_of(&root.json));
        path.delegates = delegates.map(|(home, name)| format!("{name}.{home}")).collect();
        path
    }

    pub fn passes_through(&self, proxy: &Proxy) -> bool {
        let (pod, namespace) = name_of(proxy);
        let id = format!("{pod}.{namespace}");
        id == self.place || self.pods().any(|pod| pod.id() == id)
    }

    pub fn has_slice(&self, slice: &Object) -> bool {
        let service = text(&slice.labels()["kubernetes.io/service-name"]);
        self.hosts.contains(&format!("{service}.{}", slice.namespace()))
    }

    pub fn pods(&self) -> impl Iterator<Item = &Object> {
        self.caller.iter().chain(&self.servers)
    }

    pub fn names(&self, object: &Object) -> bool {
        self.named.contains(&(object.kind.title, object.id()))
    }
}

/// A Gateway of the Gateway API labels the pods that are made for it. One whose pods were deployed
/// by hand has their Service as its address.
fn is_run_by(gateway: &Object, pod: &Object, store: &Store) -> bool {
    let served = store.hosts_served_by(pod);
    let mut addresses = items(&gateway.spec()["addresses"]).map(|one| text(&one["value"]));
    pod.namespace() == gateway.namespace()
        && (pod.labels()[GATEWAY_LABEL] == gateway.name()
            || addresses.any(|address| served.contains(&host_id(address, gateway.namespace()))))
}
