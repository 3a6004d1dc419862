//! Why the request failed, in words.

use serde::Serialize;
use xdscope_core::traffic::calls::{DIRECT_RESPONSE, REDIRECTED};
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::proxy::Proxy;

use crate::why::changes::{Action, Aspect, Change};
use crate::why::evidence::Evidence;
use crate::why::finding::Finding;
use crate::why::objects::Store;
use crate::why::traffic::Failure;

#[derive(Serialize)]
pub struct Cause {
    pub summary: String,
    /// The rules' word for the failure that is nearest to the cause.
    pub reason: String,
    /// The proxy that failed the request.
    pub proxy: String,
    /// The request that was explained, if one was logged.
    pub request: Option<String>,
    /// Set where the target only passes on a failure of its own calls.
    pub through: Option<String>,
    pub link: Option<BrokenLink>,
    /// The pod, or else the address, that did not serve a request which the config let through.
    pub server: Option<String>,
}

#[derive(Serialize)]
pub struct BrokenLink {
    pub kind: String,
    pub name: String,
    pub detail: String,
    /// Each as `KIND NAME.NAMESPACE`.
    pub objects: Vec<String>,
}

impl Cause {
    /// `change` is the likeliest one.
    pub fn of(
        first: &Finding,
        last: &Finding,
        change: Option<&Change>,
        evidence: &Evidence<'_>,
    ) -> Self {
        let (failure, server) = (last.deciding(), last.server().map(|(name, _)| name));
        let rerouted = change.and_then(|change| new_server(last, change, &evidence.store));
        let server = server.map(|name| rerouted.unwrap_or(name));
        let link = last.broken.as_ref().map(|(link, _)| BrokenLink {
            kind: link.kind.clone(),
            name: link.name.clone(),
            detail: link.detail.clone(),
            objects: objects_behind(last),
        });
        let proxy = last.broken.as_ref().map_or(failure.place(), |(_, place)| place.clone());
        let summary = match (&link, &server) {
            (Some(link), _) => {
                // A rule's name only repeats its policy's.
                let name = if link.name.contains("]-policy[") { "" } else { &link.name };
                let what = format!("{} {name}", link.kind.replace('_', " "));
                format!("{} of {proxy}: {}", what.trim_end(), link.detail)
            }
            (None, _) if failure.pod.is_empty() => {
                format!("none of its {} pods is ready", last.path.servers.len())
            }
            // To the server, a route's timeout looks like a caller that gives up.
            (None, Some(server))
                if last.failure.seen.reason == Some(Reason::Timeout)
                    && failure.seen.reason == Some(Reason::NoAnswer) =>
            {
                format!("{server} {}", symptom(&last.failure))
            }
            (None, Some(server)) => format!("{server} {}", symptom(failure)),
            (None, None) if has_no_pod(failure, &evidence.store) => {
                format!("{proxy} has no ready pod, so requests no longer reach it")
            }
            (None, None) => without_link(failure, &evidence.proxies),
        };
        let summary =
            last.emptied.as_ref().map_or(summary, |id| format!("Service {id} selects no pod"));
        let is_onward = !std::ptr::eq(first, last);
        let onward =
            || format!("the calls that {} makes in turn are failing", last.failure.place());
        Self {
            summary,
            reason: failure.result().to_owned(),
            request: [&last.failure, failure]
                .into_iter()
                .find(|one| one.is_logged && !one.is_supposed)
                .map(request),
            through: is_onward.then(onward),
            proxy,
            link,
            server,
        }
    }
}

/// Errors that are only counted do not say who answered. If a route explains them and does not lead
/// to the supposed server, one of its own backends did.
fn new_server(finding: &Finding, change: &Change, store: &Store) -> Option<String> {
    let failure = finding.deciding();
    let is_supposed =
        failure.is_error_answer() && !failure.is_inbound() && failure.seen.cluster.is_empty();
    let (supposed, _) = finding.server().filter(|_| is_supposed)?;
    let pods = store.servers_of(&change.object.destinations().collect());
    let is_elsewhere = change.is_likely
        && change.action != Action::Deleted
        && pods.iter().all(|pod| pod.name() != supposed);
    Some(pods.first().filter(|_| is_elsewhere)?.name().to_owned())
}

