//! Whether a route's parents have accepted it, and whether a Gateway's listeners work.
//!
//! istiod makes no config of a route that its Gateway refuses, so every proxy would seem current.

use anyhow::Result;
use serde_json::Value;
use xdscope_inspect::formats::json::tree::{items, text};

use super::edit::{self, Edit};
use super::kinds::GATEWAY_API;
use super::neighbours::{GRPC_ROUTES, HTTP_ROUTES, Neighbours, SERVICES};
use super::standing::{BlindSpot, Round};
use super::{binding, stranded};
use crate::conditions;
use crate::hosts::{destinations, referred_to};

/// Notes why each of the edited objects is not in force or has put a route out of force, and of
/// which that cannot be told.
pub fn judge(edits: &[Edit], neighbours: &Neighbours<'_>, round: &mut Round) -> Result<()> {
    for edit @ Edit { object, .. } in edits {
        let (place, context) = (Some(object.namespace.as_str()), neighbours.context);
        let stored = || edit::get(object.kind, &object.name, place, context);
        let why = match object.kind.title {
            "VirtualService" => binding::refusal(&edit.stored, neighbours),
            "Gateway" if object.kind.group == GATEWAY_API => match broken_listener(&stored()?) {
                None if is_waypoint(&edit.stored) => dropped_service(edit, neighbours),
                None => dropped_route(edit, neighbours),
                broken => Ok(broken),
            },
            "Gateway" => stranded::routes(edit, neighbours),
            "ReferenceGrant" => dropped_route(edit, neighbours),
            "Service" => stranded::pods(edit, neighbours),
            title if title.ends_with("Route") => Ok(refusal(&stored()?)),
            _ => Ok(None),
        };
        match why {
            Ok(why) => round.refusals.extend(why.map(|why| format!("{object} {why}"))),
            Err(error) => round.blind_spots.push(BlindSpot {
                what: format!("whether {object} is in force"),
                why: format!("{error:#}"),
            }),
        }
    }
    Ok(())
}

/// Whether it is a route that only other controllers have taken, for proxies that are not Istio's.
pub fn is_anothers(Edit { object, .. }: &Edit, context: Option<&str>) -> bool {
    let stored = || edit::get(object.kind, &object.name, Some(&object.namespace), context);
    let is_istios = |parent: &Value| {
        parent["controllerName"].as_str().is_some_and(|one| one.starts_with("istio.io/"))
    };
    object.kind.group == GATEWAY_API
        && stored().is_ok_and(|route| !items(&route["status"]["parents"]).any(is_istios))
}

fn broken_listener(gateway: &Value) -> Option<String> {
    items(&gateway["status"]["listeners"]).find_map(|listener| {
        let is_current =
            |one: &&Value| one["observedGeneration"] == gateway["metadata"]["generation"];
        let complaint = conditions::complaint(items(&listener["conditions"]).filter(is_current))?;
        Some(format!("has a broken listener, {}: {complaint}", listener["name"].as_str()?))
    })
}

fn is_waypoint(gateway: &Value) -> bool {
    items(&gateway["spec"]["listeners"]).any(|listener| listener["protocol"] == "HBONE")
}

fn has_changed_since(condition: &Value, edit: &Edit) -> bool {
    condition["lastTransitionTime"].as_str().and_then(edit::seconds_of) >= Some(edit.time)
}

