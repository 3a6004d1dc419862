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

/// Reads a protobuf JSON timestamp as Unix milliseconds.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    let time = humantime::parse_rfc3339_weak(text).ok()?;
    u64::try_from(time.duration_since(UNIX_EPOCH).ok()?.as_millis()).ok()
}
