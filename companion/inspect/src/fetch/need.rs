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
    /// All that the checks and a trace need is read, and the documents are kept.
    Snapshot { interval: Duration },
}

impl Need {
    /// The time between readings of the counters, where more than one is needed.
    pub(super) fn interval(self) -> Option<Duration> {
        match self {
            Self::Checks { interval } | Self::Snapshot { interval } => Some(interval),
            Self::Trace | Self::Config => None,
        }
    }

    pub(super) fn follows_requests(self) -> bool {
        self == Self::Trace || self.keeps_documents()
    }

    pub(super) fn keeps_documents(self) -> bool {
        matches!(self, Self::Snapshot { .. })
    }
}
