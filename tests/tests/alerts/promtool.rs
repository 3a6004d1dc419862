//! Made-up series, by default one sample a minute, run through `promtool test rules`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use xdscope_core::metrics::catalog;
use xdscope_core::metrics::encoding::escape;
use xdscope_sandbox::scrape::Selector;
use xdscope_scenarios::alerts::{Rules, TOLD};
use xdscope_scenarios::command::{succeed, xdscope_yaml};

/// The value at each minute, where there is one.
pub type Samples = fn(i64) -> Option<i64>;

pub const HEARTBEAT: &str = "xdscope_last_poll_timestamp_seconds";
pub const BEATING: Samples = |minute| Some(minute * 60 + 1);
pub const ONE: Samples = |_| Some(1);

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Packed,
    Unpacked,
}

/// The ways that a proxy is scraped. With a PodMonitor beside another scrape, it is both.
pub const SCRAPES: [&[Form]; 3] =
    [&[Form::Packed], &[Form::Unpacked], &[Form::Packed, Form::Unpacked]];

pub fn promtool() -> Command {
    Command::new(std::env::var_os("PROMTOOL").map_or("promtool".into(), PathBuf::from))
}

pub fn run(command: &mut Command) -> Result<String> {
    succeed(command)
        .context("promtool failed; if it is missing, set PROMTOOL to `scripts/tool promtool`")
}

/// Every alerting rule at the default settings.
pub fn alerts() -> Result<Vec<Value>> {
    let file = xdscope_yaml("prometheus rules")?;
    let groups = file["groups"].as_array().into_iter().flatten();
    let rules = groups.filter_map(|group| group["rules"].as_array()).flatten();
    Ok(rules.filter(|rule| rule["alert"].is_string()).cloned().collect())
}

fn pairs(labels: &str) -> impl Iterator<Item = (&str, &str)> {
    labels.split(',').filter_map(|pair| pair.split_once('='))
}

fn braces<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let pairs: Vec<String> = pairs
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| format!("{key}={}", json!(value)))
        .collect();
    format!("{{{}}}", pairs.join(","))
}

/// A page that must be firing, or a problem that a warning must tell of. Its labels are written `key=value,key=value`.
#[derive(Clone, Debug)]
pub struct Firing {
    name: String,
    labels: String,
    annotations: Option<Value>,
}

pub fn firing(name: &str, severity: &str, labels: &str) -> Firing {
    Firing {
        name: defined(name),
        labels: format!("severity={severity},{labels}"),
        annotations: None,
    }
}

impl Firing {
    pub fn labels(&self) -> BTreeMap<String, String> {
        let all = pairs(&self.labels).chain([("alertname", self.name.as_str())]);
        all.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    pub fn saying(self, summary: String, description: String) -> Self {
        Self { annotations: Some(json!({"summary": summary, "description": description})), ..self }
    }
}

pub struct Timeline {
    pub forms: &'static [Form],
    /// The seconds between two scrapes, and between two evaluations. Times are counted in these.
    pub step: i64,
    /// Prometheus runs groups in no fixed order. This is the one in which most reads are late.
    pub last_group_first: bool,
    end: i64,
    series: Vec<Value>,
    queries: Vec<Value>,
    summaries: Vec<Value>,
}

impl Timeline {
    pub fn new(forms: &'static [Form], end: i64) -> Self {
        let (series, queries, summaries) = Default::default();
        Self { forms, step: 60, last_group_first: false, end, series, queries, summaries }
    }

