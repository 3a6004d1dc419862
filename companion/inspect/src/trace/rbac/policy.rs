//! The permissions and principals of one RBAC policy.

use serde_json::Value;

use super::caller::{Caller, is_in_range};
use crate::formats::json::{Json, Object, camel_case};
use crate::judge::matchers::{Match, all, any, not, string_matches, text_matches};
use crate::redact::hidden;
use crate::trace::matcher::MAX_DEPTH;
use crate::trace::route_match::header_matches;

/// Where Istio keeps the caller's identity for a connection that came through a tunnel.
const PEER_IDENTITY_KEY: &str = "io.istio.peer_principal";

pub fn matches(policy: &Object<'_>, caller: &Caller<'_>) -> Match {
    let any_of = |list| any(policy.get(list).items().map(|rule| holds(rule, caller, 0)));
    let has_condition = policy.has("condition") || policy.has("checked_condition");
    let condition = if has_condition { Err("a CEL condition".to_owned()) } else { Ok(true) };
    all([any_of("permissions"), any_of("principals"), condition].into_iter())
}

/// Evaluates a `Permission` or a `Principal`. Each has one field, and where the two share a
/// field's name they share its meaning.
pub fn holds(rule: Json<'_>, caller: &Caller<'_>, depth: usize) -> Match {
    let rule = rule.object();
    let Some((field, value)) = rule.members().find(|(_, value)| value.exists()) else {
        return Err("an empty rule".to_owned());
    };
    if depth > MAX_DEPTH {
        return Err(format!("rules nested past the limit of {MAX_DEPTH}"));
    }
    let inner = |rule| holds(rule, caller, depth + 1);
    let parts = || value.get("rules").or(value.get("ids")).items().map(inner);
    let port = u32::from(caller.request.port);
    match &*camel_case(field) {
        "any" => Ok(true),
        "andRules" | "andIds" => all(parts()),
        "orRules" | "orIds" => any(parts()),
        "notRule" | "notId" => not(inner(value)),
        "header" if caller.manager.is_some() => {
            let by_each_value = caller.request.release.authorizes_by_each_value();
            header_matches(&value.object(), caller.request, by_each_value)
        }
        "urlPath" => {
            let rule = value.get("path").object();
            caller.path().map_or(Ok(false), |path| string_matches(&rule, &path))
        }
        "uriTemplate" => {
            let template = value.get("typed_config").get("path_template").text();
            caller.path().map_or(Ok(false), |path| template_matches(&template, &path))
        }
        "destinationIp" => is_in_range(caller.destination_address(), value),
        "destinationPort" => Ok(value.number() == Some(port)),
        "destinationPortRange" => {
            let [start, end] = ["start", "end"].map(|key| value.get(key).number().unwrap_or(0));
            Ok((start..end).contains(&port))
        }
        "requestedServerName" => string_matches(&value.object(), caller.server_name()?),
        "authenticated" if !caller.connection.ends_tls => Ok(false),
        "authenticated" => caller.identity_matches(value.get("principal_name")),
        "filterState" if value.get("key").text() == PEER_IDENTITY_KEY => {
            caller.identity_matches(value.get("string_match"))
        }
        "sourceIp" | "directRemoteIp" => is_in_range(caller.direct_address(), value),
        "remoteIp" => is_in_range(caller.remote_address(), value),
        "metadata" => metadata_matches(value, caller),
        "sourcedMetadata" if !value.get("metadata_source").exists() => {
            metadata_matches(value.get("metadata_matcher"), caller)
        }
        _ => Err(format!("a rule on {field}")),
    }
}

/// Only filters know the metadata that they set, but a request with no token has no claims.
fn metadata_matches(rule: Json<'_>, caller: &Caller<'_>) -> Match {
    let filter = rule.get("filter").text();
    if let Some(claims) = caller.claims.filter(|_| filter.ends_with("jwt_authn")) {
        if hidden::is_within(rule.get("path").source()) {
            return Err(hidden::OBSTACLE.to_owned());
        }
        let mut keys = rule.get("path").items().map(|segment| segment.get("key").text());
        let payload = keys.next().and_then(|key| claims.get(&*key));
        let claim = keys.fold(payload, |value, key| value?.get(&*key));
        return Ok(claim_matches(rule.get("value"), claim, 0)? != rule.get("invert").is_true());
    }
    let is_claim = filter.ends_with("jwt_authn")
        || (filter == "istio_authn" && rule.get("path").mentions("request.auth"));
    match (is_claim, caller.may_carry_a_token()) {
        (true, false) => Ok(rule.get("invert").is_true()),
        (true, true) => Err("the claims of the request's token".to_owned()),
        (false, _) => Err(format!("metadata that {filter} sets")),
    }
}

/// Evaluates a `ValueMatcher`.
fn claim_matches(rule: Json<'_>, claim: Option<&Value>, depth: usize) -> Match {
    let rule = rule.object();
    let Some((field, wanted)) = rule.members().next().filter(|_| depth <= MAX_DEPTH) else {
        return Err("this test of a claim".to_owned());
    };
    match (&*camel_case(field), claim) {
        ("orMatch", _) => {
            any(wanted.get("value_matchers").items().map(|it| claim_matches(it, claim, depth + 1)))
        }
        ("presentMatch", _) => Ok(wanted.is_true() && claim.is_some()),
        ("stringMatch", Some(Value::String(text))) => string_matches(&wanted.object(), text),
        ("boolMatch", Some(Value::Bool(flag))) => Ok(wanted.flag() == Some(*flag)),
        ("listMatch", Some(Value::Array(items))) => {
            any(items.iter().map(|it| claim_matches(wanted.get("one_of"), Some(it), depth + 1)))
        }
        ("nullMatch", Some(Value::Null)) => Ok(true),
        ("doubleMatch", Some(Value::Number(_))) => Err("a claim that is a number".to_owned()),
        _ => Ok(false),
    }
}

/// In a template `*` stands for one segment and `**` for any number of them.
fn template_matches(template: &str, path: &str) -> Match {
    if template.contains('{') {
        return Err("a path template with variables".to_owned());
    }
    if hidden::is_within(template) || hidden::is_within(path) {
        let start = template.split('*').next().unwrap_or_default();
        return all([text_matches("prefix", start, path), Err(hidden::OBSTACLE.into())].into_iter());
    }
    let pattern = regex::escape(template).replace(r"\*\*", ".*").replace(r"\*", "[^/]+");
    let regex = regex::Regex::new(&format!(r"\A{pattern}\z"));
    Ok(regex.map_err(|_| "a path template of this length")?.is_match(path))
}
