//! One proxy, from its listener to its endpoints.

use xdscope_core::istio;

use super::chain::{Chain, LinkKind, Step};
use super::cluster::Leg;
use super::config::Config;
use super::connection::Connection;
use super::endpoints::Destination;
use super::listener::{self, Arrival};
use super::rbac::Caller;
use super::request::{Request, Scheme};
use super::{cluster, destination, filter_chain, filters, http, secrets, tunnel};
use crate::formats::json::Object;
use crate::judge::routes::wildcard_tcp;
use crate::proxy::index::{self, istio_source};
use crate::wording::verdict::Verdict;

/// What leaves the proxy.
pub struct Onward {
    /// The request as it is sent on, or else what changes it in a way that is not evaluated.
    pub request: Result<Request, &'static str>,
    pub destinations: Vec<Destination>,
}

pub fn follow(config: &Config<'_>, request: &Request, chain: &mut Chain) -> Step<Onward> {
    let arrival = listener::select(config, request, chain)?;
    let connection = filter_chain::select(&arrival, request, chain)?;
    super::unevaluated::at_listener(&arrival.listener, &connection, request, chain);
    secrets::of_listener(config, &connection, request, chain)?;
    for filter in connection.filter_chain.get("filters").items() {
        let filter = config.proxy.index().filter(filter);
        if filter.is("HttpConnectionManager") {
            return http::follow(config, &filter.settings, &connection, request, chain);
        }
        if filter.is("TcpProxy") {
            check_wildcard(config, &arrival, &connection, request, chain)?;
            return follow_tcp(config, filter.settings, &connection, request, chain);
        }
        let caller = Caller {
            connection: &connection,
            request,
            manager: None,
            claims: None,
            drops_parameters: false,
        };
        filters::pass_network(config, &filter, &caller, chain)?;
    }
    chain.undecided(LinkKind::Route, "", "the chain has no HTTP connection manager or TCP proxy")
}

fn follow_tcp(
    config: &Config<'_>,
    proxy: Object<'_>,
    connection: &Connection<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<Onward> {
    let mut v1_routes = proxy.get("route_config").get("routes").items();
    let action = match (v1_routes.next(), v1_routes.next()) {
        (None, _) => proxy,
        (Some(only), None) => only.object(),
        _ => return chain.undecided(LinkKind::Route, "", "v1 TCP routes are not evaluated"),
    };
    let mut request = request.clone();
    if request.scheme == Scheme::Https && connection.ends_tls && !connection.is_from_mesh {
        request.scheme = Scheme::Http;
    }
    if action.has("tunneling_config") {
        // A format string stands for the address that the connection is for.
        let host = action.get("tunneling_config").get("hostname").text();
        request = tunnel::opened(&request, Some(&*host).filter(|host| !host.contains('%')));
    }
    let leg = Leg {
        request: &request,
        connection,
        is_http: false,
        overrides_alpn: false,
        virtual_service: istio::virtual_service(&istio_source(&connection.filter_chain.object())),
    };
    let destinations = cluster::follow_action(config, &action, &leg, chain)?;
    Ok(Onward { request: Ok(request), destinations })
}

fn check_wildcard(
    config: &Config<'_>,
    arrival: &Arrival<'_>,
    connection: &Connection<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<()> {
    // A VirtualService sends traffic to another host on purpose, such as to an egress gateway.
    let is_deliberate = !istio_source(&connection.filter_chain.object()).is_empty();
    if is_deliberate
        || request.options.inbound
        || arrival.listener.has("internal_listener")
        || !wildcard_tcp::takes_any_host(connection.filter_chain)
    {
        return Ok(());
    }
    let name = arrival.listener.get("name").text();
    let listener = config.proxy.index().get(index::ResourceKind::Listener, &name);
    let sole = listener.and_then(|listener| wildcard_tcp::sole_destination(listener.body));
    match sole.and_then(|sole| Some((destination::judge_wildcard(config, request, &sole)?, sole))) {
        Some(((Verdict::Fail, why), sole)) => chain.broken(LinkKind::Cluster, &sole.cluster, why),
        Some(((verdict, why), _)) => {
            chain.add(LinkKind::Route, "", verdict, why);
            Ok(())
        }
        None => Ok(()),
    }
}
