//! What an edit has cut off: the pods of a Service or of a route, or the VirtualServices of a Gateway.
//!
//! All leave valid config, so every proxy would seem current. A Service may have no pod in this
//! cluster on purpose, and a shared Gateway may have had a stray route for months. So only what
//! the version before the edit still reached counts, unless that version cannot be read.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use xdscope_console::names;
use xdscope_core::istio::namespace_of_host;
use xdscope_inspect::formats::json::tree::{items, text};

use super::binding;
use super::edit::Edit;
use super::neighbours::{
    GATEWAYS, GRPC_ROUTES, HTTP_ROUTES, Neighbours, PODS, SERVICES, VIRTUAL_SERVICES,
    WORKLOAD_ENTRIES,
};

/// A Service with no selector gets its endpoints in some other way.
fn selects_nothing(service: &Value, neighbours: &Neighbours<'_>) -> Result<bool> {
    let Some(labels) = service["spec"]["selector"].as_object() else { return Ok(false) };
    let pairs = labels.iter().map(|(key, value)| format!("{key}={}", text(value)));
    let (selector, place) =
        (Vec::from_iter(pairs).join(","), service["metadata"]["namespace"].as_str());
    // The API server does not select by the labels in a WorkloadEntry's spec.
    let has_the_labels = |entry: &Value| {
        labels.iter().all(|(key, value)| {
            [&entry["spec"], &entry["metadata"]].iter().any(|it| it["labels"][key] == *value)
        })
    };
    Ok(neighbours.list(PODS, place, &[("labelSelector", &selector)])?.is_empty()
        && !neighbours.list(WORKLOAD_ENTRIES, place, &[])?.iter().any(has_the_labels))
}

pub fn pods(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let is_stranded = selects_nothing(&edit.stored, neighbours)?
        && match neighbours.version_before(edit, SERVICES) {
            Some(before) => !before.is_null() && !selects_nothing(&before, neighbours)?,
            None => true,
        };
    Ok(is_stranded
        .then(|| "selects no pod, so every call to it fails; correct its selector".into()))
}

/// A Service with no pod, to which an edit of a route has begun to send traffic.
pub fn backend(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let kind = match edit.object.kind.title {
        "VirtualService" => VIRTUAL_SERVICES,
        "HTTPRoute" => HTTP_ROUTES,
        "GRPCRoute" => GRPC_ROUTES,
        _ => return Ok(None),
    };
    // A route may be older than its pods, and one that leads to an idle Service may stay as it is.
    let Some(before) = neighbours.version_before(edit, kind).filter(|it| !it.is_null()) else {
        return Ok(None);
    };
    for (name, home) in backends(&edit.stored).difference(&backends(&before)) {
        let only = format!("metadata.name={name}");
        for service in neighbours.list(SERVICES, Some(home), &[("fieldSelector", &only)])? {
            if selects_nothing(&service, neighbours)? {
                return Ok(Some(format!(
                    "now sends traffic to Service {name}.{home}, which has no pod; start its pods first"
                )));
            }
        }
    }
    Ok(None)
}

/// The name and namespace of each Service that gets a share of the route's traffic.
fn backends(route: &Value) -> BTreeSet<(String, String)> {
    let (spec, own) = (&route["spec"], text(&route["metadata"]["namespace"]));
    let referred = items(&spec["rules"]).flat_map(|rule| items(&rule["backendRefs"]));
    let referred = referred.filter(|one| one["weight"] != 0 && one["kind"] == "Service");
    let referred =
        referred.map(|one| (text(&one["name"]), one["namespace"].as_str().unwrap_or(own)));
    let rules = ["http", "tcp", "tls"].into_iter().flat_map(|key| items(&spec[key]));
    let shares = rules.flat_map(|rule| {
        let is_alone = rule["route"][1].is_null();
        items(&rule["route"]).filter(move |one| is_alone || one["weight"].as_u64() > Some(0))
    });
    let named = shares.map(|one| text(&one["destination"]["host"])).filter_map(|host| {
        let name = host.split('.').next()?;
        Some((name, if name == host { own } else { namespace_of_host(host)? }))
    });
    let valid = |(name, home)| Some((names::object_name(name).ok()?, names::namespace(home).ok()?));
    referred.chain(named).filter_map(valid).collect()
}

pub fn routes(edit: &Edit, neighbours: &Neighbours<'_>) -> Result<Option<String>> {
    let own = (edit.object.namespace.as_str(), edit.object.name.as_str());
    let mut unserved = neighbours.list(VIRTUAL_SERVICES, None, &[])?;
    unserved.retain(|route| {
        binding::gateways_of(route).any(|one| one == own) && !binding::serves(&edit.stored, route)
    });
    if !unserved.is_empty()
        && let Some(before) = neighbours.version_before(edit, GATEWAYS)
    {
        unserved.retain(|route| binding::serves(&before, route));
    }
    Ok(unserved.first().map(|lost| {
        let [name, home] = ["name", "namespace"].map(|key| text(&lost["metadata"][key]));
        format!(
            "has no server left for VirtualService {name}.{home}; correct its servers, or unbind that"
        )
    }))
}
