//! When each document may be asked for again.
//!
//! Admin runs on the thread that applies xDS, and renders a whole answer before its size can be
//! seen. So a size is predicted beforehand, and the time taken is paid for with a pause afterwards.

use serde::{Deserialize, Serialize};

use crate::collections::Map;
use crate::snapshot::Snapshot;
use crate::stats::Stats;
use crate::time::{Millis, Now};
use crate::watch::documents::source::Source;

/// The contents of listeners, routes and clusters together get one part in this many of the main thread's time.
const CONFIG_SHARE: u64 = 100;
/// They may use this much time at once before that share applies.
const CONFIG_BURST: Millis = 1_000;
/// No single document gets more than one part in this many, however slow the proxy is.
const DOCUMENT_SHARE: u64 = 20;
/// Its first reading gets more, because its checks are unknown until that is complete.
const FIRST_READING_SHARE: u64 = 5;
/// One slow answer holds nothing back for longer than this, which is half the time for which an
/// outdated document is trusted.
const MAX_PAUSE: Millis = 60_000;
/// The health of the channels rests on the bootstrap and the counters.
const MAX_VITAL_PAUSE: Millis = 30_000;
const PAUSE_AFTER_FAILURE: Millis = 2_000;
pub const PAUSE_AFTER_TOO_BIG: Millis = 120_000;
/// Both of those pauses double with each failure in a row, up to this.
const MAX_BACKOFF: Millis = 300_000;
/// A busy node can delay any answer by this much, so it is not held against a light document.
const NOISE: Millis = 100;
/// The first minor version of Envoy whose `/clusters` heeds its `filter`.
const FILTERS_CLUSTERS_FROM: u32 = 38;
/// Under constant pushes, lost endpoints show within this time plus one poll.
const ENDPOINTS_REST: Millis = 54_000;
/// How long an ordinary finding must last to get a series while the cap is nearly empty.
const SHORTEST_WAIT: Millis = 5_000;
/// The longest rest leaves time to read a slice again before it counts as unseen.
const LONGEST_REST: Millis = 90_000;

/// What a document will cost at the size of this proxy's config.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    pub clusters: u64,
    /// No gauge counts these, so they are zero until the endpoints have been read.
    endpoints: u64,
    listeners: u64,
    pub filters_clusters: bool,
}

impl Scale {
    pub fn new(stats: &Stats, snapshot: &Snapshot) -> Self {
        let version = snapshot.node.as_ref().map_or("", |node| &node.envoy_version);
        let hosts = snapshot.endpoint_configs.as_deref().unwrap_or_default().iter();
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        Self {
            clusters: stats.count("cluster_manager.active_clusters"),
            endpoints: hosts.fold(0, |sum, (_, hosts)| sum.saturating_add(hosts.total.into())),
            listeners: stats.count("listener_manager.total_listeners_active"),
            filters_clusters: minor >= Some(FILTERS_CLUSTERS_FROM),
        }
    }

    /// How many there are of what a document grows with, and a first guess at its bytes for each.
    pub fn units(self, source: Source) -> (u64, u64) {
        match source {
            Source::Listeners => (self.listeners, 10_000),
            Source::ListenerAddresses | Source::ListenerStates => (self.listeners, 150),
            Source::Routes | Source::Endpoints => (self.clusters, 1_500),
            Source::Clusters => (self.clusters, 3_000),
            Source::Certs => (self.clusters, 700),
            Source::ChannelHosts if !self.filters_clusters => {
                (self.clusters.saturating_add(self.endpoints), 1_600)
            }
            _ => (1, 0),
        }
    }

    /// How large a slice should be, so that admin renders it and the module parses it in well under
    /// a tenth of a second. It is `None` for a document that is read whole.
    pub fn slice_bytes(self, source: Source) -> Option<u64> {
        let kib = match source {
            Source::Clusters => 256,
            Source::Listeners | Source::Routes => 384,
            // Admin walks all clusters three times for each slice of endpoints. So slices grow with
            // the clusters, while a small mesh has small answers, which take less memory.
            Source::Endpoints => (self.clusters / 8).clamp(256, 640),
            _ => return None,
        };
        Some(kib.saturating_mul(1024))
    }

    /// The pause after a light document of this size. It is a thousand times what admin takes to
    /// render it, which gives each such document a thousandth of the main thread's time.
    pub fn light_pause(self, source: Source, bytes: u64) -> Millis {
        let per_cluster = match source {
            Source::ListenerStates | Source::WarmingClusters => 6,
            Source::Secrets | Source::WarmingSecrets | Source::ChannelHosts => 2,
            _ => 0,
        };
        self.clusters.saturating_mul(per_cluster).saturating_add(bytes / 100)
    }

    /// How long a slice of a costly document is left alone after it has been read, whatever is
    /// pushed meanwhile. `bytes` is the size of the whole document.
    ///
    /// This sets the watcher's CPU under constant pushes. It is worked out from sizes, because a
    /// measured time says as much about the load on the node as about the document.
    pub fn rest(self, source: Source, bytes: u64) -> Millis {
        let rest = match source {
            Source::Endpoints => (bytes / 100).min(ENDPOINTS_REST).max(bytes / 200),
            Source::Clusters => self.clusters.saturating_mul(12),
            Source::Listeners => self.listeners.saturating_mul(20).saturating_add(self.clusters),
            Source::Routes | Source::Subscriptions => self.clusters.saturating_mul(3),
            _ => 0,
        };
        rest.min(LONGEST_REST)
    }

