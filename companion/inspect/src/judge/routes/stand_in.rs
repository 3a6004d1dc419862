//! What a control plane sends in place of a route that it could not build.
//!
//! Users ask for direct responses too, and nothing marks which is which. So a response counts as
//! a stand-in only in a shape that a control plane is known to make up.

use super::owner;
use crate::formats::json::Object;

/// Clusters that do not exist on purpose, so that the share of traffic sent to them gets a 500.
/// The first is Envoy Gateway's, the second istiod's, and the third kgateway's.
const ABSENT_ON_PURPOSE: [&str; 3] =
    ["invalid-backend-cluster", "UnknownService", "blackhole-cluster"];
/// How kgateway and Gloo begin the body of a route that they replaced.
const REPLACEMENT_BODIES: [&str; 2] =
    ["invalid route configuration detected", "Gloo Gateway has invalid configuration"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StandIn {
    /// What every request gets.
    pub status: u16,
    pub cause: String,
    /// False where a user may have asked for just this response.
    pub is_certain: bool,
}

/// istiod's virtual host for a gateway port that has no routes. It holds one route that answers
/// 404 or, in later versions, none.
pub fn of_host(host: &Object<'_>) -> Option<StandIn> {
    let name = host.get("name").text();
    let is_for_a_port =
        name.strip_prefix("blackhole:").is_some_and(|port| port.parse::<u16>().is_ok());
    let forwards =
        || host.get("routes").items().any(|route| !route.get("direct_response").exists());
    (is_for_a_port && !forwards()).then(|| StandIn {
        status: 404,
        cause: format!(
            "{name} is istiod's stand-in: no VirtualService or HTTPRoute is bound to this port \
             of the Gateway, or none of their hosts is among the Gateway's"
        ),
        is_certain: true,
    })
}

pub fn of(route: &Object<'_>, host: &Object<'_>) -> Option<StandIn> {
    let response = Some(route.get("direct_response")).filter(|response| response.exists())?;
    if let Some(whole_host) = of_host(host) {
        return Some(whole_host);
    }
    let status: u16 = response.get("status").number()?;
    let owner = owner::of(route);
    let subject = owner.as_ref().map_or("the route".to_owned(), ToString::to_string);
    let body = response.get("body");
    if body.exists() {
        let text = body.get("inline_string").text();
        let is_replaced = is_replacement_body(&text);
        let cause = format!("the control plane found {subject} invalid, and replaced it");
        return is_replaced.then_some(StandIn { status, cause, is_certain: true });
    }
    // A VirtualService's direct response is always the user's own.
    let (cause, is_certain) = match (status, owner.map(|owner| owner.is_gateway_api())) {
        (500, Some(true)) => (
            format!(
                "{subject} has a backend, filter or policy that is absent, not allowed or invalid, \
                 or no backend with a weight"
            ),
            true,
        ),
        (503, Some(true)) => (format!("the backend of {subject} has no ready endpoints"), true),
        (500 | 503, None) => (
            "it has no body, as when a control plane finds a route's backend invalid".to_owned(),
            false,
        ),
        _ => return None,
    };
    Some(StandIn { status, cause, is_certain })
}

pub fn is_replacement_body(text: &str) -> bool {
    REPLACEMENT_BODIES.iter().any(|start| text.starts_with(start))
}

/// Why a route names this cluster, if it is one that the control plane never meant to send.
pub fn absent_cluster(name: &str) -> Option<&'static str> {
    (ABSENT_ON_PURPOSE.contains(&name))
        .then_some("the control plane's stand-in for a backend that is absent or not allowed")
}
