//! Durations, label names and matchers.

use std::fmt;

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

/// Sets `label` to a text on every series.
pub fn with_label(series: &str, label: &str, value: &str) -> String {
    format!(r#"label_replace({series}, "{label}", "{value}", "", "")"#)
}

/// Sets `label` to the first group of `regex`, on the series whose `source` label matches it.
pub fn extract(series: &str, label: &str, source: &str, regex: &str) -> String {
    format!(r#"label_replace({series}, "{label}", "$1", "{source}", "{regex}")"#)
}
