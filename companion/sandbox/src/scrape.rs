//! Series with their labels unpacked, from Envoy or from a Prometheus query.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Scrape(pub Vec<Series>);

/// Text such as `channel_up{channel=xds-grpc}`, taken apart. The `xdscope_` prefix may be left out,
/// and `label=` asks for the label to be absent.
pub struct Selector<'a> {
    pub name: &'a str,
    pub labels: Vec<(&'a str, &'a str)>,
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (name, labels) = text.trim_end_matches('}').split_once('{').unwrap_or((text, ""));
        Self { name, labels: labels.split(',').filter_map(|pair| pair.split_once('=')).collect() }
    }

    pub fn names(&self, metric: &str) -> bool {
        metric == self.name || metric.strip_prefix("xdscope_") == Some(self.name)
    }

    fn matches(&self, series: &Series) -> bool {
        self.names(&series.name)
            && self.labels.iter().all(|(label, value)| series.label(label) == *value)
    }
}

impl Scrape {
    /// Reads Prometheus's text format. An xdscope series's `tag` is unpacked, but not unescaped.
    pub fn parse(text: &str) -> Self {
        Self(text.lines().filter(|line| !line.starts_with('#')).filter_map(Series::parse).collect())
    }

    /// The series that match a [`Selector`].
    pub fn select(&self, selector: &str) -> Vec<&Series> {
        let selector = Selector::parse(selector);
        self.0.iter().filter(|series| selector.matches(series)).collect()
    }

    /// The sum of the selected series; `None` if there is none.
    pub fn sum(&self, selector: &str) -> Option<f64> {
        self.select(selector).iter().map(|series| series.value).reduce(|sum, value| sum + value)
    }
}

impl Series {
    /// Empty when absent.
    pub fn label(&self, key: &str) -> &str {
        self.labels.get(key).map_or("", String::as_str)
    }

    fn parse(line: &str) -> Option<Self> {
        static LABEL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(\w+)="((?:[^"\\]|\\.)*)""#).expect("a valid regex"));
        let (series, value) = line.rsplit_once(' ')?;
        let (name, labels) = series.split_once('{').unwrap_or((series, ""));
        let mut unpacked = BTreeMap::new();
        for (_, [key, quoted]) in LABEL.captures_iter(labels).map(|found| found.extract()) {
            let text: String = serde_json::from_str(&format!("\"{quoted}\"")).ok()?;
            if key == "tag" && name.starts_with("xdscope_") {
                let pairs = text.split(',').filter_map(|pair| pair.split_once('='));
                unpacked.extend(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())));
            } else {
                unpacked.insert(key.to_owned(), text);
            }
        }
        Some(Self { name: name.to_owned(), labels: unpacked, value: value.parse().ok()? })
    }
}

impl std::fmt::Display for Series {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let labels: Vec<String> =
            self.labels.iter().map(|(key, value)| format!("{key}={value:?}")).collect();
        write!(f, "{}{{{}}} {}", self.name, labels.join(","), self.value)
    }
}

impl std::fmt::Display for Scrape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|series| writeln!(f, "{series}"))
    }
}
