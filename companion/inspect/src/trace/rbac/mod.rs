//! Envoy's RBAC filters, which Istio makes from AuthorizationPolicies.

mod caller;
mod near_miss;
mod policy;

use std::collections::{BTreeMap, BTreeSet};

pub use caller::Caller;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::matcher;
use crate::formats::json::{Json, Object};
use crate::proxy::index::Filter;
use crate::wording::verdict::Verdict;

const POLICIES_NAMED: usize = 5;
/// How Istio starts the names of rules that only pick requests for an external authorizer.
const EXTERNAL_AUTHORIZER_RULES: &str = "istio-ext-authz";

enum Decision {
    /// By the named rule, or because no DENY rule matches.
    Allowed(Option<String>),
    DeniedBy(String),
    /// No ALLOW rule matches, of those named.
    NotAllowed(Vec<String>),
    /// The named rule would decide, and needs what could not be evaluated.
    Undecided {
        rule: String,
        needs: String,
    },
}

/// Part of a refusal's detail, where the cause may lie in how the caller connected.
pub const NO_IDENTITY: &str = ", and without mutual TLS a caller has no identity";

/// Adds what one filter decides. A filter with no rules lets everything pass, and adds nothing.
pub fn evaluate(settings: &Object<'_>, caller: &Caller<'_>, chain: &mut Chain) -> Step<()> {
    let enforced = decide(settings.get("rules"), settings.get("matcher"), caller);
    let effect =
        if caller.manager.is_some() { "Envoy answers 403" } else { "Envoy closes the connection" };
    let lacks_identity =
        !caller.connection.ends_tls && settings.get("rules").mentions("authenticated");
    let hint = if lacks_identity { NO_IDENTITY } else { "" };
    let mut nearest = None;
    let (verdict, rules, detail) = match enforced {
        None => return note_dry_run(settings, caller, chain),
        Some(Decision::Allowed(None)) => {
            (Verdict::Pass, Vec::new(), "no DENY rule matches".to_owned())
        }
        Some(Decision::Allowed(Some(rule))) => (Verdict::Pass, vec![rule], "allows it".to_owned()),
        Some(Decision::DeniedBy(rule)) => {
            (Verdict::Fail, vec![rule], format!("denies it{hint}; {effect}"))
        }
        Some(Decision::NotAllowed(rules)) => {
            let near = near_miss::of(&settings.get("rules").get("policies").object(), caller);
            let words = near.as_ref().map(|(rule, wants)| {
                let name = authorization_policy(rule).unwrap_or_else(|| rule.clone());
                format!("; the nearest, {name}, wants {wants}")
            });
            nearest = near.map(|(rule, _)| rule);
            let words = words.unwrap_or_default();
            (Verdict::Fail, rules, format!("no ALLOW rule matches{hint}; {effect}{words}"))
        }
        Some(Decision::Undecided { rule, needs }) => {
            (Verdict::Unknown, vec![rule], format!("cannot evaluate {needs}"))
        }
    };
    add(verdict, &rules, detail, chain);
    let behind = nearest.as_ref().or(rules.first()).and_then(|rule| authorization_policy(rule));
    if let Some((link, policy)) =
        chain.links.last_mut().zip(behind).filter(|_| verdict == Verdict::Fail)
    {
        link.object = format!("AuthorizationPolicy {policy}");
    }
    match verdict {
        Verdict::Fail => return Err(Stop),
        // Where the request would go if it is allowed is still worth showing.
        Verdict::Unknown => chain.leave_undecided(),
        _ => {}
    }
    note_dry_run(settings, caller, chain)
}

/// Of a filter with which Istio picks requests for an external authorizer: the policy that picks
/// this one, if any does. `None` for any other filter, and where that cannot be told.
pub fn picks_for_authorizer(settings: &Object<'_>, caller: &Caller<'_>) -> Option<Option<String>> {
    let rules =
        Some(settings.get("shadow_rules")).filter(|it| it.mentions(EXTERNAL_AUTHORIZER_RULES))?;
    match decide(rules, Json::default(), caller)? {
        Decision::DeniedBy(rule) => Some(Some(authorization_policy(&rule).unwrap_or(rule))),
        Decision::Allowed(None) => Some(None),
        _ => None,
    }
}

fn note_dry_run(settings: &Object<'_>, caller: &Caller<'_>, chain: &mut Chain) -> Step<()> {
    let rules = match decide(settings.get("shadow_rules"), settings.get("shadow_matcher"), caller) {
        Some(Decision::DeniedBy(rule)) => vec![rule],
        Some(Decision::NotAllowed(rules)) => rules,
        _ => return Ok(()),
    };
    if !rules.iter().any(|rule| rule.starts_with(EXTERNAL_AUTHORIZER_RULES)) {
        add(
            Verdict::Pass,
            &rules,
            "a dry run, which would refuse it if enforced".to_owned(),
            chain,
        );
    }
    Ok(())
}

fn decide(rules: Json<'_>, matcher: Json<'_>, caller: &Caller<'_>) -> Option<Decision> {
    if matcher.exists() {
        return Some(match matcher::action(matcher, &|input| caller.input(input)) {
            Err(needs) => Decision::Undecided { rule: String::new(), needs },
            Ok(None) => Decision::NotAllowed(Vec::new()),
            Ok(Some(action)) => {
                let action = Filter::new(action).settings;
                let name = action.get("name").text().into_owned();
                if action.get("action").text() == "DENY" {
                    Decision::DeniedBy(name)
                } else {
                    Decision::Allowed(Some(name))
                }
            }
        });
    }
    let action = rules.get("action").text();
    if !rules.exists() || action == "LOG" {
        return None;
    }
    // Envoy tries the policies in the order of their names, and reports the first that matches.
    let policies = rules.get("policies").object();
    let policies: BTreeMap<&str, Json<'_>> = policies.members().collect();
    let mut undecided = None;
    for (name, policy) in &policies {
        let rule = (*name).to_owned();
        match policy::matches(&policy.object(), caller) {
            Ok(true) if action == "DENY" => return Some(Decision::DeniedBy(rule)),
            Ok(true) => return Some(Decision::Allowed(Some(rule))),
            Ok(false) => {}
            Err(needs) => undecided = undecided.or(Some(Decision::Undecided { rule, needs })),
        }
    }
    undecided.or(Some(match action == "DENY" {
        true => Decision::Allowed(None),
        false => Decision::NotAllowed(policies.into_keys().map(str::to_owned).collect()),
    }))
}

fn add(verdict: Verdict, rules: &[String], detail: String, chain: &mut Chain) {
    let policies: BTreeSet<String> =
        rules.iter().filter_map(|rule| authorization_policy(rule)).collect();
    let name = match rules {
        [only] => only.clone(),
        _ if policies.is_empty() => list(rules.iter()),
        _ => String::new(),
    };
    chain.add(LinkKind::Authorization, &name, verdict, detail).authorization_policy =
        list(policies.iter());
}

fn list<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = names.len().saturating_sub(POLICIES_NAMED);
    let named = names.take(POLICIES_NAMED).map(String::as_str).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// `name.namespace`, out of a rule that Istio named `ns[NAMESPACE]-policy[NAME]-rule[N]`.
fn authorization_policy(rule: &str) -> Option<String> {
    let (namespace, rest) = rule.split_once("ns[")?.1.split_once("]-policy[")?;
    Some(format!("{}.{namespace}", rest.split_once(']')?.0))
}
