//! Joins a failure in the log to the config behind it, as far as that was seen.

use std::collections::BTreeSet;

use xdscope_core::traffic::failure::Reason;

use crate::formats::LoggedFailure;
use crate::formats::endpoints::from_assignment;
use crate::formats::json::{Json, Object};
use crate::judge::Facts;
use crate::judge::routes::{owner, tables};
use crate::redact::exchange;
use crate::wording::listing;

const NAMES_SHOWN: usize = 3;

patterns! {
    ISTIO_POLICY = r"matched_policy\[ns\[([^\]]+)\]-policy\[([^\]]+)\]";
    IDENTITY = r"spiffe://[A-Za-z0-9_./-]+";
}

/// The cluster that the log names or, in Envoy's own format, the only one that has its upstream.
pub fn cluster<'a>(failure: &'a LoggedFailure, facts: &'a Facts<'_>) -> Option<&'a str> {
    if !failure.cluster.is_empty() || failure.upstream.is_empty() {
        return Some(failure.cluster.as_str()).filter(|name| !name.is_empty());
    }
    let has_upstream = |name: &&str| {
        let configured =
            || from_assignment(facts.proxy.cluster(name).get("load_assignment")).into();
        let endpoints = facts.proxy.endpoints(name).unwrap_or_else(configured);
        endpoints.iter().any(|endpoint| endpoint.address == failure.upstream)
    };
    let mut fitting = facts.clusters.iter().map(|cluster| cluster.name).filter(has_upstream);
    fitting.next().filter(|_| fitting.next().is_none())
}

/// What went wrong, with no full stop.
pub fn explain(failure: &LoggedFailure, cluster: Option<&str>, facts: &Facts<'_>) -> String {
    let meaning = match failure.reason {
        _ if failure.details == "direct_response" && failure.reason.is_none() => {
            "A route answers so itself, with a direct response"
        }
        None if failure.upstream.is_empty() => "A route or a filter answered so itself",
        None => "The upstream answered so, and Envoy only passed that on",
        Some(Reason::NoCluster) => "The route names a cluster that the proxy does not have",
        Some(Reason::NoFilterChain) => {
            "The connection matched no filter chain, as plain text to a STRICT port does"
        }
        Some(reason) => reason.meaning(),
    };
    let mut text = particular(failure, cluster, facts).unwrap_or_else(|| meaning.to_owned());
    let routed_by = Some(failure.virtual_service.as_str()).filter(|name| !name.is_empty());
    if let Some(name) = routed_by.or_else(|| facts.route_to(cluster?))
        && !name.is_empty()
        && !text.contains(name)
    {
        text += &format!("; {} routes there", owner::describe(name, &failure.route));
    }
    text
}

fn particular(failure: &LoggedFailure, cluster: Option<&str>, facts: &Facts<'_>) -> Option<String> {
    let reason = failure.reason?;
    let meaning = reason.meaning();
    match reason {
        Reason::Blackhole => Some(
            "The mesh is REGISTRY_ONLY, and the proxy sees no Service or ServiceEntry for it"
                .into(),
        ),
        Reason::BadRequest => bad_request(failure).map(str::to_owned),
        Reason::DeniedRbac => denial(failure),
        Reason::Timeout => timeout(failure, cluster, facts),
        Reason::Tls => wrong_identity(failure, facts.proxy.cluster(cluster.unwrap_or_default())),
        Reason::NoHealthyUpstream => {
            let endpoints = facts.proxy.endpoints(cluster?)?;
            let healthy = endpoints.iter().filter(|endpoint| endpoint.fault.is_none()).count();
            Some(format!("{meaning}; now {healthy} of {} are healthy", endpoints.len()))
        }
        Reason::ConnectFailed | Reason::Reset => tunnel(failure, facts).or_else(|| {
            let endpoints =
                facts.proxy.endpoints(cluster.filter(|_| !failure.leads_anywhere())?)?;
            let is_listed = endpoints.iter().any(|endpoint| endpoint.address == failure.upstream);
            let is_gone = !is_listed && !endpoints.is_empty() && !failure.upstream.is_empty();
            is_gone.then(|| format!("{meaning}; the cluster no longer has that endpoint"))
        }),
        _ => None,
    }
}

