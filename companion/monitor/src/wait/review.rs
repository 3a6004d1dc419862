//! Has istiod check what the series suggest.
//!
//! On a stock proxy a rejected route table and an edit that changes nothing look the same, and only
//! istiod can tell them apart. Asking it about a proxy reads that proxy's whole config, so one proxy
//! is asked for all those of its replicas that run the same.

use std::collections::BTreeMap;

use anyhow::Result;

use super::evidence::{Evidence, Seen};
use super::standing::{Reason, Standing, Standings};
use crate::api::ProxyName;

/// istiod holds a change back for up to 10 s, and until then would vouch for the old version.
const DEBOUNCE_SECONDS: f64 = 12.0;
const ASK_AGAIN_AFTER_SECONDS: f64 = 10.0;
/// Proxies asked about in one round, of those in doubt and of those that seem to have the edit.
const MOST_IN_DOUBT: usize = 16;
const SPOT_CHECKS: usize = 3;

/// What `wait` asks of the control plane, about one object.
pub trait Istiod {
    /// The last error of each proxy that refused config of the object's types, by `pod.namespace`.
    fn refusals(&self) -> Result<BTreeMap<String, String>>;
    fn opinions(&self, proxies: &[&ProxyName]) -> Vec<Result<Opinion>>;
}

/// How what a proxy runs of the object compares with what istiod would send it.
#[derive(Clone)]
pub enum Opinion {
    Applied,
    /// istiod would not send it the object, and it has none.
    NotSent,
    /// With an account of what differs.
    Unapplied(String),
}

/// What proxies must share for one to speak for the others.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    replicas: ProxyName,
    fingerprints: [Option<u64>; 2],
    standing: Standing,
}

impl Likeness {
    fn of(name: &ProxyName, seen: &Seen, standing: &Standing) -> Self {
        let stands_alone = seen.config_fingerprint.is_none()
            || standing.reason().is_some_and(Reason::is_blindness);
        let replicas = if stands_alone { name.clone() } else { name.replica_set() };
        Self {
            replicas,
            fingerprints: [seen.fingerprint, seen.config_fingerprint],
            standing: standing.clone(),
        }
    }
}

pub struct Review<I> {
    istiod: I,
    edited_at: f64,
    opinions: BTreeMap<Likeness, Opinion>,
    asked_at: BTreeMap<Likeness, f64>,
    /// Why the last question that failed did so.
    pub failure: Option<String>,
}

impl<I: Istiod> Review<I> {
    pub fn new(istiod: I, edited_at: f64) -> Self {
        Self {
            istiod,
            edited_at,
            opinions: BTreeMap::new(),
            asked_at: BTreeMap::new(),
            failure: None,
        }
    }

    pub fn correct(&mut self, standings: &mut Standings, evidence: &Evidence) {
        self.add_refusals(standings);
        // An edit that changes nothing leaves no series, so any proxy may be one that runs the object.
        let shows_nowhere = !standings
            .values()
            .any(|standing| matches!(standing, Standing::Current | Standing::Straggler(_)));
        let is_worth_asking = |standing: &Standing| match standing {
            Standing::Unwatched => false,
            Standing::Unaffected => shows_nowhere,
            other => other.reason() != Some(&Reason::NotHeardYet),
        };
        let mut alike: BTreeMap<Likeness, Vec<ProxyName>> = BTreeMap::new();
        for (name, standing) in standings.iter().filter(|(_, standing)| is_worth_asking(standing)) {
            let likeness = Likeness::of(name, &evidence.proxies[name], standing);
            alike.entry(likeness).or_default().push(name.clone());
        }
        self.ask(&alike, evidence.now);
        for (likeness, names) in &alike {
            let Some(opinion) = self.opinions.get(likeness) else { continue };
            for name in names {
                standings.insert(name.clone(), standing_by(opinion, &evidence.proxies[name]));
            }
        }
    }

    /// A refusal may be about another object, so it only puts the proxy in doubt.
    fn add_refusals(&mut self, standings: &mut Standings) {
        let refusals = self.istiod.refusals().unwrap_or_else(|error| {
            self.failure = Some(format!("{error:#}"));
            BTreeMap::new()
        });
        for (name, standing) in standings {
            let Some(error) = refusals.get(&name.id()) else {
                continue;
            };
            let reason = Reason::Istiod(error.clone());
            *standing = match standing {
                Standing::Unwatched => continue,
                Standing::Unaffected | Standing::Unknown(_) => Standing::Unknown(reason),
                _ => Standing::Straggler(reason),
            };
        }
    }

    fn ask(&mut self, alike: &BTreeMap<Likeness, Vec<ProxyName>>, now: f64) {
        let asked = self.choose(alike.keys(), now);
        let speakers: Vec<&ProxyName> = asked.iter().map(|likeness| &alike[likeness][0]).collect();
        for (likeness, answer) in asked.into_iter().zip(self.istiod.opinions(&speakers)) {
            self.asked_at.insert(likeness.clone(), now);
            match answer {
                Ok(opinion) => drop(self.opinions.insert(likeness.clone(), opinion)),
                Err(error) => self.failure = Some(format!("{error:#}")),
            }
        }
    }

    /// Those in doubt take turns, starting with any that have not been asked about.
    fn choose<'a>(&self, all: impl Iterator<Item = &'a Likeness>, now: f64) -> Vec<&'a Likeness> {
        let is_due = |likeness: &Likeness| match self.opinions.get(likeness) {
            Some(Opinion::Applied | Opinion::NotSent) => false,
            _ => self.asked_at.get(likeness).is_none_or(|at| now >= at + ASK_AGAIN_AFTER_SECONDS),
        };
        let (arrived, mut in_doubt): (Vec<_>, Vec<_>) = all.partition(|likeness| {
            matches!(likeness.standing, Standing::Current | Standing::Removed)
        });
        in_doubt.retain(|likeness| now >= self.edited_at + DEBOUNCE_SECONDS && is_due(likeness));
        in_doubt.sort_by_key(|likeness| self.asked_at.get(likeness).map(|at| *at as u64));
        let spot_checks = arrived.into_iter().take(SPOT_CHECKS).filter(|likeness| is_due(likeness));
        in_doubt.into_iter().take(MOST_IN_DOUBT).chain(spot_checks).collect()
    }
}

fn standing_by(opinion: &Opinion, seen: &Seen) -> Standing {
    match opinion {
        Opinion::Applied => Standing::Current,
        Opinion::NotSent if seen.fingerprint_at_edit > Some(0) => Standing::Removed,
        Opinion::NotSent => Standing::Unaffected,
        Opinion::Unapplied(account) => Standing::Straggler(Reason::Istiod(account.clone())),
    }
}
