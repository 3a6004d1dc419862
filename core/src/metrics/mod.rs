//! Metrics: what exists, how labels are packed into a name, and how series are capped.

pub mod catalog;
pub mod encoding;
pub mod ledger;

/// The value of every open-ended label on the series that stands for those past a cap.
pub const OVERFLOW: &str = "__overflow__";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
}

#[derive(Debug)]
pub struct Metric {
    pub name: &'static str,
    pub kind: Kind,
    pub budget: Budget,
    pub labels: &'static [&'static str],
    pub help: &'static str,
}

impl Metric {
    /// The stat name for these label values, given in the order of `labels`.
    pub fn series(&self, values: &[&str]) -> String {
        encoding::stat_name(self.name, self.labels.iter().copied().zip(values.iter().copied()))
    }

    /// The series that takes these values' share past the cap. Labels from a closed set are
    /// kept, so that alerts on them still work.
    pub fn overflow_series(&self, values: &[&str]) -> String {
        let pairs = self.labels.iter().copied().zip(values.iter().copied());
        let pairs = pairs.map(|(label, value)| match label {
            "direction" | "outcome" | "reason" | "type" => (label, value),
            _ => (label, OVERFLOW),
        });
        encoding::stat_name(self.name, pairs)
    }
}
