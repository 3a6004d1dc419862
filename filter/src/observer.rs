//! Counts a root context's traffic, and writes the counters once a tick.

use std::cell::RefCell;
use std::rc::Rc;

use proxy_wasm::traits::{Context, StreamContext};
use xdscope_core::claims::{Claim, Claims};
use xdscope_core::metrics::catalog::SERIES_DROPPED;
use xdscope_core::settings::Settings;
use xdscope_core::time::{Millis, Now};
use xdscope_core::traffic::attributes::Attribute;
use xdscope_core::traffic::cap::Admitted;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::tally::{Protocol, Tally};

use crate::{host, shared};

pub struct Observer {
    protocol: Protocol,
    settings: Settings,
    claim: Claim,
    tally: Tally,
    admitted: Admitted,
    listeners: (ListenerTable, Option<u32>),
}

impl Observer {
    pub fn new(protocol: Protocol, settings: Settings, claim: Claim) -> Self {
        let (tally, admitted, listeners) = Default::default();
        Self { protocol, settings, claim, tally, admitted, listeners }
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
        if self.tally.is_empty() {
            return;
        }
        // A rival's claim is stored before its filter sees traffic, so deciding here, after the
        // exchanges, means that none is ever counted by both.
        if !shared::load::<Claims>(shared::CLAIMS).install_wins(&self.claim, now) {
            self.tally.discard_recent();
        }
        let (verified, version): (Millis, Option<u32>) = shared::load(shared::LISTENERS_VERIFIED);
        if version != self.listeners.1 {
            self.listeners = (shared::load(shared::LISTENERS), version);
        }
        let exchanges = self.tally.flush(&self.listeners.0, verified, patience, now);
        let counts: Vec<_> = exchanges.iter().map(|e| (e.labels(), e.count)).collect();
        let series: Vec<String> =
            counts.iter().map(|((metric, labels), _)| metric.series(labels)).collect();
        self.admit(&series);
        let mut dropped = 0_u64;
        for (((metric, labels), count), series) in counts.iter().zip(&series) {
            if self.admitted.contains(series) {
                host::add_to_counter(series, *count);
            } else {
                host::add_to_counter(&metric.overflow_series(labels), *count);
                dropped = dropped.saturating_add(1);
            }
        }
        host::add_to_counter(&SERIES_DROPPED.series(&[]), dropped);
    }

    /// Asks for a place for each series that has none. The cap holds across all workers.
    fn admit(&mut self, series: &[String]) {
        if series.iter().all(|series| self.admitted.contains(series)) {
            return;
        }
        let max_series = self.settings.max_series;
        let mut admitted = Admitted::default();
        let took = shared::update_bytes(shared::ADMITTED, &mut |bytes| {
            admitted = Admitted::decode(bytes);
            let added = series.iter().filter(|series| admitted.admit(series, max_series)).count();
            (added > 0).then(|| admitted.encode())
        });
        if took {
            self.admitted = admitted;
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
