//! Assertions on metrics, written as `channel_up{channel=xds-grpc} = 0`.
//!
//! The operators are `=`, `>` and `<` on the sum of the selected series, `is absent`, and
//! `is quiet` (absent or zero).

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_sandbox::wait;

pub trait Expect {
    fn metrics(&self) -> Result<Scrape>;

    /// Waits until all conditions hold in one scrape, and returns it.
    fn expect(&self, seconds: u64, conditions: &[&str]) -> Result<Scrape> {
        wait::until(seconds, || {
            let metrics = self.metrics()?;
            check(&metrics, conditions).map(|()| metrics)
        })
    }

    /// Requires all conditions to hold in every scrape for this long.
    fn expect_throughout(&self, seconds: u64, conditions: &[&str]) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(seconds) {
            check(&self.metrics()?, conditions)
                .with_context(|| format!("after {:?}", began.elapsed()))?;
            std::thread::sleep(Duration::from_millis(250));
        }
        Ok(())
    }
}

pub fn check(metrics: &Scrape, conditions: &[&str]) -> Result<()> {
    for condition in conditions {
        let &[wanted, operator, selector] =
            condition.rsplitn(3, ' ').collect::<Vec<_>>().as_slice()
        else {
            bail!("{condition:?} is not a condition");
        };
        let value = metrics.sum(selector);
        let holds = match (operator, wanted) {
            ("is", "absent") => value.is_none(),
            ("is", "quiet") => value.is_none_or(|value| value == 0.0),
            ("=", _) => value == Some(wanted.parse()?),
            (">", _) => value > Some(wanted.parse()?),
            ("<", _) => value.is_some() && value < Some(wanted.parse()?),
            _ => bail!("{condition:?} is not a condition"),
        };
        let family = || metrics.select(selector.split('{').next().unwrap_or_default());
        ensure!(
            holds,
            "expected {condition}, but it is {value:?} among:\n{}",
            Scrape(family().into_iter().take(40).cloned().collect())
        );
    }
    Ok(())
}

impl Expect for Envoy {
    fn metrics(&self) -> Result<Scrape> {
        self.scrape()
    }
}

impl Expect for Sidecar {
    fn metrics(&self) -> Result<Scrape> {
        self.envoy.scrape()
    }
}

impl Expect for Prometheus {
    fn metrics(&self) -> Result<Scrape> {
        self.scrape()
    }
}

/// Waits until this many targets are up. Prometheus scrapes each at a moment of its own.
pub fn await_targets(prometheus: &Prometheus, targets: usize, seconds: u64) -> Result<()> {
    wait::until(seconds, || {
        ensure!(prometheus.query("up == 1")?.0.len() == targets, "a target is not up");
        Ok(())
    })
}
