//! The hosts, pods and objects that a failing request passes through.

use std::collections::BTreeSet;

use serde_json::Value;
use xdscope_core::istio::{self, ClusterName};
use xdscope_inspect::proxy::Proxy;

use crate::gateway_reference;
use crate::hosts::{covers, delegates_of, host_id, referred_to};
use crate::why::objects::kinds::{GATEWAY_API, GATEWAY_LABEL, Role};
use crate::why::objects::{Object, Store, items, selects, text, values_at};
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

    /// Whether one of a Gateway's servers is for a name that the request may have had.
    pub fn is_taken_by(&self, gateway: &Object) -> bool {
        let spec = gateway.spec();
        let of_istio = items(&spec["servers"]).flat_map(|server| items(&server["hosts"])).map(text);
        let listeners = items(&spec["listeners"]).map(|it| it["hostname"].as_str().unwrap_or("*"));
        of_istio.chain(listeners).any(|entry| {
            let name = entry.rsplit('/').next().unwrap_or_default();
            self.wanted.is_empty() || self.wanted.iter().any(|id| covers(name, id))
        })
    }

    /// The config on the path, as it is now.
    pub fn objects<'a>(&self, store: &'a Store) -> impl Iterator<Item = &'a Object> {
        let shelves = store.shelves.iter().filter(|shelf| shelf.kind.role != Role::State);
        shelves.flat_map(|shelf| &shelf.current).filter(|one| self.has(one, store))
    }

    /// Whether this version of an object has a say in what becomes of the request.
    pub fn has(&self, object: &Object, store: &Store) -> bool {
        let gateway = self.caller.as_ref().filter(|_| self.is_from_gateway);
        let names_any = |all: &BTreeSet<String>| {
            object.hosts().any(|own| all.iter().any(|id| covers(&own, id)))
        };
        let has_host = || names_any(&self.hosts);
        let is_wanted = || self.wanted.is_empty() || names_any(&self.wanted);
        match (object.kind.family(), object.kind.role) {
            ("VirtualService", _) => {
                let bound: Vec<String> = items(&object.spec()["gateways"])
                    .map(|name| gateway_reference::parse(text(name), object.namespace()))
                    .map(|one| one.map_or("mesh".into(), |(home, name)| format!("{name}.{home}")))
                    .collect();
                let is_delegate = object.spec().get("hosts").is_none();
                match gateway {
                    _ if is_delegate => has_host() || self.delegates.contains(&object.id()),
                    Some(_) => bound.iter().any(|id| self.gateways.contains(id)) && is_wanted(),
                    None => (bound.is_empty() || bound.contains(&"mesh".to_owned())) && has_host(),
                }
            }
            ("Gateway", _) => gateway.is_some_and(|pod| match object.kind.group == GATEWAY_API {
                true => self.gateways.contains(&object.id()),
                false => picks(object, pod),
            }),
            ("Route", _) if serves_only_others(object, &self.gateways, store) => false,
            // A route with no names of its own takes requests for all of its listener's.
            ("Route", _) => {
                let is_attached = object.hosts().any(|id| self.gateways.contains(&id));
                let takes_all =
                    object.kind.title != "TCPRoute" && object.spec()["hostnames"][0].is_null();
                has_host() || (is_attached && (takes_all || is_wanted()))
            }
            // A Service also decides the ports and protocols on which its pods' proxies listen.
            ("Service" | "ServiceEntry", _) => {
                has_host()
                    || gateway.into_iter().chain(&self.servers).any(|pod| object.is_served_by(pod))
            }
            ("DestinationRule" | "BackendTLSPolicy", _) => has_host(),
            ("ReferenceGrant", _) => {
                let is_needed =
                    |to: &Value| match to["name"].as_str().filter(|_| to["kind"] == "Service") {
                        Some(name) => self.wanted.contains(&host_id(name, object.namespace())),
                        None => true,
                    };
                let mut own = store.ever("Gateway").filter(|it| self.gateways.contains(&it.id()));
                gateway.is_some()
                    && own.any(|it| it.kind.group == GATEWAY_API)
                    && self.namespaces.contains(object.namespace())
                    && items(&object.spec()["to"]).any(is_needed)
            }
            ("Namespace", _) => self.namespaces.contains(object.namespace()),
            (_, Role::Mesh) => true,
            ("WorkloadEntry" | "Pod", _) | (_, Role::Workload) => {
                let owns = |pod: &Object| {
                    pod.namespace() == object.namespace() && pod.belongs_to(object.name())
                };
                // With no pod left, the failure's place is the workload itself.
                self.pods().any(owns)
                    || object.id() == self.place
                    || !store.hosts_served_by(object).is_disjoint(&self.hosts)
            }
            _ if object.hosts().next().is_some() => {
                has_host() || object.hosts().any(|id| self.gateways.contains(&id))
            }
            (_, Role::Receivers) => {
                gateway.into_iter().chain(&self.servers).any(|pod| self.applies(object, pod))
            }
            _ => self.pods().any(|pod| self.applies(object, pod)),
        }
    }

    fn applies(&self, object: &Object, pod: &Object) -> bool {
        [pod.namespace(), &self.root_namespace].contains(&object.namespace())
            && selects(object.selector(), pod.labels())
    }

    /// Whether it is in a namespace of the path and refers to nothing that exists. A slip in a
    /// name or a selector takes an object off the path, and leaves it like that.
    pub fn may_have_lost(&self, object: &Object, store: &Store) -> bool {
        let spec = object.spec();
        let picks_nothing = object.selector().as_object().is_some_and(|labels| !labels.is_empty())
            && !store.current("Pod").any(|pod| selects(object.selector(), pod.labels()));
        let is_known = |host: &Value| {
            let id = host_id(text(host), object.namespace());
            id.contains('*')
                || store.services().flat_map(Object::hosts).any(|own| covers(&own, &id))
        };
        let dangles = match object.kind.title {
            "DestinationRule" => !is_known(&spec["host"]),
            "VirtualService" if self.is_from_gateway => spec.get("gateways").is_some(),
            "VirtualService" => {
                spec.get("gateways").is_none()
                    && !values_at(spec, "hosts").into_iter().all(is_known)
            }
            _ => picks_nothing && !matches!(object.kind.family(), "Service" | "Workload"),
        };
        dangles && self.namespaces.contains(object.namespace())
    }
}

/// Whether a route is attached only to Gateways that exist, and that the caller does not run. Two
/// gateways often take the same host name, as in staging and production.
fn serves_only_others(route: &Object, own: &BTreeSet<String>, store: &Store) -> bool {
    let mut parents = items(&route.spec()["parentRefs"]).peekable();
    let is_another = |parent: &Value| {
        let id = referred_to(parent, route.namespace());
        parent["kind"].as_str().is_none_or(|kind| kind == "Gateway")
            && !own.contains(&id)
            && store.ever("Gateway").any(|gateway| gateway.id() == id)
    };
    !own.is_empty() && parents.peek().is_some() && parents.all(is_another)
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

/// Istio's Gateway picks pods in every namespace, and all of them if it has no selector.
fn picks(gateway: &Object, pod: &Object) -> bool {
    selects(gateway.selector(), pod.labels())
}
