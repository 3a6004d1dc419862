//! The documents in hand, and how far each can be trusted.

use super::pushes::Pushes;
use super::resources;
use super::slices::{Reading, Slices};
use super::source::{Extras, Source};
use crate::checks::secret_rejected;
use crate::coverage::{Coverage, Extent};
use crate::label_values::ConfigType;
use crate::snapshot::Snapshot;
use crate::stats::Stats;
use crate::time::{Millis, Now};

/// A document counts as unseen once any part of it has been known to be outdated for this long.
const MAX_OUTDATED: Millis = 120_000;

/// What is known about the reading of one document. Its contents are in the snapshot.
#[derive(Debug)]
pub struct Held {
    pub source: Source,
    pub slices: Slices,
    /// Whether the last attempt worked; `None` before the first.
    pub is_up: Option<bool>,
    /// When any part of it was last read.
    pub last_success: Now,
    /// Since when it has been left unread because of a guess that it is too big.
    pub guessed_too_big: Option<Millis>,
    /// Its stamp when it turned out to be too big. It cannot shrink while that stays the same.
    pub too_big_at: Option<u64>,
    extent: Extent,
}

impl Held {
    fn new(source: Source) -> Self {
        Self {
            source,
            slices: Slices::default(),
            is_up: None,
            last_success: Now::default(),
            guessed_too_big: None,
            too_big_at: None,
            extent: Extent::Unseen,
        }
    }

    fn extent_at(&self, now: Now) -> Extent {
        let readings = || self.slices.all().iter().filter_map(|slice| slice.reading);
        let mut outdated = readings().filter_map(|reading| reading.outdated_since);
        if self.is_up != Some(true) || outdated.any(|since| now.since(since) >= MAX_OUTDATED) {
            Extent::Unseen
        } else if self.slices.reading().is_some() {
            Extent::Whole
        } else {
            Extent::Partial
        }
    }
}

#[derive(Debug)]
pub struct Documents {
    pub snapshot: Snapshot,
    pub extras: Extras,
    pub pushes: Pushes,
    /// One for each source.
    pub held: Vec<Held>,
    /// Whether anything that the costly checks read has changed since they last ran.
    pub config_changed: bool,
}

impl Default for Documents {
    fn default() -> Self {
        let (snapshot, extras, pushes) = Default::default();
        let held =
            Source::EACH_POLL.into_iter().chain(Source::AFTER_A_PUSH).map(Held::new).collect();
        Self { snapshot, extras, pushes, held, config_changed: false }
    }
}

impl Documents {
    pub fn get(&self, source: Source) -> Option<&Held> {
        self.held.iter().find(|held| held.source == source)
    }

    pub fn get_mut(&mut self, source: Source) -> Option<&mut Held> {
        find_mut(&mut self.held, source)
    }

    /// The reading of a whole document, which is as old as its oldest slice.
    pub fn freshness(&self, source: Source) -> Option<Reading> {
        self.get(source)?.slices.reading()
    }

    /// When the counters were read, unless a slice of listeners, routes or clusters was read since.
    pub fn one_moment(&self) -> Option<Millis> {
        let polled = self.freshness(Source::Stats)?.fetched.steady;
        let mut config = self.held.iter().filter(|held| held.source.has_update_times());
        config.all(|held| held.last_success.steady < polled).then_some(polled)
    }

    pub fn has_failed(&self, source: Source) -> bool {
        self.get(source).is_some_and(|held| held.is_up == Some(false))
    }

    /// Whether admin shows no RDS or EDS counter, as under Istio's stock stats matcher. The poll of
    /// the other counters then looks out for them, which saves a request after every push.
    pub fn lacks_subscriptions(&self) -> bool {
        let shows = |stats: &Stats, of| !stats.subscriptions(of).is_empty();
        let has_any = |stats| shows(stats, ConfigType::Rds) || shows(stats, ConfigType::Eds);
        self.extras.subscriptions.as_ref().is_some_and(Stats::is_empty)
            && !self.snapshot.stats.as_ref().is_some_and(has_any)
    }

