//! The health of an xDS channel, from counters sampled once a poll.
//!
//! No stat says "connected": a stream counts as active from the moment it is started, and a
//! black-holed one stays so for 20 s. Only an update, or a long life, shows that it works.

use serde::{Deserialize, Serialize};

use super::health::{Episode, Health};
use crate::checks::channels::StreamCounters;
use crate::snapshot::HostCounters;
use crate::stats::Subscription;
use crate::time::{Millis, Now};

/// Longer than gRPC's 20 s connect timeout, after which the agent fails a hopeless stream.
const STREAM_PROVEN: Millis = 30_000;
/// Envoy's longest pause between attempts.
const MAX_BACKOFF: Millis = 30_000;
/// At install, an update this recent shows that the channel works.
const RECENT_UPDATE: Millis = 60_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct XdsSample {
    pub subscriptions: Option<Subscription>,
    pub streams: Option<StreamCounters>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Totals {
    failures: u64,
    updates: u64,
    streams: StreamCounters,
}

impl From<XdsSample> for Totals {
    fn from(sample: XdsSample) -> Self {
        let streams = sample.streams.unwrap_or_default();
        let HostCounters { rq_total, rq_active, cx_connect_fail, .. } = streams.hosts;
        let ended = rq_total.saturating_sub(rq_active).saturating_add(cx_connect_fail);
        Self {
            failures: sample.subscriptions.map_or(ended, |all| all.failed),
            updates: sample
                .subscriptions
                .map_or(0, |all| all.accepted.saturating_add(all.rejected)),
            streams,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct XdsChannel {
    previous: Option<Totals>,
    /// `None` until something shows either way.
    works: Option<bool>,
    socket_up: Option<bool>,
    /// When the present stream was first seen.
    stream_seen: Option<Millis>,
    episode: Option<Episode>,
}

impl XdsChannel {
    pub fn observe(&mut self, sample: XdsSample, now: Now) -> Health {
        if sample.subscriptions.is_none() && sample.streams.is_none() {
            return Health::default();
        }
        let totals = Totals::from(sample);
        let active = sample.streams.is_none_or(|streams| streams.hosts.rq_active > 0);
        match self.previous.replace(totals) {
            Some(previous) => self.advance(previous, totals, active, now),
            None => self.begin(sample, totals, active, now),
        }

        self.stream_seen = self.stream_seen.or(Some(now.steady)).filter(|_| active);
        // Without the cluster's stats, Envoy's pause between attempts looks like an open stream.
        let unseen_pause = if sample.streams.is_none() { MAX_BACKOFF } else { 0 };
        let proven = STREAM_PROVEN.saturating_add(unseen_pause);
        if self.stream_seen.is_some_and(|seen| now.since(seen) >= proven) {
            self.works = Some(true);
        }
        let (up, down_for) = Episode::judge(&mut self.episode, self.works, now);
        let streams = sample.streams;
        Health {
            up,
            socket_up: self.socket_up.filter(|_| streams.is_some()),
            down_for,
            reconnects: Some(
                streams.map_or(totals.failures, |s| s.hosts.rq_total.saturating_sub(1)),
            ),
            connect_failures: streams.map(|streams| streams.hosts.cx_connect_fail),
            retry_overflow: streams.map(|streams| streams.retry_overflow),
        }
    }

    /// Judges the first sample. Its counters do not tell whether a failure or an update came last,
    /// so there is a verdict only where the order makes no difference.
    fn begin(&mut self, sample: XdsSample, totals: Totals, active: bool, now: Now) {
        let last_update = sample.subscriptions.unwrap_or_default().accepted_at;
        let recent = now.unix.saturating_sub(last_update) < RECENT_UPDATE;
        if active && totals.updates > 0 && (totals.failures == 0 || recent) {
            self.works = Some(true);
        } else if totals.failures > 0 && (!active || totals.updates == 0) {
            self.works = Some(false);
            Episode::fail(&mut self.episode, 0, now);
        }
        let hosts = totals.streams.hosts;
        self.socket_up = match (hosts.cx_connect_fail, hosts.rq_total) {
            _ if active => Some(true),
            (0, 1..) => Some(true),
            (1.., 0) => Some(false),
            _ => None,
        };
    }

    fn advance(&mut self, previous: Totals, totals: Totals, active: bool, now: Now) {
        let rise = |count: fn(&Totals) -> u64| count(&totals).saturating_sub(count(&previous));
        let (failures, updates) = (rise(|t| t.failures), rise(|t| t.updates));
        let started = rise(|t| t.streams.hosts.rq_total);
        if failures > 0 {
            self.stream_seen = None;
            // An update in the same interval may have come on the stream that then failed, so it
            // counts only if every new stream has been answered.
            let new_stream_answered = rise(|t| t.streams.answered) >= started;
            self.works = Some(updates > 0 && active && new_stream_answered);
            Episode::fail(&mut self.episode, failures.min(updates), now);
        } else if updates > 0 {
            self.works = Some(true);
        }
        self.socket_up = match (started > 0, rise(|t| t.streams.hosts.cx_connect_fail) > 0) {
            _ if active => Some(true),
            (true, false) => Some(true),
            (false, true) => Some(false),
            // One connection was made and another failed, so the socket has changed its state.
            (true, true) => Some(self.socket_up == Some(false)),
            (false, false) => self.socket_up,
        };
    }
}
