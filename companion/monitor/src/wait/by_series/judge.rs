//! Decides from the series alone where each proxy stands.
//!
//! A proxy has the edit when the object's fingerprint changed there after it, or is the one that a
//! replica changed to. Silence proves nothing: a push that is held up looks like one that is not
//! needed.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Evidence, Seen};
use crate::api::ProxyName;
use crate::wait::edit::CLOCK_TOLERANCE;
use crate::wait::standing::{Standing, Standings};

struct Judge<'a> {
    evidence: &'a Evidence,
    edited_at: f64,
    stale_after: f64,
    /// For each set of replicas, the fingerprints that some of them have changed to.
    new_versions: BTreeMap<ProxyName, BTreeSet<u64>>,
    /// The fingerprints that some proxy had at the edit and has left.
    old_versions: BTreeSet<u64>,
}

/// Times are Unix seconds, and `stale_after` is the age of a heartbeat that is too old.
pub fn judge(evidence: &Evidence, edited_at: f64, stale_after: f64) -> Standings {
    let (new_versions, old_versions) = Default::default();
    let mut judge = Judge { evidence, edited_at, stale_after, new_versions, old_versions };
    for (name, seen) in &evidence.proxies {
        if judge.has_changed(seen) && judge.blindness(seen).is_none() {
            judge.new_versions.entry(name.replica_set()).or_default().extend(seen.fingerprint);
            judge.old_versions.extend(seen.fingerprint_at_edit.filter(|print| *print > 0));
        }
    }
    evidence.proxies.iter().map(|(name, seen)| (name.clone(), judge.standing(name, seen))).collect()
}

impl Judge<'_> {
    /// A new watcher dates an object by whatever holds it, so a later time alone is no change.
    fn has_changed(&self, seen: &Seen) -> bool {
        let is_later = seen.changed_at.is_some_and(|at| at >= self.edited_at);
        match (seen.fingerprint_at_edit, seen.fingerprint) {
            (_, None) => false,
            (Some(1..), Some(0)) => true,
            (before, now) => seen.was_watched_at_edit && before != now && is_later,
        }
    }

    fn standing(&self, name: &ProxyName, seen: &Seen) -> Standing {
        let of_replicas = self.new_versions.get(&name.replica_set());
        let runs_object = seen.fingerprint.max(seen.fingerprint_at_edit) > Some(0);
        let is_concerned = runs_object || of_replicas.is_some();
        if !is_concerned && seen.heard_at.is_none() && !seen.scrape_fails && !seen.is_absent {
            return Standing::Unwatched;
        }
        let is_new = |print| of_replicas.is_some_and(|new| new.contains(&print));
        let reason = match (self.blindness(seen), &seen.obstacle, seen.fingerprint) {
            (Some(blindness), ..) => blindness,
            (_, Some(obstacle), _) => obstacle,
            (.., Some(print)) if self.old_versions.contains(&print) => {
                "still runs a version that other proxies have left"
            }
            (.., Some(print)) if is_new(print) && self.awaits_istiods_counters(seen) => {
                "has changed, and istiod's counters have yet to show that it rejected nothing"
            }
            (.., Some(0)) if is_new(0) => return Standing::Removed,
            (.., Some(print)) if is_new(print) => return Standing::Current,
            _ if of_replicas.is_some() => "does not run the version that its replicas do",
            _ if runs_object => {
                "shows no change: either the edit was rejected, or it changes nothing, or it has \
                 not come yet"
            }
            _ => "shows no sign of the object, and only istiod could tell whether it should",
        };
        if is_concerned {
            Standing::Straggler(reason.into())
        } else {
            Standing::Unknown(reason.into())
        }
    }

    /// Why the proxy's series cannot be believed.
    fn blindness(&self, seen: &Seen) -> Option<&'static str> {
        Some(match seen.heard_at.map(|at| self.evidence.now - at) {
            None if seen.scrape_fails => "cannot be scraped",
            None => "does not run xdscope",
            Some(age) if age > self.stale_after => "is stale: it has no recent heartbeat",
            Some(age) if age < -CLOCK_TOLERANCE => "is in a hot restart, or its clock is ahead",
            Some(_) if !seen.fingerprints_known => "cannot read its config",
            Some(_) => return None,
        })
    }

    /// A rejection that came with the change shows only in istiod's next scrape.
    fn awaits_istiods_counters(&self, seen: &Seen) -> bool {
        let changed_at = seen.changed_at.unwrap_or_default().max(self.edited_at);
        self.evidence.istiod_scraped_at.is_some_and(|scraped| scraped < changed_at + 1.0)
    }
}