    /// A number that changes whenever the document may have. It is `None` if nothing tells.
    pub fn stamp(&self, source: Source) -> Option<u64> {
        let stamp = match source {
            Source::Bootstrap => 0,
            Source::Subscriptions if self.lacks_subscriptions() => u64::MAX,
            Source::Certs => secret_rejected::stamp(&self.snapshot)?,
            _ => self.pushes.stamp(source, self.snapshot.stats.as_ref()?)?,
        };
        // Tables with a `|` in their name are asked for only while a listener uses one, so a
        // reading from before that began is outdated.
        let with_bars = source == Source::Routes && resources::routes_have_bars(&self.snapshot);
        Some(if with_bars { !stamp } else { stamp })
    }

    pub fn is_outdated(&self, source: Source) -> bool {
        self.freshness(source).is_none_or(|reading| !reading.is_current(self.stamp(source)))
    }

    /// Notes that a slice holds what admin had at the moment `asked`.
    pub fn accept(&mut self, source: Source, index: usize, asked: Now) {
        let stamp = self.stamp(source);
        let Some(held) = self.get_mut(source) else { return };
        (held.is_up, held.last_success) = (Some(true), asked);
        (held.guessed_too_big, held.too_big_at) = (None, None);
        if let Some(slice) = held.slices.get_mut(index) {
            slice.reading =
                Some(Reading { stamp, fetched: asked, as_of: asked, outdated_since: None });
            slice.has_changed = false;
        }
    }

    /// Notes that a slice could not be read. The others are kept, so that the document is whole
    /// again as soon as that one has been read.
    pub fn fail(&mut self, source: Source, index: usize) {
        if !source.is_sliced() {
            source.forget(&mut self.snapshot, &mut self.extras);
        }
        let Some(held) = self.get_mut(source) else { return };
        held.is_up = Some(false);
        let had_reading = held.slices.get_mut(index).and_then(|slice| slice.reading.take());
        self.config_changed |= had_reading.is_some();
    }

    pub fn lose_all_but_bootstrap(&mut self) {
        for held in &mut self.held {
            if held.source != Source::Bootstrap && held.is_up.is_some() {
                held.source.forget(&mut self.snapshot, &mut self.extras);
                *held = Held { is_up: Some(false), ..Held::new(held.source) };
            }
        }
        self.config_changed = true;
    }

    /// Takes every reading as outdated since it was last known to be right, until it is confirmed.
    /// A VM that gets the lease back has not seen the counters in the meantime.
    pub fn doubt_all(&mut self) {
        for reading in self.held.iter_mut().flat_map(|held| held.slices.readings_mut()) {
            reading.outdated_since.get_or_insert(reading.as_of.steady);
        }
    }

    /// Compares every slice with counters that were asked for at `asked`. A slice that they show
    /// to be unchanged counts as read at that moment, and any other as outdated since then.
    pub fn confirm(&mut self, asked: Now) {
        for source in Source::EACH_POLL.into_iter().chain(Source::AFTER_A_PUSH) {
            let stamp = self.stamp(source);
            let Some(held) = self.get_mut(source) else { continue };
            for reading in held.slices.readings_mut() {
                if source == Source::Stats || reading.is_current(stamp) {
                    (reading.as_of, reading.outdated_since) = (asked, None);
                } else {
                    reading.outdated_since.get_or_insert(asked.steady);
                }
            }
        }
    }

    /// Tells the snapshot how much of each document can be trusted at this moment.
    pub fn update_coverage(&mut self, now: Now) {
        for held in &mut self.held {
            let extent = held.extent_at(now);
            self.config_changed |= std::mem::replace(&mut held.extent, extent) != extent;
            if extent == Extent::Unseen && !held.source.is_sliced() {
                held.source.forget(&mut self.snapshot, &mut self.extras);
                held.slices.get_mut(0).and_then(|slice| slice.reading.take());
            }
            if let Some(document) = held.source.document() {
                let as_of = held.slices.reading().map(|reading| reading.as_of);
                self.snapshot.cover(document, Coverage { extent, as_of });
            }
        }
    }
}

/// Finds a document without borrowing the snapshot beside it.
pub fn find_mut(held: &mut [Held], source: Source) -> Option<&mut Held> {
    held.iter_mut().find(|held| held.source == source)
}
