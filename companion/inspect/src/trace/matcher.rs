//! Envoy's generic matchers: lists and trees that lead from inputs to an action.

use std::cmp::Reverse;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::formats::json::Json;
use crate::judge::matchers::{Match, all, any, not, string_matches, text_matches};
use crate::proxy::index::Filter;
use crate::redact::hidden;

pub const MAX_DEPTH: usize = 32;

/// An input's value, which may be absent, or else what could not be evaluated.
pub type Value = Result<Option<String>, String>;
pub type Inputs<'i> = &'i dyn Fn(&Filter<'_>) -> Value;
type Found<'a> = Result<Option<Json<'a>>, String>;

/// The action that a matcher comes to, if any, or else what could not be evaluated.
pub fn action<'a>(matcher: Json<'a>, inputs: Inputs<'_>) -> Found<'a> {
    search(matcher, inputs, 0)
}

/// A branch whose own matcher finds nothing does not end the search: the next one is tried.
fn search<'a>(matcher: Json<'a>, inputs: Inputs<'_>, depth: usize) -> Found<'a> {
    if depth > MAX_DEPTH {
        return Err(format!("matchers nested past the limit of {MAX_DEPTH}"));
    }
    let outcome = |on_match: Json<'a>| match (on_match.get("action"), on_match.get("matcher")) {
        _ if on_match.get("keep_matching").is_true() => Ok(None),
        (action, _) if action.exists() => Ok(Some(action)),
        (_, inner) if inner.exists() => search(inner, inputs, depth + 1),
        _ => Ok(None),
    };
    for entry in matcher.get("matcher_list").get("matchers").items() {
        if holds(entry.get("predicate"), inputs, depth)?
            && let Some(action) = outcome(entry.get("on_match"))?
        {
            return Ok(Some(action));
        }
    }
    for branch in branches(matcher.get("matcher_tree"), inputs)? {
        if let Some(action) = outcome(branch)? {
            return Ok(Some(action));
        }
    }
    outcome(matcher.get("on_no_match"))
}

/// The branches of a tree that fit its input, the most specific first.
fn branches<'a>(tree: Json<'a>, inputs: Inputs<'_>) -> Result<Vec<Json<'a>>, String> {
    let tree = tree.object();
    if !tree.has("input") {
        return Ok(Vec::new());
    }
    let Some(value) = inputs(&Filter::new(tree.get("input")))? else { return Ok(Vec::new()) };
    let custom = Filter::new(tree.get("custom_match"));
    let mut fitting: Vec<(usize, Json<'a>)> = Vec::new();
    if custom.is("IPMatcher") {
        for entry in custom.settings.get("range_matchers").items() {
            let holding = entry.get("ranges").items().filter_map(|range| holding(range, &value));
            fitting.extend(holding.map(|length| (length.into(), entry)));
        }
    } else if custom.is("ServerNameMatcher") {
        for entry in custom.settings.get("domain_matchers").items() {
            let fits = entry.get("domains").items().filter_map(|d| domain_fit(&d.text(), &value));
            fitting.extend(fits.max().map(|fit| (fit, entry)));
        }
    } else if tree.has("custom_match") {
        return Err(format!("the matcher {}", custom.name));
    }
    fitting.sort_by_key(|(fit, _)| Reverse(*fit));
    // An exclusive range counts only where no narrower one fits.
    let kept = fitting.iter().enumerate();
    let kept = kept.filter(|(rank, (_, entry))| *rank == 0 || !entry.get("exclusive").is_true());
    let mut branches: Vec<_> =
        kept.map(|(_, (fit, entry))| (*fit, entry.get("on_match"))).collect();
    for (field, kind) in [("exact_match_map", "exact"), ("prefix_match_map", "prefix")] {
        for (key, on_match) in tree.get(field).get("map").object().members() {
            if text_matches(kind, key, &value)? {
                branches.push((key.len(), on_match));
            }
        }
    }
    branches.sort_by_key(|(fit, _)| Reverse(*fit));
    // An entry with several ranges that fit is searched once, so that nesting cannot multiply work.
    let mut seen = std::collections::HashSet::new();
    let branches = branches.into_iter().map(|(_, on_match)| on_match);
    Ok(branches.filter(|on_match| seen.insert(on_match.source().as_ptr())).collect())
}

/// The length of a `CidrRange`, if the address is in it.
fn holding(range: Json<'_>, address: &str) -> Option<u8> {
    let length = range.get("prefix_len").number().unwrap_or_default();
    let network = IpNet::new(range.get("address_prefix").text().parse().ok()?, length).ok()?;
    network.contains(&address.parse::<IpAddr>().ok()?).then_some(length)
}

fn domain_fit(domain: &str, name: &str) -> Option<usize> {
    match domain.strip_prefix('*') {
        Some(suffix) => name.ends_with(suffix).then_some(suffix.len()),
        None => (domain == name).then_some(usize::MAX),
    }
}

fn holds(predicate: Json<'_>, inputs: Inputs<'_>, depth: usize) -> Match {
    let predicate = predicate.object();
    let inner = |part| holds(part, inputs, depth + 1);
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
        single_holds(predicate.get("single_predicate"), inputs)
    }
}

fn single_holds(predicate: Json<'_>, inputs: Inputs<'_>) -> Match {
    let Some(value) = inputs(&Filter::new(predicate.get("input")))? else { return Ok(false) };
    let custom = Filter::new(predicate.get("custom_match"));
    if predicate.get("value_match").exists() {
        string_matches(&predicate.get("value_match").object(), &value)
    } else if custom.is("Ip") {
        let mut ranges = custom.settings.get("cidr_ranges").items();
        let is_in = ranges.any(|range| holding(range, &value).is_some());
        Ok(is_in != custom.settings.get("invert_match").is_true())
    } else {
        Err(format!("the matcher {}", custom.name))
    }
}

/// The filter chain that a listener's action names. A snapshot keeps only the action's own name,
/// which control planes set to the same text.
pub fn chain_name(action: Json<'_>) -> String {
    let value = action.get("typed_config").get("value").text();
    if hidden::is_within(&value) { action.get("name").text().into() } else { value.into() }
}
