//! The generated rules in a real Prometheus, and assertions on the alerts that they fire.
//!
//! An alert is named without its `Xdscope` prefix, which only a list of names may also carry.
//! A warning is named after its `problem`, and stands once for each proxy and resource that has that.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use xdscope_sandbox::prometheus::{Firing, Prometheus};
use xdscope_sandbox::scrape::{Scrape, Selector};
use xdscope_sandbox::{http, wait};

use crate::command::xdscope;
use crate::expect::{Expect, await_targets};
use crate::names::TARGET_LABELS;

/// The pages that fire, and the faults of which a firing warning tells.
pub const TOLD: &str = r#"group without (alertstate, problem) (
    ALERTS{alertstate="firing", severity="critical"}
    or label_replace(label_replace(
        group without (rank, rests_on, carries) (xdscope:fault:due)
        and on (cluster, namespace, team, problem) ALERTS{alertstate="firing", severity="warning"},
        "alertname", "Xdscope$1", "problem", "(.*)"), "severity", "warning", "", ""))"#;

const TARGETS_UP_WITHIN: u64 = 90;

fn short(alert: &str) -> &str {
    alert.strip_prefix("Xdscope").unwrap_or(alert)
}

/// The text of a rule file.
pub struct Rules(pub String);

impl Rules {
    /// What `xdscope prometheus rules` prints with these flags.
    pub fn generate(flags: &str) -> Result<Self> {
        xdscope(&format!("prometheus rules {flags}")).map(Self)
    }

    /// Fails unless the file defines this alert, and mentions each of these labels.
    pub fn ensure_defined(&self, selector: &Selector<'_>) -> Result<()> {
        let file = xdscope_console::yaml::parse_all(&self.0)?.swap_remove(0);
        let names = rules_in(&file).flat_map(|rule| [&rule["alert"], &rule["labels"]["problem"]]);
        let defined = names.filter_map(Value::as_str);
        let name = short(selector.name);
        ensure!(defined.map(short).any(|alert| alert == name), "there is no alert {name}");
        let mut words =
            self.0.split(|c: char| !c.is_alphanumeric() && c != '_').collect::<Vec<_>>();
        words.extend(TARGET_LABELS);
        for (label, _) in &selector.labels {
            ensure!(words.contains(label), "no alert has a label {label}");
        }
        Ok(())
    }
}

fn rules_in(file: &Value) -> impl Iterator<Item = &Value> {
    let groups = file["groups"].as_array().into_iter().flatten();
    groups.filter_map(|group| group["rules"].as_array()).flatten()
}

/// The sum of one of Prometheus's own metrics.
pub fn own_metric(prometheus: &Prometheus, name: &str) -> Result<f64> {
    let text = http::get(&format!("http://{}/metrics", prometheus.address))?;
    let lines = text.lines().filter(|line| line.starts_with(name));
    Ok(lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum())
}

/// A rule that fails is silent for the whole fleet, even if it works again a moment later.
pub fn ensure_no_rule_failed(prometheus: &Prometheus) -> Result<()> {
    let failures = own_metric(prometheus, "prometheus_rule_evaluation_failures_total")?;
    ensure!(failures == 0.0, "{failures} evaluations of rules failed");
    Ok(())
}

pub struct Alerts {
    pub prometheus: Prometheus,
    rules: Rules,
}

impl Alerts {
    /// Returns once the target of every job has been scraped.
    pub fn start(jobs: &[Value], rules: Rules) -> Result<Self> {
        let prometheus = Prometheus::start(jobs, &rules.0)?;
        await_targets(&prometheus, jobs.len(), TARGETS_UP_WITHIN)?;
        Ok(Self { prometheus, rules })
    }

    /// The firing alerts that wake someone.
    pub fn pages(&self) -> Result<Vec<Firing>> {
        Ok(self.prometheus.firing()?.into_iter().filter(Firing::is_page).collect())
    }

    /// The fewest pages that were firing at any evaluation since `moment`.
    pub fn fewest_pages_since(&self, moment: Instant) -> Result<f64> {
        let pages = r#"count(ALERTS{alertstate="firing",severity="critical"}) or vector(0)"#;
        let seconds = moment.elapsed().as_secs();
        let fewest = self.prometheus.query(&format!("min_over_time(({pages})[{seconds}s:1s])"))?;
        Ok(fewest.0.first().context("no time has passed")?.value)
    }

    /// Requires that each of these alerts has fired since the start, and that no other has.
    pub fn fired_exactly(&self, names: &[&str]) -> Result<()> {
        let (fired, expected) = (self.history("firing")?, self.defined(names)?);
        ensure!(names_in(&fired) == expected, "expected {names:?}, but these fired:\n{fired}");
        Ok(())
    }

    /// Requires that no alert but these has fired since the start.
    pub fn ensure_only_fired(&self, names: &[&str]) -> Result<()> {
        self.ensure_only("firing", names)
    }

    /// Requires that no alert but these has fired, or been about to, since the start.
    pub fn ensure_only_ever(&self, names: &[&str]) -> Result<()> {
        self.ensure_only("firing|pending", names)
    }

    fn ensure_only(&self, states: &str, names: &[&str]) -> Result<()> {
        let (seen, allowed) = (self.history(states)?, self.defined(names)?);
        ensure!(names_in(&seen).is_subset(&allowed), "expected only {names:?} among:\n{seen}");
        Ok(())
    }

    fn defined<'a>(&self, names: &[&'a str]) -> Result<BTreeSet<&'a str>> {
        let check = |name| self.rules.ensure_defined(&Selector::parse(name)).map(|()| short(name));
        names.iter().copied().map(check).collect()
    }

    /// Every alert that was ever in one of these states. It fails if a rule is broken, because that
    /// rule's silence would prove nothing.
    pub fn history(&self, states: &str) -> Result<Scrape> {
        wait::until(10, || {
            let loaded = self.prometheus.api("rules")?;
            ensure!(rules_in(&loaded).next().is_some(), "no rule is loaded");
            let broken: Vec<_> = rules_in(&loaded).filter(|rule| rule["health"] != "ok").collect();
            ensure!(broken.is_empty(), "rules were not evaluated: {broken:#?}");
            Ok(())
        })?;
        ensure_no_rule_failed(&self.prometheus)?;
        let ever = |severity| {
            format!(r#"max_over_time(ALERTS{{alertstate=~"{states}", severity="{severity}"}}[1h])"#)
        };
        let warnings =
            format!(r#"label_replace({}, "alertname", "$1", "problem", "(.*)")"#, ever("warning"));
        self.prometheus.query(&format!("{} or {warnings}", ever("critical")))
    }
}

fn names_in(alerts: &Scrape) -> BTreeSet<&str> {
    alerts.0.iter().map(|alert| short(alert.label("alertname"))).collect()
}

/// Each firing alert is a series named after it, as in `ChannelDown{pod=web,resource=xds-grpc} = 1`.
impl Expect for Alerts {
    fn metrics(&self) -> Result<Scrape> {
        let mut firing = self.prometheus.query(TOLD)?;
        for alert in &mut firing.0 {
            alert.name = short(alert.label("alertname")).to_owned();
        }
        Ok(firing)
    }

    fn ensure_defined(&self, selector: &Selector<'_>) -> Result<()> {
        // The series have short names, so one with the prefix would never be found.
        ensure!(selector.name == short(selector.name), "leave out the prefix Xdscope");
        self.rules.ensure_defined(selector)
    }
}
