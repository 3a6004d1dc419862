//! Drives the watcher while this VM holds the lease. One serves all of a VM's root contexts, so
//! that a settings update loses nothing.

use std::cell::RefCell;

use xdscope_core::lease::{Candidate, Lease};
use xdscope_core::metrics::MetricKind;
use xdscope_core::metrics::catalog::{SERIES_DROPPED, SETTINGS_VALID};
use xdscope_core::plugin::Install;
use xdscope_core::settings::Settings;
use xdscope_core::time::{Millis, Now};
use xdscope_core::traffic::attributes;
use xdscope_core::watch::{Answer, Identity, Publication, Step, Watcher};

use crate::collector::Collector;
use crate::host::{self, CalloutBody, Probe};
use crate::thread::{self, SelfTest};
use crate::{failing, module_id, shared};

/// The longest time between two ticks of a root context.
pub const TICK: Millis = 1_000;

const GRPC_DEADLINE_EXCEEDED: u32 = 4;
const GRPC_INTERNAL: u32 = 13;
const GRPC_UNAVAILABLE: u32 = 14;

thread_local! {
    static POLLER: RefCell<Poller> = RefCell::default();
}

pub fn with<T>(act: impl FnOnce(&mut Poller) -> T) -> Option<T> {
    POLLER.with(|poller| Some(act(&mut *poller.try_borrow_mut().ok()?)))
}

/// The root context on whose behalf the poller acts.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub context_id: u32,
    pub settings: &'a Settings,
}

#[derive(Default)]
pub struct Poller {
    vm: Option<u64>,
    self_test: SelfTest,
    watcher: Watcher,
    collector: Collector,
    /// The root context that is polling, while this VM holds the lease.
    driver: Option<u32>,
    /// The token of the callout in flight, and when to give up on hearing of it.
    awaiting: Option<(u32, Millis)>,
}

impl Poller {
    /// Returns how soon it wants the next tick.
    pub fn tick(
        &mut self,
        driver: Driver<'_>,
        install: &Install,
        settings_valid: bool,
        now: Now,
    ) -> Millis {
        if let Some(wait) = self.self_test.run(&install.listener_name(), now) {
            return wait;
        }
        if !self.hold_lease(now) || self.driver.is_some_and(|other| other != driver.context_id) {
            return Millis::MAX;
        }
        let lost_callout = self.awaiting.is_some_and(|(_, deadline)| now.steady > deadline);
        if self.driver.replace(driver.context_id).is_none() || lost_callout {
            self.awaiting = None;
            self.watcher.restart();
            self.watcher.identity =
                Some(Identity { install: install.scope.clone(), module: module_id::read() });
        }
        host::set_metric(&SETTINGS_VALID.series(&[]), MetricKind::Gauge, settings_valid.into());
        self.collector.collect(install, driver.settings, self.watcher.snapshot(), now);
        self.watcher.note_failures(&failing::take(), now);
        self.advance(driver)
    }

    pub fn http_answered(&mut self, driver: Driver<'_>, token: u32, headers: usize, size: usize) {
        let status = if headers > 0 { host::callout_status() } else { Vec::new() };
        self.self_test.answered(token, status == b"200");
        if self.expects(token) {
            let mut body = CalloutBody { position: 0, size };
            let answer = match status.as_slice() {
                b"200" => Answer::Ok { bytes: size as u64, body: &mut body },
                // Envoy makes these up itself, after a timeout, a reset or a failed connect.
                b"" | b"502" | b"503" | b"504" => Answer::None,
                _ => Answer::Refused,
            };
            self.watcher.answer(answer, host::now);
            self.carry_on(driver);
        }
    }

    /// A live server says UNIMPLEMENTED, or refuses in some other way of its own.
    pub fn probe_answered(&mut self, driver: Driver<'_>, token: u32, status: u32) {
        if self.expects(token) {
            let silent =
                matches!(status, GRPC_DEADLINE_EXCEEDED | GRPC_INTERNAL | GRPC_UNAVAILABLE);
            self.watcher.probed(Some(!silent));
            self.carry_on(driver);
        }
    }