/// The link's own objects or, if it has none, the route that led to it.
fn objects_behind(finding: &Finding) -> Vec<String> {
    let mut objects: Vec<(&str, &str)> = finding.culprits().collect();
    if objects.is_empty()
        && finding.aspects.iter().any(|one| [Aspect::Cluster, Aspect::Endpoints].contains(one))
    {
        let named = finding.path.named.iter().filter(|(_, id)| !id.is_empty());
        objects.extend(named.map(|(kind, id)| (*kind, id.as_str())));
    }
    objects.iter().map(|(kind, id)| format!("{kind} {id}")).collect()
}

fn symptom(failure: &Failure) -> String {
    let seen = &failure.seen;
    let port = [&seen.upstream, &seen.destination].into_iter().find_map(|at| at.rsplit_once(':'));
    let port = port.map(|(_, port)| format!(" on port {port}")).unwrap_or_default();
    match seen.reason {
        Some(Reason::ConnectFailed) if failure.is_inbound() => {
            format!("takes no connection{port}: its proxy is up, and cannot reach the application")
        }
        Some(Reason::ConnectFailed) => format!("takes no connection{port}"),
        Some(Reason::Timeout) => "does not answer within the route's timeout".to_owned(),
        // A connection that gets no answer is counted, and not logged.
        Some(Reason::NoAnswer) if !failure.is_logged => {
            "gives no answer: it hangs, or closes each connection first".to_owned()
        }
        Some(Reason::NoAnswer) => "does not answer before its callers give up".to_owned(),
        Some(Reason::Reset) => format!("closes the connection{port} before it has answered"),
        Some(_) => "is not healthy, and neither is any other endpoint".to_owned(),
        None => "answers with errors, which no proxy is seen to have made".to_owned(),
    }
}

fn has_no_pod(failure: &Failure, store: &Store) -> bool {
    let mut pods = store.current("Pod").filter(|pod| pod.namespace() == failure.namespace);
    failure.result().is_empty()
        && store.whole_shelf("Pod", &failure.namespace).is_some()
        && !pods.any(|pod| pod.belongs_to(&failure.pod) && pod.is_ready())
}

fn without_link(failure: &Failure, proxies: &[Proxy]) -> String {
    let meaning = match failure.seen.reason {
        _ if failure.fell_through() => {
            "The proxy does not know the destination, and sent it on as it was"
        }
        Some(reason) => reason.meaning(),
        None if failure.is_error_answer() => "The upstream answered with an error",
        None if failure.result() == DIRECT_RESPONSE => "A route answers with an error of its own",
        None if failure.result() == REDIRECTED => {
            "A route redirects requests to the same host and path, and they never arrive"
        }
        None => "A listener, a host name or a route has gone or changed, so calls no longer arrive",
    };
    let is_read = failure.proxy.is_some_and(|at| !proxies[at].config_texts.is_empty());
    let unread = if is_read { "" } else { "; its config was not read" };
    format!("at {}: {meaning}{unread}", failure.place())
}

fn request(failure: &Failure) -> String {
    let seen = &failure.seen;
    let to = if seen.host.is_empty() { &seen.destination } else { &seen.host };
    let path = if seen.path.starts_with('/') { seen.path.as_str() } else { "" };
    let what = if seen.method.is_empty() { "a connection to" } else { &seen.method };
    let ended = [&seen.status, &seen.flags, &seen.details, &seen.transport];
    let ended: Vec<&str> =
        ended.into_iter().map(String::as_str).filter(|one| !one.is_empty()).collect();
    let side = if failure.is_inbound() { "at" } else { "from" };
    let from = Some(&seen.peer).filter(|peer| !peer.is_empty() && failure.is_inbound());
    let from = from.map(|peer| format!(" from {peer}")).unwrap_or_default();
    format!("{what} {to}{path}{from} {side} {}: {}", failure.place(), ended.join(" "))
}
