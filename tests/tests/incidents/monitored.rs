//! A sidecar, and a Prometheus that runs the generated rules over it.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope_monitor::labels::relabel_rules;
use xdscope_sandbox::prometheus::{Prometheus, job};
use xdscope_sandbox::sidecar::{Control, Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::expect::{Expect as _, await_targets};
use xdscope_scenarios::install::{Watched, new_control};

pub const SEEN_WITHIN: u64 = 15;
/// For what only the costly documents show.
pub const FOUND_WITHIN: u64 = 60;
/// Envoy waits up to 30 s between attempts.
pub const RECOVERS_WITHIN: u64 = 60;
/// V8 compiles the module first, which is slow on a machine that runs other scenarios.
pub const LOADS_WITHIN: u64 = 60;
const ALERTS_WITHIN: u64 = 60;

const SHORT_THRESHOLDS: &str = "--for 2s --unknown-for 25s --stale-after 20s --channel-down 5s \
    --warming 6s --failure-window 10s --rejection-memory 40s --churn-window 30s --churn-changes 3";
/// The proxy is scraped as two pods, one for each form of the labels.
const PODS: [&str; 2] = ["web-packed", "web-unpacked"];

pub struct Alerts(Prometheus);

pub fn monitored() -> Result<(Watched, Alerts)> {
    monitored_with(new_control(Options::default())?)
}

pub fn monitored_with(control: Control) -> Result<(Watched, Alerts)> {
    let sidecar = Watched::launch(control, "")?;
    let alerts = Alerts::over(&sidecar)?;
    Ok((sidecar, alerts))
}

impl Alerts {
    /// Returns once both pods have been scraped.
    pub fn over(sidecar: &Sidecar) -> Result<Self> {
        let target = sidecar.stats_address()?;
        let jobs =
            [job(target, "shop", PODS[0], &[]), job(target, "shop", PODS[1], &relabel_rules())];
        let rules = xdscope(&format!("prometheus rules -n shop {SHORT_THRESHOLDS}"))?;
        let prometheus = Prometheus::start(&jobs, &rules)?;
        await_targets(&prometheus, jobs.len(), ALERTS_WITHIN)?;
        Ok(Self(prometheus))
    }

    /// Waits until Prometheus holds these metrics for the pod whose labels are unpacked.
    pub fn have_seen(&self, conditions: &[&str]) -> Result<()> {
        self.0.expect(SEEN_WITHIN, conditions).map(drop)
    }

    /// Each firing alert, as its name, severity and summary.
    pub fn firing(&self) -> Result<Vec<String>> {
        let all = self.0.api("alerts")?["alerts"].take();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let firing = all.as_array().into_iter().flatten().filter(|one| one["state"] == "firing");
        let describe = |one: &Value| {
            let labels = &one["labels"];
            [&labels["alertname"], &labels["severity"], &one["annotations"]["summary"]]
                .map(text)
                .join(" ")
        };
        Ok(firing.map(describe).collect())
    }

    fn wait_for(&self, holds: impl Fn(&[String]) -> bool, wanted: &str) -> Result<()> {
        wait::until(ALERTS_WITHIN, || {
            let firing = self.firing()?;
            ensure!(holds(&firing), "expected {wanted}, among {firing:#?}");
            Ok(())
        })
    }

    /// Waits for a warning for each pod, whose summary names that pod and `resource`.
    pub fn warn(&self, name: &str, resource: &str) -> Result<()> {
        let for_pod = |firing: &[String], pod: &str| {
            let start = format!("{name} warning shop/{pod} ");
            firing.iter().any(|alert| alert.starts_with(&start) && alert.contains(resource))
        };
        let wanted = format!("{name} for {resource}");
        self.wait_for(|firing| PODS.iter().all(|pod| for_pod(firing, pod)), &wanted)
    }

    /// Waits until there is exactly one page, repeating `traffic` meanwhile.
    pub fn page(&self, name: &str, resource: &str, traffic: impl Fn() -> Result<()>) -> Result<()> {
        wait::until(ALERTS_WITHIN, || {
            traffic()?;
            let mut pages = self.firing()?;
            pages.retain(|alert| alert.contains(" critical "));
            let is_it = |page: &String| page.starts_with(name) && page.contains(resource);
            ensure!(
                pages.len() == 1 && is_it(&pages[0]),
                "expected {name} alone, among {pages:#?}"
            );
            Ok(())
        })
    }

    /// Requires that these alerts, and no others, have fired since the start.
    pub fn only_ever(&self, names: &[&str]) -> Result<()> {
        let groups = self.0.api("rules")?["groups"].take();
        let rules = groups[0]["rules"].as_array().expect("the rules are loaded");
        let broken: Vec<_> = rules.iter().filter(|rule| rule["health"] != "ok").collect();
        ensure!(broken.is_empty(), "rules were not evaluated: {broken:#?}");
        let ever = self.0.query(r#"max_over_time(ALERTS{alertstate="firing"}[1h])"#)?;
        let fired: BTreeSet<&str> = ever.0.iter().map(|alert| alert.label("alertname")).collect();
        ensure!(fired == names.iter().copied().collect(), "expected {names:?}, but fired:\n{ever}");
        Ok(())
    }

    /// Waits until nothing fires, and requires that only these ever did.
    pub fn clear_after(&self, names: &[&str]) -> Result<()> {
        self.wait_for(<[String]>::is_empty, "no alert")?;
        self.only_ever(names)
    }
}
