//! Where a poll's results go.

use crate::metrics::Metric;
use crate::metrics::catalog::CHECK_KNOWN;
use crate::metrics::ledger::{Family, Ledger};
use crate::settings::Settings;
use crate::time::{Millis, Now};

pub struct Report<'a> {
    pub ledger: &'a mut Ledger,
    pub warnings: &'a mut Vec<String>,
    pub settings: &'a Settings,
    pub now: Now,
}

impl Report<'_> {
    pub fn set(&mut self, metric: &Metric, labels: &[&str], value: u64) {
        self.ledger.set(metric, labels, value);
    }

    /// What is unknown is not written, so no series appears before it has been observed.
    pub fn set_if_known(
        &mut self,
        metric: &Metric,
        labels: &[&str],
        value: Option<impl Into<u64>>,
    ) {
        if let Some(value) = value {
            self.set(metric, labels, value.into());
        }
    }

    pub fn set_timestamp(&mut self, metric: &Metric, labels: &[&str], unix: Millis) {
        self.set_if_known(metric, labels, (unix > 0).then_some(unix / 1_000));
    }

    pub fn family(&mut self, metric: &'static Metric, scope: &[&str]) -> Family<'_> {
        self.ledger.family(metric, scope, self.settings.max_series)
    }

    pub fn known(&mut self, check: &str, known: bool) {
        self.set(&CHECK_KNOWN, &[check], known.into());
    }
}
