//! Time, always in milliseconds.

use std::time::UNIX_EPOCH;

pub type Millis = u64;

/// One instant on both clocks. Durations use `steady`, so a wall clock that jumps harms nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    pub steady: Millis,
    pub unix: Millis,
}

impl Now {
    pub fn since(self, steady: Millis) -> Millis {
        self.steady.saturating_sub(steady)
    }

    pub fn after(self, delay: Millis) -> Millis {
        self.steady.saturating_add(delay)
    }
}

/// Reads a protobuf JSON timestamp, such as `2026-01-31T12:00:00.250Z`, as Unix milliseconds.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    let since_1970 = humantime::parse_rfc3339_weak(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
    since_1970.as_millis().try_into().ok()
}

/// Reads a duration such as `5s`, `1.5 min` or `1m 30s`.
pub fn parse_duration(text: &str) -> Option<Millis> {
    humantime::parse_duration(text).ok()?.as_millis().try_into().ok()
}
