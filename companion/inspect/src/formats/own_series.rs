//! xdscope's own series in `/stats`, with their labels. Core's `Stats` reduces a name to its
//! letters and digits, which is enough to look one up but not to read a cluster's name from it.

use std::collections::BTreeMap;

use xdscope_core::metrics::encoding::unescape;
use xdscope_core::metrics::{Label, Metric};
use xdscope_core::stats::Line;

#[derive(Clone, Debug)]
pub struct Series {
    labels: BTreeMap<String, String>,
    pub value: u64,
}

/// By the name of their metric.
#[derive(Clone, Debug, Default)]
pub struct OwnSeries(BTreeMap<String, Vec<Series>>);

impl OwnSeries {
    /// Passes over any other stat. Labels come packed in a name or in `tag`, or already taken apart.
    pub(crate) fn add(&mut self, line: Line<'_>) {
        let (tag, metric) = line.name.rsplit_once(";.").unwrap_or(("", line.name));
        if !metric.starts_with("xdscope_") {
            return;
        }
        let packed = tag.trim_start_matches("wasmcustom.").strip_prefix("tag.");
        let mut labels: BTreeMap<_, _> = unpack(packed.unwrap_or_default()).collect();
        for (name, value) in line.labels() {
            match name {
                "tag" => labels.extend(unpack(value)),
                _ => labels.extend([(name.to_owned(), unescape(value))]),
            }
        }
        self.0.entry(metric.to_owned()).or_default().push(Series { labels, value: line.value });
    }

    /// Takes the metrics that are not here yet.
    pub(crate) fn fill_from(&mut self, other: Self) {
        for (metric, series) in other.0 {
            self.0.entry(metric).or_insert(series);
        }
    }

    pub fn of(&self, metric: &Metric) -> &[Series] {
        self.0.get(metric.name).map_or(&[], Vec::as_slice)
    }
}

impl Series {
    /// Empty where the series does not have the label.
    pub fn label(&self, label: Label) -> &str {
        self.labels.get(label.name()).map_or("", String::as_str)
    }
}

fn unpack(tag: &str) -> impl Iterator<Item = (String, String)> {
    let pairs = tag.split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), unescape(value)))
}