    /// Frees the lease at once when the root context that was polling ends or is superseded.
    pub fn stand_down(&mut self, context_id: u32) {
        if let (Some(vm), true) = (self.vm, self.driver == Some(context_id)) {
            (self.driver, self.awaiting) = (None, None);
            self.collector.settle(host::now());
            shared::store(shared::MEMORY, &self.watcher.memory);
            shared::update(shared::LEASE, |lease: &mut Lease| lease.release(vm, host::now()));
        }
    }

    fn hold_lease(&mut self, now: Now) -> bool {
        let vm = *self.vm.get_or_insert_with(|| {
            shared::update(shared::VM_COUNT, |count: &mut u64| {
                *count = count.saturating_add(1);
                true
            })
        });
        let mut held_before = false;
        let lease = shared::update(shared::LEASE, |lease: &mut Lease| {
            held_before = lease.holder() == vm;
            lease.contend(Candidate { vm, is_worker: thread::is_worker() }, now)
        });
        let holds = lease.holder() == vm;
        if !holds || !held_before {
            (self.driver, self.awaiting) = (None, None);
        }
        if !holds {
            self.collector.settle(now);
        }
        if holds && !held_before {
            let node = attributes::node(&host::property("xds\0node"));
            self.watcher.resume(node, shared::load(shared::MEMORY), shared::load(shared::HISTORY));
        }
        holds
    }

    /// Whether `token` is the awaited callout, and this VM may still act on it.
    fn expects(&mut self, token: u32) -> bool {
        self.awaiting.take_if(|(awaited, _)| *awaited == token).is_some()
            && self.hold_lease(host::now())
            && self.driver.is_some()
    }

    /// Goes on after an answer, and brings the next tick forward if more is due before it.
    fn carry_on(&mut self, driver: Driver<'_>) {
        let wait = self.advance(driver);
        if wait < TICK {
            host::tick_every(wait);
        }
    }

    /// Runs the watcher until it waits for an answer or for time to pass.
    fn advance(&mut self, driver: Driver<'_>) -> Millis {
        while self.awaiting.is_none() {
            let now = host::now();
            let deadline = now.after(host::CALLOUT_TIMEOUT.saturating_mul(2));
            match self.watcher.step(driver.settings, thread::is_worker(), now) {
                Step::Wait(wait) => return wait,
                Step::Publish(publication) => self.publish(*publication),
                Step::Get(path) => match host::get(&driver.settings.admin_cluster, &path) {
                    Some(token) => self.awaiting = Some((token, deadline)),
                    None => self.watcher.answer(Answer::None, host::now),
                },
                Step::Probe(cluster) => match host::probe_grpc(&cluster) {
                    Probe::Sent(token) => self.awaiting = Some((token, deadline)),
                    Probe::FailedAtOnce => self.watcher.probed(Some(false)),
                    Probe::Impossible => self.watcher.probed(None),
                },
            }
        }
        // The answer will set the next tick if anything is due sooner.
        TICK
    }

    fn publish(&mut self, publication: Publication) {
        // Stored first, so that the next poller knows of every series that it may have to zero.
        if publication.history_changed {
            shared::store(shared::HISTORY, &self.watcher.history);
        }
        shared::store(shared::MEMORY, &self.watcher.memory);
        for write in publication.writes {
            host::set_metric(&write.series, write.kind, write.value);
        }
        host::add_to_counter(&SERIES_DROPPED.series(&[]), publication.series_dropped);
        for (counter, service) in &publication.lost_entrances {
            // What was drained first is not missed. The cap on calls also bounds these series.
            if self.collector.calls.was_in_use(service, publication.unchanged_at) {
                host::add_to_counter(&counter.series(&[service]), 1);
            }
        }
        for service in publication.edited_services {
            self.collector.calls.note_edit(service, publication.unchanged_at, host::now());
        }
        for warning in publication.warnings {
            log::warn!("xdscope: {warning}");
        }
        if let Some(table) = publication.listener_table {
            shared::store(shared::LISTENERS, &table);
        }
        if let Some(verified) = publication.listeners_verified {
            let version = host::shared(shared::LISTENERS).1;
            shared::store(shared::LISTENERS_VERIFIED, &(verified, version));
        }
    }
}
