//! Turns exchanges into what is written to Envoy's metrics.

use super::cap::{Cap, Change, Count};
use super::exchange::Exchange;
use crate::settings::Settings;
use crate::shared_keys::{ADMITTED, ADMITTED_FAILURES};
use crate::time::Now;

#[derive(Debug, Default)]
pub struct Counters {
    totals: Cap,
    failures: Cap,
}

impl Counters {
    /// The counters to raise, and by how much. `update_shared` changes the shared value under a key
    /// atomically, and says whether that worked.
    pub fn count(
        &mut self,
        exchanges: &[Exchange],
        settings: &Settings,
        now: Now,
        update_shared: &dyn Fn(&str, Change<'_>) -> bool,
    ) -> Vec<(String, u64)> {
        let totals: Vec<Count<'_>> = exchanges.iter().map(Exchange::total).collect();
        let failures: Vec<Count<'_>> = exchanges.iter().filter_map(Exchange::failure).collect();
        let mut increments = Vec::new();
        for (cap, key, counts) in [
            (&mut self.totals, ADMITTED, totals),
            (&mut self.failures, ADMITTED_FAILURES, failures),
        ] {
            increments
                .extend(cap.place(counts, settings.max_series, now, &|it| update_shared(key, it)));
        }
        increments
    }
}
