//! What one poller leaves in shared data for the next.

use serde::{Deserialize, Serialize};

use super::rejections::Rejections;
use super::sds::SdsChannel;
use super::xds::XdsChannel;
use crate::collections::{Map, Set};
use crate::metrics::ledger::Ledger;
use crate::time::Millis;
use crate::watch::reading::schedule::Schedule;

/// Small, and stored after every poll.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub schedule: Schedule,
    pub xds: Map<String, XdsChannel>,
    pub sds: Map<String, SdsChannel>,
    pub rejections: Map<String, Rejections>,
    /// Since when each resource has been warming, by a hash of its type and name.
    pub warming_since: Map<u64, Millis>,
    /// Hashes of the listener rejections that have been logged and still stand.
    pub logged: Set<u64>,
}

/// Grows with the mesh, and is stored only when it changes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub ledger: Ledger,
    /// Hashes of the clusters that have been seen with a healthy endpoint.
    pub had_endpoints: Set<u64>,
}
