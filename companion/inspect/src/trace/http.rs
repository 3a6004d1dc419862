//! From an HTTP connection manager to a route.

use std::time::Duration;

use xdscope_core::istio;
use xdscope_core::label_values::ConfigType;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::cluster::Leg;
use super::config::Config;
use super::connection::Connection;
use super::normalise::normalised;
use super::release::Release;
use super::request::{Request, Scheme};
use super::walk::Onward;
use super::{
    cluster, filters, forwarding, protocol, quantity, redirect, route, tunnel, virtual_host,
};
use crate::formats::json::{Json, Object};
use crate::judge::rejections::{self, RejectionState};
use crate::judge::routes::existence::{self, Existence};
use crate::proxy::index::istio_source;
use crate::redact::Place;
use crate::wording::verdict::Verdict;

/// No answer crosses a network and two proxies in this time.
const HOPELESS_TIMEOUT: Duration = Duration::from_millis(1);
const TIGHT_TIMEOUT: Duration = Duration::from_millis(50);

/// Nothing is sent on if Envoy answers the request itself.
pub fn follow<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    connection: &Connection<'_>,
    sent: &Request,
    chain: &mut Chain,
) -> Step<Onward> {
    let mut request = accept(config, manager, connection, sent, chain)?;
    let table = route_config(config, manager, chain)?;
    let host_json = virtual_host::select(&table, &request, chain)?;
    let host = host_json.object();
    if route::redirects_to_tls(&host, sent, &request, chain)? {
        redirect::note_lack_of_https(config, chain);
        return Ok(Onward { request: Ok(request), destinations: Vec::new() });
    }
    let route = route::select(&table, host_json, sent, &request, chain)?;
    let (levels, action) = ([&route, &host, &table], route.get("route").object());
    let virtual_service = istio::virtual_service(&istio_source(&route));
    if let Some(kind) =
        request.upgrade().filter(|it| !protocol::allows_upgrade(manager, &action, it))
    {
        let kind = Place::of_name().shown(&kind);
        let why = format!("no upgrade_configs allow an upgrade to {kind}; Envoy answers 403");
        return chain.broken(LinkKind::Route, &route.get("name").text(), why);
    }
    let overrides_alpn =
        filters::pass_http(config, manager, levels, connection, &mut request, chain)?;
    if !route.has("route") {
        if redirect::is_to_https(&route)
            && route.get("redirect").get("host_redirect").text().is_empty()
        {
            redirect::note_lack_of_https(config, chain);
        }
        return Ok(Onward { request: Ok(request), destinations: Vec::new() });
    }
    check_timeout(&route, &virtual_service, chain)?;
    let payload = tunnel::ended(&request, &action);
    let leg = Leg {
        request: payload.as_ref().unwrap_or(&request),
        connection,
        is_http: payload.is_none(),
        overrides_alpn,
        virtual_service,
    };
    let destinations = cluster::follow_action(config, &action, &leg, chain)?;
    note_mirrors(config, [&action, &host, &table], chain);
    let request = payload.map_or_else(|| forwarding::forwarded(request, levels), Ok);
    Ok(Onward { request, destinations })
}

/// The request as the manager hands it to its filters.
fn accept(
    config: &Config<'_>,
    manager: &Object<'_>,
    connection: &Connection<'_>,
    sent: &Request,
    chain: &mut Chain,
) -> Step<Request> {
    let refusal = match sent.scheme {
        Scheme::Tcp => Some(
            "it expects HTTP, and gets other TCP; if the client does speak HTTP, give an http:// target"
                .to_owned(),
        ),
        Scheme::Https if !connection.ends_tls => Some("it expects plain HTTP, and gets TLS".to_owned()),
        _ => protocol::refusal(manager, sent, connection.ends_tls && sent.wire.is_none()),
    };
    if let Some(why) = refusal {
        return chain.broken(
            LinkKind::FilterChain,
            &connection.filter_chain.get("name").text(),
            why,
        );
    }
    match normalised(manager, &Request { release: Release::of(config.proxy), ..sent.clone() }) {
        // From here on it is only an HTTP request, whatever it came in.
        Ok(request) => Ok(Request { scheme: Scheme::Http, ..request }),
        Err(why) => chain.undecided(LinkKind::RouteConfig, "", why),
    }
}

fn check_timeout(route: &Object<'_>, virtual_service: &str, chain: &mut Chain) -> Step<()> {
    let timeout = forwarding::timeout(&route.get("route").object());
    let Some(timeout) = timeout.filter(|timeout| *timeout < TIGHT_TIMEOUT) else { return Ok(()) };
    let verdict = if timeout <= HOPELESS_TIMEOUT { Verdict::Fail } else { Verdict::Warn };
    let detail = format!(
        "its timeout is only {}, and any slower answer becomes a 504",
        quantity::words(timeout)
    );
    chain.add(LinkKind::Route, &route.get("name").text(), verdict, detail).virtual_service =
        virtual_service.to_owned();
    if verdict == Verdict::Fail { Err(Stop) } else { Ok(()) }
}

/// Of the route's action, its virtual host and its table, the first that has any mirrors counts.
fn note_mirrors(config: &Config<'_>, levels: [&Object<'_>; 3], chain: &mut Chain) {
    let mut mirrors = levels.into_iter().map(|level| {
        let policies = level.get("request_mirror_policies").items();
        let names = policies.chain([level.get("request_mirror_policy")]).map(|p| p.get("cluster"));
        names.filter(|name| name.exists()).map(Json::text).collect::<Vec<_>>()
    });
    for name in mirrors.find(|names| !names.is_empty()).unwrap_or_default() {
        let (verdict, state) = match existence::of_cluster(config.proxy, &name) {
            Existence::Active | Existence::Listed => (Verdict::Pass, "gets a copy"),
            Existence::Warming | Existence::Absent => (Verdict::Warn, "is not active"),
            Existence::Unseen => (Verdict::Unknown, "was not seen"),
        };
        chain.add(LinkKind::Mirror, &name, verdict, state);
    }
}

fn route_config<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    chain: &mut Chain,
) -> Step<Object<'a>> {
    if manager.has("route_config") {
        let table = manager.get("route_config").object();
        chain.pass(LinkKind::RouteConfig, &table.get("name").text(), "inline");
        return Ok(table);
    }
    if !manager.has("rds") {
        return chain.undecided(LinkKind::RouteConfig, "", "cannot evaluate scoped routes");
    }
    let name = manager.get("rds").get("route_config_name").text();
    match config.route_config(&name) {
        Some(table) => {
            // Envoy does not say which table it rejected, so a rejection casts doubt on all.
            let rejection = rejections::of(config.proxy, ConfigType::Rds)
                .filter(|one| one.state != RejectionState::Repaired);
            match rejection.map(|rejection| rejection.explanation) {
                Some(why) => chain.add(
                    LinkKind::RouteConfig,
                    &name,
                    Verdict::Warn,
                    format!("from RDS, and may be out of date: {why}"),
                ),
                None => chain.pass(LinkKind::RouteConfig, &name, "from RDS"),
            };
            Ok(table)
        }
        None if existence::of_table(config.proxy, &name) == Existence::Absent => chain.broken(
            LinkKind::RouteConfig,
            &name,
            "it never came or was rejected; Envoy answers 404",
        ),
        None => {
            let why = format!(
                "it is not among the files; add {}",
                config.where_to_get("/config_dump", "routes")
            );
            chain.undecided(LinkKind::RouteConfig, &name, why)
        }
    }
}
