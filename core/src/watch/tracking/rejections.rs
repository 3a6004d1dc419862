//! Follows the rejections of one config type across its subscriptions.

use serde::{Deserialize, Serialize};

use crate::checks::config_rejected::Rejection;
use crate::collections::Map;
use crate::hash;
use crate::stats::Subscription;
use crate::time::Millis;

const MAX_TRACKED: usize = 1_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rejections {
    /// Only the subscriptions that have ever rejected, by a hash of their scope.
    tracked: Map<u64, Rejection>,
    /// Unix time of the last look; 0 before the first.
    looked: Millis,
    /// Never falls, though a subscription's counters go when it does.
    pub total: u64,
    /// Unix time; 0 when no rejection has been seen to happen.
    pub last_rejected: Millis,
    pub last_accepted: Millis,
    /// Nothing reads this. It holds a place in the format that other releases share.
    reserved: u64,
}

/// The agent's secrets have a stream each. Everything else of one type shares a stream.
fn shares_a_stream(scope: &str) -> bool {
    !scope.starts_with("sds_") || scope.starts_with("sds_kubernetes")
}

impl Rejections {
    /// Takes counters that were asked for at `asked` (Unix).
    ///
    /// Envoy counts a rejected response against every subscription of its type on the stream, so
    /// all of them are suspects. When one suspect accepts an update, that may be the repair or an
    /// unrelated change. The rest are then unknown until each has accepted an update too, which
    /// happens at the latest when the stream is next opened.
    pub fn observe(&mut self, subscriptions: &Map<&str, Subscription>, asked: Millis) {
        let mut tracked = Map::new();
        let (mut new, mut on_the_stream, mut suspect_accepted) = (0, Vec::new(), false);
        for (scope, subscription) in subscriptions {
            self.last_accepted = self.last_accepted.max(subscription.accepted_at);
            let key = hash::stable(scope.as_bytes());
            let known = self.tracked.get(&key).copied();
            if (known.is_none() && subscription.rejected == 0) || tracked.len() >= MAX_TRACKED {
                continue;
            }
            let before = known.unwrap_or(Rejection::clean_until(self.looked, *subscription));
            let after = before.then(*subscription);
            new = before.new_rejections(*subscription).max(new);
            tracked.insert(key, after);
            if shares_a_stream(scope) {
                on_the_stream.push(key);
                suspect_accepted |=
                    before.is_latest != Some(false) && after.is_latest == Some(false);
            }
        }
        self.total = self.total.saturating_add(new);
        if new > 0 && self.looked > 0 {
            self.last_rejected = asked;
        }
        // The subscription that went away may also have been the one at fault.
        let suspect_left = (self.tracked.iter())
            .any(|(key, one)| one.is_latest == Some(true) && !tracked.contains_key(key));
        if new == 0 && (suspect_accepted || suspect_left) {
            for key in on_the_stream {
                if let Some(one) = tracked.get_mut(&key) {
                    one.is_latest = one.is_latest.filter(|is_latest| !is_latest);
                }
            }
        }
        self.tracked = tracked;
        self.looked = asked;
    }

    /// Notes that a subscription's counters have been reset since it last accepted an update.
    /// At the first look that hides whether a rejection stands.
    pub fn note_reset(&mut self, scope: &str, subscription: Subscription) {
        if self.looked == 0 && self.tracked.len() < MAX_TRACKED {
            self.tracked.insert(hash::stable(scope.as_bytes()), Rejection::unknown(subscription));
        }
    }

    /// Whether any subscription's latest update was rejected; `None` if that cannot be told.
    pub fn is_rejected(&self) -> Option<bool> {
        let any = |verdict| self.tracked.values().any(|one| one.is_latest == verdict);
        if any(Some(true)) { Some(true) } else { (!any(None)).then_some(false) }
    }
}
