//! Caps the number of traffic series. The places are in shared data, as any VM may come to count.
//!
//! Envoy cannot delete a series, so a place under a cap is taken for good. The cap on failures
//! therefore holds places back: denials and client mistakes can fill only half of it, and the last
//! quarter is for outages that last. A churn of short-lived services cannot take that quarter.

use super::failure::Class;
use crate::hash;
use crate::metrics::Metric;
use crate::metrics::catalog::SERIES_DROPPED;
use crate::time::{Millis, Now};

/// An outage has lasted when it fails again this long after it first did.
const LASTING: Millis = 15_000;
/// A failure that comes later than this after the first starts a new outage.
const FORGET_AFTER: Millis = 120_000;
const MAX_OUTAGES_TIMED: usize = 1_024;

/// The series that have a place, as sorted hashes.
#[derive(Debug, Default)]
pub struct Admitted(Vec<u64>);

impl Admitted {
    pub fn decode(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    pub fn encode(&self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn contains(&self, series: &str) -> bool {
        self.0.binary_search(&hash::stable(series.as_bytes())).is_ok()
    }

    /// Adds `series` if there is room. Returns whether that changed the set.
    pub fn admit(&mut self, series: &str, max_series: usize) -> bool {
        let hash = hash::stable(series.as_bytes());
        let place = self.0.binary_search(&hash).err().filter(|_| self.0.len() < max_series);
        place.map(|place| self.0.insert(place, hash)).is_some()
    }
}

/// An amount to add to a series, which may or may not have a place.
pub struct Count<'a> {
    metric: &'static Metric,
    labels: Vec<&'a str>,
    /// `None` if the names were lost before they got here.
    series: Option<String>,
    amount: u64,
    /// Only a series of `failures_total` has one.
    class: Option<Class>,
}

impl<'a> Count<'a> {
    pub(super) fn new(
        (metric, labels): (&'static Metric, Vec<&'a str>),
        amount: u64,
        class: Option<Class>,
        is_named: bool,
    ) -> Self {
        Self { series: is_named.then(|| metric.own_series(&labels)), metric, labels, amount, class }
    }
}

/// Takes a shared value, and gives its replacement, or `None` to leave it as it is.
pub type Change<'a> = &'a mut dyn FnMut(&[u8]) -> Option<Vec<u8>>;

/// One VM's side of one cap.
#[derive(Debug, Default)]
pub struct Cap {
    admitted: Admitted,
    /// When each outage that has no place yet was first seen, by the hash of its series.
    outages: Vec<(u64, Millis)>,
}

impl Cap {
    /// The counters to raise, and by how much. A count with no place goes to its overflow series.
    /// `update_shared` changes the cap's shared value atomically, and says whether that worked.
    pub fn place(
        &mut self,
        counts: Vec<Count<'_>>,
        max_series: usize,
        now: Now,
        update_shared: &dyn Fn(Change<'_>) -> bool,
    ) -> Vec<(String, u64)> {
        self.outages.retain(|(_, since)| now.since(*since) < FORGET_AFTER);
        let mut applicants = Vec::new();
        for count in &counts {
            if let Some(series) = count.series.as_deref().filter(|it| !self.holds(it)) {
                applicants.push((series, self.limit(series, count.class, max_series, now)));
            }
        }
        if !applicants.is_empty() {
            self.admit(&applicants, update_shared);
        }
        let mut increments = Vec::new();
        let mut dropped = 0_u64;
        for Count { metric, labels, series, amount, .. } in counts {
            let series = series.filter(|series| self.holds(series));
            dropped = dropped.saturating_add(series.is_none().into());
            increments.push((series.unwrap_or_else(|| metric.overflow_series(&labels)), amount));
        }
        increments.push((SERIES_DROPPED.series(&[]), dropped));
        increments
    }

    pub(super) fn holds(&self, series: &str) -> bool {
        self.admitted.contains(series)
    }

    /// Whether all these series have a place, once those that fit have been given one in order.
    pub(super) fn holds_all(
        &mut self,
        series: &[&str],
        max_series: usize,
        update_shared: &dyn Fn(Change<'_>) -> bool,
    ) -> bool {
        let holds = |cap: &Self| series.iter().all(|one| cap.holds(one));
        if !holds(self) && self.admitted.0.len() < max_series {
            let applicants: Vec<_> = series.iter().map(|one| (*one, max_series)).collect();
            self.admit(&applicants, update_shared);
        }
        holds(self)
    }

    /// The series gets a place only while fewer than this many are taken.
    fn limit(&mut self, series: &str, class: Option<Class>, max_series: usize, now: Now) -> usize {
        match class {
            None => max_series,
            Some(Class::Outage) if self.has_lasted(series, now) => max_series,
            Some(Class::Outage) => max_series.saturating_sub(max_series / 4),
            Some(_) => max_series / 2,
        }
    }

    fn has_lasted(&mut self, series: &str, now: Now) -> bool {
        let hash = hash::stable(series.as_bytes());
        if let Some((_, since)) = self.outages.iter().find(|(known, _)| *known == hash) {
            return now.since(*since) >= LASTING;
        }
        if self.outages.len() < MAX_OUTAGES_TIMED {
            self.outages.push((hash, now.steady));
        }
        false
    }

    fn admit(&mut self, applicants: &[(&str, usize)], update_shared: &dyn Fn(Change<'_>) -> bool) {
        let mut admitted = Admitted::default();
        let took = update_shared(&mut |bytes| {
            admitted = Admitted::decode(bytes);
            let added = applicants.iter().filter(|(series, limit)| admitted.admit(series, *limit));
            (added.count() > 0).then(|| admitted.encode())
        });
        if took {
            self.admitted = admitted;
        }
    }
}
