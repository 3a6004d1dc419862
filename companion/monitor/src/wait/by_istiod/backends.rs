//! The hosts to which an edit has begun to send traffic, or whose endpoints it chooses in a new way.
//! Only those must have an endpoint, because a service that was idle before may stay so.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use xdscope_inspect::formats::json::tree::{items, text};

use crate::hosts::{destinations, host_id, mesh_hosts, referred_to};
use crate::wait::edit::Edit;
use crate::wait::kinds::Role;
use crate::wait::standing::BlindSpot;

pub struct NewBackends {
    ids: BTreeSet<String>,
    /// Why the version before the edit could not be read. They may then not be new.
    doubt: Option<String>,
}

impl NewBackends {
    pub fn of(edit: &Edit, before: &Result<Value>) -> Self {
        let now = reach_of(&edit.stored);
        let old = match before {
            Ok(before) if !before.is_null() => reach_of(before),
            // A service may be older than its pods.
            Ok(_) if edit.object.kind.role == Role::Destination => now.clone(),
            // With no route, the calls for a host go to that host.
            _ => mesh_hosts(&edit.stored).map(|id| (id, String::new())).collect(),
        };
        let ids = now.difference(&old).map(|(id, _)| id.clone()).collect();
        Self { ids, doubt: before.as_ref().err().map(|error| format!("{error:#}")) }
    }

    pub fn surely_has(&self, id: &str) -> bool {
        self.doubt.is_none() && self.ids.contains(id)
    }

    /// `idle` holds the hosts to which some proxy sends traffic, and for which it has no endpoint.
    pub fn blind_spot(&self, edit: &Edit, idle: &BTreeSet<String>) -> Option<BlindSpot> {
        let (host, object) = (self.ids.intersection(idle).next()?, &edit.object);
        let what = format!(
            "whether it is the edit of {object} that leaves {host} with no healthy endpoint"
        );
        Some(BlindSpot { what, why: self.doubt.clone()? })
    }
}

/// The hosts that a route leads to. For a service it is its own, with each setting that chooses
/// among pods: a selector, or a target port that is a name. A Service's selector is left to
/// `stranded`, because a proxy has no endpoints for a headless one.
fn reach_of(object: &Value) -> BTreeSet<(String, String)> {
    let (spec, home) = (&object["spec"], text(&object["metadata"]["namespace"]));
    let own_hosts = items(&spec["hosts"]).map(text);
    let ports = items(&spec["ports"]).filter_map(|port| port["targetPort"].as_str());
    match (text(&object["kind"]), spec.get("workloadSelector")) {
        ("ServiceEntry", Some(selector)) => {
            own_hosts.map(|host| (host_id(host, home), selector.to_string())).collect()
        }
        ("Service", _) => {
            ports.map(|name| (referred_to(&object["metadata"], home), name.to_owned())).collect()
        }
        _ => destinations(object).map(|id| (id, String::new())).collect(),
    }
}
