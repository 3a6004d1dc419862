//! Whose calls fail, and how many.

use std::collections::BTreeSet;

use serde::Serialize;
use xdscope_inspect::wording::listing;

use crate::hosts::host_id;
use crate::promql::workload_of;
use crate::why::evidence::Evidence;
use crate::why::traffic::{Failure, Flow, Scope, Standing};

const MAX_CALLERS: usize = 100;
const STOPPED: &str = "its traffic has stopped";
const NAMED_IN_SUMMARY: usize = 2;

#[derive(Serialize)]
pub struct Caller {
    /// `WORKLOAD.NAMESPACE`, or an address. Empty if the server could not tell.
    pub caller: String,
    pub service: String,
    /// Empty for a caller that is well.
    pub result: String,
    /// These two come from Prometheus.
    pub failures_per_second: Option<f64>,
    pub share: Option<f64>,
    /// How many the proxy has logged or counted, where Prometheus gave no figures.
    pub failures: Option<u64>,
    /// Whether the rules call it an outage, unlike a scanner or a caller that was always denied.
    #[serde(skip)]
    is_outage: bool,
}

/// Those that fail come first.
pub fn of(scope: &Scope, failures: &[Failure], evidence: &Evidence<'_>) -> Vec<Caller> {
    let current = || failures.iter().filter(|failure| failure.standing > Standing::Over);
    let is_own = |flow: &&Flow| {
        scope.has_flow(flow) || (scope.may_have_flow(flow) && current().any(|one| one.is_in(flow)))
    };
    let mut flows: Vec<&Flow> = evidence.flows.all.iter().filter(is_own).collect();
    // The server's side counts the same requests again.
    let has_outbound = flows.iter().any(|flow| flow.is_failing() && !flow.is_inbound());
    flows.retain(|flow| !flow.is_inbound() || (flow.is_failing() && !has_outbound));
    // A workload's failures for want of a route are counted under their service and under none.
    let named: Vec<&Flow> =
        flows.iter().copied().filter(|one| one.rate() > 0.0 && !one.service.is_empty()).collect();
    flows.retain(|flow| {
        let is_twin = |one: &&Flow| {
            one.is_of(&flow.workload, &flow.namespace) && one.main_result() == flow.main_result()
        };
        !flow.service.is_empty() || !named.iter().any(is_twin)
    });
    let mut callers: Vec<Caller> = flows.iter().map(|flow| of_flow(flow, scope)).collect();
    if !flows.iter().any(|flow| flow.is_failing()) {
        let has_outbound = current().any(|failure| !failure.is_inbound());
        let own = current().filter(|failure| failure.is_inbound() != has_outbound);
        let mut logged: Vec<Caller> = Vec::new();
        for new in own.map(|failure| of_failure(failure, scope, evidence)) {
            let key = |one: &Caller| [&one.caller, &one.service, &one.result].map(String::clone);
            match logged.iter_mut().find(|known| key(known) == key(&new)) {
                Some(known) => {
                    known.failures =
                        known.failures.zip(new.failures).map(|(a, b)| a.saturating_add(b))
                }
                None => logged.push(new),
            }
        }
        callers.retain(|well| {
            let is_other_service =
                |one: &Caller| scope.target.is_workload() && one.service != well.service;
            logged.iter().all(|one| one.caller != well.caller || is_other_service(one))
        });
        callers.splice(..0, logged);
    }
    callers.truncate(MAX_CALLERS);
    callers
}

fn of_flow(flow: &Flow, scope: &Scope) -> Caller {
    let (own, failing) = (format!("{}.{}", flow.workload, flow.namespace), flow.rate());
    let (caller, service) = match flow.service.split_once(':') {
        Some(("inbound", _)) => (String::new(), own),
        None if !flow.service.is_empty() => (own, host_id(&flow.service, "")),
        _ if scope.target.is_workload() => (own, String::new()),
        _ => (own, scope.target.to_string()),
    };
    let result = match flow.main_result() {
        "" if flow.is_failing() => STOPPED,
        result => result,
    };
    Caller {
        caller,
        service,
        result: result.to_owned(),
        failures_per_second: Some(failing),
        share: flow.succeeding.filter(|_| failing > 0.0).map(|ok| failing / (failing + ok)),
        failures: None,
        is_outage: flow.since.is_some(),
    }
}

