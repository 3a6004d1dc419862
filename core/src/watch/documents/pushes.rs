//! Tells from the cheap counters which documents may have changed.

use super::source::Source;
use crate::checks::channels::Channel;
use crate::stats::Stats;
use crate::time::{Millis, Now};

/// The smallest xDS response, framing included, is longer than this.
const SMALLEST_PUSH_BYTES: u64 = 60;
/// The agent sends an HTTP/2 ping every 30 s, whose bytes must not be taken for a push.
const PING_BYTES: u64 = 17;
const PING_PERIOD: Millis = 30_000;
/// With no xDS channel to watch, a push is assumed this often.
const BLIND_PERIOD: Millis = 30_000;
/// DNS and health checks change hosts with no push. Such a change is read this often at most, which
/// leaves time to do so within the two minutes for which an outdated document is trusted.
const UNPUSHED_HOSTS_PERIOD: Millis = 90_000;

#[derive(Debug, Default)]
pub struct Pushes {
    received_bytes: u64,
    looked: Millis,
    last_push: Millis,
    pushes: u64,
    host_updates: u64,
    last_host_change: Millis,
    host_changes: u64,
}

impl Pushes {
    /// `follow_hosts` asks for every host change, as while a cluster is reported empty.
    pub fn observe(&mut self, stats: &Stats, channels: &[Channel], follow_hosts: bool, now: Now) {
        let xds = channels.iter().filter(|channel| channel.subscriptions(stats).is_some());
        let bytes = xds.filter_map(|channel| Some(channel.counters(stats)?.received_bytes));
        let pings = (now.since(self.looked) / PING_PERIOD).saturating_mul(PING_BYTES);
        let pushed = match bytes.reduce(u64::saturating_add) {
            Some(total) => {
                let before = std::mem::replace(&mut self.received_bytes, total);
                total.abs_diff(before) >= SMALLEST_PUSH_BYTES.saturating_add(pings)
            }
            None => now.since(self.last_push) >= BLIND_PERIOD,
        };
        self.looked = now.steady;
        if pushed {
            self.pushes = self.pushes.wrapping_add(1);
            self.last_push = now.steady;
        }

        // These counters rise when a cluster's hosts change. Passthrough traffic raises them too,
        // so without a push they are followed only now and then. Envoy may count a pushed change
        // a second late, so a rise that follows a push in a later poll is still taken as pushed.
        let host_updates = fingerprint(
            stats,
            "cluster_manager",
            &["cluster_updated", "cluster_updated_via_merge"],
        );
        let after_push = now.since(self.last_push) < BLIND_PERIOD;
        let overdue = now.since(self.last_host_change) >= UNPUSHED_HOSTS_PERIOD;
        if host_updates != self.host_updates && (after_push || follow_hosts || overdue) {
            self.host_updates = host_updates;
            self.host_changes = self.host_changes.wrapping_add(1);
            self.last_host_change = now.steady;
        }
    }

    /// A number that changes whenever the document may have. It is `None` if no counter tracks it.
    pub fn stamp(&self, source: Source, stats: &Stats) -> Option<u64> {
        let clusters = || fingerprint(stats, "cluster_manager", &CLUSTER_STATS);
        let listeners = || fingerprint(stats, "listener_manager", &LISTENER_STATS);
        Some(match source {
            Source::ListenerAddresses | Source::Listeners => listeners(),
            Source::ListenerStates => {
                let updates =
                    ["lds.update_success", "lds.update_rejected", "listener_create_failure"];
                mix(listeners(), fingerprint(stats, "listener_manager", &updates))
            }
            Source::WarmingClusters | Source::Clusters => clusters(),
            Source::Routes => {
                // A table stays until the last filter chain that uses it has drained.
                let draining = ["total_listeners_draining", "total_filter_chains_draining"];
                mix(
                    mix(self.pushes, listeners()),
                    fingerprint(stats, "listener_manager", &draining),
                )
            }
            Source::Subscriptions => self.pushes,
            Source::Endpoints => mix(self.host_changes, clusters()),
            _ => return None,
        })
    }
}

const CLUSTER_STATS: [&str; 5] =
    ["cluster_added", "cluster_modified", "cluster_removed", "active_clusters", "warming_clusters"];
const LISTENER_STATS: [&str; 6] = [
    "listener_added",
    "listener_modified",
    "listener_removed",
    "total_listeners_active",
    "total_listeners_warming",
    "workers_started",
];

/// The values are mixed in order rather than added, so that the result also changes when one gauge
/// falls by as much as another rises.
fn fingerprint(stats: &Stats, scope: &str, names: &[&str]) -> u64 {
    names.iter().map(|name| stats.count(&[scope, name].join("."))).fold(0, mix)
}

fn mix(stamp: u64, value: u64) -> u64 {
    stamp.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(value)
}
