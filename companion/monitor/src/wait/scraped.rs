//! The proxies as Prometheus knows them. It works without the rules.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use xdscope_core::checks::route_missing_cluster;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHECK_KNOWN, LAST_POLL, ROUTE_MISSING_CLUSTER};
use xdscope_core::metrics::encoding::unescape;

use crate::api::{Prometheus, ProxyName, Sample};
use crate::promql::{ProxyLabels, Selection};
use crate::targets;

pub struct Scraped<'a> {
    pub prometheus: &'a Prometheus,
    pub labels: ProxyLabels,
    /// The value of the cluster label, to wait for one cluster's proxies only.
    pub cluster: Option<&'a str>,
}

impl Scraped<'_> {
    /// Samples are dated at the start of their scrape, so the latest second is still being written.
    pub(super) fn now(&self) -> Result<f64> {
        Ok(self.prometheus.now()? - 1.0)
    }

    /// Every proxy, with xdscope or without.
    pub(super) fn proxies(&self, time: f64) -> Result<BTreeSet<ProxyName>> {
        let labels = &self.labels;
        let mut signs = targets::witnesses(None, labels);
        signs.extend([LAST_POLL.name.to_owned(), self.unreachable()]);
        let all: Vec<_> =
            signs.iter().map(|sign| format!("group by ({labels}) ({sign})")).collect();
        // Without the label all proxies would be taken for one, and any of them could pass for all.
        ensure!(
            self.each(&[], LAST_POLL.name, time)?.iter().all(|(name, _)| !name.pod.is_empty()),
            "xdscope's series at {} lack the label {:?}; name the one that tells proxies apart with \
             --pod-label",
            self.prometheus.url(),
            labels.pod
        );
        Ok(self.by_proxy(&all.join(" or "), time)?.into_iter().map(|(name, _)| name).collect())
    }

    /// An expression for the proxies that ran xdscope, and whose scrapes now fail.
    pub(super) fn unreachable(&self) -> String {
        let (labels, heartbeat) = (&self.labels, LAST_POLL.name);
        format!(
            "up == 0 and on ({labels}) last_over_time({heartbeat}[1h]) unless on ({labels}) {heartbeat}"
        )
    }

    /// The absent clusters that routes named at that time, or `None` if no proxy was checking.
    pub(super) fn missing_clusters(&self, time: f64) -> Result<Option<BTreeSet<String>>> {
        let check = route_missing_cluster::CHECK.id.known_as;
        let known = Selection::of(&CHECK_KNOWN).with(Label::Check, check).that_are("> 0");
        if self.each(&[], &known, time)?.is_empty() {
            return Ok(None);
        }
        let cluster = Label::ClusterName.name();
        let missing =
            self.each(&[cluster], &Selection::of(&ROUTE_MISSING_CLUSTER).that_are("> 0"), time)?;
        Ok(Some(missing.iter().map(|(_, sample)| unescape(sample.label(cluster))).collect()))
    }

    /// One sample for each proxy and value of `own_labels` that the series have at `time`.
    pub(super) fn each(
        &self,
        own_labels: &[&str],
        series: &str,
        time: f64,
    ) -> Result<Vec<(ProxyName, Sample)>> {
        self.by_proxy(&self.labels.each(own_labels, series), time)
    }

    pub(super) fn by_proxy(&self, query: &str, time: f64) -> Result<Vec<(ProxyName, Sample)>> {
        let samples = self.prometheus.query(query, time)?.into_iter();
        let named = samples.map(|sample| (sample.proxy(&self.labels), sample));
        Ok(named.filter(|(name, _)| self.cluster.is_none_or(|only| name.cluster == only)).collect())
    }
}
