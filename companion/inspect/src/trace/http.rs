//! From an HTTP connection manager to a route.

use xdscope_core::istio;
use xdscope_core::label_values::ConfigType;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::connection::Connection;
use super::endpoints::Destination;
use super::normalise::{matches_one_by_one, normalised};
use super::rbac::Caller;
use super::request::{Request, Scheme};
use super::{cluster, filters, forwarding, route_match, virtual_host};
use crate::formats::json::{Json, Object};
use crate::judge::rejections::{self, RejectionState};
use crate::judge::routes::existence::{self, Existence};
use crate::judge::routes::{owner, shadow, stand_in};
use crate::proxy::index::istio_source;
use crate::wording::verdict::Verdict;

/// Returns the request as it is sent on, and where to. Nothing is, if Envoy answers it itself.
pub fn follow<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    connection: &Connection<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<(Result<Request, &'static str>, Vec<Destination>)> {
    if request.scheme == Scheme::Tcp {
        let why =
            "the chain expects HTTP, so the route depends on the request; give an http:// target";
        return chain.undecided(LinkKind::RouteConfig, "", why);
    }
    if request.scheme == Scheme::Https && !connection.ends_tls {
        return chain.broken(
            LinkKind::RouteConfig,
            "",
            "the chain expects plain HTTP, and gets TLS",
        );
    }
    let request = match normalised(manager, request) {
        // From here on it is only an HTTP request, whatever it came in.
        Ok(request) => Request {
            scheme: Scheme::Http,
            matched_one_by_one: matches_one_by_one(config),
            ..request
        },
        Err(why) => return chain.undecided(LinkKind::RouteConfig, "", why),
    };
    let table = route_config(config, manager, chain)?;
    let host_json = virtual_host::select(&table, &request, chain)?;
    let host = host_json.object();
    if redirects_to_tls(&host, &request, chain)? {
        return Ok((Ok(request), Vec::new()));
    }
    let (position, route) = route(&table, &host, &request, chain)?;
    note_hidden_route(&table, host_json, position, &request, chain);
    let levels = [&route, &host, &table];
    let caller = Caller { connection, request: &request, manager: Some(manager) };
    filters::pass_http(config, manager, levels, &caller, chain)?;
    if !route.has("route") {
        return Ok((Ok(request), Vec::new()));
    }
    let action = route.get("route").object();
    let destinations = cluster::follow_action(config, &action, &request, chain)?;
    note_mirrors(config, [&action, &host, &table], chain);
    Ok((forwarding::forwarded(request, levels), destinations))
}

fn redirects_to_tls(host: &Object<'_>, request: &Request, chain: &mut Chain) -> Step<bool> {
    match host.get("require_tls").text().as_ref() {
        _ if request.header("x-forwarded-proto").as_deref() == Some("https") => Ok(false),
        "ALL" => {
            chain.pass(LinkKind::Route, "", "the virtual host requires TLS: redirects to https");
            Ok(true)
        }
        "EXTERNAL_ONLY" => {
            chain.undecided(LinkKind::Route, "", "cannot evaluate require_tls EXTERNAL_ONLY")
        }
        _ => Ok(false),
    }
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

/// The first route that matches, and its position, counted from 1.
fn route<'a>(
    table: &Object<'a>,
    host: &Object<'a>,
    request: &Request,
    chain: &mut Chain,
) -> Step<(usize, Object<'a>)> {
    if host.has("matcher") {
        return chain.undecided(
            LinkKind::Route,
            "",
            "cannot evaluate a virtual host's matcher tree",
        );
    }
    let mut tried = 0;
    for route in host.get("routes").items().map(Json::object) {
        tried += 1;
        let (name, rule) = (route.get("name").text(), route.get("match").object());
        match route_match::route_matches(&rule, request, drops_parameters(table)) {
            Ok(false) => continue,
            Ok(true) => {}
            Err(what) => {
                return chain.undecided(
                    LinkKind::Route,
                    &name,
                    format!("#{tried}: cannot evaluate {what}"),
                );
            }
        }
        let Some((verdict, action)) = judge_action(&route, host) else {
            return chain.undecided(
                LinkKind::Route,
                &name,
                "it matches, and leaves the rest to a filter",
            );
        };
        let detail = format!("#{tried}, {}{action}", route_match::describe(&rule));
        chain.add(LinkKind::Route, &name, verdict, detail).virtual_service =
            istio::virtual_service(&istio_source(&route));
        return if verdict == Verdict::Fail { Err(Stop) } else { Ok((tried, route)) };
    }
    chain.broken(LinkKind::Route, "", format!("no route matches (of {tried}); Envoy answers 404"))
}

fn drops_parameters(table: &Object<'_>) -> bool {
    table.get("ignore_path_parameters_in_path_matching").is_true()
}

fn judge_action(route: &Object<'_>, host: &Object<'_>) -> Option<(Verdict, String)> {
    if route.has("route") {
        return Some((Verdict::Pass, String::new()));
    } else if route.has("redirect") {
        return Some((Verdict::Pass, "; redirects".to_owned()));
    }
    let status = route.get("direct_response").get("status").number::<u16>()?;
    let answers = format!("; Envoy itself answers {status}");
    Some(match stand_in::of(route, host) {
        _ if route.get("name").text() == istio::BLACK_HOLE_ROUTE => (
            Verdict::Fail,
            format!("; the host is not in the mesh's registry, so Envoy answers {status}"),
        ),
        Some(stand_in) if stand_in.is_certain => {
            (Verdict::Fail, format!("{answers}, as {}", stand_in.cause))
        }
        Some(stand_in) => (Verdict::Warn, format!("{answers}; {}", stand_in.cause)),
        None => (Verdict::Pass, answers),
    })
}

/// Warns of a later route that was meant for this request, and that no request can reach.
fn note_hidden_route(
    table: &Object<'_>,
    host: Json<'_>,
    taken: usize,
    request: &Request,
    chain: &mut Chain,
) {
    let mut hidden = shadow::hidden(host).into_iter().filter(|hidden| hidden.by_position == taken);
    let meant = hidden.find(|hidden| {
        let rule = hidden.route.get("match").object();
        route_match::route_matches(&rule, request, drops_parameters(table)) == Ok(true)
            && hidden.is_certain
            && !hidden.is_harmless()
    });
    let Some(shadow::Hidden { position, route, .. }) = meant else { return };
    let rule = route_match::describe(&route.get("match").object());
    let owner = owner::of(&route).map(|owner| format!(", of {owner},")).unwrap_or_default();
    let detail = format!(
        "#{position}, {rule}{owner} matches too, but #{taken} takes every request before it"
    );
    chain.add(LinkKind::Route, &route.get("name").text(), Verdict::Warn, detail);
}
