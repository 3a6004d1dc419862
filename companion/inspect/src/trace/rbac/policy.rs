//! The permissions and principals of one RBAC policy.

use super::caller::{Caller, is_in_range};
use crate::formats::json::{Json, Object, camel_case};
use crate::judge::matchers::{Match, all, any, not, string_matches, text_matches};
use crate::redact::hidden;
use crate::trace::route_match::header_matches;

pub const MAX_DEPTH: usize = 32;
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
fn holds(rule: Json<'_>, caller: &Caller<'_>, depth: usize) -> Match {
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
        "header" if caller.manager.is_some() => header_matches(&value.object(), caller.request),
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
    let is_claim = filter.ends_with("jwt_authn")
        || (filter == "istio_authn" && rule.get("path").mentions("request.auth"));
    match (is_claim, caller.may_carry_a_token()) {
        (true, false) => Ok(rule.get("invert").is_true()),
        (true, true) => Err("the claims of the request's token".to_owned()),
        (false, _) => Err(format!("metadata that {filter} sets")),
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
