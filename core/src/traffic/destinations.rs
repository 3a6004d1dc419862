//! What the watcher remembers of each host, address and service that has lately been called.

use crate::collections::Map;
use crate::time::{Millis, Now};

/// Twice this many destinations are remembered, and those in use are forgotten last.
const GENERATION: usize = 2_048;
/// A service's calls have stopped once it has been silent for three of its longer pauses, and for
/// the time that a row takes to get here. Calls that are rarer than the longest pause never page.
const PAUSES_OF_A_STOP: Millis = 3;
const ROW_DELAY: Millis = 5_000;
const LONGEST_PAUSE: Millis = 30_000;

#[derive(Debug, Default)]
pub struct Destination {
    /// The service that last answered it.
    pub service: String,
    /// The hash of the address at which that was asked.
    pub answered_at: u64,
    /// These two stand in for a series, where it has none.
    pub successes: u8,
    pub strain: i64,
    /// How much more often its server has lately spoken first than its clients have.
    pub greetings: i8,
    /// Until when its having closed a connection shows that it does not hang.
    pub alive_until: Millis,
    /// When it last answered, and the longest of its recent pauses between answers.
    pub last_success: Millis,
    pause: Millis,
    /// Until when its errors may be the doing of an edit of its routes or clusters.
    pub suspect_until: Millis,
}

impl Destination {
    /// A long pause is forgotten over four times its length.
    pub fn note_success(&mut self, now: Now) {
        if self.last_success != 0 {
            let latest = now.since(self.last_success).min(LONGEST_PAUSE);
            self.pause = self.pause.saturating_sub(latest / 4).max(latest);
        }
        self.last_success = now.steady;
    }

    pub fn is_suspect(&self, now: Now) -> bool {
        now.steady < self.suspect_until
    }

    pub fn had_stopped_by(&self, moment: Millis) -> bool {
        let patience = self.pause.saturating_mul(PAUSES_OF_A_STOP).saturating_add(ROW_DELAY);
        moment.saturating_sub(self.last_success) > patience
    }
}

/// Each is known by a hash.
#[derive(Debug, Default)]
pub struct Destinations {
    recent: Map<u64, Destination>,
    older: Map<u64, Destination>,
}

impl Destinations {
    pub fn entry(&mut self, key: u64) -> &mut Destination {
        if self.recent.len() >= GENERATION && !self.recent.contains_key(&key) {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.entry(key).or_insert_with(|| self.older.remove(&key).unwrap_or_default())
    }

    pub fn get(&self, key: u64) -> Option<&Destination> {
        self.recent.get(&key).or_else(|| self.older.get(&key))
    }
}
