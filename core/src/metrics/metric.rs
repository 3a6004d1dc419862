//! What describes a metric, and how its series are named.

use super::encoding;
use super::label::Label;

/// The value of every open-ended label on the series that stands for those past a cap.
pub const OVERFLOW: &str = "__overflow__";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricKind {
    Counter,
    Gauge,
}

/// Which `max_series` allowance a metric's series count against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Exempt,
    Traffic,
    Findings,
    Inventory,
    Certificates,
    Failures,
    Calls,
    /// It counts objects, each of which has one series of every metric with this budget.
    Objects,
}

#[derive(Debug)]
pub struct Metric {
    pub name: &'static str,
    pub kind: MetricKind,
    pub budget: Budget,
    pub labels: &'static [&'static str],
    pub help: &'static str,
}

impl Metric {
    /// The stat name for these label values, given in the order of `labels`.
    pub fn series(&self, values: &[&str]) -> String {
        encoding::stat_name(self.name, self.labels.iter().copied().zip(values.iter().copied()))
    }

    /// The stat name for values that users chose. A resource that is itself named [`OVERFLOW`]
    /// gets its first character escaped, so that it cannot pass for the overflow series.
    pub fn own_series(&self, values: &[&str]) -> String {
        let series = self.series(values);
        if !values.contains(&OVERFLOW) {
            return series;
        }
        series.replace("=__overflow__", "=%5F_overflow__")
    }

    /// How the name of every series starts whose first labels have these values.
    pub(super) fn prefix(&self, values: &[&str]) -> Option<String> {
        self.series(values).split_once(";.").map(|(labels, _)| [labels, ","].concat())
    }

    /// The series that takes these values' share past the cap. Labels from a closed set are
    /// kept, so that alerts on them still work.
    pub fn overflow_series(&self, values: &[&str]) -> String {
        let pairs = self.labels.iter().copied().zip(values.iter().copied());
        let pairs =
            pairs.map(|(label, value)| (label, if is_closed(label) { value } else { OVERFLOW }));
        encoding::stat_name(self.name, pairs)
    }
}

/// Whether a label's values come from a short list of our own.
fn is_closed(label: &str) -> bool {
    [Label::Direction, Label::Outcome, Label::Reason, Label::Type].map(Label::name).contains(&label)
}

/// Whether a stat name is that of an overflow series. A resource whose name merely contains
/// [`OVERFLOW`] has an ordinary series.
pub(super) fn is_overflow(series: &str) -> bool {
    let packed = series.strip_prefix("tag.").and_then(|rest| rest.split_once(';'));
    packed.is_some_and(|(labels, _)| {
        let mut pairs = labels.split(',').filter_map(|pair| pair.split_once('='));
        pairs.all(|(label, value)| is_closed(label) || value == OVERFLOW)
    })
}

/// The values of a metric's `N` labels. The catalog declares a struct for each metric.
pub trait LabelSet<'a, const N: usize> {
    const METRIC: &'static Metric;

    /// The values, in the order of the metric's labels.
    fn values(self) -> [&'a str; N];
}