    /// Adds `name{key=value,...}` to the target with these labels.
    pub fn add(&mut self, target: &str, series: &str, samples: impl Fn(i64) -> Option<i64>) {
        let (name, labels) = series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
        // Prometheus marks a series stale at the first scrape that lacks it.
        let sample = |time: i64| match (samples(time), time > 0 && samples(time - 1).is_some()) {
            (Some(value), _) => value.to_string(),
            (None, true) => "stale".to_owned(),
            (None, false) => "_".to_owned(),
        };
        let values = (0..=self.end).map(sample).collect::<Vec<_>>().join(" ");
        let ours = name.starts_with("xdscope_");
        if ours {
            assert_in_catalog(name, labels);
        }
        let tag = pairs(labels).map(|(key, value)| format!("{key}={}", escape(value)));
        let tag = tag.collect::<Vec<_>>().join(",");
        for form in &self.forms[..if ours { self.forms.len() } else { 1 }] {
            let scrape = format!("{form:?}");
            let mut all: BTreeMap<String, &str> = BTreeMap::from([("job".into(), scrape.as_str())]);
            all.extend(pairs(target).map(|(key, value)| (key.to_owned(), value)));
            let own: Vec<_> = match form {
                Form::Packed if ours => vec![("tag", tag.as_str())],
                _ => pairs(labels).collect(),
            };
            for (key, value) in own.into_iter().filter(|(_, value)| !value.is_empty()) {
                let is_taken = pairs(target).any(|(taken, _)| taken == key);
                all.insert(if is_taken { format!("exported_{key}") } else { key.into() }, value);
            }
            let series = format!("{name}{}", braces(all.iter().map(|(k, v)| (k.as_str(), *v))));
            self.series.push(json!({"series": series, "values": values}));
        }
    }

    /// Adds a healthy proxy to namespace `shop`, and returns its target labels.
    pub fn proxy(&mut self, pod: &str) -> String {
        self.proxy_at(format!("namespace=shop,pod={pod}"))
    }

    /// Adds a healthy proxy with these target labels, and returns them.
    pub fn proxy_at(&mut self, target: String) -> String {
        self.add(&target, "xdscope_channel_carries_secrets{channel=xds-grpc}", |_| Some(0));
        self.add(&target, "xdscope_channel_carries_secrets{channel=sds-grpc}", ONE);
        let step = self.step;
        self.add(&target, HEARTBEAT, |time| Some(time * step + 1));
        target
    }

    /// At this time these alerts fire, and no others.
    pub fn expect(&mut self, time: i64, alerts: &[Firing]) {
        self.expect_among(TOLD, time, alerts);
    }

    /// At each of these times these pages fire, and no others.
    pub fn expect_pages(&mut self, times: impl IntoIterator<Item = i64>, pages: &[Firing]) {
        for time in times {
            let query = r#"group without (alertstate, problem) (ALERTS{alertstate="firing", severity="critical"})"#;
            self.expect_among(query, time, pages);
        }
    }

    /// At this time an alert fires under one of these names. The labels' values are regexes.
    pub fn expect_any(&mut self, time: i64, names: &[&str], labels: &str) {
        self.expect_presence(time, names, labels, json!([{"labels": "{}", "value": 1}]));
    }

    /// At this time no such alert fires.
    pub fn expect_none(&mut self, time: i64, names: &[&str], labels: &str) {
        self.expect_presence(time, names, labels, json!([]));
    }

    fn expect_presence(&mut self, time: i64, names: &[&str], labels: &str, samples: Value) {
        names.iter().for_each(|name| _ = defined(name));
        let (names, at) = (names.join("|"), time * self.step);
        let matcher = |(key, regex): (&str, &str)| format!("{key}=~{},", json!(regex));
        let all: String = pairs(labels).map(matcher).collect();
        let pages = format!(
            r#"ALERTS{{{all} alertstate="firing", severity="critical", alertname=~"Xdscope({names})"}}"#
        );
        // A warning names no pod or resource, so those are looked for among the faults behind it.
        let (of_faults, of_alerts): (Vec<_>, Vec<_>) =
            pairs(labels).partition(|(key, _)| ["pod", "resource"].contains(key));
        let [of_faults, of_alerts]: [String; 2] =
            [of_faults, of_alerts].map(|pairs| pairs.into_iter().map(matcher).collect());
        let mut warnings = format!(
            r#"ALERTS{{{of_alerts} alertstate="firing", severity="warning", problem=~"{names}"}}"#
        );
        if !of_faults.is_empty() {
            warnings +=
                &format!(" and on (cluster, namespace, problem) xdscope:fault:due{{{of_faults}}}");
        }
        let query = format!("group({pages} or {warnings})");
        self.queries
            .push(json!({"expr": query, "eval_time": format!("{at}s"), "exp_samples": samples}));
    }

