//! What an edit has cut off: the pods of a Service, or the routes of a Gateway.
//!
//! Both leave valid config, so every proxy would seem current. A Service may have no pod in this
//! cluster on purpose, and a shared Gateway may have had a stray route for months. So only what
//! the version before the edit still reached counts, unless that version cannot be read.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Map, Value};
use xdscope_inspect::formats::json::tree::{items, text};

use super::binding;
use super::edit::Edit;
use super::neighbours::{Neighbours, PODS, VIRTUAL_SERVICES, WORKLOAD_ENTRIES};
use crate::hosts::{covers, referred_to};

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

/// A host's requests go only to the most specific listener on their port, so a new one with no
/// route takes them from a route that stays accepted. `routes` are all of the Gateway API's.
pub fn host(edit: &Edit, routes: &[Value], neighbours: &Neighbours<'_>) -> Option<String> {
    let mut lost = cut_off(&edit.stored, routes);
    if !lost.is_empty()
        && let Ok(before) = neighbours.version_before(edit)
    {
        let earlier = cut_off(&before, routes);
        lost.retain(|way| !before.is_null() && !earlier.contains(way));
    }
    let (name, port) = lost.first()?;
    Some(format!("gives {name}:{port} to a listener with no route for it; attach its route there"))
}

/// Each host and port for which some listener has a route, and the most specific one has none.
fn cut_off<'a>(gateway: &Value, routes: &'a [Value]) -> BTreeSet<(&'a str, u64)> {
    let own = referred_to(&gateway["metadata"], "");
    let names_at = |listener: &Value| -> BTreeSet<&str> {
        let attached = routes.iter().filter(|route| {
            items(&route["spec"]["parentRefs"]).any(|parent| {
                [&Value::Null, &listener["name"]].contains(&&parent["sectionName"])
                    && referred_to(parent, text(&route["metadata"]["namespace"])) == own
            })
        });
        let lists = attached.map(|route| &route["spec"]["hostnames"]);
        lists.flat_map(|all| items(all).map(text).chain(all[0].is_null().then_some("*"))).collect()
    };
    let listeners = items(&gateway["spec"]["listeners"]).map(|it| {
        (it["hostname"].as_str().unwrap_or("*"), it["port"].as_u64().unwrap_or(0), names_at(it))
    });
    let listeners: Vec<_> = listeners.collect();
    let mut lost = BTreeSet::new();
    for (pattern, port, names) in &listeners {
        for name in names.iter().filter(|name| covers(pattern, name)) {
            let takers = listeners.iter().filter(|it| it.1 == *port && covers(it.0, name));
            let best = takers.max_by_key(|(own, ..)| (own == name, own.len()));
            let has_route = |all: &BTreeSet<&str>| {
                all.contains(name) || all.range("*".."+").any(|wildcard| covers(wildcard, name))
            };
            lost.extend(best.filter(|(.., all)| !has_route(all)).map(|_| (*name, *port)));
        }
    }
    lost
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_host_is_cut_off_by_a_closer_listener_on_its_port_unless_a_route_is_there_too() {
        let route = |section: Value| {
            let parents = json!([{"name": "edge", "sectionName": section}]);
            json!({"spec": {"parentRefs": parents, "hostnames": ["api.example.com"]}})
        };
        for (port, sections, is_lost) in [
            (80, json!(["all"]), true),
            (81, json!(["all"]), false),
            (80, json!([null]), false),
            (80, json!(["all", "api"]), false),
        ] {
            let listeners = json!([
                {"name": "all", "port": 80, "hostname": "*.example.com"},
                {"name": "api", "port": port, "hostname": "api.example.com"},
            ]);
            let gateway = json!({"metadata": {"name": "edge"}, "spec": {"listeners": listeners}});
            let routes: Vec<_> = items(&sections).cloned().map(route).collect();
            assert_eq!(!cut_off(&gateway, &routes).is_empty(), is_lost, "{port} {sections}");
        }
    }
}
