//! Which of a virtual host's routes takes the request, and whether Envoy answers it itself.

use xdscope_core::istio;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::request::Request;
use super::{forwarding, redirect, route_match, route_miss};
use crate::formats::json::{Json, Object};
use crate::judge::routes::{owner, shadow, stand_in};
use crate::proxy::index::istio_source;
use crate::wording::verdict::Verdict;

/// `sent` is the request before the connection manager changed it.
pub fn redirects_to_tls(
    host: &Object<'_>,
    sent: &Request,
    request: &Request,
    chain: &mut Chain,
) -> Step<bool> {
    let (verdict, detail) = match host.get("require_tls").text().as_ref() {
        _ if request.header("x-forwarded-proto").as_deref() == Some("https") => return Ok(false),
        "ALL" if request.is_grpc() => {
            (Verdict::Fail, "the virtual host requires TLS, and gRPC follows no redirect")
        }
        "ALL" => match redirect::loops_behind_a_balancer(sent, request) {
            Some(why) => (Verdict::Fail, why),
            None => (Verdict::Pass, "the virtual host requires TLS: redirects to https"),
        },
        "EXTERNAL_ONLY" => {
            return chain.undecided(
                LinkKind::Route,
                "",
                "cannot evaluate require_tls EXTERNAL_ONLY",
            );
        }
        _ => return Ok(false),
    };
    chain.add(LinkKind::Route, "", verdict, detail);
    if verdict == Verdict::Fail { Err(Stop) } else { Ok(true) }
}

pub fn select<'a>(
    table: &Object<'a>,
    host_json: Json<'a>,
    sent: &Request,
    request: &Request,
    chain: &mut Chain,
) -> Step<Object<'a>> {
    let host = host_json.object();
    let (position, route) = first_match(table, &host, request, chain)?;
    note_hidden_route(table, host_json, position, request, chain);
    if !route.has("redirect") {
        return Ok(route);
    }
    let route_of =
        |next: &Request| Some(first_match(table, &host, next, &mut Chain::default()).ok()?.1);
    let behind_a_balancer = redirect::loops_behind_a_balancer(sent, request);
    let why = match behind_a_balancer.filter(|_| redirect::is_to_https(&route)) {
        Some(why) if !route.get("redirect").get("host_redirect").exists() => why,
        _ if request.is_grpc() => "it redirects, and gRPC follows no redirect",
        _ if redirect::loops(&route, request, route_of) => {
            "it redirects in a loop: the new URL is redirected again, without end"
        }
        _ => return Ok(route),
    };
    chain.fail(LinkKind::Route, &route.get("name").text(), why).virtual_service =
        istio::virtual_service(&istio_source(&route));
    Err(Stop)
}

/// The first route that matches, and its position, counted from 1.
fn first_match<'a>(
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
    let (route, near) = route_miss::nearest(host, request).unzip();
    let near = near.map(|near| format!("; {near}")).unwrap_or_default();
    let why = format!("no route matches (of {tried}), so Envoy answers 404{near}");
    let owner = route.and_then(|route| owner::of(&route));
    let link = chain.fail(LinkKind::Route, "", why);
    (link.object, link.near) = (owner.as_ref().map(ToString::to_string).unwrap_or_default(), owner);
    Err(Stop)
}

fn drops_parameters(table: &Object<'_>) -> bool {
    table.get("ignore_path_parameters_in_path_matching").is_true()
}

fn judge_action(route: &Object<'_>, host: &Object<'_>) -> Option<(Verdict, String)> {
    if route.has("route") {
        return Some((Verdict::Pass, forwarding::describe(route)));
    } else if route.has("redirect") {
        return Some((Verdict::Pass, format!("; redirects{}", forwarding::describe(route))));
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
        Some(stand_in) => (Verdict::Fail, format!("{answers}; {}", stand_in.cause)),
        None if status >= 400 => (Verdict::Fail, format!("{answers}, as the route asks")),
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
