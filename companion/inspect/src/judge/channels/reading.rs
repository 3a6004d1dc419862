//! A channel's counters, from whichever of `/stats` and `/clusters` shows them.

use std::collections::BTreeMap;

use xdscope_core::checks::channels::{Channel, Purpose, StreamCounters};
use xdscope_core::snapshot::HostCounters;
use xdscope_core::stats::{Stats, Subscription};

use crate::formats::endpoints::ClusterStatus;

/// One channel in one sample.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub hosts: Option<HostCounters>,
    /// Streams still without response headers.
    pub unanswered: u64,
    pub subscriptions: Option<Subscription>,
    pub connected_state: Option<bool>,
}

impl Reading {
    pub fn new(
        channel: &Channel,
        stats: Option<&Stats>,
        clusters: &BTreeMap<String, ClusterStatus>,
    ) -> Self {
        let streams = stats.and_then(|stats| channel.counters(stats));
        let listed = clusters.get(&channel.name).map(ClusterStatus::hosts);
        let over_ads = matches!(channel.purpose, Purpose::Xds { ads: true, .. });
        let connected = stats.and_then(|stats| stats.get("control_plane.connected_state"));
        Self {
            hosts: streams.map(|streams| streams.hosts).or(listed.map(|hosts| hosts.counters)),
            unanswered: stats
                .zip(streams)
                .map_or(0, |(s, streams)| unanswered(channel, s, streams)),
            subscriptions: stats.and_then(|stats| channel.subscriptions(stats)),
            connected_state: connected.filter(|_| over_ads).map(|state| state > 0),
        }
    }

    pub fn is_open(&self) -> Option<bool> {
        self.hosts.map(|hosts| hosts.rq_active > 0).or(self.connected_state)
    }

    pub fn failures(&self) -> u64 {
        let ended = self.hosts.map_or(0, |hosts| hosts.rq_total.saturating_sub(hosts.rq_active));
        self.subscriptions.map_or(ended, |all| all.failed)
    }

    /// Admin's `/reset_counters` wipes the count of updates, but not the time of the last one.
    pub fn has_had_no_update(&self) -> bool {
        self.updates() == Some(0) && self.subscriptions.is_some_and(|all| all.accepted_at == 0)
    }

    pub fn updates(&self) -> Option<u64> {
        self.subscriptions.map(|all| all.accepted.saturating_add(all.rejected))
    }
}

/// The streams that are open and have had no response yet.
///
/// Envoy counts a stream as completed at its first response, or when it fails. So those that wait
/// are the ones begun less the ones completed. A stream that failed before it had a connection is
/// counted as completed but is missing from the total, and has to be added to those begun.
fn unanswered(channel: &Channel, stats: &Stats, streams: StreamCounters) -> u64 {
    let ejected = ["cluster", channel.stat_name(), "upstream_rq_pending_failure_eject"].join(".");
    // No counter holds just those streams. Ejections include open streams that were cut, and a
    // connect can fail with no stream waiting for it, so the smaller of the two is the closest.
    let unsent = stats.count(&ejected).min(streams.hosts.cx_connect_fail);
    let begun = streams.hosts.rq_total.saturating_add(unsent);
    let waiting = begun.saturating_sub(streams.answered);
    // Figures that cannot be true come from a filtered file, not from a silent server.
    if streams.answered == 0 || waiting > streams.hosts.rq_active { 0 } else { waiting }
}
