//! Queries that the fleet's panels and one proxy's panels share.

use xdscope_core::metrics::catalog::*;
use xdscope_core::metrics::{Label, Metric};

use crate::promql::{ProxyLabels, Selection, unpack, with_label};

/// Metrics that share a table, each with the words that mark its rows.
pub type Kinds = &'static [(&'static str, &'static Metric)];

pub static BROKEN_ROUTES: Kinds =
    &[("cluster missing", &ROUTE_MISSING_CLUSTER), ("route table missing", &ROUTE_CONFIG_MISSING)];
pub static BAD_CERTIFICATES: Kinds = &[
    ("overdue", &SECRET_ROTATION_OVERDUE),
    ("refused", &SECRET_REJECTED),
    ("not valid yet", &SECRET_NOT_BEFORE),
];
pub static ROOTS: Kinds = &[("trusted", &TRUST_ROOT_INFO), ("issuing", &ISSUING_ROOT_INFO)];

pub const FAILURE_LABELS: &[&str] = &[Label::Reason.name(), Label::ClusterName.name()];

/// The rows of each metric, told apart by a `state` column.
pub fn together(kinds: Kinds, rows: impl Fn(&Metric) -> String) -> String {
    let marked =
        kinds.iter().map(|(words, metric)| with_label(&rows(metric), Label::State.name(), words));
    marked.collect::<Vec<_>>().join(" or ")
}

/// A counter's rate for each value of `labels`, counting a proxy that is scraped twice once.
pub fn rate_by(proxy: &ProxyLabels, labels: &[&str], counter: &Selection) -> String {
    let rates = counter.map(|counter| format!("rate({counter}[$__rate_interval])"));
    let rates = unpack(&rates, labels);
    let scrapes = format!("sum by ({}, job, instance) ({rates})", proxy.and(labels));
    format!("sum by ({}) (max by ({}) ({scrapes}))", labels.join(", "), proxy.and(labels))
}

/// The highest rates of failure. With none there is a line at zero, but only where traffic is being
/// counted, so that an empty graph means unknown.
pub fn failures(proxy: &ProxyLabels, of: impl Fn(&Metric) -> Selection) -> String {
    let rates = rate_by(proxy, FAILURE_LABELS, &of(&FAILURES));
    let zero = format!("0 * count({})", of(&SUCCESSES_COUNTED).all());
    let zero = with_label(&zero, Label::Reason.name(), "no failure");
    format!(
        "topk(20, {rates}) or on () {}",
        with_label(&zero, Label::ClusterName.name(), "anywhere")
    )
}