fn bad_request(failure: &LoggedFailure) -> Option<&'static str> {
    match failure.status.as_str() {
        "426" => Some("The client speaks HTTP/1.0, which Envoy refuses without accept_http_10"),
        "431" => Some(
            "The request's headers exceed max_request_headers_kb (60 by default) or \
             max_headers_count (100)",
        ),
        "413" => Some("The request's body exceeds what a filter may buffer"),
        _ => None,
    }
}

fn denial(failure: &LoggedFailure) -> Option<String> {
    if let Some(policy) = ISTIO_POLICY.captures(&failure.details) {
        return Some(format!("AuthorizationPolicy {}.{} denies it", &policy[2], &policy[1]));
    }
    let matches_none = failure.details.contains("matched_policy[none]");
    matches_none.then(|| "RBAC refused it, because no ALLOW rule matches".to_owned())
}

fn timeout(failure: &LoggedFailure, cluster: Option<&str>, facts: &Facts<'_>) -> Option<String> {
    let seconds = |millis: u64| (millis as f64 / 100.0).round() / 10.0;
    let after = failure.duration.map(|millis| format!(" after {}s", seconds(millis)));
    let text = format!("It timed out{}, waiting for the endpoint", after.unwrap_or_default());
    if !failure.flags.split(',').any(|flag| flag == "UT") {
        return Some(text);
    }
    let limits: BTreeSet<String> = routes_to(failure, cluster, facts).iter().map(limit).collect();
    let limits: Vec<String> = limits.into_iter().collect();
    Some(match limits.as_slice() {
        [] => text,
        [only] => format!("{text}: its route has {only}"),
        several => format!("{text}: its routes have {}", listing::first(several, NAMES_SHOWN)),
    })
}

/// The routes that can have taken the request, since the log holds too little of it to match one.
fn routes_to<'a>(
    failure: &LoggedFailure,
    cluster: Option<&str>,
    facts: &Facts<'a>,
) -> Vec<Object<'a>> {
    let Some(cluster) = cluster else { return Vec::new() };
    let quoted = format!("\"{cluster}\"");
    let hosts = tables::virtual_hosts(facts.proxy.index(), |table| table.mentions(&quoted));
    let routes = hosts.flat_map(|(_, host)| host.get("routes").items());
    (routes.filter(|route| route.get("route").mentions(&quoted)).map(Json::object))
        .filter(|route| failure.route.is_empty() || route.get("name").text() == failure.route)
        .collect()
}

fn limit(route: &Object<'_>) -> String {
    let action = route.get("route");
    let (whole, each) = (action.get("timeout"), action.get("retry_policy").get("per_try_timeout"));
    let mut text = match &*exchange::details(&whole.text()) {
        "" => "no timeout of its own, so Envoy's default of 15s applies".to_owned(),
        "0s" => "no timeout".to_owned(),
        limit => format!("a timeout of {limit}"),
    };
    text.extend(each.exists().then(|| format!(", and {} a try", exchange::details(&each.text()))));
    text.extend(owner::of(route).map(|owner| format!(" ({owner})")));
    text
}

fn wrong_identity(failure: &LoggedFailure, cluster: Json<'_>) -> Option<String> {
    let said = format!("{} {}", failure.transport, failure.details);
    let identities = |text: &str| {
        let names: BTreeSet<&str> = IDENTITY.find_iter(text).map(|name| name.as_str()).collect();
        listing::first(&names.into_iter().collect::<Vec<_>>(), NAMES_SHOWN)
    };
    if !said.contains("SAN") {
        return None;
    }
    let mut text = "The endpoint's certificate has another identity than expected".to_owned();
    let sockets = ["transport_socket", "transport_socket_matches"].map(|key| cluster.get(key));
    let expected = identities(&sockets.map(Json::source).concat());
    for (opening, names) in [("it has", identities(&said)), ("the cluster expects", expected)] {
        text.extend((!names.is_empty()).then(|| format!("; {opening} {names}")));
    }
    Some(text)
}

/// A request that goes through a tunnel sees only a reset. The tunnel's own line has the cause.
fn tunnel(failure: &LoggedFailure, facts: &Facts<'_>) -> Option<String> {
    let (listener, endpoint) = failure.upstream.strip_prefix("envoy://")?.split_once('/')?;
    let mut others = facts.proxy.logged_failures().iter();
    let own = others.find(|other| other.cluster == listener && other.destination == endpoint);
    let cause = own.map(|own| own.transport.as_str()).filter(|cause| !cause.is_empty());
    let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
    listener.contains("connect").then(|| format!("The HBONE tunnel to {endpoint} failed{cause}"))
}
