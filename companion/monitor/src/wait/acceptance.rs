//! Whether a Gateway API route's parents have accepted it.
//!
//! istiod makes no config of a route that its Gateway refuses, so every proxy would seem current.

use anyhow::Result;
use serde_json::Value;

use super::edit::{self, Edit};
use crate::conditions;

/// Why each of the edited routes is not in force.
pub fn refusals(edits: &[Edit], context: Option<&str>) -> Result<Vec<String>> {
    let mut refusals = Vec::new();
    for object in
        edits.iter().map(|edit| &edit.object).filter(|one| one.kind.title.ends_with("Route"))
    {
        let stored = edit::get(object.kind, &object.name, Some(&object.namespace), context)?;
        refusals.extend(refusal(&stored).map(|why| format!("{object} {why}")));
    }
    Ok(refusals)
}

fn refusal(route: &Value) -> Option<String> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    items(&route["spec"]["parentRefs"]).iter().find_map(|parent| {
        let is_its = |entry: &Value| {
            let other = &entry["parentRef"];
            ["name", "sectionName", "port"].iter().all(|key| other[key] == parent[key])
                && (parent["namespace"].is_null() || other["namespace"] == parent["namespace"])
        };
        let entries = items(&route["status"]["parents"]).into_iter().filter(is_its);
        let all = entries.flat_map(|entry| items(&entry["conditions"]));
        let current: Vec<Value> = all
            .filter(|one| one["observedGeneration"] == route["metadata"]["generation"])
            .collect();
        let name = format!(
            "{} {}",
            parent["kind"].as_str().unwrap_or("Gateway"),
            parent["name"].as_str()?
        );
        match conditions::complaint(&current) {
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
