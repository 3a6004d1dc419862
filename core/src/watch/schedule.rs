//! When each document may be fetched. Admin runs on the thread that applies xDS, and renders a
//! whole answer before its size can be seen, so cost is predicted and paid for afterwards.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::admin::stats::Stats;
use crate::time::{Millis, Now};

/// Costly documents may take one part in this many of the main thread's time...
const COSTLY_SHARE: u64 = 100;
/// ...after a burst of this much.
const COSTLY_BURST: Millis = 1_000;
const MAX_PAUSE: Millis = 600_000;
const PAUSE_AFTER_TOO_BIG: Millis = 1_800_000;
/// A slow answer below this is taken for a busy machine, and does not stretch a light source.
const NOISE: Millis = 100;

/// How big the proxy's config is, from its gauges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    clusters: u64,
    listeners: u64,
    /// Whether `/clusters` heeds its `filter`.
    filters_clusters: bool,
}

impl Scale {
    pub fn new(stats: &Stats, envoy_version: &str) -> Self {
        let minor = envoy_version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        Self {
            clusters: stats.count("cluster_manager.active_clusters"),
            listeners: stats.count("listener_manager.total_listeners_active"),
            filters_clusters: minor >= Some(40),
        }
    }

    /// What a document grows with, and a first guess at its bytes for each.
    fn units(self, source: Source) -> (u64, u64) {
        match source {
            Source::Listeners => (self.listeners, 10_000),
            Source::ListenerAddresses | Source::ListenerStates => (self.listeners, 150),
            Source::Routes => (self.clusters, 1_500),
            Source::Clusters => (self.clusters, 500),
            Source::Endpoints => (self.clusters, 3_000),
            Source::ChannelHosts if !self.filters_clusters => (self.clusters, 5_000),
            _ => (1, 0),
        }
    }

    /// Microseconds of rendering for a light document of this size.
    fn light_cost(self, source: Source, bytes: u64) -> u64 {
        let per_cluster = match source {
            Source::ListenerStates | Source::WarmingClusters => 6,
            Source::Secrets | Source::WarmingSecrets | Source::ChannelHosts => 2,
            _ => 0,
        };
        self.clusters.saturating_mul(per_cluster).saturating_add(bytes / 100)
    }
}

/// What has been learnt about fetching one document. It outlives a move of the lease.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Pace {
    not_before: Millis,
    failures: u32,
    last_took: Millis,
    /// Bytes and units of the last answer.
    last_size: Option<(u64, u64)>,
    /// The byte limit under which the last answer was too big.
    too_big_for: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetched {
    Read { bytes: u64 },
    TooBig { limit: u64 },
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schedule {
    paces: BTreeMap<String, Pace>,
    /// When the time spent on costly documents will have been earned back.
    paid_off: Millis,
}

impl Schedule {
    fn pace(&self, source: Source) -> Pace {
        self.paces.get(source.name()).copied().unwrap_or_default()
    }

    pub fn allows(&self, source: Source, now: Now) -> bool {
        let in_budget = self.paid_off <= now.after(COSTLY_BURST.saturating_mul(COSTLY_SHARE));
        now.steady >= self.pace(source).not_before
            && (in_budget || !Source::COSTLY.contains(&source))
    }

    /// Ends the pauses that a lower limit caused: a worker's, or an earlier setting.
    pub fn raise_limit_to(&mut self, limit: u64) {
        for pace in self.paces.values_mut() {
            if pace.too_big_for.take_if(|lower| *lower < limit).is_some() {
                pace.not_before = 0;
            }
        }
    }

    /// Whether the last attempt failed, here or in the VM that polled before.
    pub fn is_failing(&self, source: Source) -> bool {
        let pace = self.pace(source);
        pace.too_big_for.is_some() || pace.failures > 0
    }

    pub fn predicted_bytes(&self, source: Source, scale: Scale) -> u64 {
        let (units, guess) = scale.units(source);
        match self.pace(source).last_size {
            // A few units say little about many, as their fixed part weighs too much.
            Some((bytes, then)) if units <= then.saturating_mul(2) => {
                bytes.saturating_mul(units).checked_div(then).unwrap_or(bytes)
            }
            _ => units.saturating_mul(guess),
        }
    }

    pub fn record(
        &mut self,
        source: Source,
        fetched: Fetched,
        took: Millis,
        scale: Scale,
        now: Now,
    ) {
        let mut pace = self.pace(source);
        // One slow answer may have queued behind a push; two in a row are the document's cost.
        let slow = took.min(pace.last_took).saturating_sub(NOISE).saturating_mul(20);
        pace.last_took = took;
        pace.too_big_for = None;
        pace.failures =
            if fetched == Fetched::Failed { pace.failures.saturating_add(1) } else { 0 };
        let costly = Source::COSTLY.contains(&source);
        let pause = match fetched {
            Fetched::TooBig { limit } => {
                pace.too_big_for = Some(limit);
                pace.last_size = None;
                PAUSE_AFTER_TOO_BIG
            }
            // The channels' health depends on these two, and an attempt costs little.
            Fetched::Failed if matches!(source, Source::Bootstrap | Source::Stats) => {
                slow.min(30_000)
            }
            Fetched::Failed => {
                2_u64.saturating_pow(pace.failures).saturating_mul(1_000).min(MAX_PAUSE)
            }
            Fetched::Read { bytes } => {
                pace.last_size = Some((bytes, scale.units(source).0));
                match source {
                    _ if costly => 0,
                    Source::Stats => slow.min(30_000),
                    // Read as milliseconds, the cost gives the source a thousandth of the time.
                    _ => scale.light_cost(source, bytes).max(slow).min(MAX_PAUSE),
                }
            }
        };
        pace.not_before = now.after(pause);
        self.paces.insert(source.name().to_owned(), pace);
        if costly {
            let debt = took.saturating_mul(COSTLY_SHARE).min(MAX_PAUSE);
            self.paid_off = self.paid_off.max(now.steady).saturating_add(debt);
        }
    }
}
