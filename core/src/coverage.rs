//! How much of each admin document a [`Snapshot`](crate::snapshot::Snapshot) holds, and how old
//! that is. Every "unknown" in the filter and in `diagnose` starts here.

use crate::time::Now;

/// A part of Envoy's state that admin gives on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    Bootstrap,
    Stats,
    /// The active listeners, static ones included.
    Listeners,
    /// The listeners that are warming, draining or rejected.
    ListenerStates,
    /// The route tables that came over RDS.
    Routes,
    /// The active clusters, static ones included.
    Clusters,
    WarmingClusters,
    Endpoints,
    Secrets,
    WarmingSecrets,
    /// The certificates that TLS contexts use, from `/certs`.
    ServedCertificates,
}

/// How much of a document was seen, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Unseen,
    /// What is listed is there, but what is not listed may be there too.
    Partial,
    Whole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub extent: Extent,
    /// The last moment at which all that was seen is known to have been right, where the reader
    /// can tell. For a document that was read in slices, that is the moment of the oldest slice.
    pub as_of: Option<Now>,
}

impl Coverage {
    pub const WHOLE: Self = Self { extent: Extent::Whole, as_of: None };
    pub const PARTIAL: Self = Self { extent: Extent::Partial, as_of: None };

    pub fn is_whole(self) -> bool {
        self.extent == Extent::Whole
    }
}
