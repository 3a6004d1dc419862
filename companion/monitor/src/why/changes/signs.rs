//! Counts what speaks for an edit and against it, apart from its kind and its time.

use std::cell::LazyCell;

use serde_json::Value;
use xdscope_inspect::fetch::ISTIO_CONTAINER;

use super::aspects::{Aspect, Fit};
use super::difference::Difference;
use super::edits::{Action, Edit};
use crate::hosts::host_id;
use crate::why::finding::Finding;
use crate::why::objects::{Object, Store};

/// The kind of an object on the path, and what its status says is wrong.
pub type Complaint = (&'static str, String);

pub fn is_of(pod: &Object, owner: &Object) -> bool {
    pod.namespace() == owner.namespace() && pod.belongs_to(owner.name())
}

fn is_at_caller(finding: &Finding) -> bool {
    let own = [Aspect::Listening, Aspect::Routing, Aspect::Cluster, Aspect::Endpoints];
    finding.aspects.iter().all(|one| own.contains(one))
}

/// Whether the edit sent the failing service's requests to pods that did not get them before. It then
/// explains whatever those pods do with them.
pub fn brought_servers_in(edit: &Edit, finding: &Finding, store: &Store) -> bool {
    let (after, path) = (&edit.object, &finding.path);
    // Only routes need this, and most edits are of pods.
    let reached = LazyCell::new(|| finding.reached(store));
    let leads_there = |route: &Object| route.destinations().any(|id| reached.contains(&id));
    let is_new = match (after.kind.family(), edit.action, &edit.before) {
        ("Service" | "ServiceEntry", _, Some(before)) => {
            after.hosts().any(|id| path.hosts.contains(&id))
                && path
                    .servers
                    .iter()
                    .any(|pod| after.is_served_by(pod) && !before.is_served_by(pod))
        }
        ("VirtualService" | "Route", Action::Edited, Some(before)) => {
            leads_there(after) && !leads_there(before)
        }
        // With no route, a service's calls went to its own pods.
        ("VirtualService" | "Route", Action::Created, _) => {
            let mut others = path.hosts.difference(&reached);
            leads_there(after) && others.any(|id| after.takes_mesh_calls_to(id))
        }
        _ => false,
    };
    is_new && !is_at_caller(finding)
}

/// Counts signs for the edit, less those against it. `None` if the object is not on the path.
pub fn by_place(edit: &Edit, finding: &Finding, store: &Store) -> Option<f64> {
    let (path, object) = (&finding.path, &edit.object);
    let on_path: Vec<bool> = edit.versions().map(|version| path.has(version, store)).collect();
    // A gateway serves the routes of every namespace that binds to it, so any can have lost a request.
    let is_bound = path.is_from_gateway
        && ["Route", "VirtualService"].contains(&object.kind.family())
        && finding.aspects.iter().any(|one| [Aspect::Listening, Aspect::Routing].contains(one));
    let is_abroad =
        !path.namespaces.contains(object.namespace()) && !path.names(object) && !is_bound;
    // Another Service on the same pods bears only on how their sidecars take connections.
    let is_at_caller = is_at_caller(finding);
    let is_neighbour = object.kind.title == "Service"
        && !path.hosts.contains(&object.id())
        && path.servers.iter().any(|pod| object.is_served_by(pod));
    let has_sidecar =
        path.servers.iter().any(|pod| pod.containers().any(|it| it == ISTIO_CONTAINER));
    // Another host's Gateway on the same pods can only clash with this one's over a port.
    let is_for_other_hosts =
        object.kind.family() == "Gateway" && !edit.versions().any(|it| path.is_taken_by(it));
    // One caller's own pods cannot be why the others fail.
    let is_own = |pod: &Object| is_of(pod, object);
    let is_one_callers = finding.is_shared
        && object.kind.acts_as() == "Workload"
        && path.caller.iter().any(is_own)
        && !path.servers.iter().any(is_own);
    // A request that finds no route or cluster gets nowhere near the server's pods.
    let is_out_of_reach = object.kind.acts_as() == "Workload"
        && is_at_caller
        && !finding.aspects.contains(&Aspect::Endpoints)
        && !finding.deciding().is_inbound()
        && path.servers.iter().any(is_own)
        && !path.caller.iter().any(is_own);
    let is_foreign = is_abroad
        || (is_neighbour && (is_at_caller || !has_sidecar))
        || is_one_callers
        || is_out_of_reach;
    let signs = match (edit.action, on_path.as_slice()) {
        (Action::Deleted, _) if object.kind.is_only_labelled() && finding.emptied.is_none() => {
            return None;
        }
        // All that is known of it is that the traffic went by it.
        _ if object.version() == 0 => 1.0,
        (Action::Created | Action::Deleted, [true]) | (_, [true, false] | [false, true]) => 1.0,
        _ if on_path.contains(&true) || path.names(object) => 0.0,
        (Action::Edited, [false]) if path.may_have_lost(object, store) => 0.0,
        _ => return None,
    };
    Some(if is_foreign {
        signs - 2.0
    } else {
        signs - f64::from(is_neighbour || is_for_other_hosts)
    })
}

/// A status may put the blame on another kind, as a route does on a missing ReferenceGrant.
pub fn is_blamed(kind: &str, complaints: &[Complaint]) -> bool {
    complaints.iter().any(|(of, complaint)| {
        let mut words = complaint.split(|c: char| !c.is_alphanumeric());
        *of != kind && words.any(|word| word.eq_ignore_ascii_case(kind))
    })
}

/// The signs from the broken link, the statuses on the path, and the values that it changed.
pub fn by_content(
    edit: &Edit,
    difference: Option<&Difference>,
    fit: Fit,
    finding: &Finding,
    complaints: &[Complaint],
) -> f64 {
    let (object, kind) = (&edit.object, edit.object.kind.title);
    let mut at_the_break = finding.culprits();
    let is_at_the_break = at_the_break.any(|(title, id)| title == kind && id == object.id());
    let edited = difference.filter(|_| edit.action == Action::Edited);
    let words = finding.words();
    let is_mentioned = |value: &Value| {
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        words.contains(&text)
            || (text.contains('.') && words.contains(&host_id(&text, object.namespace())))
    };
    let mut values =
        edited.iter().flat_map(|fields| &fields.0).flat_map(|f| f.removed.iter().chain(&f.added));
    let only_adds = edited.is_some_and(Difference::only_adds);
    let count = |signs: &[bool]| signs.iter().filter(|sign| **sign).count() as f64;
    // The object at the break may have been edited in a field that has nothing to do with it.
    let doubt = if is_at_the_break && fit != Fit::Direct { 0.5 } else { 0.0 };
    count(&[is_at_the_break, is_blamed(kind, complaints), !only_adds && values.any(is_mentioned)])
        - count(&[only_adds, difference.is_none()])
        - doubt
}
