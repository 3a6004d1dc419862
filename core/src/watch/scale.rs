//! What a document will cost at the size of this proxy's config.

use super::source::Source;
use crate::admin::stats::Stats;
use crate::snapshot::Snapshot;
use crate::time::Millis;

/// The first minor version of Envoy whose `/clusters` heeds its `filter`.
const FILTERS_CLUSTERS_FROM: u32 = 38;
/// Under constant pushes, lost endpoints show within this time plus one poll.
const ENDPOINTS_REST: Millis = 54_000;
/// How long an ordinary finding must last to get a series while the cap is nearly empty.
const SHORTEST_WAIT: Millis = 5_000;
/// The longest rest leaves time to read a slice again before it counts as unseen.
const LONGEST_REST: Millis = 90_000;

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
            Source::Routes | Source::EndpointConfigs => (self.clusters, 1_500),
            Source::Clusters => (self.clusters, 3_000),
            Source::Certs => (self.clusters, 700),
            Source::ChannelHosts if !self.filters_clusters => {
                (self.clusters.saturating_add(self.endpoints), 1_600)
            }
            _ => (1, 0),
        }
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
            Source::EndpointConfigs => (bytes / 100).min(ENDPOINTS_REST).max(bytes / 200),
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
        let rest = self.rest(Source::EndpointConfigs, endpoint_bytes).min(ENDPOINTS_REST);
        rest.saturating_add(SHORTEST_WAIT).saturating_sub(ENDPOINTS_REST)
    }
}
