//! xdscope's own series in `/stats`, with their labels. Core's `Stats` reduces a name to its
//! letters and digits, which is enough to look one up but not to read a cluster's name from it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::metrics::{Label, Metric};

#[derive(Clone, Debug)]
pub struct Series {
    labels: BTreeMap<String, String>,
    pub value: u64,
}

/// The series that have labels, by the name of their metric.
#[derive(Clone, Debug, Default)]
pub struct OwnSeries(BTreeMap<String, Vec<Series>>);

/// Admin's own text format, and Prometheus's.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let text = r"(?:wasmcustom\.)?tag\.(?P<packed>.*);\.(?P<name>xdscope_\w+):";
    let prometheus = r"(?:envoy_)?(?P<family>xdscope_\w+)\{(?P<quoted>.*)\}";
    Regex::new(&format!(r"\A(?:{text}|{prometheus}) (?P<value>[0-9]+)\s*\z"))
        .expect("a valid pattern")
});

static QUOTED_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)="((?:[^"\\]|\\.)*)""#).expect("a valid pattern"));

impl OwnSeries {
    pub(crate) fn parse(lines: &str) -> Self {
        let mut all = Self::default();
        let own_lines = lines.lines().filter(|line| line.contains("xdscope_"));
        for line in own_lines.filter_map(|line| LINE.captures(line)) {
            let group = |name| line.name(name).map_or("", |group| group.as_str());
            let Ok(value) = group("value").parse() else { continue };
            let mut labels: BTreeMap<_, _> = unpack(group("packed")).collect();
            for label in QUOTED_LABEL.captures_iter(group("quoted")) {
                match &label[1] {
                    "tag" => labels.extend(unpack(&label[2])),
                    name => labels.extend([(name.to_owned(), unescape(&label[2]))]),
                }
            }
            let metric = [group("name"), group("family")].concat();
            all.0.entry(metric).or_default().push(Series { labels, value });
        }
        all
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
