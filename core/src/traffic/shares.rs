//! The share of each cluster's traffic that fails, on a proxy whose caps have begun to take names.
//!
//! A page needs that share, and the rules cannot work it out once a cluster's failures or successes
//! have been added to those of others. The watcher still sees every name, so it does that for them.

use super::exchange::Exchange;
use super::failure::{Class, Reason};
use crate::collections::Map;
use crate::metrics::catalog::FAILING_PERMILLE;
use crate::time::{Millis, Now};
use crate::{hash, istio};

/// A share is of the present period and the last one. This is the rules' default failure window.
const PERIOD: Millis = 300_000;
/// Fewer failures say little about a cluster. The rules ask as many by default.
const LEAST_FAILURES: u64 = 3;
const MAX_CLUSTERS: usize = 4_096;
/// Clusters that work cannot take these further places.
const KEPT_FOR_FAILING: usize = 1_024;

/// A count in the last period, and in the present one.
#[derive(Clone, Copy, Debug, Default)]
struct Recent(u64, u64);

impl Recent {
    fn total(self) -> u64 {
        self.0.saturating_add(self.1)
    }
}

#[derive(Debug, Default)]
struct Cluster {
    succeeded: Recent,
    failed: Recent,
    /// The gauges that show its share: its own, the overflow series, or both if a cap has taken the
    /// name of some of its failures.
    series: [Option<String>; 2],
}

impl Cluster {
    fn failing_permille(&self) -> Option<u64> {
        let (failed, succeeded) = (self.failed.total(), self.succeeded.total());
        let permille = failed.saturating_mul(1_000).checked_div(failed.saturating_add(succeeded));
        permille.filter(|_| failed >= LEAST_FAILURES)
    }
}

#[derive(Debug, Default)]
pub struct Shares {
    /// By the hash of their names.
    clusters: Map<u64, Cluster>,
    period_ends: Millis,
    /// The series that are above 0.
    shown: Map<String, u64>,
}

impl Shares {
    /// `is_named` says whether its series of `failures_total` has a place under the cap.
    pub fn note(&mut self, exchange: &Exchange, is_named: bool) {
        let class = exchange.reason.map(Reason::class);
        let (name, is_failure) = (exchange.cluster.as_str(), class.is_some());
        let key = hash::stable(name.as_bytes());
        let room = MAX_CLUSTERS.saturating_add(if is_failure { KEPT_FOR_FAILING } else { 0 });
        // Clients choose where a passthrough cluster leads, so its failures never page.
        if name.is_empty()
            || istio::is_passthrough(name)
            || (self.clusters.len() >= room && !self.clusters.contains_key(&key))
        {
            return;
        }
        let cluster = self.clusters.entry(key).or_default();
        let recent = match class {
            Some(Class::Outage) => &mut cluster.failed,
            None if exchange.outcome.is_success() => &mut cluster.succeeded,
            _ => return,
        };
        recent.1 = recent.1.saturating_add(exchange.count);
        match &mut cluster.series {
            _ if !is_failure => {}
            [own, _] if is_named => *own = Some(FAILING_PERMILLE.own_series(&[name])),
            [_, overflow] => *overflow = Some(FAILING_PERMILLE.overflow_series(&[name])),
        }
    }

    /// Each series that is above 0, or has just fallen to it.
    pub fn gauges(&mut self, now: Now) -> Vec<(String, u64)> {
        if now.steady >= self.period_ends {
            self.period_ends = now.after(PERIOD);
            self.clusters.retain(|_, cluster| {
                let counts = [&mut cluster.succeeded, &mut cluster.failed];
                let is_in_use = counts.iter().any(|recent| recent.1 > 0);
                counts.into_iter().for_each(|recent| *recent = Recent(recent.1, 0));
                is_in_use
            });
        }
        self.shown.values_mut().for_each(|permille| *permille = 0);
        for cluster in self.clusters.values() {
            let Some(permille) = cluster.failing_permille() else { continue };
            for series in cluster.series.iter().flatten() {
                let worst = self.shown.entry(series.clone()).or_default();
                *worst = permille.max(*worst);
            }
        }
        let gauges = self.shown.iter().map(|(series, value)| (series.clone(), *value)).collect();
        self.shown.retain(|_, permille| *permille > 0);
        gauges
    }
}
