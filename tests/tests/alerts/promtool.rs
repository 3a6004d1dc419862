//! Made-up series, one sample a minute, run through `promtool test rules`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value, json};
use xdscope_core::metrics::encoding::escape;
use xdscope_scenarios::command::{succeed, xdscope, xdscope_yaml};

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
    let rules = xdscope_yaml("prometheus rules")?["groups"][0]["rules"].take();
    let rules: Vec<Value> = serde_json::from_value(rules)?;
    Ok(rules.into_iter().filter(|rule| rule["alert"].is_string()).collect())
}

fn pairs(labels: &str) -> impl Iterator<Item = (&str, &str)> {
    labels.split(',').filter_map(|pair| pair.split_once('='))
}

fn braces<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let pairs: Vec<String> = pairs.map(|(key, value)| format!("{key}={}", json!(value))).collect();
    format!("{{{}}}", pairs.join(","))
}

/// An alert that must be firing. Its labels are written `key=value,key=value`.
#[derive(Clone, Debug)]
pub struct Firing {
    name: String,
    labels: String,
    summary: Option<String>,
}

pub fn firing(name: &str, severity: &str, labels: &str) -> Firing {
    Firing {
        name: format!("Xdscope{name}"),
        labels: format!("severity={severity},{labels}"),
        summary: None,
    }
}

impl Firing {
    pub fn saying(self, summary: String) -> Self {
        Self { summary: Some(summary), ..self }
    }
}

pub struct Timeline {
    pub forms: &'static [Form],
    minutes: i64,
    series: Vec<Value>,
    expected: Vec<(i64, Vec<Firing>)>,
}

impl Timeline {
    pub fn new(forms: &'static [Form], minutes: i64) -> Self {
        Self { forms, minutes, series: Vec::new(), expected: Vec::new() }
    }

    /// Adds `name{key=value,...}` to the target with these labels.
    pub fn add(&mut self, target: &str, series: &str, samples: impl Fn(i64) -> Option<i64>) {
        let (name, labels) = series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
        // Prometheus marks a series stale at the first scrape that lacks it.
        let sample =
            |minute: i64| match (samples(minute), minute > 0 && samples(minute - 1).is_some()) {
                (Some(value), _) => value.to_string(),
                (None, true) => "stale".to_owned(),
                (None, false) => "_".to_owned(),
            };
        let values = (0..=self.minutes).map(sample).collect::<Vec<_>>().join(" ");
        let ours = name.starts_with("xdscope_");
        let tag = pairs(labels).map(|(key, value)| format!("{key}={}", escape(value)));
        let tag = tag.collect::<Vec<_>>().join(",");
        for form in &self.forms[..if ours { self.forms.len() } else { 1 }] {
            let instance = format!("{form:?}");
            let mut all: Vec<_> = pairs(target).chain([("instance", instance.as_str())]).collect();
            match form {
                Form::Packed if ours => {
                    all.extend([("tag", tag.as_str())].iter().filter(|_| !tag.is_empty()))
                }
                _ => all.extend(pairs(labels)),
            }
            let series = format!("{name}{}", braces(all.into_iter()));
            self.series.push(json!({"series": series, "values": values}));
        }
    }

    /// Adds a healthy proxy to namespace `shop`, and returns its target labels.
    pub fn proxy(&mut self, pod: &str) -> String {
        let target = format!("namespace=shop,pod={pod}");
        self.add(&target, HEARTBEAT, BEATING);
        target
    }

    /// At this minute these alerts fire, and no others.
    pub fn expect(&mut self, minute: i64, alerts: &[Firing]) {
        self.expected.push((minute, alerts.to_vec()));
    }

    /// Runs the rules that `prometheus rules` prints with these flags.
    pub fn check(&self, flags: &str) -> Result<()> {
        let (mut queries, mut summaries) = (Vec::new(), Vec::new());
        for (minute, alerts) in &self.expected {
            let at = format!("{minute}m");
            let sample = |alert: &Firing| {
                let own = [("alertname", alert.name.as_str()), ("alertstate", "firing")];
                let labels = braces(own.into_iter().chain(pairs(&alert.labels)));
                json!({"labels": format!("ALERTS{labels}"), "value": 1})
            };
            let samples: Vec<Value> = alerts.iter().map(sample).collect();
            queries.push(json!({"expr": r#"ALERTS{alertstate="firing"}"#, "eval_time": at, "exp_samples": samples}));
            for Firing { name, labels, summary } in alerts.iter().filter(|a| a.summary.is_some()) {
                let labels: Map<_, _> = pairs(labels).map(|(k, v)| (k.into(), v.into())).collect();
                let runbook = format!("docs/runbook.md#{}", name.to_lowercase());
                summaries.push(json!({"alertname": name, "eval_time": at, "exp_alerts": [
                    {"exp_labels": labels, "exp_annotations": {"summary": summary, "runbook_url": runbook}},
                ]}));
            }
        }
        let file = json!({"rule_files": ["rules.yaml"], "evaluation_interval": "1m", "tests": [
            {"interval": "1m", "input_series": self.series, "promql_expr_test": queries, "alert_rule_test": summaries},
        ]});
        let folder = tempfile::tempdir()?;
        std::fs::write(
            folder.path().join("rules.yaml"),
            xdscope(&format!("prometheus rules {flags}"))?,
        )?;
        std::fs::write(folder.path().join("test.yaml"), format!("{file:#}"))?;
        run(promtool().current_dir(folder.path()).args(["test", "rules", "test.yaml"]))
            .with_context(|| format!("scraped as {:?}, with flags {flags:?}", self.forms))
            .map(drop)
    }
}
