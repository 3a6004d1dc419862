//! Decides from the series alone where each proxy stands.
//!
//! A proxy has the edit when the object changed there after it, and nothing casts doubt on that. An
//! object can span several route tables or clusters, so a change proves little beside a rejection.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::CLOCK_TOLERANCE;
use super::evidence::{Evidence, Seen};
use super::standing::{Reason, Standing, Standings};
use crate::api::ProxyName;

/// Seconds that a proxy is given to show a change, after the first proxy did. It is three polls at
/// the default interval.
const TIME_TO_SHOW: f64 = 15.0;

/// What one set of replicas shows together.
#[derive(Default)]
struct Replicas<'a> {
    run_object: bool,
    lost_object: bool,
    /// For each release of Istio, how many of them changed to each fingerprint.
    new_versions: BTreeMap<&'a str, BTreeMap<u64, usize>>,
}

struct Judge<'a> {
    evidence: &'a Evidence,
    edited_at: f64,
    stale_after: f64,
    replicas: BTreeMap<ProxyName, Replicas<'a>>,
    /// The fingerprints that some proxy had at the edit and has left.
    old_versions: BTreeSet<u64>,
    first_change: Option<f64>,
}

/// Times are Unix seconds, and `stale_after` is the age of a heartbeat that is too old.
pub fn judge(evidence: &Evidence, edited_at: f64, stale_after: f64) -> Standings {
    let (replicas, old_versions) = Default::default();
    let mut judge =
        Judge { evidence, edited_at, stale_after, replicas, old_versions, first_change: None };
    evidence.proxies.iter().for_each(|(name, seen)| judge.learn_from(name, seen));
    let standing = |(name, seen): (&ProxyName, _)| {
        (name.clone(), judge.standing(seen, &judge.replicas[&name.replica_set()]))
    };
    evidence.proxies.iter().map(standing).collect()
}

impl<'a> Judge<'a> {
    fn learn_from(&mut self, name: &ProxyName, seen: &'a Seen) {
        let has_changed = self.has_changed(seen) && self.blindness(seen).is_none();
        let replicas = self.replicas.entry(name.replica_set()).or_default();
        replicas.run_object |= seen.fingerprint.map_or(seen.uses_object, |print| print > 0);
        match seen.fingerprint.filter(|_| has_changed) {
            None => return,
            Some(0) => replicas.lost_object = true,
            Some(fingerprint) => {
                let versions = replicas.new_versions.entry(&seen.istio_version).or_default();
                *versions.entry(fingerprint).or_default() += 1;
            }
        }
        self.old_versions.extend(seen.fingerprint_at_edit.filter(|print| *print > 0));
        let changed_at = seen.changed_at.map(|at| at.max(self.edited_at));
        self.first_change = self.first_change.into_iter().chain(changed_at).reduce(f64::min);
    }

    /// A new watcher dates an object by whatever holds it, so a later time with the same
    /// fingerprint is no change.
    fn has_changed(&self, seen: &Seen) -> bool {
        let is_later = seen.changed_at.is_some_and(|at| at >= self.edited_at);
        match (seen.fingerprint_at_edit, seen.fingerprint) {
            (_, None) => false,
            (Some(1..), Some(0)) => true,
            (before, now) => before != now && is_later,
        }
    }

    fn standing(&self, seen: &Seen, replicas: &Replicas<'_>) -> Standing {
        // A replica that started after the others lost the object has rightly never had it.
        let should_lose = replicas.lost_object && seen.was_watched_at_edit;
        let is_concerned = replicas.run_object
            || seen.fingerprint_at_edit > Some(0)
            || self.has_changed(seen)
            || should_lose && seen.fingerprint.is_none();
        match self.blindness(seen) {
            Some(reason) if is_concerned => Standing::Straggler(reason),
            Some(Reason::Absent) if !seen.is_absent => Standing::Unwatched,
            Some(reason) => Standing::Unknown(reason),
            None if is_concerned => self.of_concerned(seen, replicas),
            None => self.doubt_of_bystander(seen).map_or(Standing::Unaffected, Standing::Unknown),
        }
    }

