//! The slices in which one document is read, and how current each of them is.
//!
//! A slice runs from its own start to the start of the next one. The first starts at the empty
//! name and the last has no end, so every possible name lies in exactly one slice.

use super::name_range::{NameRange, bound_between};
use super::resources;
use super::source::{Extras, Source};
use crate::snapshot::Snapshot;
use crate::time::{Millis, Now};

/// A document's first slice holds this many names, and each later one of its first reading at
/// most this many times as many as the one before. No counter tells how large a resource is, and
/// one cluster may have thousands of endpoints.
const GROWTH: u64 = 4;
/// Bounds the size of a request, and the depth to which its regex is nested.
const LONGEST_BOUND: usize = 96;
/// Far more than `max_fetch_kib` and a mesh of any real size call for.
const MAX_SLICES: usize = 1_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// What `Documents::stamp` gave for the document when this was read.
    pub stamp: Option<u64>,
    /// When it was asked for.
    pub fetched: Now,
    /// The last moment at which it is known to have been right.
    pub as_of: Now,
    /// When the counters first showed that it may have changed.
    pub outdated_since: Option<Millis>,
}

impl Reading {
    /// Whether the counters, which now give `stamp`, show that nothing has changed since.
    pub fn is_current(self, stamp: Option<u64>) -> bool {
        stamp.is_some() && self.stamp == stamp
    }

    /// What can be said of both readings together.
    fn and(self, other: Self) -> Self {
        let outdated_since = self.outdated_since.into_iter().chain(other.outdated_since).min();
        let stamp = self.stamp.filter(|_| self.stamp == other.stamp);
        let older = if self.as_of.steady <= other.as_of.steady { self } else { other };
        Self { stamp, outdated_since, ..older }
    }
}

/// The size of an answer, and how many resources it held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: u64,
    pub names: u64,
}

impl Size {
    /// How many resources of this average size fit in `bytes`; `None` if there is no average.
    fn names_fitting(self, bytes: u64) -> Option<u64> {
        bytes.saturating_mul(self.names).checked_div(self.bytes).filter(|_| self.names > 0)
    }

