//! What an edit has cut off: the pods of a Service, or the VirtualServices of a Gateway.
//!
//! Both leave valid config, so every proxy would seem current. A Service may have no pod in this
//! cluster on purpose, and a shared Gateway may have had a stray route for months. So only what
//! the version before the edit still reached counts, unless that version cannot be read.

use anyhow::Result;
use serde_json::{Map, Value};
use xdscope_inspect::formats::json::tree::text;

use super::binding;
use super::edit::Edit;
use super::neighbours::{Neighbours, PODS, VIRTUAL_SERVICES, WORKLOAD_ENTRIES};

fn has_pod(
    labels: &Map<String, Value>,
    place: Option<&str>,
    neighbours: &Neighbours<'_>,
) -> Result<bool> {
    let pairs = labels.iter().map(|(key, value)| format!("{key}={}", text(value)));
    let selector = Vec::from_iter(pairs).join(",");
    Ok(!neighbours.list(PODS, place, &[("labelSelector", &selector)])?.is_empty())
}

/// A Service with no selector gets its endpoints in some other way.
fn selects_nothing(service: &Value, neighbours: &Neighbours<'_>) -> Result<bool> {
    let Some(labels) = service["spec"]["selector"].as_object() else { return Ok(false) };
    let place = service["metadata"]["namespace"].as_str();
    // The API server does not select by the labels in a WorkloadEntry's spec.
    let has_the_labels = |entry: &Value| {
        labels.iter().all(|(key, value)| {
            [&entry["spec"], &entry["metadata"]].iter().any(|it| it["labels"][key] == *value)
        })
    };
    Ok(!has_pod(labels, place, neighbours)?
        && !neighbours.list(WORKLOAD_ENTRIES, place, &[])?.iter().any(has_the_labels))
}

pub fn pods(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let is_stranded = selects_nothing(&edit.stored, neighbours)?
        && match neighbours.version_before(edit) {
            Ok(before) => !before.is_null() && !selects_nothing(&before, neighbours)?,
            Err(_) => true,
        };
    Ok(is_stranded
        .then(|| "selects no pod, so every call to it fails; correct its selector".into()))
}

pub fn routes(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let own = (edit.object.namespace.as_str(), edit.object.name.as_str());
    let runs = |gateway: &Value| match gateway["spec"]["selector"].as_object() {
        Some(labels) => has_pod(labels, None, neighbours),
        None => Ok(true),
    };
    let mut unserved = neighbours.list(VIRTUAL_SERVICES, None, &[])?;
    unserved.retain(|route| binding::gateways_of(route).any(|one| one == own));
    if !unserved.is_empty() && runs(&edit.stored)? {
        unserved.retain(|route| !binding::serves(&edit.stored, route));
    }
    if !unserved.is_empty()
        && let Ok(before) = neighbours.version_before(edit)
    {
        let ran = runs(&before)?;
        unserved.retain(|route| ran && binding::serves(&before, route));
    }
    Ok(unserved.first().map(|lost| {
        let [name, home] = ["name", "namespace"].map(|key| text(&lost["metadata"][key]));
        format!(
            "has no server left for VirtualService {name}.{home}; correct its selector and servers, or unbind that"
        )
    }))
}
