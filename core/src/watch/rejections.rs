//! Follows the rejections of one config type across its subscriptions.

use serde::{Deserialize, Serialize};

use crate::admin::stats::Subscription;
use crate::checks::rejection::Rejection;
use crate::collections::Map;
use crate::hash;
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
    /// The same, over the subscriptions that share a stream.
    last_accepted_on_ads: Millis,
}

impl Rejections {
    /// Takes counters that were asked for at `asked` (Unix).
    pub fn observe(&mut self, subscriptions: &Map<&str, Subscription>, asked: Millis) {
        let mut tracked = Map::new();
        let accepted_before = self.last_accepted_on_ads;
        // Envoy counts a rejected response against every subscription of its type on the stream.
        let (mut new, mut sharing_a_stream) = (0, Vec::new());
        for (scope, subscription) in subscriptions {
            self.last_accepted = self.last_accepted.max(subscription.accepted_at);
            // The agent's secrets have a stream each; istiod's come over ADS.
            let on_ads = !scope.starts_with("sds_") || scope.starts_with("sds_kubernetes");
            if on_ads {
                self.last_accepted_on_ads = self.last_accepted_on_ads.max(subscription.accepted_at);
            }
            if subscription.rejected == 0 || tracked.len() >= MAX_TRACKED {
                continue;
            }
            let key = hash::stable(scope.as_bytes());
            let before = self.tracked.get(&key).copied();
            let before = before.unwrap_or(Rejection::clean_until(self.looked, *subscription));
            new = subscription.rejected.saturating_sub(before.count()).max(new);
            tracked.insert(key, before.then(*subscription));
            if on_ads {
                sharing_a_stream.push(key);
            }
        }
        self.total = self.total.saturating_add(new);
        if new > 0 && self.looked > 0 {
            self.last_rejected = asked;
        }
        // The repair reaches only the subscription that was at fault, and must clear the others.
        if new == 0 && self.last_accepted_on_ads > accepted_before {
            for key in sharing_a_stream {
                tracked.entry(key).and_modify(|one: &mut Rejection| one.is_latest = Some(false));
            }
        }
        self.tracked = tracked;
        self.looked = asked;
    }

    /// Whether any subscription's latest update was rejected; `None` if that cannot be told.
    pub fn is_rejected(&self) -> Option<bool> {
        let any = |verdict| self.tracked.values().any(|one| one.is_latest == verdict);
        if any(Some(true)) { Some(true) } else { (!any(None)).then_some(false) }
    }
}
