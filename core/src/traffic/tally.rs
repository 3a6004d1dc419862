//! Holds the recorders' rows until the listener that they came through is known.

use xdscope_recorder::Row;

pub use super::exchange::{Exchange, Protocol};
use super::listeners::{Fit, ListenerTable};
use crate::collections::Map;
use crate::snapshot::Snapshot;
use crate::time::{Millis, Now};

/// A client can connect to any number of destinations, so the config does not limit how many
/// distinct exchanges there are. These bounds do.
const MAX_DISTINCT: usize = 512;
const MAX_WAITING: usize = 4_096;

#[derive(Debug, Default)]
pub struct Tally {
    /// By their rows' keys, so that a row that many workers have counted is judged only once.
    recent: Map<Vec<u8>, Exchange>,
    /// Exchanges whose listener is not yet certain, with when they were taken from `recent`.
    waiting: Vec<(Millis, Exchange)>,
}

impl Tally {
    /// `config` is the proxy's own, as far as it has been read.
    pub fn add(&mut self, batch: &[u8], config: &Snapshot) {
        for row in Row::all_in(batch) {
            if let Some(known) = self.recent.get_mut(row.key) {
                known.count = known.count.saturating_add(row.count);
            } else if let Some(exchange) = Exchange::of(row, config) {
                self.recent.insert(row.key.to_vec(), exchange);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.waiting.is_empty()
    }

    /// What was counted since the last flush, which may hold some of it back for a poll.
    pub fn recent(&self) -> impl Iterator<Item = &Exchange> {
        self.recent.values()
    }

    /// Whether to flush before more is added.
    pub fn is_full(&self) -> bool {
        self.recent.len() >= MAX_DISTINCT
    }

    /// Takes out the exchanges whose listener is known.
    ///
    /// A request whose destination is exactly a listener's address is known at once. Any other
    /// exchange may have come through a listener, or a TCP route, that was added after `table` was
    /// made. It is therefore held until the watcher has confirmed the table at a later time, which
    /// is `verified`. If the watcher is slow or dead, it is counted anyway after `patience`.
    pub fn flush(
        &mut self,
        table: &ListenerTable,
        verified: Millis,
        patience: Millis,
        now: Now,
    ) -> Vec<Exchange> {
        let due = |since: Millis| since <= verified || now.since(since) >= patience;
        // Exchanges wait in order of time, so those that are due come first.
        let surplus = self.waiting.len().saturating_sub(MAX_WAITING);
        let ready = self.waiting.partition_point(|(since, _)| due(*since)).max(surplus);
        let mut settled = Vec::new();
        if ready > 0 {
            let mut waiting = std::mem::take(&mut self.waiting).into_iter();
            settled.extend(waiting.by_ref().take(ready).map(|(_, exchange)| exchange));
            self.waiting.extend(waiting);
        }
        settled.iter_mut().for_each(|exchange| exchange.resolve(table));
        for mut exchange in std::mem::take(&mut self.recent).into_values() {
            if exchange.is_still_open {
                continue;
            }
            exchange.resolve(table);
            let certain = exchange.listener.0 == Fit::Exact && exchange.protocol == Protocol::Http;
            if certain || due(now.steady) {
                settled.push(exchange);
            } else {
                self.waiting.push((now.steady, exchange));
            }
        }
        settled
    }
}
