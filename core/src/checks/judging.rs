//! What a check's judgement is given in the filter, and where it puts what it finds.

use crate::collections::{Map, Set};
use crate::metrics::ledger::Priority;
use crate::metrics::{LabelSet, Metric};
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::time::{Millis, Now};

pub struct Judging<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub now: Now,
    pub remembered: Remembered<'a>,
    /// Lines for Envoy's log.
    pub warnings: &'a mut Vec<String>,
    pub samples: Vec<Sample>,
    /// Values of the metric's first label whose series were all judged, though the check as a
    /// whole saw only part of its documents.
    pub whole_scopes: Vec<&'static str>,
}

/// What checks carry from one poll to the next. It outlives a move of the lease.
pub struct Remembered<'a> {
    /// Since when each resource has been warming, by a hash of its type and name.
    pub warming_since: &'a mut Map<u64, Millis>,
    /// Hashes of the listener rejections that have been logged and still stand.
    pub logged: &'a mut Set<u64>,
    /// Hashes of the clusters that have been seen with a healthy endpoint.
    pub had_endpoints: &'a mut Set<u64>,
}

impl Remembered<'_> {
    pub fn reborrow(&mut self) -> Remembered<'_> {
        let Self { warming_since, logged, had_endpoints } = self;
        Remembered { warming_since, logged, had_endpoints }
    }
}

/// One series of a check's metric, with its value.
pub struct Sample {
    pub metric: &'static Metric,
    pub labels: Vec<String>,
    /// `None` leaves the series as it is.
    pub value: Option<u64>,
    pub priority: Priority,
}

impl Judging<'_> {
    /// Reports one series. Those of the check's metrics that are not reported read 0.
    pub fn report<'a, const N: usize, L>(&mut self, labels: L, value: u64, priority: Priority)
    where
        L: LabelSet<'a, N>,
    {
        self.push(L::METRIC, &labels.values(), Some(value), priority);
    }

    /// Leaves one series as it is, because its present value cannot be seen.
    pub fn keep<'a, const N: usize, L: LabelSet<'a, N>>(&mut self, labels: L) {
        self.push(L::METRIC, &labels.values(), None, Priority::Ordinary);
    }

    /// The priority of a finding about this cluster, which depends on whether its traffic fails.
    pub fn priority_of_cluster(&self, cluster: &str) -> Priority {
        let is_failing = self.snapshot.failing_clusters.iter().any(|name| name == cluster);
        if is_failing { Priority::FailsTraffic } else { Priority::Ordinary }
    }

    fn push(
        &mut self,
        metric: &'static Metric,
        labels: &[&str],
        value: Option<u64>,
        priority: Priority,
    ) {
        let labels = labels.iter().map(|label| (*label).to_owned()).collect();
        self.samples.push(Sample { metric, labels, value, priority });
    }
}