    fn bytes_for(self, names: usize) -> u64 {
        self.bytes.saturating_mul(names as u64).checked_div(self.names).unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Slice {
    start: String,
    /// `None` until it has been read, and again after an attempt has failed.
    pub reading: Option<Reading>,
    /// Zero while nothing is known of its size.
    pub size: Size,
    /// Whether its `last_updated` times have shown that its content must be read again.
    pub has_changed: bool,
}

#[derive(Debug)]
pub struct Slices(Vec<Slice>);

impl Default for Slices {
    fn default() -> Self {
        Self(vec![Slice::default()])
    }
}

impl Slices {
    pub fn all(&self) -> &[Slice] {
        &self.0
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut Slice> {
        self.0.get_mut(index)
    }

    pub fn readings_mut(&mut self) -> impl Iterator<Item = &mut Reading> {
        self.0.iter_mut().filter_map(|slice| slice.reading.as_mut())
    }

    pub fn range(&self, index: usize) -> NameRange {
        let start = |index: usize| self.0.get(index).map(|slice| slice.start.clone());
        NameRange { start: start(index).unwrap_or_default(), end: start(index.saturating_add(1)) }
    }

    /// The readings of all slices taken together; `None` while any slice is unread.
    pub fn reading(&self) -> Option<Reading> {
        let first = self.0.first()?.reading?;
        self.0.iter().try_fold(first, |all, slice| Some(all.and(slice.reading?)))
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().fold(0, |sum, slice| sum.saturating_add(slice.size.bytes))
    }

    /// Cuts a slice in two after at least `keep` of its `names`, which are sorted. Returns how
    /// many of them stay in the first part, or `None` if no bound is short enough.
    fn split(
        &mut self,
        index: usize,
        names: &[&str],
        keep: usize,
        longest_bound: usize,
    ) -> Option<usize> {
        let (kept, bound) = (keep.max(1)..names.len()).find_map(|kept| {
            let (before, name) = (names.get(kept.checked_sub(1)?)?, names.get(kept)?);
            Some((kept, bound_between(before, name, longest_bound)?))
        })?;
        let first = self.0.get_mut(index)?;
        let share = |names| Size { bytes: first.size.bytes_for(names), names: names as u64 };
        let size = share(names.len().saturating_sub(kept));
        let second = Slice { start: bound.to_owned(), size, ..first.clone() };
        first.size = share(kept);
        self.0.insert(index.saturating_add(1), second);
        Some(kept)
    }

    /// Joins a slice with those that follow it, for as long as they stay under `target` bytes.
    pub fn join_up_to(&mut self, index: usize, target: u64) {
        while let Some([slice, next, ..]) = self.0.get(index..)
            && slice.reading.and(next.reading).is_some()
            && slice.size.bytes.saturating_add(next.size.bytes) < target
        {
            self.join(index);
        }
    }

    /// Joins a slice and the one that follows it.
    fn join(&mut self, index: usize) {
        let Some([first, second, ..]) = self.0.get_mut(index..) else { return };
        first.reading = first.reading.zip(second.reading).map(|(first, second)| first.and(second));
        first.size.bytes = first.size.bytes.saturating_add(second.size.bytes);
        first.size.names = first.size.names.saturating_add(second.size.names);
        first.has_changed |= second.has_changed;
        let gone = second.start.clone();
        self.0.retain(|slice| slice.start != gone);
    }
}

/// Keeps each slice near the size that admin can render without holding up the main thread.
#[derive(Debug)]
pub struct Slicing {
    /// Plain Envoy refuses a large regex, so this falls until the bounds are short enough for it.
    longest_bound: usize,
}

impl Default for Slicing {
    fn default() -> Self {
        Self { longest_bound: LONGEST_BOUND }
    }
}

/// The resources of one document, as far as their names are known.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub source: Source,
    pub snapshot: &'a Snapshot,
    pub extras: &'a Extras,
}

impl<'a> Known<'a> {
    pub fn names_in(self, range: &NameRange) -> Vec<&'a str> {
        resources::expected_names(self.source, self.snapshot, self.extras, range)
    }
}

impl Slicing {
    /// Cuts off the end of a slice that is expected to be well over `target` bytes.
    pub fn cut_to_size(&self, slices: &mut Slices, index: usize, known: Known<'_>, target: u64) {
        let names = known.names_in(&slices.range(index));
        let size = |index: Option<usize>| Some(slices.all().get(index?)?.size);
        let fitting = |size: Size| size.names_fitting(target);
        let keep = size(Some(index)).and_then(fitting).unwrap_or_else(|| {
            let before = size(index.checked_sub(1)).unwrap_or_default();
            let grown = before.names.max(1).saturating_mul(GROWTH);
            fitting(before).map_or(grown, |fitting| fitting.min(grown))
        });
        // Some slack keeps a slice whose size wavers from being cut and joined in turn.
        if names.len() as u64 > keep.saturating_add(keep / 5) && slices.all().len() < MAX_SLICES {
            slices.split(index, &names, keep as usize, self.longest_bound);
        }
    }

    /// Makes `count` unread slices that each hold an equal share of a sorted sample of names.
    pub fn by_sample(&self, mut sample: &[&str], count: u64) -> Slices {
        let mut slices = Slices::default();
        let each = sample.len().div_ceil((count as usize).clamp(1, MAX_SLICES));
        let mut last = 0;
        while let Some(kept) = slices.split(last, sample, each, self.longest_bound) {
            sample = sample.get(kept..).unwrap_or_default();
            last = last.saturating_add(1);
        }
        slices
    }

    /// Takes admin's refusal of a slice as a refusal of its regex, and removes the longer of its
    /// bounds. Returns false if it has none, which shows that the regex was not the reason.
    pub fn shorten_bounds(&mut self, slices: &mut Slices, index: usize) -> bool {
        let range = slices.range(index);
        let (start, end) = (range.start.len(), range.end.map_or(0, |end| end.len()));
        let Some(shorter) = start.max(end).checked_sub(1) else {
            *self = Self::default();
            return false;
        };
        self.longest_bound = self.longest_bound.min(shorter);
        slices.join(if start > end { index.saturating_sub(1) } else { index });
        true
    }
}
