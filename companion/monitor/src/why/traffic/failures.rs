//! The failures that one proxy shows, and whether each is still happening.

use std::collections::{BTreeMap, BTreeSet};

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CONNECTIONS, FAILURES, REQUESTS, SERVICE_CALLS};
use xdscope_core::traffic::calls::INBOUND;
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::fetch::Origin;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::logged;
use xdscope_inspect::proxy::Proxy;

use super::counters::{host_failures, lost_calls};
use super::flows::{Flow, Flows};

/// The filter logs a failure that goes on once a minute.
const RECENT_MILLIS: u64 = 75_000;

/// The reasons for which a request ends before it has a cluster.
pub const ROUTING: [Reason; 2] = [Reason::NoRoute, Reason::NoCluster];

/// Ordered from the weakest sign that it is happening now to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Over,
    /// It was logged within the last minute or so.
    Recent,
    /// The rules have counted it within their window, or an access log shows no recovery.
    Recorded,
    /// Its counter rose between two readings.
    Rising,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The pod whose proxy saw it or, where none is known, the workload.
    pub pod: String,
    pub namespace: String,
    /// Its position among the proxies that were read.
    pub proxy: Option<usize>,
    /// All of it for a logged failure. A counter gives little more than a cluster and a reason.
    pub seen: LoggedFailure,
    pub is_logged: bool,
    /// Whether it was logged of another caller, and has been given the identity of the one in question.
    pub is_supposed: bool,
    /// The rules' word for it, where it has no reason.
    pub result: String,
    pub standing: Standing,
    /// Whether its flow's calls went on without it while the proxy was read.
    pub has_paused: bool,
    /// Whether its flow has had as many of them all along, as with a caller that was always denied.
    pub is_usual: bool,
}

/// A direction, a cluster and a reason.
type Key = (String, String, Option<Reason>);

impl Failure {
    pub fn all_of(proxy: &Proxy, position: usize, flows: &Flows) -> Vec<Self> {
        let (pod, namespace) = name_of(proxy);
        let mut rising =
            proxy.rises(&FAILURES, [Label::Direction, Label::ClusterName, Label::Reason]);
        for one in flows.rising.iter().filter(|one| one.pod == pod && one.namespace == namespace) {
            rising
                .entry([&one.direction, &one.cluster, &one.reason].map(String::clone))
                .or_default();
        }
        // A waypoint calls its traffic inbound, and is in fact the caller of its services.
        let is_waypoint = is_waypoint(proxy);
        let outward = |direction: &str| if is_waypoint { "outbound" } else { direction }.to_owned();
        let rising: BTreeMap<Key, u64> = rising
            .into_iter()
            .map(|([way, cluster, reason], count)| {
                ((outward(&way), cluster, Reason::named(&reason)), count)
            })
            .collect();
        // An inbound failure waits for its listener's name before it is counted, and its call does not.
        let calls = proxy.rising_calls();
        let own = Self { pod, namespace, proxy: Some(position), ..Self::default() };
        let mut all = Vec::new();
        for seen in proxy.logged_failures() {
            let is_recent = (seen.last.zip(proxy.as_of()))
                .is_none_or(|(last, now)| now.saturating_sub(last) <= RECENT_MILLIS);
            let mut failure = Self { seen: seen.clone(), is_logged: true, ..own.clone() };
            failure.seen.direction = outward(&seen.direction);
            let is_rising = rising.keys().any(|(direction, cluster, reason)| {
                (direction == "inbound") == failure.is_inbound()
                    && (cluster, reason) == (&seen.cluster, &seen.reason)
            }) || (failure.is_inbound()
                && calls.contains_key(&[INBOUND, failure.result()].map(str::to_owned)));
            failure.standing = match is_recent {
                true if is_rising => Standing::Rising,
                true if flows.all.iter().any(|flow| failure.is_in(flow)) => Standing::Recorded,
                // An access log shows the successes too, and so whether this one matters.
                _ if seen.beside.is_some() => match logged::standing(seen, proxy) {
                    logged::Standing::Failing => Standing::Recorded,
                    logged::Standing::Stopped => Standing::Recent,
                    _ => Standing::Over,
                },
                true => Standing::Recent,
                false => Standing::Over,
            };
            all.push(failure);
        }
        let counted = rising.into_iter().map(|((direction, cluster, reason), count)| {
            let seen = LoggedFailure { direction, cluster, reason, count, ..Default::default() };
            (seen, Standing::Rising)
        });
        for (seen, standing) in counted.chain(host_failures(proxy)) {
            // A host's count of errors takes in every reason, so any other failure explains it.
            let is_known = |known: &Self| {
                let is_alike = seen.reason.is_none() || known.seen.reason == seen.reason;
                known.seen.cluster == seen.cluster && is_alike && known.standing > Standing::Over
            };
            match all
                .iter_mut()
                .filter(|known| is_known(known))
                .max_by_key(|known| (known.standing, known.seen.last))
            {
                Some(known) if seen.reason.is_some() || known.seen.reason.is_none() => {
                    known.standing = known.standing.max(standing);
                }
                Some(known) if known.standing >= standing => {}
                _ => all.push(Self { seen, standing, ..own.clone() }),
            }
        }
        for (seen, result) in lost_calls(proxy, &calls).filter(|_| flows.all.is_empty()) {
            let mut rising = all.iter().filter(|one| one.standing == Standing::Rising);
            let is_of_host = |one: &Self| {
                ClusterName::parse(&one.seen.cluster).is_some_and(|it| it.host == seen.host)
            };
            if !rising.any(|one| is_of_host(one) && one.result() == result) {
                all.push(Self { seen, result, standing: Standing::Rising, ..own.clone() });
            }
        }
        for failure in &mut all {
            let own =
                flows.all.iter().filter(|flow| !flow.service.is_empty() && failure.is_in(flow));
            let in_all = |results: fn(&Flow) -> &BTreeSet<String>| {
                own.clone().map(|flow| results(flow).contains(failure.result())).min() == Some(true)
            };
            (failure.has_paused, failure.is_usual) =
                (in_all(|flow| &flow.paused), in_all(|flow| &flow.usual));
            // The filter logs what is left of a failure up to a minute after its end. What Envoy
            // refuses by its config it refuses every time, so a busy proxy would have counted more.
            failure.has_paused |= failure.standing == Standing::Recent
                && failure.seen.reason.is_some_and(|reason| ROUTING.contains(&reason))
                && !calls.is_empty();
        }
        all
    }