    /// How much of a finding's wait for a series is let off, so that rest and wait together stay
    /// under a minute. Nothing is lost by that, as the slice is not read again during the wait.
    pub fn head_start(self, endpoint_bytes: u64) -> Millis {
        let rest = self.rest(Source::Endpoints, endpoint_bytes).min(ENDPOINTS_REST);
        rest.saturating_add(SHORTEST_WAIT).saturating_sub(ENDPOINTS_REST)
    }
}

/// What has been learnt about fetching one document. It outlives a move of the lease.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Pace {
    not_before: Millis,
    /// The number of attempts in a row that have failed.
    failures: u32,
    last_took: Millis,
    /// The bytes of the whole document, and the number of units in it at the time.
    last_size: Option<(u64, u64)>,
    /// The byte limit under which the last answer was too big.
    too_big_for: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetched {
    /// `bytes` is the size of the whole document, as far as it has been read.
    Read {
        bytes: u64,
        /// Whether the slice had not been read before.
        is_first: bool,
    },
    TooBig {
        limit: u64,
    },
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schedule {
    paces: Map<String, Pace>,
    /// When the time spent on listeners, routes and clusters will have been earned back.
    paid_off: Millis,
}

impl Schedule {
    fn pace(&self, source: Source) -> Pace {
        self.paces.get(source.name()).copied().unwrap_or_default()
    }

    /// The end of the pause that followed the last request for this document.
    pub fn not_before(&self, source: Source) -> Millis {
        self.pace(source).not_before
    }

    /// The moment from which the shared budget allows another request.
    pub fn affordable_from(&self) -> Millis {
        self.paid_off.saturating_sub(CONFIG_BURST.saturating_mul(CONFIG_SHARE))
    }

    /// Takes time that admin has spent out of the shared budget.
    pub fn charge(&mut self, took: Millis, now: Now) {
        let debt = took.saturating_mul(CONFIG_SHARE).min(MAX_PAUSE);
        self.paid_off = self.paid_off.max(now.steady).saturating_add(debt);
    }

    /// Ends the pauses that a lower byte limit caused, which was a worker's or an earlier
    /// setting's. It also shortens the far longer pauses that an earlier release may have stored.
    pub fn review(&mut self, limit: u64, now: Now) {
        for pace in self.paces.values_mut() {
            let was_lower = pace.too_big_for.take_if(|lower| *lower < limit).is_some();
            let latest = if was_lower { now.steady } else { now.after(MAX_BACKOFF) };
            pace.not_before = pace.not_before.min(latest);
        }
        let most_debt = CONFIG_BURST.saturating_mul(CONFIG_SHARE).saturating_add(MAX_PAUSE);
        self.paid_off = self.paid_off.min(now.after(most_debt));
    }

    /// Whether the last attempt failed, here or in the VM that polled before.
    pub fn is_failing(&self, source: Source) -> bool {
        let pace = self.pace(source);
        pace.too_big_for.is_some() || pace.failures > 0
    }

    pub fn predicted_bytes(&self, source: Source, scale: Scale) -> u64 {
        let (units, guess) = scale.units(source);
        match self.pace(source).last_size {
            // Every answer has a fixed part, which weighs most when there are few units. So a
            // measured size is scaled up only until the number of units has doubled.
            Some((bytes, then)) if units <= then.saturating_mul(2) => {
                bytes.saturating_mul(units).checked_div(then).unwrap_or(bytes)
            }
            _ => units.saturating_mul(guess),
        }
    }

    /// Notes how a request went, and sets the pause that follows it.
    pub fn record(
        &mut self,
        source: Source,
        fetched: Fetched,
        took: Millis,
        scale: Scale,
        now: Now,
    ) {
        let mut pace = self.pace(source);
        let is_light = Source::EACH_POLL.contains(&source);
        // One slow answer may only have waited behind a push, so the faster of the last two counts.
        let cost = took.min(std::mem::replace(&mut pace.last_took, took));
        let share = match fetched {
            Fetched::Read { is_first: true, .. } => FIRST_READING_SHARE,
            _ => DOCUMENT_SHARE,
        };
        let earned_back =
            cost.saturating_sub(if is_light { NOISE } else { 0 }).saturating_mul(share);
        let doubling = 2_u64.saturating_pow(pace.failures);
        (pace.failures, pace.too_big_for) = (pace.failures.saturating_add(1), None);
        let pause = match fetched {
            Fetched::Read { bytes, .. } => {
                (pace.failures, pace.last_size) = (0, Some((bytes, scale.units(source).0)));
                let least = if is_light { scale.light_pause(source, bytes) } else { 0 };
                earned_back.max(least).min(MAX_PAUSE)
            }
            Fetched::TooBig { limit } => {
                (pace.too_big_for, pace.last_size) = (Some(limit), None);
                PAUSE_AFTER_TOO_BIG.saturating_mul(doubling)
            }
            Fetched::Failed => PAUSE_AFTER_FAILURE.saturating_mul(doubling).max(earned_back),
        };
        let pause = if source.is_vital() { earned_back.min(MAX_VITAL_PAUSE) } else { pause };
        pace.not_before = now.after(pause.min(MAX_BACKOFF));
        self.paces.insert(source.name().to_owned(), pace);
    }
}
