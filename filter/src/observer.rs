//! Counts a root context's traffic, and writes the counters once a tick.

use std::cell::RefCell;
use std::rc::Rc;

use proxy_wasm::traits::{Context, StreamContext};
use xdscope_core::claims::{Claim, Claims};
use xdscope_core::metrics::MetricKind;
use xdscope_core::metrics::catalog::SUCCESSES_COUNTED;
use xdscope_core::settings::{Settings, Traffic};
use xdscope_core::time::{Millis, Now};
use xdscope_core::traffic::attributes::Attribute;
use xdscope_core::traffic::cap::{Cap, Change};
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::tally::{Exchange, Protocol, Tally};

use crate::{failing, host, shared};

pub struct Observer {
    protocol: Protocol,
    settings: Settings,
    claim: Claim,
    tally: Tally,
    totals: Cap,
    failures: Cap,
    /// The watcher's table, and the version of the shared value that it was read from.
    listeners: (ListenerTable, Option<u32>),
}

impl Observer {
    pub fn new(protocol: Protocol, settings: Settings, claim: Claim) -> Self {
        let (tally, totals, failures, listeners) = Default::default();
        Self { protocol, settings, claim, tally, totals, failures, listeners }
    }

    fn record(&mut self) {
        let read = |attribute: Attribute| host::property(attribute.encoded_path());
        self.tally.record(self.protocol, self.settings.traffic, read);
        if self.tally.is_full() {
            self.flush(host::now());
        }
    }

    pub fn flush(&mut self, now: Now) {
        self.flush_within(self.settings.poll_interval.saturating_mul(2), now);
    }

    fn flush_within(&mut self, patience: Millis, now: Now) {
        // When two installs select one pod, both see each exchange and only the winner counts it.
        // An install stores its claim before it sees traffic, so claims that are read after the
        // exchanges always include a rival that saw them too.
        let claims: Claims = shared::load(shared::CLAIMS);
        if !claims.install_wins(&self.claim, now) {
            self.tally.discard_recent();
        } else if claims.is_newest(&self.claim) {
            let counted = u64::from(self.settings.traffic == Traffic::All);
            host::set_metric(&SUCCESSES_COUNTED.series(&[]), MetricKind::Gauge, counted);
        }
        if self.tally.is_empty() {
            return;
        }
        failing::report(&self.tally);
        let (verified, version): (Millis, Option<u32>) = shared::load(shared::LISTENERS_VERIFIED);
        if version != self.listeners.1 {
            self.listeners = (shared::load(shared::LISTENERS), version);
        }
        let exchanges = self.tally.flush(&self.listeners.0, verified, patience, now);
        let totals = exchanges.iter().map(Exchange::total).collect();
        let failures = exchanges.iter().filter_map(Exchange::failure).collect();
        for (cap, key, counts) in [
            (&mut self.totals, shared::ADMITTED, totals),
            (&mut self.failures, shared::ADMITTED_FAILURES, failures),
        ] {
            let update = |change: Change<'_>| shared::update_bytes(key, change);
            for (series, amount) in cap.place(counts, self.settings.max_series, now, &update) {
                host::add_to_counter(&series, amount);
            }
        }
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.flush_within(0, host::now());
    }
}

/// A request or a connection. The module exports no callback that differs between the two.
pub struct Stream(pub Option<Rc<RefCell<Observer>>>);

impl Context for Stream {}

impl StreamContext for Stream {
    fn on_log(&mut self) {
        if let Some(mut observer) = self.0.as_ref().and_then(|cell| cell.try_borrow_mut().ok()) {
            observer.record();
        }
    }
}
