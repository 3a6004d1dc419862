//! Each cluster that carries the user's traffic, with all that the documents say of it.

use std::collections::{BTreeSet, HashMap};

use xdscope_core::plugin::is_own_resource;
use xdscope_core::snapshot::Cluster;

use crate::formats::endpoints::{ClusterStatus, Counters, Endpoint};
use crate::proxy::Proxy;

pub struct ClusterFacts<'a> {
    pub name: &'a str,
    pub config: Option<&'a Cluster>,
    /// From `/clusters`.
    pub status: Option<&'a ClusterStatus>,
    proxy: &'a Proxy,
}

/// Leaves out the clusters for which `is_channel` holds, since the channel checks judge those.
pub fn all(proxy: &Proxy, is_channel: impl Fn(&str) -> bool) -> Vec<ClusterFacts<'_>> {
    let configs: HashMap<&str, &Cluster> =
        proxy.active_clusters().map(|c| (c.name.as_str(), c)).collect();
    let mut names: BTreeSet<&str> = configs.keys().copied().collect();
    names.extend(proxy.clusters.keys().map(String::as_str));
    if names.is_empty() {
        // With only /stats to go by, a cluster is known by the spelling that its stats have.
        let stats = proxy.stats().into_iter().flat_map(|stats| stats.starting_with("cluster_"));
        names.extend(stats.filter_map(|(stat, _)| {
            stat.strip_prefix("cluster_")?.strip_suffix("_membership_total")
        }));
    }
    let kept = names.into_iter().filter(|name| !is_channel(name) && !is_own_resource(name));
    let facts = kept.map(|name| ClusterFacts {
        name,
        config: configs.get(name).copied(),
        status: proxy.clusters.get(name),
        proxy,
    });
    facts.collect()
}

impl<'a> ClusterFacts<'a> {
    fn stat_name(&self, stat: &str) -> String {
        let listed = self.status.map(|status| status.stat_name.as_str());
        let configured = self.config.and_then(|c| Some(&*c.transport.as_ref()?.alt_stat_name));
        let scope = listed.into_iter().chain(configured).find(|name| !name.is_empty());
        format!("cluster.{}.{stat}", scope.unwrap_or(self.name))
    }

    /// One of the cluster's own stats, which Istio's stock stats matcher hides.
    pub fn stat(&self, stat: &str) -> Option<u64> {
        self.proxy.stats()?.get(&self.stat_name(stat))
    }

    pub fn count(&self, stat: &str) -> u64 {
        self.stat(stat).unwrap_or_default()
    }

    /// How far a counter rose while a live proxy was sampled; `None` for saved files.
    pub fn rise(&self, stat: &str) -> Option<u64> {
        let first = self.proxy.earlier.first()?.stats.as_ref()?;
        Some(self.count(stat).saturating_sub(first.count(&self.stat_name(stat))))
    }

    pub fn endpoints(&self) -> &'a [Endpoint] {
        self.status.map_or(&[], |status| &status.endpoints)
    }

    /// Each endpoint with its counters at the first sample of a live proxy, if it was there.
    pub fn endpoints_since(&self) -> impl Iterator<Item = (&'a Endpoint, Option<Counters>)> {
        let first = self.proxy.earlier.first().and_then(|first| first.clusters.get(self.name));
        let earlier = first.into_iter().flat_map(|status| &status.endpoints);
        let by_address: HashMap<_, _> = earlier.map(|e| (&e.address, e.counters)).collect();
        self.endpoints().iter().map(move |now| (now, by_address.get(&now.address).copied()))
    }
}
