//! Turns what the watcher sees into metric writes. Envoy cannot delete a series, so the ledger
//! remembers each one, caps their number, and zeroes those whose cause is gone.

use serde::{Deserialize, Serialize};

use super::catalog;
use super::metric::{Budget, Metric, MetricKind, is_overflow};
use crate::collections::Map;

/// The value a series should show. A counter is raised to it, which is safe to repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub series: String,
    pub kind: MetricKind,
    pub value: u64,
}

/// Custom cluster types are the one open-ended label on an exempt metric.
const MAX_EXEMPT_SERIES: usize = 32;
/// How far past a full cap the series of the workload's own certificate and roots may go.
const OWN_IDENTITY_SERIES: usize = 16;
/// How long an ordinary finding must last to get a place in the cap's first quarter, in its
/// second, and after that.
const POLLS_TO_LAST: [u64; 3] = [1, 6, 12];

/// How strong a series' claim to a place under its cap is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Ordinary,
    FailsTraffic,
    /// It is about the workload's own certificate, or the mesh's roots.
    OwnIdentity,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// By metric, the series of every family that is set as a whole.
    families: Map<String, Vec<String>>,
    #[serde(skip)]
    written: Map<String, u64>,
    #[serde(skip)]
    writes: Vec<Write>,
    #[serde(skip)]
    dropped: u64,
    #[serde(skip)]
    grew: bool,
}

impl Ledger {
    /// Sets one series from a small fixed set.
    pub fn set(&mut self, metric: &Metric, labels: &[&str], value: u64) {
        self.write(metric.series(labels), metric.kind, value);
    }

    /// Starts to set all of a metric's series.
    pub fn family(&mut self, metric: &'static Metric, max_series: usize) -> Family<'_> {
        let (taken, cap) = match metric.budget {
            Budget::Exempt => (self.series_of(metric).len(), MAX_EXEMPT_SERIES),
            Budget::Objects => (self.series_of(metric).len(), max_series),
            budget => {
                let sharing = catalog::ALL.iter().filter(|other| other.budget == budget);
                let series = sharing.flat_map(|other| self.series_of(other));
                (series.filter(|series| !is_overflow(series)).count(), max_series)
            }
        };
        let values = self.series_of(metric).iter().map(|name| (name.clone(), Some(0))).collect();
        Family { ledger: self, metric, taken, cap, values }
    }

    /// Whether any series of a metric that is set as a whole was last written above zero.
    pub fn shows_any(&self, metric: &Metric) -> bool {
        self.series_of(metric).iter().any(|series| self.written.get(series) > Some(&0))
    }

    /// The writes since the last call, and how many series the cap refused.
    pub fn take_writes(&mut self) -> (Vec<Write>, u64) {
        (std::mem::take(&mut self.writes), std::mem::take(&mut self.dropped))
    }

    /// Whether a series was added since the last call, so that the ledger needs storing.
    pub fn take_grew(&mut self) -> bool {
        std::mem::take(&mut self.grew)
    }

    fn series_of(&self, metric: &Metric) -> &[String] {
        self.families.get(metric.name).map_or(&[], Vec::as_slice)
    }

    fn write(&mut self, series: String, kind: MetricKind, value: u64) {
        if self.written.get(&series) != Some(&value) {
            self.written.insert(series.clone(), value);
            self.writes.push(Write { series, kind, value });
        }
    }
}

/// The whole present state of one metric: on `finish`, a series that was not added reads 0.
#[must_use]
pub struct Family<'a> {
    ledger: &'a mut Ledger,
    metric: &'static Metric,
    /// How many places under the cap have been given out, to this metric and those that share it.
    taken: usize,
    cap: usize,
    /// What each series will be set to; `None` leaves it as it is.
    values: Map<String, Option<u64>>,
}

