//! What clients may take from a server. docs/plain-envoy.md lists these for users.

use std::time::Duration;

pub const MAX_STREAMS: usize = 4_096;
pub const MAX_STREAMS_PER_CONNECTION: u32 = 256;
/// The last places go only to connections with few streams, so that a handful of connections
/// cannot lock every new proxy out.
pub const RESERVED_STREAMS: usize = 512;
/// A proxy needs one stream for ADS, or one for each of the three filters.
pub const FEW_STREAMS: usize = 4;

pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// For each type of resource on a stream.
pub const MAX_NAMES: usize = 100_000;
/// For all types of resource on a stream together.
pub const MAX_NAME_BYTES: usize = 16 << 20;
/// Memory that a stream can always have. Envoy's first request, of about 60 kB, must fit.
pub const OWN_BYTES: usize = 128 << 10;
/// Memory that all streams draw on for whatever does not fit in their own.
pub const SHARED_BYTES: usize = 64 << 20;

/// The limits that depend on where a server runs.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Each takes a file descriptor.
    pub connections: usize,
    /// How long a new connection has to open a stream.
    pub first_stream: Duration,
    /// How long a client has to finish a request, to take more of a response, or to open another
    /// stream after its last has ended.
    pub patience: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // There are more connections than streams, so a proxy can be told why it gets none.
            connections: 5_000,
            first_stream: Duration::from_secs(15),
            // Envoy waits up to 30 seconds before it opens a stream again.
            patience: Duration::from_secs(60),
        }
    }
}
