//! Which objects have a say in what becomes of a request on the path.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Path;
use crate::gateway_reference;
use crate::hosts::{covers, host_id, referred_to};
use crate::why::objects::kinds::{GATEWAY_API, Role};
use crate::why::objects::{Object, Store, items, selects, text, values_at};

impl Path {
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
            // A waypoint runs one of these too.
            ("Gateway", _) if object.kind.group == GATEWAY_API => {
                self.gateways.contains(&object.id())
            }
            ("Gateway", _) => gateway.is_some_and(|pod| picks(object, pod)),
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
pub(super) fn serves_only_others(route: &Object, own: &BTreeSet<String>, store: &Store) -> bool {
    let mut parents = items(&route.spec()["parentRefs"]).peekable();
    let is_another = |parent: &Value| {
        let id = referred_to(parent, route.namespace());
        parent["kind"].as_str().is_none_or(|kind| kind == "Gateway")
            && !own.contains(&id)
            && store.ever("Gateway").any(|gateway| gateway.id() == id)
    };
    !own.is_empty() && parents.peek().is_some() && parents.all(is_another)
}

/// Istio's Gateway picks pods in every namespace, and all of them if it has no selector.
pub(super) fn picks(gateway: &Object, pod: &Object) -> bool {
    selects(gateway.selector(), pod.labels())
}