fn of_failure(failure: &Failure, scope: &Scope, evidence: &Evidence<'_>) -> Caller {
    let workload = |pod: &str, namespace: &str| match namespace {
        "" => pod.to_owned(),
        _ => format!("{}.{namespace}", workload_of(pod)),
    };
    let (seen, own) = (&failure.seen, workload(&failure.pod, &failure.namespace));
    let (caller, service) = if failure.is_inbound() {
        let pod = evidence.store.current("Pod").find(|pod| pod.is_at(&seen.source));
        let address = seen.source.rsplit_once(':').map_or("", |(ip, _)| ip);
        let other = if seen.peer.is_empty() { address } else { &seen.peer };
        (pod.map_or(other.to_owned(), |pod| workload(pod.name(), pod.namespace())), own)
    } else if scope.target.is_workload() {
        (own, failure.hosts(&evidence.store).pop_first().unwrap_or(seen.destination.clone()))
    } else {
        (own, scope.target.to_string())
    };
    let result = Some(failure.result()).filter(|result| !result.is_empty()).unwrap_or(STOPPED);
    let (result, failures) = (result.to_owned(), Some(seen.count).filter(|n| *n > 0));
    Caller {
        caller,
        service,
        result,
        failures_per_second: None,
        share: None,
        failures,
        is_outage: false,
    }
}

pub fn summary(
    scope: &Scope,
    callers: &[Caller],
    failure: &Failure,
    since: Option<&str>,
) -> String {
    let target = &scope.target;
    if failure.pod.is_empty() {
        return format!("{target} has no ready pod, so every call to it fails.");
    }
    let is_sending = target.is_workload() && !failure.is_inbound() && scope.is_direct(failure);
    let (mut failing, well): (Vec<&Caller>, Vec<_>) =
        callers.iter().partition(|one| !one.result.is_empty());
    if failing.iter().any(|one| one.is_outage) {
        failing.retain(|one| one.is_outage);
    }
    let mut others: Vec<&str> = Vec::new();
    for name in failing.iter().map(|one| if is_sending { &one.service } else { &one.caller }) {
        others
            .extend(Some(name.as_str()).filter(|name| !name.is_empty() && !others.contains(name)));
    }
    if others.is_empty() && is_sending {
        others.extend(Some(failure.seen.host.as_str()).filter(|host| !host.is_empty()));
    }
    let others = listing::first(&others, NAMED_IN_SUMMARY);
    let calls = match (is_sending, others.is_empty()) {
        (true, true) => format!("Calls from {target}"),
        (true, false) => format!("Calls from {target} to {others}"),
        (false, true) => format!("Calls to {target}"),
        (false, false) => format!("Calls to {target} from {others}"),
    };
    let when = match (failure.result().is_empty(), since) {
        (true, Some(time)) => format!("stopped at {time}"),
        (true, None) => "have stopped".to_owned(),
        (false, Some(time)) => format!("have been failing since {time}"),
        (false, None) => "are failing".to_owned(),
    };
    let is_another = |one: &&Caller| failing.iter().all(|it| it.caller != one.caller);
    let rest = match () {
        () if target.is_workload() && !well.is_empty() => " Its other traffic is well.",
        () if well.iter().any(is_another) => " Its other callers are well.",
        () => "",
    };
    let are_few =
        !failing.is_empty() && failing.iter().all(|one| one.share.is_some_and(|share| share < 0.5));
    let calls = if are_few { calls.replacen("Calls", "Some calls", 1) } else { calls };
    format!("{calls} {when}.{rest}")
}

/// A workload can have several outages at once, and a report explains one.
pub fn unexplained(callers: &[Caller], explained: &BTreeSet<String>) -> Option<String> {
    let outages = callers.iter().filter(|one| one.is_outage && !one.caller.is_empty());
    let (own, others): (Vec<&str>, Vec<&str>) = outages
        .map(|one| one.service.as_str())
        .filter(|service| !service.is_empty())
        .partition(|service| explained.contains(*service));
    let rest = listing::first(&others, NAMED_IN_SUMMARY);
    let first = own.first().filter(|_| !others.is_empty())?;
    Some(format!(" This explains those to {first}; xdscope why also takes {rest}."))
}

pub fn rate(per_second: f64) -> String {
    let decimals = match per_second {
        10.0.. => 0,
        0.1.. => 1,
        _ => 3,
    };
    format!("{per_second:.decimals$}")
}
