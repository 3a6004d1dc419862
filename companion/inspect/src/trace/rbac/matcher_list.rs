//! RBAC written with Envoy's generic matchers instead of policies, as Envoy Gateway writes it.

use super::caller::{Caller, is_in_range};
use super::policy::MAX_DEPTH;
use crate::formats::json::{Json, Object};
use crate::judge::matchers::{Match, all, any, not, string_matches};
use crate::proxy::index::Filter;

/// The `Action` that a matcher comes to, if any, or else what could not be evaluated.
pub fn action<'a>(
    matcher: Json<'a>,
    caller: &Caller<'_>,
    depth: usize,
) -> Result<Option<Object<'a>>, String> {
    if matcher.get("matcher_tree").exists() || depth > MAX_DEPTH {
        return Err("a matcher tree".to_owned());
    }
    let outcome = |on_match: Json<'a>| match on_match.get("action") {
        chosen if chosen.exists() => Ok(Some(Filter::new(chosen).settings)),
        _ if on_match.get("matcher").exists() => action(on_match.get("matcher"), caller, depth + 1),
        _ => Ok(None),
    };
    for entry in matcher.get("matcher_list").get("matchers").items() {
        if holds(entry.get("predicate"), caller, depth)?
            && let Some(action) = outcome(entry.get("on_match"))?
        {
            return Ok(Some(action));
        }
    }
    outcome(matcher.get("on_no_match"))
}

fn holds(predicate: Json<'_>, caller: &Caller<'_>, depth: usize) -> Match {
    let predicate = predicate.object();
    let inner = |part| holds(part, caller, depth + 1);
    let parts = |list| predicate.get(list).get("predicate").items().map(inner);
    if depth > MAX_DEPTH {
        Err(format!("predicates nested past the limit of {MAX_DEPTH}"))
    } else if predicate.has("and_matcher") {
        all(parts("and_matcher"))
    } else if predicate.has("or_matcher") {
        any(parts("or_matcher"))
    } else if predicate.has("not_matcher") {
        not(inner(predicate.get("not_matcher")))
    } else {
        single_holds(&predicate.get("single_predicate").object(), caller)
    }
}

fn single_holds(predicate: &Object<'_>, caller: &Caller<'_>) -> Match {
    let input = Filter::new(predicate.get("input"));
    let (value_rule, custom) =
        (predicate.get("value_match"), Filter::new(predicate.get("custom_match")));
    let address = if input.is("SourceIPInput") {
        Some(caller.remote_address())
    } else {
        input.is("DirectSourceIPInput").then(|| caller.direct_address())
    };
    match address {
        Some(address) if custom.is("Ip") => {
            let ranges = custom.settings.get("cidr_ranges").items();
            any(ranges.map(|range| is_in_range(address.clone(), range)))
        }
        _ if !value_rule.exists() => Err(format!("the matcher {}", custom.name)),
        Some(address) => string_matches(&value_rule.object(), &address?.to_string()),
        None if input.is("UriSanInput") => caller.identity_matches(value_rule),
        None if input.is("HttpRequestHeaderMatchInput") => {
            let value = caller.request.header(&input.settings.get("header_name").text());
            value.map_or(Ok(false), |value| string_matches(&value_rule.object(), &value))
        }
        None => Err(format!("the input {}", input.name)),
    }
}
