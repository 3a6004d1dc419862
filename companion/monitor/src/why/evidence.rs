//! Reads the few proxies that can show the failure, and picks the failure to explain.

use std::collections::BTreeSet;
use std::time::Duration;

use xdscope_core::istio::{ClusterName, namespace_of_host};
use xdscope_inspect::fetch::{Pod, PodOptions, SourceOptions, parallel};
use xdscope_inspect::proxy::Proxy;

use super::finding::Finding;
use super::objects::{Object, Store};
use super::target::Form;
use super::traffic::{Failure, Flow, Flows, Scope, Standing, name_of};

/// Long enough for a request a second to move a counter, which the filter writes once a second.
pub const BETWEEN_SAMPLES: Duration = Duration::from_millis(2_500);
const MAX_CALLERS: usize = 3;
/// Of one service or workload.
const MAX_REPLICAS: usize = 3;
/// How far a failure is followed through servers that only pass it on.
const MAX_HOPS: usize = 2;

pub struct Evidence<'a> {
    pub options: &'a SourceOptions,
    pub store: Store,
    pub flows: Flows,
    pub proxies: Vec<Proxy>,
    pub errors: Vec<anyhow::Error>,
    /// The pods that were tried, as `POD.NAMESPACE`.
    pub tried: BTreeSet<String>,
}

