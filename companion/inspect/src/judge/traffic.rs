//! What xdscope's traffic filter has counted over a stretch of time.

use std::collections::BTreeMap;

use xdscope_core::metrics::catalog::{CONNECTIONS, FAILURES, REQUESTS, SUCCESSES_COUNTED};
use xdscope_core::metrics::{Label, OVERFLOW};
use xdscope_core::traffic::failure::{Class, Reason};

use super::endpoints::clusters::ClusterFacts;
use super::facts::Facts;
use crate::formats::own_series::{OwnSeries, Series};
use crate::proxy::{Sample, watcher};

/// A direction and a cluster, whose name is empty where the traffic reached none.
type Key<'a> = (&'a str, &'a str);

/// The traffic to one cluster.
pub struct Flow<'a> {
    pub direction: &'a str,
    pub cluster: &'a str,
    pub failures: BTreeMap<Reason, u64>,
    /// The requests and connections that the failures are a share of.
    pub total: u64,
}

impl Flow<'_> {
    pub fn failed(&self, class: Class) -> u64 {
        sum(self.failures.iter().filter(|(reason, _)| reason.class() == class).map(|(_, n)| *n))
    }
}

#[derive(Default)]
pub struct Traffic<'a> {
    failures: BTreeMap<Key<'a>, BTreeMap<Reason, u64>>,
    exchanges: BTreeMap<Key<'a>, u64>,
    /// What each cluster's hosts served, for when the filter does not count successes by cluster.
    served: Option<BTreeMap<&'a str, u64>>,
}

impl<'a> Traffic<'a> {
    /// From an earlier sample of a live proxy, or else from Envoy's start.
    pub fn since(first: Option<&'a Sample>, facts: &Facts<'a>) -> Self {
        let mut traffic = Self::counted(&facts.proxy.own_series);
        if let Some(before) = first.map(|first| Self::counted(&first.own_series)) {
            for (key, count) in &mut traffic.exchanges {
                *count = count.saturating_sub(before.exchanges.get(key).copied().unwrap_or(0));
            }
            for (key, reasons) in &mut traffic.failures {
                for (reason, count) in reasons {
                    let earlier = before.failures.get(key).and_then(|all| all.get(reason));
                    *count = count.saturating_sub(earlier.copied().unwrap_or(0));
                }
            }
        }
        let is_capped =
            traffic.exchanges.iter().any(|(key, count)| key.1 == OVERFLOW && *count > 0);
        if is_capped || watcher::plain(&SUCCESSES_COUNTED, facts.proxy) == Some(0) {
            let served =
                |cluster: &ClusterFacts<'a>| (cluster.name, served(cluster, first.is_some()));
            traffic.served = Some(facts.clusters.iter().map(served).collect());
        }
        traffic
    }

    fn counted(all: &'a OwnSeries) -> Self {
        let key =
            |series: &'a Series| (series.label(Label::Direction), series.label(Label::ClusterName));
        let mut traffic = Self::default();
        for series in all.of(&REQUESTS).iter().chain(all.of(&CONNECTIONS)) {
            let count = traffic.exchanges.entry(key(series)).or_default();
            *count = count.saturating_add(series.value);
        }
        for series in all.of(&FAILURES) {
            // A newer module may know reasons that this command does not.
            let reason = Reason::named(series.label(Label::Reason)).unwrap_or(Reason::ProxyError);
            let count = traffic.failures.entry(key(series)).or_default().entry(reason).or_default();
            *count = count.saturating_add(series.value);
        }
        traffic
    }

    /// Each flow that has a series of failures.
    pub fn failing(&self) -> impl Iterator<Item = Flow<'a>> {
        self.failures.keys().map(|(direction, cluster)| self.flow(direction, cluster))
    }

    pub fn flow(&self, direction: &'a str, cluster: &'a str) -> Flow<'a> {
        let failures = self.failures.get(&(direction, cluster)).cloned().unwrap_or_default();
        let failed = sum(failures.values().copied());
        // Failures that belong to no one cluster are held against all of the traffic.
        let is_unnamed = ["", OVERFLOW].contains(&cluster);
        let total = match &self.served {
            Some(served) if is_unnamed => failed.saturating_add(sum(served.values().copied())),
            Some(served) => failed.saturating_add(served.get(cluster).copied().unwrap_or(0)),
            None if is_unnamed => {
                sum(self.exchanges.iter().filter(|(key, _)| key.0 == direction).map(|(_, n)| *n))
            }
            None => self.exchanges.get(&(direction, cluster)).copied().unwrap_or(0),
        };
        Flow { direction, cluster, failures, total: total.max(failed) }
    }
}

/// The requests and connections that a cluster's hosts took without an error.
fn served(cluster: &ClusterFacts<'_>, since_first_sample: bool) -> u64 {
    sum(cluster.endpoints_since().map(|(host, first)| {
        let first = first.filter(|_| since_first_sample).unwrap_or_default();
        // A TCP connection counts in the total, but never as a success.
        let [before, now] = [first, host.counters].map(|counters| {
            counters.rq_success.max(counters.rq_total.saturating_sub(counters.rq_error))
        });
        now.saturating_sub(before)
    }))
}

fn sum(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}
