//! Which ALLOW rule comes nearest to a request that none allows, and what it lacks.

use super::caller::Caller;
use super::policy;
use crate::formats::json::{Json, Object, camel_case};
use crate::redact::Place;
use crate::trace::matcher::MAX_DEPTH;
use crate::trace::nearest::distance;

/// The gap of a condition that cannot be measured in characters.
const FAR: usize = 100;
/// What a rule wants that is meant to allow nothing, and so is near to no request.
const NOTHING: &str = "no request at all";
const MISSES_SHOWN: usize = 2;

/// One condition that the request does not meet.
struct Miss {
    gap: usize,
    words: String,
}

fn rank(misses: &[Miss]) -> (usize, usize) {
    (misses.len(), misses.iter().map(|miss| miss.gap).sum())
}

/// The rule's name, and what it wants.
pub fn of(policies: &Object<'_>, caller: &Caller<'_>) -> Option<(String, String)> {
    let measured = policies.members().map(|(name, policy)| {
        let lists = ["principals", "permissions"].into_iter();
        let misses = lists.flat_map(|list| best(policy.get(list), caller, 0));
        (name, misses.collect::<Vec<_>>())
    });
    let (name, misses) = measured
        .filter(|it| !it.1.is_empty() && it.1.iter().all(|miss| miss.words != NOTHING))
        .min_by_key(|it| rank(&it.1))?;
    let words: Vec<_> = misses.into_iter().take(MISSES_SHOWN).map(|miss| miss.words).collect();
    Some((name.to_owned(), words.join(", and ")))
}

/// Of rules of which one is enough, what the nearest lacks.
fn best(rules: Json<'_>, caller: &Caller<'_>, depth: usize) -> Vec<Miss> {
    let each = rules.items().map(|rule| misses(rule, caller, depth + 1));
    each.min_by_key(|misses| rank(misses)).unwrap_or_default()
}

fn misses(rule: Json<'_>, caller: &Caller<'_>, depth: usize) -> Vec<Miss> {
    let object = rule.object();
    let Some((field, value)) = object.members().next().filter(|_| depth <= MAX_DEPTH) else {
        return Vec::new();
    };
    let parts = value.get("rules").or(value.get("ids"));
    match &*camel_case(field) {
        "andRules" | "andIds" => {
            parts.items().flat_map(|it| misses(it, caller, depth + 1)).collect()
        }
        "orRules" | "orIds" => best(parts, caller, depth),
        _ if policy::holds(rule, caller, depth) != Ok(false) => Vec::new(),
        field => vec![describe(field, value, caller)],
    }
}

/// Only names and paths are quoted, since a header or a claim may hold a secret.
fn describe(field: &str, value: Json<'_>, caller: &Caller<'_>) -> Miss {
    let far = |words: String| Miss { gap: FAR, words };
    let compared = |noun: &str, matcher: Json<'_>, place: Place, own: &str| {
        let matcher = matcher.object();
        let (kind, text) = matcher.members().next().unwrap_or_default();
        let text = text.get("regex").or(text).text();
        let kind = if kind == "exact" { String::new() } else { format!("by {kind} ") };
        Miss { gap: distance(&text, own), words: format!("{noun} {kind}{}", place.shown(&text)) }
    };
    match field {
        "authenticated" | "filterState" => {
            let own = caller.identity().ok().flatten().filter(|own| !own.is_empty());
            let matcher = value.get("principal_name").or(value.get("string_match"));
            let mut miss =
                compared("the identity", matcher, Place::of_name(), own.unwrap_or_default());
            miss.words.extend(own.map(|own| format!(", not {}", Place::of_name().shown(own))));
            miss
        }
        "urlPath" => {
            let place = Place::of_route_match().member("path", &Object::default());
            compared("the path", value.get("path"), place, &caller.path().unwrap_or_default())
        }
        "header" => match &*value.get("name").text() {
            name @ (":method" | ":authority") if value.get("string_match").exists() => {
                let own = caller.request.header(name).unwrap_or_default();
                let noun = if name == ":method" { "the method" } else { "the host" };
                compared(noun, value.get("string_match"), Place::of_name(), &own)
            }
            name => far(format!("another value of the header {name}")),
        },
        "metadata" | "sourcedMetadata" => {
            let path = value.get("metadata_matcher").or(value).get("path").items().skip(1);
            let keys: Vec<_> =
                path.map(|it| Place::of_name().shown(&it.get("key").text())).collect();
            match caller.claims.is_some_and(|claims| !claims.is_empty()) {
                true => far(format!("another value of the token's claim {}", keys.join("."))),
                false => far(format!("a token with the claim {}", keys.join("."))),
            }
        }
        "destinationPort" => far(format!("port {}", value.number::<u16>().unwrap_or_default())),
        "sourceIp" | "directRemoteIp" | "remoteIp" => {
            let length = value.get("prefix_len").number::<u8>().unwrap_or_default();
            far(format!("a caller in {}/{length}", value.get("address_prefix").text()))
        }
        "notRule" | "notId" if value.get("any").is_true() => far(NOTHING.to_owned()),
        "notRule" | "notId" => far("a request that it does not exclude".to_owned()),
        other => far(format!("another {other}")),
    }
}