impl Family<'_> {
    /// Sets a series, or past the cap its overflow series.
    pub fn add(&mut self, labels: &[&str], value: u64) {
        self.add_within(self.cap, labels, value);
    }

    /// The same for what a check has found in the last `polls` polls. Returns false if it has to
    /// last longer before it is shown.
    ///
    /// A series keeps its place for as long as Envoy runs, so passing findings would use up the
    /// cap. The fuller the cap, the longer an ordinary finding must last to get a place, and the
    /// last quarter is kept for those that fail traffic.
    pub fn offer(&mut self, labels: &[&str], value: u64, priority: Priority, polls: u64) -> bool {
        let quarter = self.cap / 4;
        let (limit, least_polls) = match priority {
            Priority::OwnIdentity => (self.cap.saturating_add(OWN_IDENTITY_SERIES), 0),
            Priority::FailsTraffic => (self.cap, 0),
            Priority::Ordinary if self.metric.budget != Budget::Findings => (self.cap, 0),
            Priority::Ordinary => {
                let [first, second, rest] = POLLS_TO_LAST;
                let least = match self.taken {
                    taken if taken <= quarter => first,
                    taken if taken <= self.cap / 2 => second,
                    _ => rest,
                };
                (self.cap.saturating_sub(quarter), least)
            }
        };
        let is_shown = polls >= least_polls || self.has(labels);
        if is_shown {
            self.add_within(limit, labels, value);
        }
        is_shown
    }

    fn add_within(&mut self, limit: usize, labels: &[&str], value: u64) {
        let series = self.metric.own_series(labels);
        if self.taken < limit || self.values.contains_key(&series) {
            if self.put(series, value) {
                self.taken = self.taken.saturating_add(1);
            }
            return;
        }
        // No alert reads the inventory or an object's fingerprint, and a large namespace has more
        // of them than fit. That is no fault, so only their overflow series tell of it.
        if !matches!(self.metric.budget, Budget::Inventory | Budget::Objects) {
            self.ledger.dropped = self.ledger.dropped.saturating_add(1);
        }
        let series = self.metric.overflow_series(labels);
        // The overflow series shows the worst of what it stands for, or else how many there are.
        let merged = match self.values.get(&series).copied().flatten().unwrap_or_default() {
            0 => value,
            so_far if self.metric.name == catalog::SECRET_EXPIRY.name => so_far.min(value),
            so_far if self.metric.name.ends_with("_seconds") => so_far.max(value),
            so_far => so_far.saturating_add(value),
        };
        self.put(series, merged);
    }

    /// Leaves the series that are not added as they are, except those whose first label is one
    /// of `scopes`. It is for a check that saw only part of its documents.
    pub fn keep_outside(&mut self, scopes: &[&str]) {
        let prefixes: Vec<_> = scopes.iter().filter_map(|s| self.metric.prefix(&[s])).collect();
        for (series, value) in self.values.iter_mut() {
            if !prefixes.iter().any(|prefix| series.starts_with(prefix)) {
                *value = None;
            }
        }
    }

    /// Whether a series has a place under the cap already.
    pub fn has(&self, labels: &[&str]) -> bool {
        self.values.contains_key(&self.metric.own_series(labels))
    }

    /// Leaves a series as it is: what an earlier poller reported stands until it is disproved.
    pub fn keep(&mut self, labels: &[&str]) {
        if let Some(value) = self.values.get_mut(&self.metric.own_series(labels)) {
            *value = None;
        }
    }

    /// Returns whether the series is new.
    fn put(&mut self, series: String, value: u64) -> bool {
        let new = self.values.insert(series.clone(), Some(value)).is_none();
        if new {
            self.ledger.families.entry(self.metric.name.to_owned()).or_default().push(series);
            self.ledger.grew = true;
        }
        new
    }

    pub fn finish(self) {
        for (series, value) in self.values {
            if let Some(value) = value {
                self.ledger.write(series, self.metric.kind, value);
            }
        }
    }
}