impl Evidence<'_> {
    /// Reads one pod of each of the worst callers, and a few of the target's own.
    pub fn read_around(&mut self, scope: &Scope) {
        let failing = || self.flows.all.iter().filter(|flow| flow.is_failing());
        let own = failing().filter(|flow| scope.has_flow(flow));
        let flows = own.chain(failing().filter(|flow| scope.may_have_flow(flow)));
        let mut wanted = self.pods_of(flows.cloned().collect());
        wanted.extend(self.likeliest(&scope.waypoints(&self.store)));
        wanted.extend(self.likeliest(&scope.pods));
        self.read(wanted);
    }

    /// One pod of each of the first few workloads.
    pub fn pods_of(&mut self, mut flows: Vec<Flow>) -> Vec<(String, String)> {
        let mut seen = BTreeSet::new();
        flows.retain(|flow| seen.insert((flow.namespace.clone(), flow.workload.clone())));
        flows.truncate(MAX_CALLERS);
        self.store.load(flows.iter().map(|flow| flow.namespace.as_str()));
        let mut wanted = Vec::new();
        for flow in &flows {
            let is_own =
                |pod: &&Object| pod.namespace() == flow.namespace && pod.belongs_to(&flow.workload);
            let pods: Vec<Object> = self.store.current("Pod").filter(is_own).cloned().collect();
            // A user who may not list pods can still read one that Prometheus names.
            let rising =
                self.flows.rising.iter().filter(|one| flow.is_of(&one.pod, &one.namespace));
            let is_listed = self.store.whole_shelf("Pod", &flow.namespace).is_some();
            let named =
                rising.filter(|_| !is_listed).map(|one| (one.pod.clone(), one.namespace.clone()));
            wanted.extend(self.likeliest(&pods).into_iter().chain(named).take(1));
        }
        wanted
    }

    /// Those that Prometheus shows failing come first, and otherwise the order is kept.
    fn likeliest(&self, pods: &[Object]) -> Vec<(String, String)> {
        let container = self.options.pod.container.as_str();
        let runs_proxy = |pod: &&Object| {
            let has_started = pod.json["status"]["phase"] != "Pending";
            has_started && !pod.is_ending() && pod.containers().any(|own| own == container)
        };
        let mut pods: Vec<&Object> = pods.iter().filter(runs_proxy).collect();
        let rising = self.flows.rising.iter().map(|one| (one.pod.as_str(), one.namespace.as_str()));
        let rising: BTreeSet<_> = rising.collect();
        pods.sort_by_key(|pod| !rising.contains(&(pod.name(), pod.namespace())));
        let name = |pod: &Object| (pod.name().to_owned(), pod.namespace().to_owned());
        pods.into_iter().take(MAX_REPLICAS).map(name).collect()
    }

    pub fn read(&mut self, mut pods: Vec<(String, String)>) {
        self.tried
            .extend(self.proxies.iter().map(name_of).map(|(pod, home)| format!("{pod}.{home}")));
        pods.retain(|(pod, namespace)| self.tried.insert(format!("{pod}.{namespace}")));
        let options = self.options;
        let read =
            parallel::map(pods, "reading proxies", options.parallel.into(), |(name, namespace)| {
                let mut errors = Vec::new();
                // That checks the names, which may have come from Prometheus.
                let pod = Pod::sidecar(&name, &namespace, None).map_err(|error| errors.push(error));
                let own = PodOptions { namespace: Some(namespace), ..options.pod.clone() };
                let pod = pod.ok().map(|pod| Pod { options: own, ..pod });
                (
                    pod.and_then(|pod| {
                        pod.read_at_once(options.timeout, BETWEEN_SAMPLES, &mut errors)
                    }),
                    errors,
                )
            });
        for (proxy, errors) in read {
            proxy.iter().for_each(|proxy| self.flows.refresh(proxy));
            self.proxies.extend(proxy);
            self.errors.extend(errors.into_iter().take(1));
        }
    }

    pub fn failures(&self) -> Vec<Failure> {
        let each = self.proxies.iter().enumerate();
        each.flat_map(|(position, proxy)| Failure::all_of(proxy, position, &self.flows)).collect()
    }

    /// The target's failures, the one that most needs explaining first.
    pub fn failures_of(&self, scope: &Scope) -> Vec<Failure> {
        let mut all = self.failures();
        let flows =
            || self.flows.all.iter().filter(|flow| flow.is_failing() && scope.has_flow(flow));
        // A request that reached no cluster is logged under the public name that its client used.
        let is_by_front = |failure: &Failure| {
            failure.seen.cluster.is_empty()
                && scope.is_reached_as(&failure.seen.host)
                && flows().any(|flow| failure.is_in(flow))
        };
        all.retain(|failure| scope.has_failure(failure, &self.store) || is_by_front(failure));
        let is_shown = |flow: &Flow| {
            let mut current = all.iter().filter(|failure| failure.standing > Standing::Recent);
            current.any(|failure| failure.is_in(flow) && failure.result() == flow.main_result())
        };
        let unshown = flows().filter(|flow| !is_shown(flow)).take(MAX_CALLERS);
        let unshown: Vec<Failure> =
            unshown.map(|flow| Failure::of_flow(flow, &self.proxies)).collect();
        all.extend(unshown);
        let has_outage = flows().any(|flow| flow.since.is_some());
        // A server counts all its callers and ports together, so a caller's outage is the better start.
        let starts_at_caller = scope.target.form != Form::Inbound
            && flows().any(|flow| flow.since.is_some() && !flow.is_inbound());
        // A flow that fails with no failure of its own has lost either its routes or its listener.
        let is_unrouted = flows().any(|flow| {
            let falls_through = ["passthrough", "blackhole"].contains(&flow.main_result());
            flow.service.is_empty() && (flow.since.is_some() || falls_through)
        });
        all.sort_by_cached_key(|failure| {
            // A scanner, or a caller that was always denied, must not hide what the page is about.
            let is_outage = |flow: &Flow| {
                flow.since.is_some()
                    && (failure.is_in(flow)
                        || (flow.failing.is_empty() && failure.result().is_empty() != is_unrouted))
            };
            // The rules may not have caught up with a flow that has only just lost all its successes.
            let is_lost = |flow: &Flow| {
                flow.has_no_success && flow.succeeding > Some(0.0) && failure.is_in(flow)
            };
            let is_paged = !has_outage
                || (flows().any(|flow| is_outage(flow) || is_lost(flow))
                    && !(failure.is_inbound() && starts_at_caller));
            let is_nearest = failure.is_inbound() == (scope.target.form == Form::Inbound);
            let is_current = failure.standing > Standing::Over;
            // Without Envoy's details, a failed handshake looks like a refused connection.
            let has_details = !failure.seen.details.is_empty();
            let rank = (
                is_current,
                is_paged,
                !failure.has_paused,
                failure.standing,
                scope.is_direct(failure),
                is_nearest,
            );
            std::cmp::Reverse((
                rank,
                failure.is_logged,
                has_details,
                failure.seen.last,
                failure.seen.count,
            ))
        });
        all
    }

    /// Loads those that the failure names, or that the objects on its path lead into.
    fn load_namespaces_of(&mut self, Finding { failure, path, broken, .. }: &Finding) {
        let (seen, broken) = (&failure.seen, broken.as_ref().map_or("", |(link, _)| &link.name));
        let hosts = [&seen.cluster, broken].into_iter().filter_map(ClusterName::parse);
        let hosts = hosts.map(|name| name.host).chain([seen.host.as_str()]);
        // A short name is `SERVICE.NAMESPACE`, and an identity `.../ns/NAMESPACE/sa/...`.
        let short = seen.host.split(':').next().and_then(|host| host.split_once('.'));
        let short = short.map(|(_, rest)| rest).filter(|_| failure.fell_through());
        let peer = seen.peer.split('/').skip_while(|part| *part != "ns").nth(1);
        let named = hosts.filter_map(namespace_of_host).chain(short).chain(peer);
        let mut all: Vec<String> =
            [failure.namespace.as_str()].into_iter().chain(named).map(str::to_owned).collect();

        let routes = self.store.current("Route").filter(|route| path.names(route));
        let backends = routes.flat_map(Object::destinations);
        all.extend(backends.filter_map(|id| Some(id.rsplit_once('.')?.1.to_owned())));
        all.extend(
            path.namespaces.iter().filter(|one| **one != self.store.root_namespace).cloned(),
        );
        self.store.load(all.iter().map(String::as_str));
    }

    /// Reads the failure's servers too. The first finding is the failure's own, and any others are
    /// those of the calls that its server makes in turn.
    pub fn follow(&mut self, mut failure: Failure) -> Vec<Finding> {
        let mut findings = Vec::new();
        loop {
            let draft = Finding::of(failure.clone(), &[], &self.proxies, &self.store);
            self.load_namespaces_of(&draft);

            let draft = Finding::of(failure.clone(), &[], &self.proxies, &self.store);
            if draft.broken.is_none() && !failure.is_inbound() {
                self.read(self.likeliest(&draft.path.servers));
            }
            let all = self.failures();
            let is_shared = self.flows.is_shared(&failure);
            let finding =
                Finding { is_shared, ..Finding::of(failure, &all, &self.proxies, &self.store) };
            let onward = finding.onward(&all).filter(|_| findings.len() + 1 < MAX_HOPS).cloned();
            findings.push(finding);
            match onward {
                Some(next) => failure = next,
                None => return findings,
            }
        }
    }
}
