//! Compares a proxy's listeners, route tables and clusters with those that istiod would send.

use std::collections::HashMap;

use xdscope_core::coverage::Document;
use xdscope_xds::printing::reprint;

use super::unapplied::{Unapplied, UnappliedState, config_type};
use crate::diff::{Edit, Identities, compare_resource};
use crate::fetch::istiod::ProxyStatus;
use crate::formats::agent_log::Event;
use crate::formats::json::Json;
use crate::judge::rejections;
use crate::judge::routes::owner;
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind, ResourceState};

/// Extensions are left out, because the agent rewrites them on their way. Endpoints change too
/// often. For both, istiod's last error is all there is to go by.
pub const KINDS: [ResourceKind; 3] =
    [ResourceKind::Listener, ResourceKind::RouteConfig, ResourceKind::Cluster];

/// Only a whole dump shows that the proxy lacks a resource.
pub fn is_comparable(evidence: &Proxy) -> bool {
    let documents = [Document::Listeners, Document::Routes, Document::Clusters];
    documents.iter().all(|document| evidence.has_whole(*document))
}

/// Nearly all resources are plainly equal. Only the others are parsed and printed anew, which
/// removes what differs merely in how istiod and Envoy write it.
fn difference(kind: ResourceKind, bodies: [Json<'_>; 2]) -> Option<Edit> {
    let compare = |bodies: [Json<'_>; 2]| compare_resource(kind, bodies, &Identities::default());
    let edit = compare(bodies)?;
    let [Ok(running), Ok(wanted)] = bodies.map(|body| serde_json::from_str(body.source())) else {
        return Some(edit);
    };
    let type_url = bodies[1].get("@type").text();
    let [running, wanted] = [running, wanted].map(|body| reprint(&type_url, &body).to_string());
    compare([Json::new(&running), Json::new(&wanted)])
}

pub struct Versions<'a> {
    pub proxy: &'a Proxy,
    /// What istiod would send.
    pub wanted: &'a Index,
    pub status: Option<&'a ProxyStatus>,
    /// Whether a second look will clear whatever was only late.
    pub is_seen_twice: bool,
}

impl<'a> Versions<'a> {
    pub fn unapplied(&self, kind: ResourceKind) -> Vec<Unapplied> {
        let (mut accepted, mut found) = (self.accepted(kind), Vec::new());
        let explanations = self.explanations(kind);
        for wanted in self.wanted.active(kind) {
            let bodies = [accepted.remove(wanted.name).unwrap_or_default(), wanted.body];
            let Some(edit) = difference(kind, bodies) else { continue };
            let reason = explanations.get(wanted.name).or(explanations.get("")).cloned();
            // A push of something else must not excuse a resource that is known to be rejected.
            let standing = match self.is_seen_twice && explanations.contains_key(wanted.name) {
                true => UnappliedState::Refused,
                false => self.standing(kind, reason.is_some()),
            };
            let field = edit.fields.into_iter().next().map(|field| field.path);
            let bare = Unapplied::new(kind, wanted.name, standing);
            let objects = owner::distinct(&edit.objects).cloned().collect();
            found.push(Unapplied { objects, reason, field, ..bare });
        }
        // A route table or an extension lingers while its listener drains. istioctl's lists, which
        // come with no bootstrap, do not say which resources are static.
        let is_withdrawn = matches!(kind, ResourceKind::Listener | ResourceKind::Cluster);
        if is_withdrawn && self.proxy.bootstrap().is_some() {
            let mut left_over: Vec<&str> = accepted.into_keys().collect();
            left_over.sort_unstable();
            let standing = if self.is_in_flight(kind) {
                UnappliedState::InFlight
            } else {
                UnappliedState::Undelivered
            };
            found.extend(left_over.into_iter().map(|name| Unapplied::new(kind, name, standing)));
        }
        found
    }

    /// The latest version of each resource that the proxy accepted over xDS, serving or warming.
    fn accepted(&self, kind: ResourceKind) -> HashMap<&'a str, Json<'a>> {
        let refused: Vec<&str> = rejections::half_applied(self.proxy).map(|c| &*c.name).collect();
        let in_state = |state| self.proxy.index().all(kind).filter(move |one| one.state == state);
        let warming = in_state(ResourceState::Warming).filter(|one| !refused.contains(&one.name));
        in_state(ResourceState::Active).chain(warming).map(|one| (one.name, one.body)).collect()
    }

    /// Envoy's reasons by resource. Under the empty name is the latest, for those that were held
    /// back by the same update. istiod forgets a reason at the next push; the log does not.
    fn explanations(&self, kind: ResourceKind) -> HashMap<String, String> {
        let log = self.proxy.log.as_ref();
        let logged = log.map_or(&[][..], |log| log.all(Event::Rejected(config_type(kind))));
        let logged = logged.iter().filter(|entry| entry.at >= self.proxy.started);
        let last_error = self.status.and_then(|status| status.error(config_type(kind)));
        let dumped = rejections::listeners(self.proxy).filter(|_| kind == ResourceKind::Listener);
        let oldest_first = (logged.map(|entry| (entry.subject.clone(), entry.text.clone())))
            .chain(last_error.map(|error| (error.resource.clone(), error.reason.clone())))
            .chain(dumped.into_iter().flatten().map(|(name, why)| (name.to_owned(), why)));
        oldest_first.flat_map(|(name, why)| [(String::new(), why.clone()), (name, why)]).collect()
    }

    fn is_in_flight(&self, kind: ResourceKind) -> bool {
        self.status.is_some_and(|status| status.in_flight.contains(&config_type(kind)))
    }

    fn standing(&self, kind: ResourceKind, has_reason: bool) -> UnappliedState {
        let rejections = match kind {
            ResourceKind::Listener => self.proxy.stat("listener_manager.lds.update_rejected"),
            ResourceKind::Cluster => self.proxy.stat("cluster_manager.cds.update_rejected"),
            // A stock proxy has no counter for the other types. istiod sends all of their resources
            // in each push, so a rejection that stands is its last error.
            _ => self.status.and_then(|status| status.last_push).map(|_| 0),
        };
        if self.is_in_flight(kind) {
            UnappliedState::InFlight
        } else if rejections == Some(0) && !has_reason {
            UnappliedState::Undelivered
        } else {
            UnappliedState::Refused
        }
    }
}
