//! Redirects that lead back to themselves, or to nothing.

use super::chain::{Chain, LinkKind};
use super::config::Config;
use super::request::Request;
use crate::formats::json::Object;
use crate::proxy::index::ResourceKind;
use crate::wording::verdict::Verdict;

/// Browsers give up after about this many.
const MAX_REDIRECTS: usize = 20;

/// The client's claim to have come by HTTPS, where the proxy replaced it. A load balancer that
/// ends TLS makes that claim again after every redirect.
pub fn loops_behind_a_balancer(sent: &Request, seen: &Request) -> Option<&'static str> {
    let is_https = |it: &Request| it.header("x-forwarded-proto").as_deref() == Some("https");
    (is_https(sent) && !is_https(seen)).then_some(
        "it redirects to https in a loop: the request came that way by its x-forwarded-proto, which \
         is overwritten as no hop is trusted (xff_num_trusted_hops, or numTrustedProxies in Istio)",
    )
}

/// Something in front of a gateway may end TLS, so this only warns.
pub fn note_lack_of_https(config: &Config<'_>, chain: &mut Chain) {
    let proxy = config.proxy;
    let is_gateway = proxy.istio_node().is_some_and(|node| node.is_gateway());
    let mut listeners = proxy.index().active(ResourceKind::Listener);
    if is_gateway
        && !listeners.any(|it| it.mentions("DownstreamTlsContext") || it.mentions("server_names"))
    {
        let why = "no listener of this gateway takes TLS, so the redirect fails unless something else serves HTTPS";
        chain.add(LinkKind::Listener, "", Verdict::Warn, why);
    }
}

pub fn is_to_https(route: &Object<'_>) -> bool {
    let redirect = route.get("redirect");
    redirect.get("https_redirect").is_true() || redirect.get("scheme_redirect").text() == "https"
}

/// Whether a client that follows the route's redirect is redirected for ever. `route_of` gives
/// the route that the same virtual host takes for a request.
pub fn loops<'a>(
    route: &Object<'a>,
    request: &Request,
    route_of: impl Fn(&Request) -> Option<Object<'a>>,
) -> bool {
    let step = |(route, request): &(Object<'a>, Request)| {
        let next = followed(route, request)?;
        Some((route_of(&next)?, next))
    };
    let mut steps = std::iter::successors(Some((route.clone(), request.clone())), step);
    steps.nth(MAX_REDIRECTS).is_some()
}

/// The client's next request, if the route redirects it to the same scheme, host and port.
fn followed(route: &Object<'_>, request: &Request) -> Option<Request> {
    let redirect = Some(route.get("redirect")).filter(|it| it.exists())?.object();
    let (authority, scheme) = (request.header(":authority")?, request.header(":scheme")?);
    let keeps = |field, own: &str| !redirect.has(field) || redirect.get(field).text() == own;
    let stays = keeps("host_redirect", &authority)
        && keeps("scheme_redirect", &scheme)
        && (scheme == "https" || !is_to_https(route))
        && redirect.get("port_redirect").number().is_none_or(|port: u16| port == request.port);
    if !stays {
        return None;
    }
    let mut next = request.clone();
    // istiod writes an empty path where a redirect keeps the request's.
    let path = match redirect.get("path_redirect").text() {
        path if !path.is_empty() => path.into(),
        _ => super::forwarding::rewritten(request, &route.get("match").object(), &redirect).ok()?,
    };
    next.set_header(":path", &path);
    Some(next)
}
