//! The documents in hand, and how far each can be trusted.

use std::collections::BTreeMap;

use super::pushes::Pushes;
use super::source::{Extras, Source};
use crate::snapshot::Snapshot;
use crate::time::{Millis, Now};

/// A document that is known to be out of date for this long no longer counts as seen.
const MAX_STALE: Millis = 900_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Freshness {
    stamp: Option<u64>,
    /// When it was asked for.
    pub fetched: Now,
    /// The last time that it is known to have been right.
    pub as_of: Now,
}

#[derive(Debug, Default)]
pub struct Documents {
    pub snapshot: Snapshot,
    pub extras: Extras,
    pub pushes: Pushes,
    freshness: BTreeMap<Source, Freshness>,
    /// Whether the last attempt worked, for each source that has been tried or refused.
    pub outcomes: BTreeMap<Source, bool>,
    /// Whether anything that the costly checks read has changed since they last ran.
    pub config_changed: bool,
}

impl Documents {
    pub fn freshness(&self, source: Source) -> Option<Freshness> {
        self.freshness.get(&source).copied()
    }

    fn stamp(&self, source: Source) -> Option<u64> {
        self.pushes.stamp(source, self.snapshot.stats.as_ref()?)
    }

    pub fn is_outdated(&self, source: Source) -> bool {
        let held = self.freshness(source);
        held.is_none_or(|held| {
            source != Source::Bootstrap
                && (held.stamp.is_none() || held.stamp != self.stamp(source))
        })
    }

    pub fn accept(&mut self, source: Source, asked: Now) {
        let stamp = self.stamp(source);
        self.freshness.insert(source, Freshness { stamp, fetched: asked, as_of: asked });
        self.outcomes.insert(source, true);
        self.config_changed |= stamp.is_some();
    }

    pub fn lose(&mut self, source: Source) {
        source.forget(&mut self.snapshot, &mut self.extras);
        self.config_changed |= self.freshness.remove(&source).is_some();
        self.outcomes.insert(source, false);
    }

    pub fn lose_all_but_bootstrap(&mut self) {
        let held: Vec<Source> = self.freshness.keys().copied().collect();
        held.into_iter()
            .filter(|source| *source != Source::Bootstrap)
            .for_each(|source| self.lose(source));
    }

    /// Holds every document against counters that were asked for at `asked`.
    pub fn confirm(&mut self, asked: Now) {
        for source in Source::LIGHT.into_iter().chain(Source::COSTLY) {
            let Some(mut held) = self.freshness(source) else { continue };
            if !self.is_outdated(source) {
                held.as_of = asked;
            }
            self.freshness.insert(source, held);
            if asked.since(held.as_of.steady) > MAX_STALE {
                self.lose(source);
            }
        }
    }
}
