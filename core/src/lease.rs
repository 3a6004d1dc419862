//! The expiring lease that lets one VM poll at a time.

use serde::{Deserialize, Serialize};

use crate::time::{Millis, Now};

/// How long a lease lasts. A main thread can stall for seconds while it applies a large push, and
/// must not lose the lease for that.
const TERM: Millis = 10_000;
/// After a release, the same VM's next root context has this long to carry on.
const HANDOVER: Millis = 2_000;
const RENEW_WITHIN: Millis = 7_500;

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub vm: u64,
    /// Whether the VM shares its thread with traffic.
    pub is_worker: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    holder: u64,
    holder_is_worker: bool,
    expires: Millis,
}

impl Lease {
    /// The last VM to hold the lease, whether or not it has run out.
    pub fn holder(&self) -> u64 {
        self.holder
    }

    /// Takes or renews the lease where `candidate` may. Returns whether it needs storing.
    pub fn contend(&mut self, candidate: Candidate, now: Now) -> bool {
        if self.expires == 0 && candidate.is_worker {
            self.expires = now.steady;
            return true;
        }
        let take = if self.holder == candidate.vm {
            self.expires < now.after(RENEW_WITHIN) || self.holder_is_worker != candidate.is_worker
        } else {
            // A worker waits a little longer for a free lease, so that the main thread gets it first.
            let free_at =
                self.expires.saturating_add(if candidate.is_worker { HANDOVER } else { 0 });
            free_at <= now.steady || (self.holder_is_worker && !candidate.is_worker)
        };
        if take {
            *self = Self {
                holder: candidate.vm,
                holder_is_worker: candidate.is_worker,
                expires: now.after(TERM),
            };
        }
        take
    }

    /// Ends `vm`'s term. Returns whether the lease needs storing.
    pub fn release(&mut self, vm: u64, now: Now) -> bool {
        let held = self.holder == vm;
        if held {
            self.expires = now.after(HANDOVER);
        }
        held
    }
}