/// A Service that this waypoint has refused since the edit, or else a route.
fn dropped_service(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let own = format!(r#""{}/{}""#, edit.object.namespace, edit.object.name);
    let is_about_it = |one: &&Value| {
        one["type"] == conditions::WAYPOINT_BOUND
            && text(&one["message"]).contains(&own)
            && has_changed_since(one, edit)
    };
    for service in neighbours.list(SERVICES, None, &[])? {
        let own = items(&service["status"]["conditions"]).filter(is_about_it);
        if let Some(complaint) = conditions::complaint(own) {
            let id = referred_to(&service["metadata"], "");
            return Ok(Some(format!("now refuses Service {id}: {complaint}")));
        }
    }
    dropped_route(edit, neighbours)
}

/// A route that this Gateway has refused or cut off since the edit, or that has lost the use of this
/// grant.
fn dropped_route(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let mut routes = neighbours.list(HTTP_ROUTES, None, &[])?;
    routes.extend(neighbours.list(GRPC_ROUTES, None, &[])?);
    let refused = routes.iter().find_map(|route| {
        let [name, home] =
            ["name", "namespace"].map(|key| route["metadata"][key].as_str().unwrap_or_default());
        let entries = items(&route["status"]["parents"]).filter(|entry| {
            let parent = &entry["parentRef"];
            match edit.object.kind.title {
                "Gateway" => {
                    referred_to(parent, home)
                        == format!("{}.{}", edit.object.name, edit.object.namespace)
                }
                _ => {
                    items(&entry["conditions"]).any(|one| one["reason"] == "RefNotPermitted")
                        && destinations(route)
                            .any(|id| id.rsplit('.').next() == Some(&edit.object.namespace))
                }
            }
        });
        let all = entries.flat_map(|entry| items(&entry["conditions"]));
        let complaint = conditions::complaint(all.filter(|one| has_changed_since(one, edit)))?;
        Some(format!("now refuses {} {name}.{home}: {complaint}", route["kind"].as_str()?))
    });
    Ok(refused.or_else(|| stranded::host(edit, &routes, neighbours)))
}

fn refusal(route: &Value) -> Option<String> {
    let is_weightless = |rule: &Value| {
        items(&rule["backendRefs"]).map(|backend| backend["weight"] == 0).min() == Some(true)
    };
    if items(&route["spec"]["rules"]).any(is_weightless) {
        return Some("has a rule whose backends all have the weight 0, so its calls fail".into());
    }
    items(&route["spec"]["parentRefs"]).find_map(|parent| {
        let is_its = |entry: &&Value| {
            let other = &entry["parentRef"];
            ["name", "sectionName", "port"].iter().all(|key| other[key] == parent[key])
                && (parent["namespace"].is_null() || other["namespace"] == parent["namespace"])
        };
        let entries = items(&route["status"]["parents"]).filter(is_its);
        let all = entries.flat_map(|entry| items(&entry["conditions"]));
        let current: Vec<&Value> = all
            .filter(|one| one["observedGeneration"] == route["metadata"]["generation"])
            .collect();
        let name = format!(
            "{} {}",
            parent["kind"].as_str().unwrap_or("Gateway"),
            parent["name"].as_str()?
        );
        match conditions::complaint(current.iter().copied()) {
            Some(complaint) => Some(format!("is refused by {name}: {complaint}")),
            None if current.is_empty() => {
                Some(format!("has no answer from {name}; check that it exists"))
            }
            None => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_must_give_one_of_its_backends_a_weight() {
        let of = |backends| refusal(&json!({"spec": {"rules": [{"backendRefs": backends}]}}));
        assert!(of(json!([{"weight": 0}])).unwrap().contains("the weight 0"));
        assert_eq!([of(json!([{"weight": 0}, {}])), of(json!([]))], [None, None]);
    }

    #[test]
    fn only_each_parents_word_on_this_generation_counts() {
        let of = |name: &str, generation: u8, status: &str| {
            let condition = json!({"type": "Accepted", "status": status, "reason": "Why", "observedGeneration": generation});
            let parents = json!([{"parentRef": {"name": name}, "conditions": [condition]}]);
            let spec = json!({"parentRefs": [{"name": "edge"}]});
            refusal(
                &json!({"metadata": {"generation": 2}, "spec": spec, "status": {"parents": parents}}),
            )
        };
        assert_eq!(of("edge", 2, "True"), None);
        assert_eq!(
            of("edge", 2, "False").unwrap(),
            "is refused by Gateway edge: Accepted is False: Why"
        );
        for stale in [of("edge", 1, "True"), of("other", 2, "True")] {
            assert!(stale.unwrap().starts_with("has no answer from Gateway edge"));
        }
    }
}
