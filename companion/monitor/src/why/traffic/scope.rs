//! Which traffic is the target's.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::proxy::Proxy;

use super::failures::{Failure, Standing, name_of};
use super::flows::Flow;
use crate::hosts::{covers, host_id};
use crate::promql::workload_of;
use crate::why::objects::kinds::GATEWAY_LABEL;
use crate::why::objects::{Object, Store, items};
use crate::why::target::{Form, Target};

/// The proxy's own ports, such as a tunnel's, carry the traffic of any service.
const ISTIO_PORTS: std::ops::Range<u16> = 15_000..15_100;

pub struct Scope {
    pub target: Target,
    /// The ids of the hosts under which it is called.
    pub hosts: BTreeSet<String>,
    /// The other hosts that its pods serve, and the names that lead only to those.
    neighbours: BTreeSet<String>,
    /// The pods that serve those hosts or, for a workload, its own.
    pub pods: Vec<Object>,
    /// The ports on which those hosts are served, where that is known.
    ports: Option<Vec<u16>>,
    /// The VirtualServices and Gateway API routes that lead to it, as `NAME.NAMESPACE`.
    routes: BTreeSet<String>,
    /// The names under which those lead to it.
    fronts: BTreeSet<String>,
}

impl Scope {
    pub fn of(target: Target, store: &Store) -> Self {
        let (mut hosts, mut routes, mut pods) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        match target.form {
            Form::Service | Form::Host => _ = hosts.insert(target.id()),
            Form::VirtualService | Form::Route => _ = routes.insert(target.id()),
            Form::Workload | Form::Inbound => {
                let is_here = |object: &&Object| object.namespace() == target.namespace;
                let own =
                    store.current("Pod").filter(is_here).filter(|pod| pod.belongs_to(&target.name));
                pods.extend(own.cloned());
                let owners = store.ever("Workload").filter(|one| one.id() == target.id());
                for member in pods.iter().chain(owners) {
                    hosts.extend(store.hosts_served_by(member));
                }
            }
        }
        if !target.is_workload() {
            hosts.extend(store.backends_of(&[target.id()].into()));
            pods = store.servers_of(&hosts);
        }
        let mut neighbours: BTreeSet<_> =
            pods.first().map(|pod| store.hosts_served_by(pod)).unwrap_or_default();
        neighbours.retain(|id| !target.is_workload() && !hosts.contains(id));
        let leading = store.ever("VirtualService").chain(store.ever("Route"));
        let leading = leading.filter(|route| route.hosts().any(|host| hosts.contains(&host)));
        routes.extend(leading.map(Object::id));
        let fronts = store.names_leading_to(&hosts);
        // A request from a gateway bears a public name, and not that of its service.
        let public = store.names_leading_to(&neighbours);
        neighbours.extend(
            public.into_iter().filter(|name| !fronts.contains(name) && !hosts.contains(name)),
        );
        Self { target, ports: store.target_ports(&hosts), hosts, neighbours, pods, routes, fronts }
    }

    fn has_host(&self, id: &str) -> bool {
        self.hosts.iter().any(|own| covers(own, id) || *own == host_id(id, &self.target.namespace))
            // With no namespace given, as for saved files, the name alone has to do.
            || (self.target.namespace.is_empty() && id.split('.').next() == Some(&self.target.name))
    }

    fn has_pod(&self, name: &str, namespace: &str) -> bool {
        let Target { name: own, namespace: home, .. } = &self.target;
        let is_named = self.target.is_workload()
            && (home.is_empty() || home == namespace)
            && [name, workload_of(name)].contains(&own.as_str());
        is_named || self.pods.iter().any(|pod| pod.namespace() == namespace && pod.belongs_to(name))
    }

    fn sends_from(&self, name: &str, namespace: &str) -> bool {
        self.target.form == Form::Workload && self.has_pod(name, namespace)
    }