    /// For a flow of which no proxy shows more.
    pub fn of_flow(flow: &Flow, proxies: &[Proxy]) -> Self {
        let mut names = proxies.iter().map(name_of).enumerate();
        let read = names.find(|(_, (pod, namespace))| flow.is_of(pod, namespace));
        let mut seen =
            LoggedFailure { reason: Reason::named(flow.main_result()), ..Default::default() };
        match flow.service.split_once(':') {
            Some(("inbound", _)) => seen.direction = "inbound".to_owned(),
            Some(("virtualservice", id)) => id.clone_into(&mut seen.virtual_service),
            Some(_) => {}
            None => seen.host.clone_from(&flow.service),
        }
        Self {
            proxy: read.as_ref().map(|(position, _)| *position),
            pod: read.map_or(flow.workload.clone(), |(_, (pod, _))| pod),
            namespace: flow.namespace.clone(),
            seen,
            is_logged: false,
            is_supposed: false,
            result: flow.main_result().to_owned(),
            standing: Standing::Recorded,
            has_paused: flow.paused.contains(flow.main_result()),
            is_usual: flow.usual.contains(flow.main_result()),
        }
    }

    /// `POD.NAMESPACE`
    pub fn place(&self) -> String {
        format!("{}.{}", self.pod, self.namespace).trim_end_matches('.').to_owned()
    }

    pub fn is_inbound(&self) -> bool {
        self.seen.direction == "inbound"
    }

    /// Whether it left the pod for a destination that the proxy did not know.
    pub fn fell_through(&self) -> bool {
        self.result == "passthrough"
            || (istio::is_passthrough(&self.seen.cluster) && !self.is_inbound())
    }

    /// Whether the upstream sent the error, and the proxy only passed it on.
    pub fn is_error_answer(&self) -> bool {
        self.seen.reason.is_none()
            && (self.result == "error_answer"
                || !self.seen.cluster.is_empty()
                || !self.seen.upstream.is_empty())
    }

    /// The rules' word for it.
    pub fn result(&self) -> &str {
        match self.seen.reason {
            _ if self.fell_through() => "passthrough",
            Some(reason) => reason.name(),
            None if self.is_error_answer() => "error_answer",
            None if self.is_logged => "direct_response",
            None => &self.result,
        }
    }

    /// Whether the flow counts failures such as this one.
    pub fn is_in(&self, flow: &Flow) -> bool {
        let host = ClusterName::parse(&self.seen.cluster).map_or("", |name| name.host);
        flow.is_of(&self.pod, &self.namespace)
            && flow.is_inbound() == self.is_inbound()
            && (host.is_empty() || flow.service == host || flow.service.contains(':'))
            && flow.failing.contains_key(self.result())
    }
}

/// Its pod and namespace or, outside Kubernetes, whatever it is called.
pub fn name_of(proxy: &Proxy) -> (String, String) {
    match (proxy.istio_node(), &proxy.origin) {
        (Some(node), _) => (node.name.to_owned(), node.namespace.to_owned()),
        (None, Origin::Pod(pod)) => (
            pod.resource.rsplit('/').next().unwrap_or_default().to_owned(),
            pod.options.namespace.clone().unwrap_or_default(),
        ),
        (None, _) => (proxy.label.clone(), String::new()),
    }
}

pub fn is_waypoint(proxy: &Proxy) -> bool {
    proxy.istio_node().is_some_and(|node| node.node_type == "waypoint")
}

/// Whether xdscope's filter counts there, so that a failure could not pass unseen.
pub fn watches_traffic(proxy: &Proxy) -> bool {
    [&REQUESTS, &CONNECTIONS, &FAILURES, &SERVICE_CALLS]
        .iter()
        .any(|metric| !proxy.own_series.of(metric).is_empty())
}
