//! The route that comes nearest to a request that none matches, and why it does not match.

use std::cmp::Reverse;

use super::request::Request;
use super::route_match::{self, PATH_RULES, header_matches, path_matches, query_matches};
use crate::formats::json::{Json, Object};
use crate::judge::matchers::literal_start;
use crate::judge::routes::owner;

/// The nearest of a virtual host's routes, and the words that tell of it.
pub fn nearest<'a>(host: &Object<'a>, request: &Request) -> Option<(Object<'a>, String)> {
    let target = request.header(":path").unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    let routes = host.get("routes").items().map(Json::object).zip(1..);
    let measured = routes.map(|(route, position): (_, usize)| {
        let rule = route.get("match").object();
        let by_path = path_miss(&rule, path, request);
        let others = other_misses(&rule, query, request);
        let shared = by_path.as_ref().map_or(usize::MAX, |(shared, _)| *shared);
        let why = by_path.map(|(_, why)| why.to_owned()).or(others.first().cloned());
        ((Reverse(shared), others.len()), route, position, why)
    });
    let (_, route, position, why) = measured.min_by_key(|(rank, ..)| *rank)?;
    let rule = route_match::describe(&route.get("match").object());
    let owner = owner::of(&route).map(|owner| format!(", of {owner}")).unwrap_or_default();
    let why = why.map(|why| format!(": {why}")).unwrap_or_default();
    Some((route, format!("the nearest is #{position}, {rule}{owner}{why}")))
}

/// How many bytes the path shares with the rule's, and why it still does not match.
fn path_miss(rule: &Object<'_>, path: &str, request: &Request) -> Option<(usize, &'static str)> {
    if path_matches(rule, path, request) != Ok(false) {
        return None;
    }
    let kind = PATH_RULES.into_iter().find(|key| rule.has(key))?;
    let text = rule.get(kind).get("regex").or(rule.get(kind)).text();
    let is_regex = kind.ends_with("regex");
    let wanted = if is_regex { literal_start(&text) } else { &text };
    let pairs = wanted.bytes().zip(path.bytes());
    let shared = pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let why = match kind {
        _ if shared < wanted.len() => "the path differs",
        _ if is_regex => "a regular expression must match the whole path",
        _ if !path.starts_with(wanted) => "the path differs in case",
        "path_separated_prefix" => "it matches whole segments only",
        _ => "it matches that exact path only",
    };
    Some((shared, why))
}

fn other_misses(rule: &Object<'_>, query: &str, request: &Request) -> Vec<String> {
    let by_each_value = request.release.routes_by_each_value();
    let headers = rule.get("headers").items().map(Json::object);
    let headers = headers.filter(|it| header_matches(it, request, by_each_value) == Ok(false));
    let headers = headers.map(|header| {
        let name = header.get("name").text();
        match request.header(&name) {
            Some(_) => format!("the header {name} has another value"),
            None => format!("the request lacks the header {name}"),
        }
    });
    let parameters = rule.get("query_parameters").items().map(Json::object);
    let parameters = (parameters.filter(|it| query_matches(it, query) == Ok(false)))
        .map(|it| format!("the query parameter {} does not match", it.get("name").text()));
    let grpc = (rule.has("grpc") && !request.is_grpc()).then(|| "it takes only gRPC".to_owned());
    headers.chain(parameters).chain(grpc).collect()
}
