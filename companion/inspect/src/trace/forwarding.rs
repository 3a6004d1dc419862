//! What a route changes in a request that it sends on. The next proxy's policies see the result.

use std::time::Duration;

use super::quantity::duration;
use super::request::Request;
use crate::formats::json::{Json, Object};
use crate::redact::{Place, hidden};

/// Fields of a route's action that rewrite the request in a way that is not evaluated.
const UNEVALUATED: [(&str, &str); 3] = [
    ("path_rewrite_policy", "a rewrite of the path by a template"),
    ("host_rewrite_header", "a rewrite of the host from a header"),
    ("host_rewrite_path_regex", "a rewrite of the host from the path"),
];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
/// Far more than Envoy takes in a request's head.
const MAX_PATH_BYTES: usize = 1 << 20;

patterns! {
    GROUP = r"\\([0-9])";
}

/// How long a route's action waits for one answer. `None` where it waits for ever.
pub fn timeout(action: &Object<'_>) -> Option<Duration> {
    let whole = duration(action.get("timeout")).unwrap_or(DEFAULT_TIMEOUT);
    let each = duration(action.get("retry_policy").get("per_try_timeout"));
    each.into_iter().chain([whole]).filter(|limit| !limit.is_zero()).min()
}

/// The rewrites of a route or a redirect, each after a semicolon. Only the application knows whether
/// they are right.
pub fn describe(route: &Object<'_>) -> String {
    let kind = if route.has("redirect") { "redirect" } else { "route" };
    let (action, place) = (route.get(kind).object(), Place::default().member(kind, route));
    let regex = action.get("regex_rewrite").object();
    let rewrites = [
        ("the scheme", &action, place, "scheme_redirect"),
        ("the host", &action, place, "host_redirect"),
        ("the host", &action, place, "host_rewrite_literal"),
        ("the path", &action, place, "path_redirect"),
        ("the path's prefix", &action, place, "prefix_rewrite"),
        ("the path by a regex", &regex, place.member("regex_rewrite", &action), "substitution"),
    ];
    let present =
        rewrites.into_iter().filter(|(_, within, _, key)| !within.get(key).text().is_empty());
    let words = present.map(|(what, within, place, key)| {
        format!("; rewrites {what} to {}", place.member(key, within).shown(&within.get(key).text()))
    });
    words.collect()
}

/// `levels` are the route, its virtual host and its table, in the order that Envoy applies them.
pub fn forwarded(mut request: Request, levels: [&Object<'_>; 3]) -> Result<Request, &'static str> {
    let (rule, action) = (levels[0].get("match").object(), levels[0].get("route").object());
    if let Some((_, what)) = UNEVALUATED.iter().find(|(field, _)| action.has(field)) {
        return Err(what);
    }
    levels.into_iter().for_each(|level| change_headers(&mut request, level));
    if action.has("host_rewrite_literal") {
        request.set_header(":authority", &action.get("host_rewrite_literal").text());
    }
    request.set_header(":path", &rewritten(&request, &rule, &action)?);
    request.deadline = request.deadline.into_iter().chain(timeout(&action)).min();
    Ok(request)
}

/// The path and query after the rewrite of a route's action or redirect. `rule` is its match.
pub fn rewritten(
    request: &Request,
    rule: &Object<'_>,
    action: &Object<'_>,
) -> Result<String, &'static str> {
    let target = request.header(":path").unwrap_or_default();
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    if action.has("regex_rewrite") {
        let path = substituted(action.get("regex_rewrite"), path);
        return Ok(path.ok_or("a rewrite of the path by this regular expression")? + query);
    } else if !action.has("prefix_rewrite") {
        return Ok(target);
    }
    let prefix = rule.get("prefix").or(rule.get("path_separated_prefix"));
    // Any other kind of match covers the whole path.
    let matched = if prefix.exists() { prefix.text().len() } else { path.len() };
    let rest = target.get(matched..).unwrap_or_default();
    Ok(format!("{}{rest}", action.get("prefix_rewrite").text()))
}

fn substituted(rewrite: Json<'_>, path: &str) -> Option<String> {
    let pattern = rewrite.get("pattern").get("regex").text();
    let substitution = rewrite.get("substitution").text().replace('$', "$$");
    let may_be_huge = substitution.len().saturating_mul(path.len()) > MAX_PATH_BYTES;
    if pattern.is_empty() || hidden::is_within(rewrite.source()) || may_be_huge {
        return None;
    }
    let substitution = GROUP.replace_all(&substitution, "$${${1}}");
    Some(regex::Regex::new(&pattern).ok()?.replace_all(path, &*substitution).into_owned())
}

fn change_headers(request: &mut Request, level: &Object<'_>) {
    for name in level.get("request_headers_to_remove").items().map(|name| name.text()) {
        request.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(&name));
    }
    for option in level.get("request_headers_to_add").items() {
        let name = option.get("header").get("key").text().to_ascii_lowercase();
        let value = option.get("header").get("value").text();
        let is_present = request.header(&name).is_some();
        match option.get("append_action").text().as_ref() {
            "ADD_IF_ABSENT" if is_present => {}
            "OVERWRITE_IF_EXISTS" if !is_present => {}
            "" if option.get("append").flag() != Some(false) => {
                request.headers.push((name, value.into()))
            }
            _ => request.set_header(&name, &value),
        }
    }
}
