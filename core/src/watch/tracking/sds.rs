//! The health of an SDS channel. Istio's stats matcher hides its counters, so a probe shows
//! whether the server answers, and its `/clusters` lines whether streams hold.

use serde::{Deserialize, Serialize};

use super::health::{Episode, Health};
use crate::snapshot::HostCounters;
use crate::time::{Millis, Now};

/// Envoy retries within 30 s, so a longer silence means that it no longer wants the stream.
const ABANDONED: Millis = 45_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct SdsSample {
    /// Whether this poll's probe was answered; `None` if it could not be sent.
    pub answered: Option<bool>,
    pub retry_overflow: Option<u64>,
    /// Whether the proxy holds or awaits any dynamic secret; `None` while that is unknown.
    pub in_use: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SdsChannel {
    ever_answered: bool,
    previous: Option<HostCounters>,
    /// The probes sent since `previous`. Envoy counts them as streams, so they are subtracted.
    probes: u64,
    /// When a stream was last reopened. It is cleared as soon as an open stream is seen.
    streams_failing: Option<Millis>,
    reconnects: u64,
    episode: Option<Episode>,
}

impl SdsChannel {
    /// Notes a probe before it is sent, so that one whose answer is lost is still accounted for.
    pub fn probing(&mut self) {
        self.probes = self.probes.saturating_add(1);
    }

    /// Takes counters that were read while no probe was in flight.
    pub fn observe_hosts(&mut self, hosts: HostCounters, now: Now) {
        let probes = std::mem::take(&mut self.probes);
        let Some(previous) = self.previous.replace(hosts) else { return };
        let started = hosts.rq_total.saturating_sub(previous.rq_total).saturating_sub(probes);
        let ended = started.saturating_add(previous.rq_active).saturating_sub(hosts.rq_active);
        let reopened = started.min(ended);
        self.reconnects = self.reconnects.saturating_add(reopened);
        if reopened > 0 {
            // A restart of the agent reopens every stream, so any number counts as one flap.
            Episode::fail(&mut self.episode, 1, now);
            self.streams_failing = Some(now.steady);
        }
        if hosts.rq_active > 0 {
            self.streams_failing = None;
        }
    }

    pub fn observe(&mut self, sample: SdsSample, now: Now) -> Health {
        self.ever_answered |= sample.answered == Some(true);
        let in_use = sample.in_use == Some(true);
        // A server that was never there and that nothing needs is no fault.
        let Some(answered) = sample.answered.filter(|_| self.ever_answered || in_use) else {
            // An outage may be showing from when a secret did need it. One last verdict sets its
            // duration to zero, because a series cannot be removed.
            let ended = self.episode.take_if(|_| sample.in_use == Some(false));
            return Health { up: ended.map(|_| false), ..Health::default() };
        };
        self.streams_failing =
            self.streams_failing.filter(|last| in_use && now.since(*last) < ABANDONED);
        if !answered {
            Episode::fail(&mut self.episode, 0, now);
        }
        let works = answered && self.streams_failing.is_none();
        let (up, down_for) = Episode::judge(&mut self.episode, Some(works), now);
        Health {
            up: up.map(|up| up && down_for == 0),
            socket_up: Some(answered),
            down_for,
            reconnects: self.previous.map(|_| self.reconnects),
            connect_failures: self.previous.map(|hosts| hosts.cx_connect_fail),
            retry_overflow: sample.retry_overflow,
        }
    }
}
