//! A sidecar, and a Prometheus that runs the generated rules over it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope_monitor::labels::relabel_rules;
use xdscope_monitor::settings::AlertSettings;
use xdscope_sandbox::prometheus::{Firing, job};
use xdscope_sandbox::scrape::Series;
use xdscope_sandbox::sidecar::{Control, Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::alerts::{self, Rules};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};

pub const SEEN_WITHIN: u64 = 15;
/// For what only the costly documents show, or what must last some polls to get a series.
pub const FOUND_WITHIN: u64 = 60;
/// Envoy waits up to 30 s between attempts.
pub const RECOVERS_WITHIN: u64 = 60;
/// V8 compiles the module first, which is slow on a machine that runs other scenarios.
pub const LOADS_WITHIN: u64 = 60;
const ALERTS_WITHIN: u64 = 60;

/// Longer than `--failure-window` and `--for` together.
pub const LONG_ENOUGH_TO_PAGE: u64 = 15;

const SHORT_THRESHOLDS: &str = "--for 2s --unknown-for 25s --stale-after 20s --channel-down 5s \
    --warming 6s --failure-window 10s --rejection-memory 40s --churn-window 30s --churn-changes 3";
/// The proxy is scraped as two pods, one for each form of the labels.
const PODS: [&str; 2] = ["web-packed", "web-unpacked"];

pub struct Alerts(alerts::Alerts);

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
        Self::over_jobs(&[
            job(target, "shop", PODS[0], &[]),
            job(target, "shop", PODS[1], &relabel_rules(&AlertSettings::default().proxy())),
        ])
    }

    /// For different proxies, each given with the name of its pod.
    pub fn over_pods(pods: &[(&str, &Sidecar)]) -> Result<Self> {
        let job_for = |(pod, sidecar): &(&str, &Sidecar)| {
            Ok(job(
                sidecar.stats_address()?,
                "shop",
                pod,
                &relabel_rules(&AlertSettings::default().proxy()),
            ))
        };
        Self::over_jobs(&pods.iter().map(job_for).collect::<Result<Vec<_>>>()?)
    }

    fn over_jobs(jobs: &[Value]) -> Result<Self> {
        let rules = Rules::generate(&format!("-n shop {SHORT_THRESHOLDS}"))?;
        alerts::Alerts::start(jobs, rules).map(Self)
    }

    /// Waits until Prometheus holds these metrics for the pod whose labels are unpacked.
    pub fn have_seen(&self, conditions: &[&str]) -> Result<()> {
        self.0.prometheus.expect(SEEN_WITHIN, conditions).map(drop)
    }

    fn wait_for(&self, holds: impl Fn(&[Firing]) -> bool, wanted: &str) -> Result<()> {
        wait::until(ALERTS_WITHIN, || {
            let firing = self.0.prometheus.firing()?;
            ensure!(holds(&firing), "expected {wanted}, among {firing:#?}");
            Ok(())
        })
    }

    /// Waits for a warning that tells of this problem on each pod, with `resource` in its name.
    pub fn warn(&self, name: &str, resource: &str) -> Result<()> {
        wait::until(ALERTS_WITHIN, || {
            let told = self.0.prometheus.query(alerts::TOLD)?;
            let is_for = |fault: &Series, pod: &str| {
                [fault.label("alertname"), fault.label("severity"), fault.label("pod")]
                    == [name, "warning", pod]
                    && fault.label("resource").contains(resource)
            };
            let is_told = PODS.iter().all(|pod| told.0.iter().any(|fault| is_for(fault, pod)));
            ensure!(is_told, "expected {name} for {resource}, among\n{told}");
            Ok(())
        })
    }

    /// Waits until there is exactly one page, repeating `traffic` meanwhile.
    pub fn page(&self, name: &str, resource: &str, traffic: impl Fn() -> Result<()>) -> Result<()> {
        wait::until(ALERTS_WITHIN, || {
            traffic()?;
            let pages = self.0.pages()?;
            ensure!(
                matches!(&pages[..], [page] if page.name == name && page.summary.contains(resource)),
                "expected {name} alone, among {pages:#?}"
            );
            Ok(())
        })
    }

    /// Waits until the alerts, written as in `ChannelDown{pod=web} = 1`, meet these conditions.
    pub fn expect(&self, conditions: &[&str], traffic: impl Fn() -> Result<()>) -> Result<()> {
        self.0.expect_while(ALERTS_WITHIN, conditions, traffic).map(drop)
    }

    /// Requires that for this long there are always `count` pages, repeating `traffic` meanwhile.
    pub fn pages_stay(
        &self,
        count: usize,
        seconds: u64,
        traffic: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let began = Instant::now();
        while began.elapsed().as_secs() < seconds {
            traffic()?;
            let pages = self.0.pages()?;
            ensure!(pages.len() == count, "after {:?}, the pages are {pages:#?}", began.elapsed());
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    /// Requires that these alerts, and no others, have fired since the start.
    pub fn only_ever(&self, names: &[&str]) -> Result<()> {
        self.0.fired_exactly(names)
    }

    /// Requires that every page since the start was about this service.
    pub fn only_ever_paged_for(&self, service: &str) -> Result<()> {
        let fired = self.0.history("firing")?;
        let pages = fired.0.iter().filter(|alert| alert.label("severity") == "critical");
        let services: BTreeSet<&str> = pages.map(|page| page.label("service")).collect();
        ensure!(services == [service].into(), "expected pages for {service} among:\n{fired}");
        Ok(())
    }

    /// Waits until nothing fires, and requires that no alert but these ever did.
    pub fn clear_after_some_of(&self, names: &[&str]) -> Result<()> {
        self.wait_for(<[Firing]>::is_empty, "no alert")?;
        self.0.ensure_only_fired(names)
    }

    /// Waits until nothing fires, and requires that exactly these ever did.
    pub fn clear_after(&self, names: &[&str]) -> Result<()> {
        self.wait_for(<[Firing]>::is_empty, "no alert")?;
        self.only_ever(names)
    }
}