    pub fn has_flow(&self, flow: &Flow) -> bool {
        match flow.service.split_once(':') {
            Some(("inbound", _)) => self.has_pod(&flow.workload, &flow.namespace),
            _ if self.sends_from(&flow.workload, &flow.namespace) => true,
            Some((_, id)) => !flow.service.starts_with("unnamed:") && self.routes.contains(id),
            None => self.has_host(&host_id(&flow.service, "")),
        }
    }

    /// A pod's inbound side counts all its ports together. Where a service's callers are seen and are
    /// well, or only a neighbour's are seen to fail, what fails there is another service's.
    pub fn drop_other_ports(&self, flows: &mut Vec<Flow>) {
        let callers = flows.iter().filter(|flow| self.has_flow(flow) && !flow.is_inbound());
        let mut failing = flows.iter().filter(|flow| flow.is_failing());
        let is_anothers = match callers.map(Flow::is_failing).max() {
            Some(is_failing) => !is_failing,
            None => failing.any(|flow| self.neighbours.contains(&host_id(&flow.service, ""))),
        };
        if !self.target.is_workload() && is_anothers {
            flows.retain(|flow| !flow.is_inbound());
        }
    }

    /// The metrics do not name a destination that the caller has lost, but its log does.
    pub fn may_have_flow(&self, flow: &Flow) -> bool {
        self.target.form != Form::Workload
            && (flow.service.is_empty() || flow.service.starts_with("unnamed:"))
            && (flow.namespace == self.target.namespace || flow.since.is_some())
    }

    pub fn has_failure(&self, failure: &Failure, store: &Store) -> bool {
        let (pod, namespace, seen) = (&failure.pod, &failure.namespace, &failure.seen);
        let is_named = || failure.hosts(store).iter().any(|id| self.has_host(id));
        if failure.is_inbound() {
            let is_for_another = !self.target.is_workload()
                && failure.is_for_none_of(&self.hosts, self.ports.as_deref());
            let is_for_neighbour = self.neighbours.contains(&host_id(&seen.host, namespace));
            return (self.has_pod(pod, namespace) && !is_for_another && !is_for_neighbour)
                || (self.pods.is_empty() && is_named());
        }
        let route = istio::gateway_route(&seen.virtual_service, &seen.route);
        let route = route.map(|route| route.name_and_namespace().join("."));
        // One route may lead to several services, so it counts only where no cluster was reached.
        let is_routed = (seen.cluster.is_empty() || self.hosts.is_empty())
            && [&seen.virtual_service].into_iter().chain(&route).any(|id| self.routes.contains(id));
        self.sends_from(pod, namespace) || is_named() || is_routed
    }

    /// Whether the proxy's access log shows some of the target's traffic being delivered.
    pub fn is_served_in_log_of(&self, proxy: &Proxy) -> bool {
        let (namespace, mut served) =
            (name_of(proxy).1, proxy.traffic_log.iter().flat_map(|log| &log.served));
        served.any(|host| self.has_host(&host_id(host, &namespace)))
    }

