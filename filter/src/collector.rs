//! Takes the recorders' rows from their mailbox, and writes the counters and failure samples.

use xdscope_core::metrics::MetricKind;
use xdscope_core::metrics::catalog::SUCCESSES_COUNTED;
use xdscope_core::plugin::Install;
use xdscope_core::settings::{Settings, Traffic};
use xdscope_core::snapshot::Snapshot;
use xdscope_core::time::{Millis, Now};
use xdscope_core::traffic::calls::Calls;
use xdscope_core::traffic::counters::Counters;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::sampler::Sampler;
use xdscope_core::traffic::tally::Tally;
use xdscope_recorder::Mailbox;

use crate::recording::Envoy;
use crate::{failing, host, shared};

/// The watcher ticks far more often while it reads slices, and the recorders do not.
const LEAST_PAUSE: Millis = 500;

#[derive(Default)]
pub struct Collector {
    /// Those of the last collection, for exchanges that still wait when its root context has gone.
    settings: Settings,
    next_collection: Millis,
    tally: Tally,
    pub calls: Calls,
    counters: Counters,
    sampler: Sampler,
    /// The table in shared data, and the version of it that was read.
    listeners: (ListenerTable, Option<u32>),
}

/// When two installs select one pod, both record each exchange and only the winner counts it.
pub fn discard(install: &Install) {
    Mailbox::of(install.scope.as_bytes()).empty(&mut Envoy::default(), drop::<Vec<u8>>);
}

impl Collector {
    pub fn collect(&mut self, install: &Install, settings: &Settings, config: &Snapshot, now: Now) {
        if now.steady < self.next_collection {
            return;
        }
        self.next_collection = now.after(LEAST_PAUSE);
        self.settings.clone_from(settings);
        let patience = settings.poll_interval.saturating_mul(2);
        let (mut mailbox, mut envoy) = (Mailbox::of(install.scope.as_bytes()), Envoy::default());
        mailbox.empty(&mut envoy, |batch: Vec<u8>| {
            self.tally.add(&batch, config);
            if self.tally.is_full() {
                self.flush(patience, now);
            }
        });
        self.flush(patience, now);

        if settings.traffic != Traffic::Off && mailbox.is_open(&mut envoy) {
            let counted = u64::from(settings.traffic == Traffic::All);
            host::set_metric(&SUCCESSES_COUNTED.series(&[]), MetricKind::Gauge, counted);
        }
        for line in self.sampler.lines(now).iter().filter(|_| settings.failure_samples) {
            // Istio's proxies log nothing below a warning by default.
            log::warn!("{line}");
        }
    }

    /// Counts what still waits for its listener's name, as this VM may not collect again.
    pub fn settle(&mut self, now: Now) {
        self.flush(0, now);
    }

    fn flush(&mut self, patience: Millis, now: Now) {
        if self.tally.is_empty() {
            return;
        }
        failing::report(&self.tally);
        self.tally.recent().for_each(|exchange| self.sampler.note(exchange));
        let calls =
            self.calls.count(&mut self.tally.recent(), self.settings.max_series, now, &|change| {
                shared::update_bytes(shared::ADMITTED_CALLS, change)
            });
        let (verified, version): (Millis, Option<u32>) = shared::load(shared::LISTENERS_VERIFIED);
        if version != self.listeners.1 {
            self.listeners = (shared::load(shared::LISTENERS), version);
        }
        let exchanges = self.tally.flush(&self.listeners.0, verified, patience, now);
        let counts = self.counters.count(&exchanges, &self.settings, now, &shared::update_bytes);
        for (series, amount) in calls.into_iter().chain(counts) {
            host::add_to_counter(&series, amount);
        }
    }
}
