//! PromQL that reads a series whether its labels are packed in `tag` or not.

use std::fmt;

use xdscope_core::metrics::Metric;

/// Escaped dots that are restored in a packed series. The relabel rules restore more.
const DOTS_RESTORED: usize = 2;
/// Labels that hold a resource's name, and so may hold an escaped dot.
const NAMING_LABELS: [&str; 3] = ["cluster_name", "name", "secret"];

/// Displays as a Prometheus duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seconds(pub u64);

impl Seconds {
    pub const fn minutes(minutes: u64) -> Self {
        Self(minutes * 60)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')].into_iter();
        let mut fitting = units.filter(|(size, _)| self.0 > 0 && self.0.is_multiple_of(*size));
        let (size, unit) = fitting.next().unwrap_or((1, 's'));
        write!(f, "{}{unit}", self.0 / size)
    }
}

/// Whether every Prometheus takes this unquoted, in a matcher and in `by (...)`.
pub fn is_label_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !text.starts_with("__")
        && !["inf", "nan", "without"].contains(&text.to_ascii_lowercase().as_str())
}

/// A matcher for exactly this text. JSON's escapes are also PromQL's.
pub fn equals(label: &str, value: &str) -> String {
    format!("{label}={}", serde_json::Value::from(value))
}

/// The target labels that together name a proxy. Displays as a label list.
#[derive(Clone, Debug)]
pub struct ProxyLabels {
    pub namespace: String,
    pub pod: String,
}

impl fmt::Display for ProxyLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.namespace, self.pod)
    }
}

impl ProxyLabels {
    /// A label list: the proxy's, then these.
    pub fn and(&self, labels: &[&str]) -> String {
        [&[self.namespace.as_str(), &self.pod], labels].concat().join(", ")
    }

    /// One series for each proxy and these labels of xdscope's, however often it is scraped.
    pub fn each(&self, labels: &[&str], series: &str) -> String {
        format!("max by ({}) ({})", self.and(labels), unpack(series, labels))
    }
}

/// Copies these labels out of `tag`. A series that has none passes unchanged.
pub fn unpack(series: &str, labels: &[&str]) -> String {
    let mut series = series.to_owned();
    if labels.iter().any(|label| NAMING_LABELS.contains(label)) {
        for _ in 0..DOTS_RESTORED {
            series = format!(r#"label_replace({series}, "tag", "$1.$2", "tag", "(.*)%2E(.*)")"#);
        }
    }
    labels.iter().fold(series, |series, label| {
        format!(r#"label_replace({series}, "{label}", "$1", "tag", "(?:.*,)?{label}=([^,]*).*")"#)
    })
}

/// Adds `service`: the host in an Istio cluster's name, or else the whole name.
pub fn with_service(series: &str) -> String {
    let host = r"(?:[^|]*[|][^|]*[|][^|]*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)";
    format!(r#"label_replace({series}, "service", "$1", "cluster_name", "{host}")"#)
}

/// How much a counter rose in `window`, where it did.
///
/// A counter first appears above zero, which `increase` cannot see, so a new series counts in
/// full. That is not so on the proxies in `unwatched`, whose series are new only to Prometheus.
pub fn risen(counter: &str, window: Seconds, proxy: &ProxyLabels, unwatched: &str) -> String {
    format!(
        "({counter} > 0 unless {counter} offset {window} unless on ({proxy}) ({unwatched})) \
         or increase({counter}[{window}]) > 0"
    )
}

/// Some of a metric's series.
#[derive(Clone, Debug)]
pub struct Selection {
    name: &'static str,
    either_form: Vec<String>,
    packed: Vec<String>,
    unpacked: Vec<String>,
}

fn in_tag(label: &str, regex: &str) -> String {
    format!("(.*,)?{label}=({regex})(,.*)?")
}

impl Selection {
    pub fn of(metric: &Metric) -> Self {
        Self { name: metric.name, either_form: vec![], packed: vec![], unpacked: vec![] }
    }

    /// Adds matchers on target labels.
    pub fn on(mut self, matchers: &[String]) -> Self {
        self.either_form.extend_from_slice(matchers);
        self
    }

    pub fn with(mut self, label: &str, regex: &str) -> Self {
        self.packed.push(format!(r#"tag=~"{}""#, in_tag(label, regex)));
        self.unpacked.push(format!(r#"{label}=~"{regex}""#));
        self
    }

    pub fn without(self, label: &str, regex: &str) -> Self {
        self.on(&[format!(r#"tag!~"{}""#, in_tag(label, regex)), format!(r#"{label}!~"{regex}""#)])
    }

    /// The union of `expression` over the selector of each form.
    pub fn map(&self, expression: impl Fn(&str) -> String) -> String {
        let over = |own: &[String]| match [own, &self.either_form].concat().join(", ") {
            matchers if matchers.is_empty() => expression(self.name),
            matchers => expression(&format!("{}{{{matchers}}}", self.name)),
        };
        if self.packed.is_empty() {
            return over(&[]);
        }
        format!("({}) or ({})", over(&self.packed), over(&self.unpacked))
    }

    /// The series that pass a comparison such as `> 0`.
    pub fn that_are(&self, comparison: &str) -> String {
        self.map(|series| format!("{series} {comparison}"))
    }

    pub fn all(&self) -> String {
        self.map(str::to_owned)
    }
}