    /// The target's hosts that the proxy has ever called, by Envoy's counters or the filter's. Only
    /// the filter's outlive a cluster.
    pub fn hosts_called_by<'a>(&self, proxy: &'a Proxy) -> impl Iterator<Item = &'a str> {
        let used = proxy.clusters.iter().filter(|(_, status)| {
            status.endpoints.iter().any(|endpoint| endpoint.counters.rq_total > 0)
        });
        let used = used.map(|(name, _)| ClusterName::service_of(name));
        let counted = proxy.own_series.of(&SERVICE_CALLS).iter().map(|one| one.label(Label::Name));
        let (pod, namespace) = name_of(proxy);
        let is_sender = self.sends_from(&pod, &namespace);
        used.chain(counted).filter(move |host| {
            (is_sender && host.contains('.')) || self.has_host(&host_id(host, ""))
        })
    }

    /// Whether some route leads from this name to the target, or once did.
    pub fn is_reached_as(&self, host: &str) -> bool {
        self.fronts.iter().any(|own| covers(own, &host_id(host, "")))
    }

    /// The pods of the waypoints that its Services or their namespace name. Those see every caller's
    /// requests.
    pub fn waypoints(&self, store: &Store) -> Vec<Object> {
        let services = store.current("Service").filter(|one| self.hosts.contains(&one.id()));
        let home = store.current("Namespace").filter(|one| one.name() == self.target.namespace);
        let named: Vec<_> = services
            .chain(home)
            .filter_map(|one| Some((one.labels().get("istio.io/use-waypoint")?, one.namespace())))
            .collect();
        let is_named =
            |pod: &&Object| named.contains(&(&pod.labels()[GATEWAY_LABEL], pod.namespace()));
        store.current("Pod").filter(is_named).cloned().collect()
    }

    pub fn exists(&self, store: &Store) -> bool {
        let mut routes = store.current("VirtualService").chain(store.current("Route"));
        !self.pods.is_empty()
            || store.services().flat_map(Object::hosts).any(|id| self.has_host(&id))
            || store.ever("Workload").any(|one| one.id() == self.target.id())
            || routes.any(|route| self.routes.contains(&route.id()))
    }

    /// A Service with no ready pod fails every caller, though no proxy of its own can show it.
    pub fn without_endpoints(&self, store: &Store) -> Option<Failure> {
        let Target { name, namespace, .. } = &self.target;
        let service = store.current("Service").find(|one| one.id() == self.target.id())?;
        let mut members =
            store.current("Pod").filter(|pod| pod.is_ready()).chain(store.current("WorkloadEntry"));
        let is_empty = !self.target.is_workload()
            && service.selector().is_object()
            && store.whole_shelf("Pod", namespace).is_some()
            && !members.any(|member| service.is_served_by(member));
        let (reason, host) = (Some(Reason::NoHealthyUpstream), format!("{name}.{namespace}"));
        let seen = LoggedFailure { reason, host, ..LoggedFailure::default() };
        is_empty.then(|| Failure { seen, standing: Standing::Recent, ..Failure::default() })
    }

    /// Whether the failure is on the side that was asked about, and not only near it.
    pub fn is_direct(&self, failure: &Failure) -> bool {
        match self.target.form {
            Form::Workload => self.has_pod(&failure.pod, &failure.namespace),
            Form::Inbound => failure.is_inbound(),
            _ => true,
        }
    }
}

impl Failure {
    /// One pod may serve several services. The port tells which an inbound failure was for, and so
    /// does the name that a caller's proxy gives in its handshake.
    pub fn is_for_none_of(&self, hosts: &BTreeSet<String>, ports: Option<&[u16]>) -> bool {
        let port = ClusterName::parse(&self.seen.cluster).and_then(|name| name.port.parse().ok());
        let port = port.or_else(|| Some(self.seen.destination.parse::<SocketAddr>().ok()?.port()));
        let port = port.filter(|port| !ISTIO_PORTS.contains(port));
        let named = ClusterName::parse(&self.seen.host).map(|name| host_id(name.host, ""));
        named.is_some_and(|id| !hosts.contains(&id))
            || port.zip(ports).is_some_and(|(own, all)| !all.contains(&own))
    }

    /// The ids of the hosts that it was meant for.
    pub fn hosts(&self, store: &Store) -> BTreeSet<String> {
        let (seen, mut hosts) = (&self.seen, BTreeSet::new());
        let leads_anywhere =
            istio::is_passthrough(&seen.cluster) || seen.cluster == istio::BLACK_HOLE_CLUSTER;
        let by_cluster = ClusterName::parse(&seen.cluster).map(|name| name.host);
        let by_cluster = by_cluster.unwrap_or(if leads_anywhere { "" } else { &seen.cluster });
        hosts.extend([by_cluster, &seen.host].map(|host| host_id(host, &self.namespace)));
        if let Ok(address) = seen.destination.parse::<SocketAddr>() {
            let ip = address.ip().to_string();
            let has_address = |service: &&Object| {
                let spec = service.spec();
                let all = items(&spec["clusterIPs"]).chain(items(&spec["addresses"]));
                all.chain([&spec["clusterIP"]]).any(|own| *own == ip)
            };
            hosts.extend(store.services().filter(has_address).flat_map(Object::hosts));
        }
        hosts.remove("");
        hosts
    }
}
