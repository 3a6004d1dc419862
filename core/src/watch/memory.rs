//! What one poller leaves in shared data for the next.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::rejections::Rejections;
use super::schedule::Schedule;
use super::sds::SdsChannel;
use super::xds::XdsChannel;
use crate::metrics::ledger::Ledger;
use crate::time::Millis;

/// Small, and stored after every poll.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub schedule: Schedule,
    pub xds: BTreeMap<String, XdsChannel>,
    pub sds: BTreeMap<String, SdsChannel>,
    pub rejections: BTreeMap<String, Rejections>,
    /// Since when each resource has been warming, by a hash of its type and name.
    pub warming_since: BTreeMap<u64, Millis>,
    /// Hashes of the listener rejections that have been logged and still stand.
    pub logged: BTreeSet<u64>,
}

/// Grows with the mesh, and is stored only when it changes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub ledger: Ledger,
    /// Hashes of the clusters that have been seen with a healthy endpoint.
    pub had_endpoints: BTreeSet<u64>,
}
