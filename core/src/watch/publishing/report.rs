//! Where a poll's results go.

use crate::label_values::{ResourceState, ResourceType};
use crate::metrics::catalog::series::{CheckKnown, Resources};
use crate::metrics::ledger::{Family, Ledger};
use crate::metrics::{LabelSet, Metric};
use crate::settings::Settings;
use crate::time::{Millis, Now};

pub struct Report<'a> {
    pub ledger: &'a mut Ledger,
    pub warnings: &'a mut Vec<String>,
    pub settings: &'a Settings,
    pub now: Now,
}

/// A time as a metric's value. Zero stands for "never", which has no series.
pub fn timestamp(unix: Millis) -> Option<u64> {
    (unix > 0).then_some(unix / 1_000)
}

impl Report<'_> {
    /// What is unknown is not written, so no series appears before it has been observed.
    pub fn set<'a, const N: usize, L: LabelSet<'a, N>>(&mut self, labels: L, value: Option<u64>) {
        if let Some(value) = value {
            self.ledger.set(L::METRIC, &labels.values(), value);
        }
    }

    /// Starts to set every series of a metric.
    pub fn family(&mut self, metric: &'static Metric) -> Family<'_> {
        self.ledger.family(metric, self.settings.max_series)
    }

    pub fn count(&mut self, resources: ResourceType, state: ResourceState, count: Option<u64>) {
        self.set(Resources { r#type: resources.name(), state: state.name() }, count);
    }

    pub fn known(&mut self, check: &str, known: bool) {
        self.set(CheckKnown { check }, Some(known.into()));
    }
}
