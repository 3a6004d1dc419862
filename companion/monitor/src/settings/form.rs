//! The forms that a setting's value can take.

use std::fmt;

use xdscope_core::metrics::catalog;

use super::services::ServiceLimits;
use crate::promql::{PACKED, Seconds, is_label_name};
use crate::rules;

/// The labels that the rules give their own series and alerts.
const OF_THE_RULES: &str = "alertname alertstate carries fingerprint input packed plain problem rank \
    replicas resource rests_on result service service_namespace severity window workload";

/// A value, or the words for what to give instead.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub struct Form<T> {
    pub value_name: &'static str,
    pub parse: fn(&str) -> Parsed<T>,
}

/// A duration that may be zero.
pub const WAIT: Form<Seconds> = Form { value_name: "DURATION", parse: wait };
pub const DURATION: Form<Seconds> = Form { value_name: "DURATION", parse: duration };
pub const COUNT: Form<u32> = Form { value_name: "N", parse: count };
pub const RATIO: Form<f64> = Form { value_name: "RATIO", parse: ratio };
pub const LABEL: Form<String> = Form { value_name: "NAME", parse: label_name };
pub const LABELS: Form<LabelList> = Form { value_name: "NAMES", parse: label_names };
pub const RATE: Form<f64> = Form { value_name: "PER_SECOND", parse: rate };
pub const URL: Form<String> = Form { value_name: "URL", parse: url };
pub const GROUPS: Form<LabelList> = Form { value_name: "GROUPS", parse: groups };
pub const SOURCE: Form<TrafficSource> = Form { value_name: "SOURCE", parse: traffic_source };
pub const SERVICES: Form<ServiceLimits> = Form { value_name: "LIST", parse: ServiceLimits::parse };

/// Whose counters the traffic pages read.
#[derive(Clone, Copy, Debug)]
pub enum TrafficSource {
    Xdscope,
    Istio,
}

impl fmt::Display for TrafficSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

fn traffic_source(text: &str) -> Parsed<TrafficSource> {
    let mut sources = [TrafficSource::Xdscope, TrafficSource::Istio].into_iter();
    sources.find(|source| source.to_string() == text).ok_or("use xdscope or istio")
}

fn groups(text: &str) -> Parsed<LabelList> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_owned()).collect();
    let is_group = |name: &String| rules::GROUPS.iter().any(|(group, _)| group == name);
    (names.iter().all(is_group).then_some(LabelList(names)))
        .ok_or("use some of watcher, channels, config, certificates, routes and traffic")
}

/// Displays with commas between the names.
#[derive(Clone, Debug, Default)]
pub struct LabelList(pub Vec<String>);

impl fmt::Display for LabelList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(","))
    }
}

fn wait(text: &str) -> Parsed<Seconds> {
    (humantime::parse_duration(text).ok())
        .filter(|time| time.subsec_nanos() == 0 && time.as_secs() <= 3_650 * 86_400)
        .map(|time| Seconds(time.as_secs()))
        .ok_or("use whole seconds up to 3650d, with a unit, such as 90s, 5m or 14d")
}

fn duration(text: &str) -> Parsed<Seconds> {
    Some(wait(text)?).filter(|time| time.0 > 0).ok_or("use 1s or more")
}

fn count(text: &str) -> Parsed<u32> {
    let within = |count: &u32| (1..=1_000_000).contains(count);
    text.parse().ok().filter(within).ok_or("use a whole number from 1 to 1000000")
}

fn ratio(text: &str) -> Parsed<f64> {
    let within = |ratio: &f64| *ratio > 0.0 && *ratio < 1.0;
    text.parse().ok().filter(within).ok_or("use a number between 0 and 1, such as 0.5")
}

fn rate(text: &str) -> Parsed<f64> {
    let within = |rate: &f64| *rate > 0.0 && *rate <= 1e6;
    text.parse().ok().filter(within).ok_or("use a number above 0 and up to 1000000, such as 0.2")
}

fn label_names(text: &str) -> Parsed<LabelList> {
    let names = text.split_terminator(',').map(|name| label_name(name.trim()));
    names.collect::<Parsed<_>>().map(LabelList)
}

fn label_name(text: &str) -> Parsed<String> {
    // Many meshes name their clusters by `cluster_name`, so ours gives way to it.
    let of_metrics =
        text == PACKED || (catalog::labels().contains(&text) && text != "cluster_name");
    if !is_label_name(text) {
        Err("use a Prometheus label name: letters, digits and underscores, and no PromQL keyword")
    } else if of_metrics || OF_THE_RULES.split_whitespace().any(|own| own == text) {
        Err("the metrics or alerts have a label of that name; use a target label that they lack")
    } else {
        Ok(text.to_owned())
    }
}

/// Annotations are templates, so braces stay out.
fn url(text: &str) -> Parsed<String> {
    let unfit = |c: char| c.is_whitespace() || c.is_control() || "{}#".contains(c);
    (!text.contains(unfit))
        .then(|| text.to_owned())
        .ok_or("use a URL with no spaces, braces or #fragment")
}