    /// At this time the query gives these series, each as its labels and its value, and no others.
    pub fn expect_series(&mut self, time: i64, query: &str, series: &[(&str, i64)]) {
        let sample = |(labels, value): &(&str, i64)| json!({"labels": braces(pairs(labels)), "value": value});
        let samples: Vec<Value> = series.iter().map(sample).collect();
        let at = format!("{}s", time * self.step);
        self.queries.push(json!({"expr": query, "eval_time": at, "exp_samples": samples}));
    }

    pub fn expect_among(&mut self, query: &str, time: i64, alerts: &[Firing]) {
        let at = format!("{}s", time * self.step);
        let sample = |alert: &Firing| {
            let own = [("alertname", alert.name.as_str())];
            json!({"labels": braces(own.into_iter().chain(pairs(&alert.labels))), "value": 1})
        };
        let samples: Vec<Value> = alerts.iter().map(sample).collect();
        self.queries.push(json!({"expr": query, "eval_time": at, "exp_samples": samples}));

        // promtool compares the annotations of all the alerts of one name at once.
        let mut by_name: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
        for alert in alerts.iter().filter(|alert| alert.annotations.is_some()) {
            let mut labels = alert.labels();
            labels
                .entry("problem".into())
                .or_insert(alert.name.replace("Xdscope", "").replace("Fleet", ""));
            let expected = json!({"exp_labels": labels, "exp_annotations": alert.annotations});
            by_name.entry(&alert.name).or_default().push(expected);
        }
        for (name, expected) in by_name {
            self.summaries
                .push(json!({"alertname": name, "eval_time": at, "exp_alerts": expected}));
        }
    }

    /// Runs the rules that `prometheus rules` prints with these flags.
    pub fn check(&self, flags: &str) -> Result<()> {
        let rules = xdscope_yaml(&format!("prometheus rules {flags}"))?;
        let groups = rules["groups"].as_array().into_iter().flatten();
        let mut order: Vec<&Value> = groups.map(|group| &group["name"]).collect();
        if self.last_group_first {
            order.reverse();
        }
        let step = format!("{}s", self.step);
        let test = json!({"interval": step, "input_series": self.series, "promql_expr_test": self.queries, "alert_rule_test": self.summaries});
        let file = json!({"rule_files": ["rules.yaml"], "evaluation_interval": step, "group_eval_order": order, "tests": [test]});
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("rules.yaml"), format!("{rules:#}"))?;
        std::fs::write(folder.path().join("test.yaml"), format!("{file:#}"))?;
        run(promtool().current_dir(folder.path()).args(["test", "rules", "test.yaml"]))
            .with_context(|| format!("scraped as {:?}, with flags {flags:?}", self.forms))
            .map(drop)
    }
}

/// A misspelt series would raise nothing, and so pass any test that expects silence.
fn assert_in_catalog(name: &str, labels: &str) {
    let metric = catalog::ALL.iter().find(|metric| metric.name == name);
    let metric = metric.unwrap_or_else(|| panic!("there is no metric {name}"));
    for (label, _) in pairs(labels) {
        assert!(metric.labels.contains(&label), "{name} has no label {label}");
    }
}

/// The full name of an alert or a problem that exists.
fn defined(name: &str) -> String {
    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::generate("").unwrap());
    RULES.ensure_defined(&Selector::parse(name)).unwrap();
    format!("Xdscope{name}")
}

#[test]
#[should_panic(expected = "there is no metric xdscope_chanel_up")]
fn a_misspelt_metric_is_an_error() {
    Timeline::new(SCRAPES[0], 1).add("pod=web", "xdscope_chanel_up", ONE);
}

#[test]
#[should_panic(expected = "there is no alert ChanelDown")]
fn a_misspelt_alert_is_an_error() {
    firing("ChanelDown", "warning", "");
}
