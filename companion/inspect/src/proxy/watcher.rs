//! What xdscope's own watcher has found, where it runs in the proxy.

use xdscope_core::metrics::catalog::{CHECK_KNOWN, LAST_POLL};
use xdscope_core::metrics::{Label, Metric};

use super::Proxy;

/// This is longer than many polls at the default interval, and than a takeover by another VM. It is
/// also the default of the alerts' `stale_after`.
pub const STALE_SECONDS: u64 = 120;

/// The value of one of xdscope's metrics that has no labels.
pub fn plain(metric: &Metric, proxy: &Proxy) -> Option<u64> {
    proxy.stat(&format!("wasmcustom.{}", metric.name)).or(proxy.stat(metric.name))
}

/// When the watcher last polled, in Unix seconds.
pub fn heartbeat(proxy: &Proxy) -> Option<u64> {
    plain(&LAST_POLL, proxy).filter(|at| *at > 0)
}

pub fn has_any_metric(proxy: &Proxy) -> bool {
    proxy.snapshot.stats.iter().any(|stats| {
        let mut custom = stats.starting_with("wasmcustom").chain(stats.starting_with("xdscope"));
        custom.any(|(name, _)| name.contains("xdscope_"))
    })
}

pub fn silence_seconds(proxy: &Proxy) -> Option<u64> {
    let heartbeat = heartbeat(proxy)?;
    Some(proxy.as_of().map_or(0, |now| (now / 1_000).saturating_sub(heartbeat)))
}

/// The gauges of one check. A gauge keeps its last value when the watcher dies or can no longer
/// see, so they are given out only while it polls and says that it knows.
#[derive(Clone, Copy)]
pub struct Gauges<'a>(&'a Proxy);

impl<'a> Gauges<'a> {
    /// `known_as` is the check's label in `check_known`.
    pub fn of(known_as: &str, proxy: &'a Proxy) -> Option<Self> {
        silence_seconds(proxy).filter(|silence| *silence < STALE_SECONDS)?;
        let gauges = Self(proxy);
        gauges.flag(&CHECK_KNOWN, Label::Check, known_as)?.then_some(gauges)
    }

    /// Whether the series whose `label` is `value` is set.
    pub fn flag(self, metric: &Metric, label: Label, value: &str) -> Option<bool> {
        let mut all = self.0.own_series.of(metric).iter();
        all.find(|series| series.label(label) == value).map(|series| series.value > 0)
    }

    /// The `label` of each series that is set.
    pub fn raised(self, metric: &Metric, label: Label) -> impl Iterator<Item = &'a str> + use<'a> {
        let raised = self.0.own_series.of(metric).iter().filter(|series| series.value > 0);
        raised.map(move |series| series.label(label))
    }
}
