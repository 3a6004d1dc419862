//! Assertions on metrics, written as `channel_up{channel=xds-grpc} = 0`.
//!
//! The operators are `=`, `>` and `<` on the sum of the selected series, `is absent`, and
//! `is quiet` (absent or zero). A name that nothing defines is an error, because it would be absent
//! and quiet whatever happened.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::scrape::{Scrape, Selector};
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_sandbox::wait;

use crate::names;

pub trait Expect {
    fn metrics(&self) -> Result<Scrape>;

    /// Fails unless a series like this one could ever be among the metrics.
    fn ensure_defined(&self, selector: &Selector<'_>) -> Result<()> {
        names::ensure_metric(selector)
    }

    /// Waits until all conditions hold in one scrape, and returns it.
    fn expect(&self, seconds: u64, conditions: &[&str]) -> Result<Scrape> {
        self.expect_while(seconds, conditions, || Ok(()))
    }

    /// Like `expect`, and calls `traffic` before each scrape.
    fn expect_while(
        &self,
        seconds: u64,
        conditions: &[&str],
        mut traffic: impl FnMut() -> Result<()>,
    ) -> Result<Scrape> {
        let conditions = parse_all(self, conditions)?;
        wait::until(seconds, || {
            traffic()?;
            let metrics = self.metrics()?;
            conditions.iter().try_for_each(|condition| condition.check(&metrics))?;
            Ok(metrics)
        })
    }

    /// Requires all conditions to hold in every scrape for this long.
    fn expect_throughout(&self, seconds: u64, conditions: &[&str]) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(seconds) {
            check_now(self, conditions).with_context(|| format!("after {:?}", began.elapsed()))?;
            std::thread::sleep(Duration::from_millis(250));
        }
        Ok(())
    }
}

/// Requires all conditions to hold in a scrape that is already at hand.
pub fn check(metrics: &Scrape, conditions: &[&str]) -> Result<()> {
    check_now(metrics, conditions)
}

fn check_now(source: &(impl Expect + ?Sized), conditions: &[&str]) -> Result<()> {
    let (conditions, metrics) = (parse_all(source, conditions)?, source.metrics()?);
    conditions.iter().try_for_each(|condition| condition.check(&metrics))
}

enum Wanted {
    Absent,
    Quiet,
    Equal(f64),
    Above(f64),
    Below(f64),
}

struct Condition<'a> {
    text: &'a str,
    selector: &'a str,
    wanted: Wanted,
}

fn parse_all<'a>(
    source: &(impl Expect + ?Sized),
    conditions: &[&'a str],
) -> Result<Vec<Condition<'a>>> {
    let parse = |text: &'a str| {
        let condition = Condition::parse(text)?;
        let selector = Selector::parse(condition.selector);
        // A comparison fails by itself on an unknown name, so it may name any program's metric.
        if matches!(condition.wanted, Wanted::Absent | Wanted::Quiet) || names::is_ours(&selector) {
            source.ensure_defined(&selector)?;
        }
        anyhow::Ok(condition)
    };
    conditions.iter().map(|text| parse(text).with_context(|| format!("in {text:?}"))).collect()
}

impl<'a> Condition<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (selector, wanted) = match text.rsplitn(3, ' ').collect::<Vec<_>>()[..] {
            ["absent", "is", selector] => (selector, Wanted::Absent),
            ["quiet", "is", selector] => (selector, Wanted::Quiet),
            [number, "=", selector] => (selector, Wanted::Equal(number.parse()?)),
            [number, ">", selector] => (selector, Wanted::Above(number.parse()?)),
            [number, "<", selector] => (selector, Wanted::Below(number.parse()?)),
            _ => bail!("this is not a condition"),
        };
        Ok(Self { text, selector, wanted })
    }

    fn check(&self, metrics: &Scrape) -> Result<()> {
        let value = metrics.sum(self.selector);
        let holds = match self.wanted {
            Wanted::Absent => value.is_none(),
            Wanted::Quiet => value.is_none_or(|value| value == 0.0),
            Wanted::Equal(number) => value == Some(number),
            Wanted::Above(number) => value.is_some_and(|value| value > number),
            Wanted::Below(number) => value.is_some_and(|value| value < number),
        };
        let family = || metrics.select(Selector::parse(self.selector).name);
        ensure!(
            holds,
            "expected {}, but it is {value:?} among:\n{}",
            self.text,
            Scrape(family().into_iter().take(40).cloned().collect())
        );
        Ok(())
    }
}

impl Expect for Scrape {
    fn metrics(&self) -> Result<Scrape> {
        Ok(self.clone())
    }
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
