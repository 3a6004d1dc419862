//! The hosts that objects name, and the pods and ports that serve them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Object, Store, items, text, values_at};
use crate::hosts::{destinations, host_id, mesh_hosts, referred_to};

impl Object {
    /// Whether this route decides where calls to the host go, from inside the mesh.
    pub fn takes_mesh_calls_to(&self, id: &str) -> bool {
        mesh_hosts(&self.json).any(|host| host == id)
    }

    pub fn destinations(&self) -> impl Iterator<Item = String> {
        destinations(&self.json)
    }

    /// The ids of the hosts that it defines, configures or leads to.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        let (spec, home) = (self.spec(), self.namespace());
        let mut all: Vec<String> = Vec::new();
        match self.kind.family() {
            "Service" => all.push(self.id()),
            "VirtualService" | "DestinationRule" | "ServiceEntry" | "Route" => {
                let names =
                    ["hosts", "hostnames", "host"].iter().flat_map(|key| values_at(spec, key));
                all.extend(names.filter_map(|name| Some(host_id(name.as_str()?, home))));
            }
            _ => {}
        }
        let references = ["backendRefs", "parentRefs", "targetRefs", "targetRef"];
        for reference in references.iter().flat_map(|key| values_at(spec, key)) {
            all.push(referred_to(reference, home));
        }
        all.into_iter()
    }
}

impl Store {
    /// Every version of every Service and ServiceEntry.
    pub fn services(&self) -> impl Iterator<Item = &Object> {
        self.ever("Service").chain(self.ever("ServiceEntry"))
    }

    /// The hosts to which routes send the mesh's calls for these.
    pub fn backends_of(&self, hosts: &BTreeSet<String>) -> BTreeSet<String> {
        let routes = self.current("VirtualService").chain(self.current("Route"));
        let own = routes.filter(|route| hosts.iter().any(|id| route.takes_mesh_calls_to(id)));
        own.flat_map(Object::destinations).collect()
    }

    /// Each host that some route no longer leads to, with those that it leads to in its place.
    pub fn moves(&self) -> BTreeMap<String, BTreeSet<String>> {
        let key = |route: &Object| (route.kind.title, route.id());
        let current = self.current("VirtualService").chain(self.current("Route"));
        let current: BTreeMap<_, _> = current.map(|route| (key(route), route)).collect();
        let mut moves = BTreeMap::<_, BTreeSet<_>>::new();
        for version in self.ever("VirtualService").chain(self.ever("Route")) {
            let Some(route) = current.get(&key(version)) else { continue };
            let now: BTreeSet<String> = route.destinations().collect();
            // With no route, the calls for a host go to that host.
            let before: BTreeSet<String> = match version.version() == route.version() {
                true => mesh_hosts(&route.json).collect(),
                false => version.destinations().collect(),
            };
            for host in &before - &now {
                moves.entry(host).or_default().extend(&now - &before);
            }
        }
        moves
    }

    /// The names under which a route leads to one of these hosts, or once did.
    pub fn names_leading_to(&self, hosts: &BTreeSet<String>) -> BTreeSet<String> {
        let routes = self.ever("VirtualService").chain(self.ever("Route"));
        let leading = routes.filter(|route| route.destinations().any(|id| hosts.contains(&id)));
        let names = leading.flat_map(|route| {
            let own = items(&route.spec()["hosts"]).chain(items(&route.spec()["hostnames"]));
            own.map(|name| host_id(text(name), route.namespace()))
        });
        names.collect()
    }

    pub fn hosts_served_by(&self, pod: &Object) -> BTreeSet<String> {
        self.services()
            .filter(|service| service.is_served_by(pod))
            .flat_map(Object::hosts)
            .collect()
    }

    /// The ports on which pods serve these hosts, or did. `None` unless all of them are known.
    pub fn target_ports(&self, hosts: &BTreeSet<String>) -> Option<Vec<u16>> {
        let own = self.services().filter(|one| one.hosts().any(|host| hosts.contains(&host)));
        let ports = own.flat_map(|service| items(&service.spec()["ports"]));
        let servers = self.servers_of(hosts);
        let declared: Vec<_> =
            servers.iter().flat_map(|pod| values_at(pod.spec(), "ports")).collect();
        let mut numbers = Vec::new();
        for target in ports.map(|port| &port["targetPort"]) {
            let named =
                declared.iter().filter(|port| target.is_string() && port["name"] == *target);
            let own = named.map(|port| &port["containerPort"]).chain([target]);
            let mut own = own.filter_map(|port| u16::try_from(port.as_u64()?).ok()).peekable();
            own.peek()?;
            numbers.extend(own);
        }
        Some(numbers).filter(|all| !all.is_empty())
    }

    /// The pods that serve these hosts, or did before an edit.
    pub fn servers_of(&self, hosts: &BTreeSet<String>) -> Vec<Object> {
        let services: Vec<&Object> =
            self.services().filter(|one| one.hosts().any(|host| hosts.contains(&host))).collect();
        let serves = |pod: &&Object| services.iter().any(|service| service.is_served_by(pod));
        self.current("Pod").filter(serves).cloned().collect()
    }
}
