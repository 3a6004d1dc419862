//! Puts together all that istiod's answers show to be amiss.

use super::config::{self, Versions};
use super::secrets;
use super::unapplied::{Unapplied, UnappliedState, kind_of};
use crate::diff::objects_within;
use crate::fetch::istiod::{Answers, LastError};
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind};

pub fn unapplied(evidence: &Proxy, answers: &Answers) -> Vec<Unapplied> {
    let status = answers.status.as_ref();
    let config = answers.config.as_ref().filter(|_| config::is_comparable(evidence));
    let mut found = secrets::refused(evidence, status);
    if let Some(config) = config {
        let wanted = &Index::of_dumps(std::slice::from_ref(config));
        let is_seen_twice = answers.confirmed.is_some();
        let versions = Versions { proxy: evidence, wanted, status, is_seen_twice };
        found.extend(secrets::gone(evidence, wanted));
        found.extend(config::KINDS.into_iter().flat_map(|kind| versions.unapplied(kind)));
    }
    // Where the proxy runs just what istiod would send, an error is about something withdrawn.
    let is_judged = |kind| match kind {
        ResourceKind::Secret => evidence.lists(kind),
        _ => config.is_some() && config::KINDS.contains(&kind),
    };
    for error in status.iter().flat_map(|status| &status.errors) {
        let kind = kind_of(error.config_type).filter(|kind| !is_judged(*kind));
        found.extend(kind.map(|kind| from_error(kind, error, evidence.index())));
    }
    if let Some(confirmed) = &answers.confirmed {
        for fleeting in found.iter_mut().filter(|one| !confirmed.contains(&one.key())) {
            fleeting.standing = UnappliedState::InFlight;
        }
    }
    found
}

/// The version that the proxy still runs is the only clue to the object behind the new one. A
/// route table has too many objects for that to help.
fn from_error(kind: ResourceKind, error: &LastError, running: &Index) -> Unapplied {
    let cluster = running.get(kind, &error.resource).filter(|_| kind == ResourceKind::Cluster);
    Unapplied {
        objects: cluster.map(|cluster| objects_within(cluster.body)).unwrap_or_default(),
        reason: Some(error.reason.clone()),
        ..Unapplied::new(kind, &error.resource, UnappliedState::Refused)
    }
}
