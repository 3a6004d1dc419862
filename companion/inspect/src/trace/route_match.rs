//! Envoy's route, header and query matchers.

use super::normalise::without_parameters;
use super::quantity;
use super::release::either;
use super::request::Request;
use crate::formats::json::{Json, Object, camel_case};
use crate::judge::matchers::{Match, all, fold, regex_matches, string_matches, text_matches};
use crate::redact::{Place, hidden};

pub const PATH_RULES: [&str; 6] =
    ["prefix", "path", "safe_regex", "regex", "path_separated_prefix", "connect_matcher"];
const OTHER_RULES: [&str; 5] =
    ["case_sensitive", "headers", "query_parameters", "grpc", "runtime_fraction"];
/// Prefixes of headers that Envoy or a filter sets, with values that depend on the moment.
const SET_BY_ENVOY: [&str; 6] = [
    "x-request-id",
    "x-forwarded-for",
    "x-forwarded-client-cert",
    "x-envoy-",
    "x-b3-",
    "traceparent",
];

pub fn route_matches(rule: &Object<'_>, request: &Request, drops_parameters: bool) -> Match {
    let target = request.header(":path").unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    let by_path = match drops_parameters {
        false => Some(path_matches(rule, path, request)),
        true => either(request.release.knows_segment_parameters(), |by_segment| {
            path_matches(rule, &without_parameters(path, by_segment), request)
        }),
    };
    let foreign = rule.key_outside(&[&PATH_RULES[..], &OTHER_RULES].concat());
    let fixed = [
        by_path.unwrap_or_else(|| Err("a `;` in the path: Envoy versions differ".to_owned())),
        foreign.map_or(Ok(true), |key| Err(key.to_owned())),
        Ok(!rule.has("grpc") || request.is_grpc()),
        fraction_matches(rule.get("runtime_fraction")),
    ];
    let by_each_value = request.release.routes_by_each_value();
    let headers = rule.get("headers").items();
    let headers = headers.map(|header| header_matches(&header.object(), request, by_each_value));
    let parameters =
        rule.get("query_parameters").items().map(|p| query_matches(&p.object(), query));
    all(fixed.into_iter().chain(headers).chain(parameters))
}

/// Header values are left out: one may be a token.
pub fn describe(rule: &Object<'_>) -> String {
    let path = PATH_RULES.into_iter().filter(|key| rule.has(key)).map(|key| {
        let (value, place) = (rule.get(key), Place::of_route_match().member(key, rule));
        format!("{key} {}", place.shown(&value.get("regex").or(value).text())).trim_end().to_owned()
    });
    let named = [("headers", "header"), ("query_parameters", "query")].into_iter().flat_map(
        |(key, word)| {
            rule.get(key).items().map(move |m| format!("{word} {}", m.get("name").text()))
        },
    );
    path.chain(named).collect::<Vec<_>>().join(", ")
}

pub fn path_matches(rule: &Object<'_>, path: &str, request: &Request) -> Match {
    let is_connect = request.header(":method").as_deref() == Some("CONNECT");
    let ignores_case = rule.get("case_sensitive").flag() == Some(false);
    let folded = fold(path, ignores_case);
    let Some(kind) = PATH_RULES.into_iter().find(|key| rule.has(key)) else {
        return Err("this kind of path match".to_owned());
    };
    let wanted = fold(&rule.get(kind).text(), ignores_case);
    match kind {
        "connect_matcher" => Ok(is_connect),
        _ if is_connect => Ok(false),
        "prefix" => text_matches("prefix", &wanted, &folded),
        "path" => text_matches("exact", &wanted, &folded),
        "path_separated_prefix" => text_matches("prefix", &(wanted + "/"), &(folded + "/")),
        _ => regex_matches(rule.get(kind), path),
    }
}

fn fraction_matches(fraction: Json<'_>) -> Match {
    match quantity::share(fraction.get("default_value")) {
        _ if !fraction.exists() => Ok(true),
        _ if !fraction.get("runtime_key").text().is_empty() => {
            Err("runtime_fraction: a runtime key can change it".to_owned())
        }
        ..=0.0 => Ok(false),
        1.0.. => Ok(true),
        _ => Err("runtime_fraction: it is left to chance".to_owned()),
    }
}

/// `by_each_value` says whether a repeated header's values are tested one by one, if that is known.
pub fn header_matches(rule: &Object<'_>, request: &Request, by_each_value: Option<bool>) -> Match {
    let name = rule.get("name").text().to_ascii_lowercase();
    let value = request.header(&name);
    if value.is_none() && SET_BY_ENVOY.iter().any(|prefix| name.starts_with(prefix)) {
        return Err(format!("header {name}, which Envoy sets; give its value with -H"));
    }
    let inverts = rule.get("invert_match").is_true();
    let value = value.or(rule.get("treat_missing_header_as_empty").is_true().then(String::new));
    let general = ["name", "invert_match", "treat_missing_header_as_empty", "present_match"];
    let Some(key) = rule.key_outside(&general) else {
        let wants_present = rule.get("present_match").flag().unwrap_or(true);
        return Ok((value.is_some() == wants_present) != inverts);
    };
    // A missing header fails a test of its value, inverted or not.
    let Some(value) = value else { return Ok(false) };
    let joined = value_matches(rule, key, &value)?;
    let values = request.values(&name);
    let each: Result<Vec<bool>, _> =
        values.iter().map(|one| value_matches(rule, key, one)).collect();
    let any = if values.len() > 1 { each?.contains(&true) } else { joined };
    match by_each_value {
        None if any != joined => Err(format!("the repeated header {name}: Envoy versions differ")),
        Some(true) => Ok(any != inverts),
        _ => Ok(joined != inverts),
    }
}

/// Applies the test that a header matcher holds under `key`.
fn value_matches(rule: &Object<'_>, key: &str, value: &str) -> Match {
    let argument = rule.get(key);
    let text = argument.text();
    Ok(match camel_case(key).trim_end_matches("Match") {
        "string" => string_matches(&argument.object(), value)?,
        "exact" | "value" if !rule.has("regex") => {
            text.is_empty() || text_matches("exact", &text, value)?
        }
        kind @ ("prefix" | "suffix" | "contains") => text_matches(kind, &text, value)?,
        "safeRegex" => regex_matches(argument, value)?,
        "regex" if !text.is_empty() => regex_matches(argument, value)?,
        "range" if hidden::is_within(value) => return Err(hidden::OBSTACLE.to_owned()),
        "range" => {
            let [start, end] =
                ["start", "end"].map(|k| argument.get(k).number::<i64>().unwrap_or(0));
            value.parse().is_ok_and(|number| (start..end).contains(&number))
        }
        _ => return Err(format!("{key} on a header")),
    })
}

/// Only a parameter's first value counts, and it is not percent-decoded.
pub fn query_matches(rule: &Object<'_>, query: &str) -> Match {
    if let Some(key) = rule.key_outside(&["name", "string_match", "present_match"]) {
        return Err(format!("{key} on a query parameter"));
    }
    if hidden::is_within(query) {
        return Err(hidden::OBSTACLE.to_owned());
    }
    let name = rule.get("name").text();
    let mut parameters = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    match (parameters.find(|(key, _)| *key == name), rule.get("present_match").flag()) {
        (found, Some(wants_present)) => Ok(found.is_some() == wants_present),
        (Some((_, value)), None) if rule.has("string_match") => {
            value_matches(rule, "string_match", value)
        }
        (found, None) => Ok(found.is_some()),
    }
}
