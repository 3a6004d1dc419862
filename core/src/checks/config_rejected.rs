//! Whether a subscription's latest update was rejected. Envoy only counts rejections, so the
//! answer comes from which counter moved last.

use serde::{Deserialize, Serialize};

use super::check::{Check, CheckId, Export, Judge};
use crate::coverage::Document;
use crate::metrics::catalog::{CONFIG_LAST_REJECTED, CONFIG_REJECTED, CONFIG_REJECTIONS};
use crate::stats::Subscription;
use crate::time::Millis;

pub static CHECK: Check = Check {
    id: CheckId::new("config_rejected"),
    needs: &[],
    searches: &[Document::Stats],
    export: Some(Export {
        metrics: &[&CONFIG_REJECTED, &CONFIG_REJECTIONS, &CONFIG_LAST_REJECTED],
        judge: Judge::Tracked,
    }),
};

/// Each type has its own `check_known`, because a stats matcher may hide some types and not others.
pub fn known_as(config_type: &str) -> String {
    [CHECK.id.known_as, config_type].join("_")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejection {
    rejected: u64,
    accepted_at: Millis,
    /// `None` when both an acceptance and a rejection fell between two looks.
    pub is_latest: Option<bool>,
}

impl Rejection {
    /// The verdict from one look at the counters.
    pub fn first(subscription: Subscription) -> Self {
        Self::default().then(subscription)
    }

    /// The state of a subscription that had no rejection when last seen, at `looked` (Unix).
    pub fn clean_until(looked: Millis, subscription: Subscription) -> Self {
        Self { accepted_at: subscription.accepted_at.min(looked), ..Self::default() }
    }

    /// The verdict after another look.
    pub fn then(self, subscription: Subscription) -> Self {
        let accepted = subscription.accepted_at != self.accepted_at;
        let is_latest = match (self.new_rejections(subscription) > 0, accepted) {
            (true, true) => None,
            (true, false) => Some(true),
            (false, true) => Some(false),
            (false, false) if self == Self::default() => Some(false),
            (false, false) => self.is_latest,
        };
        Self { rejected: subscription.rejected, accepted_at: subscription.accepted_at, is_latest }
    }

    /// The rejections since the last look. Admin's `/reset_counters` makes the count start again
    /// from zero, which mends nothing. It leaves the time of the last acceptance alone.
    pub fn new_rejections(self, subscription: Subscription) -> u64 {
        subscription.rejected.checked_sub(self.rejected).unwrap_or(subscription.rejected)
    }

    /// The state of a subscription whose counters were reset before the first look at them.
    pub fn unknown(subscription: Subscription) -> Self {
        Self { rejected: 0, accepted_at: subscription.accepted_at, is_latest: None }
    }

    pub fn count(self) -> u64 {
        self.rejected
    }
}
