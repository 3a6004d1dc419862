//! Which install, and which generation of its settings, is in charge of a proxy.
//!
//! Every root context keeps a claim alive in shared data. Old ones linger while their
//! connections drain, and two installs may select one pod.

use serde::{Deserialize, Serialize};

use crate::plugin::{Install, RootId};
use crate::time::{Millis, Now};

const RENEW_AFTER: Millis = 2_000;
const EXPIRE_AFTER: Millis = 6_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    install: Install,
    role: String,
    settings_hash: u64,
    settings_valid: bool,
    configured: Millis,
    renewed: Millis,
}

impl Claim {
    pub fn new(root: &RootId, settings_hash: u64, settings_valid: bool, now: Now) -> Self {
        Self {
            install: root.install.clone(),
            role: root.role.name().to_owned(),
            settings_hash,
            settings_valid,
            configured: now.steady,
            renewed: now.steady,
        }
    }

    fn is_live(&self, now: Now) -> bool {
        now.since(self.renewed) < EXPIRE_AFTER
    }

    fn same_filter(&self, other: &Self) -> bool {
        self.install == other.install && self.role == other.role
    }

    fn same_generation(&self, other: &Self) -> bool {
        self.same_filter(other) && self.settings_hash == other.settings_hash
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claims(Vec<Claim>);

impl Claims {
    /// Records that `claim` is alive. Returns whether the table needs storing.
    pub fn renew(&mut self, claim: &Claim, now: Now) -> bool {
        self.0.retain(|other| other.is_live(now));
        let Some(known) = self.0.iter_mut().find(|other| other.same_generation(claim)) else {
            self.0.push(Claim { renewed: now.steady, ..claim.clone() });
            return true;
        };
        let changed =
            now.since(known.renewed) >= RENEW_AFTER || claim.configured > known.configured;
        known.configured = known.configured.max(claim.configured);
        known.renewed = now.steady;
        changed
    }

    pub fn install_wins(&self, claim: &Claim, now: Now) -> bool {
        self.0.iter().all(|other| claim.install <= other.install || !other.is_live(now))
    }

    pub fn is_newest(&self, claim: &Claim) -> bool {
        let generations = self.0.iter().filter(|other| other.same_filter(claim));
        generations.max_by_key(|other| other.configured).is_none_or(|c| c.same_generation(claim))
    }

    /// Whether every filter of the claim's install read its newest settings without fault.
    pub fn settings_valid(&self, claim: &Claim) -> bool {
        let mut filters = self.0.iter().filter(|other| other.install == claim.install);
        filters.all(|other| other.settings_valid || !self.is_newest(other))
    }
}
