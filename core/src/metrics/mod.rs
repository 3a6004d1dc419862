//! Metrics: what exists, how labels are packed into a name, and how series are capped.

pub mod catalog;
pub mod encoding;
mod label;
pub mod ledger;
mod metric;

pub use label::Label;
pub use metric::{Budget, LabelSet, Metric, MetricKind, OVERFLOW};