    /// Why the proxy's series cannot be believed.
    fn blindness(&self, seen: &Seen) -> Option<Reason> {
        Some(match seen.heard_at.map(|at| self.evidence.now - at) {
            None if seen.scrape_fails => Reason::ScrapeFails,
            None => Reason::Absent,
            Some(age) if age > self.stale_after => Reason::Stale,
            Some(age) if age < -CLOCK_TOLERANCE => Reason::HeartbeatAhead,
            Some(_) if !seen.fingerprints_known => Reason::NoFingerprints,
            Some(_) => return None,
        })
    }

    /// Why a proxy that shows no sign of the object may run it all the same.
    fn doubt_of_bystander(&self, seen: &Seen) -> Option<Reason> {
        let is_capped = seen.overflowed && seen.fingerprint.is_none();
        (lost_part(seen).or_else(|| obstacle(seen)))
            .or(is_capped.then_some(Reason::Overflowed))
            .or(self.is_too_early(seen).then_some(Reason::NotHeardYet))
    }

    fn of_concerned(&self, seen: &Seen, replicas: &Replicas<'_>) -> Standing {
        if let Some(reason) = lost_part(seen) {
            return Standing::Straggler(reason);
        }
        match self.by_version(seen, replicas) {
            Standing::Straggler(symptom) => Standing::Straggler(obstacle(seen).unwrap_or(symptom)),
            _ if self.awaits_istiods_counters() => Standing::Straggler(Reason::NotHeardYet),
            arrived => arrived,
        }
    }

    /// Compares the proxy's version with its own past and with its replicas'.
    fn by_version(&self, seen: &Seen, replicas: &Replicas<'_>) -> Standing {
        let has_changed = self.has_changed(seen);
        let new_versions = replicas.new_versions.get(seen.istio_version.as_str());
        let is_old = seen.fingerprint.is_some_and(|print| self.old_versions.contains(&print));
        Standing::Straggler(match seen.fingerprint {
            Some(0) if has_changed && new_versions.is_none() => return Standing::Removed,
            Some(0) => Reason::LacksObject,
            None if seen.overflowed => Reason::Overflowed,
            _ if is_old && new_versions.is_some() => Reason::OldVersion,
            _ if has_changed && seen.was_watched_at_edit => return Standing::Current,
            // This is a new pod, or one that never left the version that a revert has restored.
            Some(print) if new_versions.and_then(majority) == Some(print) => {
                return Standing::Current;
            }
            _ if has_changed => Reason::UnlikeReplicas,
            _ if self.is_too_early(seen) => Reason::NotHeardYet,
            _ if new_versions.is_some() => Reason::UnlikeReplicas,
            _ => Reason::Unchanged,
        })
    }

    fn is_too_early(&self, seen: &Seen) -> bool {
        let due = self.first_change.unwrap_or(self.edited_at) + TIME_TO_SHOW;
        seen.heard_at.is_none_or(|at| at < due)
    }

    /// A rejection that came with the change shows only in istiod's next scrape.
    fn awaits_istiods_counters(&self) -> bool {
        let times = self.evidence.istiod_scraped_at.zip(self.first_change);
        times.is_some_and(|(scraped, changed)| scraped < changed + 1.0)
    }
}

/// The fingerprint that more replicas have than any other.
fn majority(versions: &BTreeMap<u64, usize>) -> Option<u64> {
    let most = versions.values().max()?;
    let mut leaders = versions.iter().filter(|(_, count)| *count == most);
    leaders.next().filter(|_| leaders.next().is_none()).map(|(fingerprint, _)| *fingerprint)
}

/// Why a part of the edit may be missing, even where another part has arrived.
fn lost_part(seen: &Seen) -> Option<Reason> {
    (seen.missing_table.clone().map(Reason::MissingTable))
        .or_else(|| seen.rejected_since_edit.clone().map(Reason::Rejected))
}

/// What would keep an edit from arriving.
fn obstacle(seen: &Seen) -> Option<Reason> {
    (seen.channel_down.clone().map(Reason::ChannelDown))
        .or_else(|| seen.rejecting.clone().map(Reason::Rejected))
}
