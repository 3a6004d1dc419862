//! What is reported about a channel, and the outage that `channel_down_seconds` times.

use serde::{Deserialize, Serialize};

use crate::time::{Millis, Now};

/// A routine reconnect has its first update well within this. It is shorter than the default
/// interval, so that the poll after a failure decides.
const GRACE: Millis = 4_000;
/// A failure within this long of a recovery continues the same outage.
const SETTLED: Millis = 15_000;
/// This many working streams lost in one episode is flapping.
const FLAPS: u64 = 3;

/// Each field is `None` while unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Health {
    pub up: Option<bool>,
    pub socket_up: Option<bool>,
    pub down_for: Millis,
    pub reconnects: Option<u64>,
    pub connect_failures: Option<u64>,
    pub retry_overflow: Option<u64>,
}

/// A run of failures between which the channel never worked for as long as [`SETTLED`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Episode {
    began: Millis,
    last_failure: Millis,
    /// Since when nothing has worked.
    broken: Option<Millis>,
    flaps: u64,
}

impl Episode {
    /// Notes a failure. `flaps` is how many of the streams that ended had been served first.
    pub fn fail(episode: &mut Option<Self>, flaps: u64, now: Now) {
        let fresh = Self { began: now.steady, last_failure: 0, broken: None, flaps: 0 };
        let episode = episode.get_or_insert(fresh);
        episode.last_failure = now.steady;
        // The first poll after an outage can find many failures at once. Flapping means failures in
        // several polls, so one poll never adds enough to reach it.
        episode.flaps = episode.flaps.saturating_add(flaps.min(FLAPS.saturating_sub(1)));
    }

    /// Whether the channel counts as up, and for how long it has been in trouble.
    pub fn judge(
        episode: &mut Option<Self>,
        works: Option<bool>,
        now: Now,
    ) -> (Option<bool>, Millis) {
        let Some(current) = episode else { return (works, 0) };
        let working = works == Some(true);
        current.broken = current.broken.or(Some(now.steady)).filter(|_| !working);
        if working && now.since(current.last_failure) >= SETTLED {
            *episode = None;
            return (works, 0);
        }
        let down = current.broken.is_some_and(|broken| now.since(broken) >= GRACE);
        let troubled = down || current.flaps >= FLAPS;
        (Some(!down), if troubled { now.since(current.began) } else { 0 })
    }
}
