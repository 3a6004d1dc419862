//! A stand-in for the Envoy that a recorder runs in.

use std::cell::RefCell;
use std::collections::BTreeMap;

use xdscope_core::snapshot::Snapshot;
use xdscope_core::traffic::flag;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::tally::{Exchange, Tally};
use xdscope_recorder::{Field, Followed, Mailbox, Recorder, SharedData, Stream};

use crate::at;

/// Shared data: each key's value and version.
#[derive(Default)]
pub struct Store(RefCell<BTreeMap<Vec<u8>, Versioned>>);

type Versioned = (Vec<u8>, u32);

impl Store {
    pub fn bytes(&self) -> usize {
        self.0.borrow().iter().map(|(key, (value, _))| key.len() + value.len()).sum()
    }

    pub fn vm(&self) -> Vm<'_> {
        Vm { store: self, logged: Logged::default(), returned: Vec::new(), reads: 0, rival: None }
    }

    pub fn recorder(&self, failures_only: bool) -> Box<Recorder> {
        let mut recorder = Box::new(Recorder::IDLE);
        recorder.start(b"shop", failures_only);
        recorder.announce(&mut self.vm());
        recorder
    }

    pub fn collect(&self) -> Vec<Exchange> {
        self.vm().collect()
    }
}

pub struct Vm<'a> {
    store: &'a Store,
    logged: Logged,
    returned: Vec<u8>,
    reads: usize,
    /// What another thread does just before this one's next write.
    pub rival: Option<Box<dyn FnOnce() + 'a>>,
}

impl Vm<'_> {
    pub fn tally(&mut self, config: &Snapshot) -> Tally {
        let mut tally = Tally::default();
        Mailbox::of(b"shop").empty(self, |batch: Vec<u8>| tally.add(&batch, config));
        tally
    }

    /// Does the watcher's part.
    pub fn collect(&mut self) -> Vec<Exchange> {
        self.tally(&Snapshot::default()).flush(&ListenerTable::default(), 0, 0, at(0))
    }
}

impl SharedData for Vm<'_> {
    fn get(&mut self, key: &[u8]) -> Option<(&[u8], u32)> {
        let version;
        (self.returned, version) = self.store.0.borrow().get(key)?.clone();
        Some((&self.returned, version))
    }

    fn set(&mut self, key: &[u8], value: &[u8], version: u32) -> bool {
        self.rival.take().into_iter().for_each(|rival| rival());
        let mut values = self.store.0.borrow_mut();
        let held = values.get(key).map(|(_, held)| *held);
        let is_allowed = version == 0 || held.is_none_or(|held| held == version);
        if is_allowed {
            values.insert(key.to_vec(), (value.to_vec(), held.unwrap_or(0) + 1));
        }
        is_allowed
    }
}

impl Stream for Vm<'_> {
    fn read(&mut self, field: Field) -> &[u8] {
        self.reads += 1;
        let known = self.logged.attributes.iter().rfind(|(known, _)| *known == field);
        known.map_or(&[], |(_, value)| value)
    }

    fn is_tcp(&mut self) -> bool {
        self.logged.is_tcp
    }
}

/// An exchange as its access log line shows it.
#[derive(Clone, Debug, Default)]
pub struct Logged {
    pub opening: Option<Field>,
    is_tcp: bool,
    attributes: Vec<(Field, Vec<u8>)>,
}

pub fn tcp(flags: &str) -> Logged {
    let bit = |name| flag::NAMES.split(' ').position(|flag| flag == name).unwrap();
    let flags = flags.split_whitespace().map(|name| 1 << bit(name)).sum();
    let logged = Logged { is_tcp: true, ..Logged::default() }.with(Field::Cluster, "cart");
    logged.number(Field::Flags, flags).number(Field::Direction, 2)
}

pub fn http(status: u64, flags: &str, details: &str) -> Logged {
    Logged { is_tcp: false, ..tcp(flags) }
        .number(Field::Status, status)
        .with(Field::Details, details)
}

/// A call that Envoy answered itself.
pub fn grpc(status: &str, flags: &str, details: &str) -> Logged {
    http(200, flags, details).with(Field::GrpcStatus, status)
}

pub fn routed() -> Logged {
    http(200, "", "via_upstream")
}

impl Logged {
    pub fn with(mut self, field: Field, value: impl Into<Vec<u8>>) -> Self {
        self.attributes.push((field, value.into()));
        self
    }

    pub fn number(self, field: Field, value: u64) -> Self {
        self.with(field, value.to_le_bytes())
    }

    /// Returns how many attributes that read.
    pub fn record(&self, recorder: &mut Recorder, store: &Store) -> usize {
        let mut vm = Vm { logged: self.clone(), ..store.vm() };
        recorder.record(self.opening, &mut vm);
        vm.reads
    }

    pub fn look_at(&self, followed: &mut Followed, recorder: &mut Recorder, store: &Store) {
        recorder.look_at(followed, &mut Vm { logged: self.clone(), ..store.vm() });
    }

    /// What the watcher makes of it, if it counts it at all.
    pub fn counted(&self, failures_only: bool) -> Option<Exchange> {
        let store = Store::default();
        let mut recorder = store.recorder(failures_only);
        self.record(&mut recorder, &store);
        recorder.hand_over(&mut store.vm());
        store.collect().pop()
    }

    pub fn exchange(&self) -> Exchange {
        self.counted(false).unwrap()
    }
}
