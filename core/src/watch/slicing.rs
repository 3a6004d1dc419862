//! Keeps each slice near the size that admin can render without holding up the main thread.

use super::contents;
use super::name_range::NameRange;
use super::slices::{Size, Slices};
use super::source::{Extras, Source};
use crate::snapshot::Snapshot;

/// A document's first slice holds this many names, and each later one of its first reading at
/// most this many times as many as the one before. No counter tells how large a resource is, and
/// one cluster may have thousands of endpoints.
const GROWTH: u64 = 4;
/// Bounds the size of a request, and the depth to which its regex is nested.
const LONGEST_BOUND: usize = 96;
/// Far more than `max_fetch_kib` and a mesh of any real size call for.
const MAX_SLICES: usize = 1_000;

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
        contents::expected_names(self.source, self.snapshot, self.extras, range)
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
