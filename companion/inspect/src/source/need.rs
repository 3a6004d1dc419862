//! What a command needs of a source.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A live proxy's counters are read twice, `interval` apart.
    Checks { interval: Duration },
    /// A live proxy is read once, with its endpoints' metadata.
    Trace,
    /// Only a live proxy's dump and certificates are read.
    Config,
}
