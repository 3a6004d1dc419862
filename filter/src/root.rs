//! A root context: one plugin config in one VM.

use std::cell::RefCell;
use std::rc::Rc;

use proxy_wasm::traits::{Context, RootContext, StreamContext};
use proxy_wasm::types::ContextType;
use xdscope_core::claims::{Claim, Claims};
use xdscope_core::hash;
use xdscope_core::plugin::RootId;
use xdscope_core::settings::{self, Settings};

use crate::poller::{self, Driver, TICK};
use crate::recording::{Recording, Stream};
use crate::{collector, host, shared, thread};

pub struct Root {
    context_id: u32,
    settings: Settings,
    identity: Option<(RootId, Claim)>,
    recording: Option<Rc<RefCell<Recording>>>,
}

impl Root {
    pub fn new(context_id: u32) -> Self {
        Self { context_id, settings: Settings::default(), identity: None, recording: None }
    }

    fn driver(&self) -> Driver<'_> {
        Driver { context_id: self.context_id, settings: &self.settings }
    }
}

/// Every VM and filter reads the same settings, and only the first one complains.
fn complain_once(settings_hash: u64, problems: &[String]) {
    let mut first = false;
    shared::update(shared::SETTINGS_LOGGED, |logged: &mut u64| {
        first = std::mem::replace(logged, settings_hash) != settings_hash;
        first
    });
    if first {
        let shown = problems.get(..5).unwrap_or(problems).join("; ");
        log::warn!("xdscope: using defaults for invalid settings: {shown}");
    }
}

impl RootContext for Root {
    /// Never false: that would reject a whole ECDS response, other teams' plugins included.
    fn on_configure(&mut self, size: usize) -> bool {
        shared::create_contended_keys();
        let bytes = host::plugin_configuration(size.min(settings::MAX_BYTES));
        let (settings, problems) = Settings::read_leniently(&bytes);
        let settings_hash = hash::stable(&bytes);
        if !problems.is_empty() {
            complain_once(settings_hash, &problems);
        }
        let id = RootId::parse(&String::from_utf8_lossy(&host::property("plugin_root_id")));
        let now = host::now();
        let claim = Claim::new(&id, settings_hash, problems.is_empty(), now);
        shared::update(shared::CLAIMS, |claims: &mut Claims| claims.renew(&claim, now));

        self.recording = Recording::start(&id, settings.traffic).map(RefCell::new).map(Rc::new);
        host::tick_every(if id.role.watches() { 1 } else { TICK });
        (self.settings, self.identity) = (settings, Some((id, claim)));
        true
    }

    fn on_tick(&mut self) {
        let Some((id, claim)) = &self.identity else { return };
        let now = host::now();
        let claims = shared::update(shared::CLAIMS, |claims: &mut Claims| claims.renew(claim, now));
        if let Some(mut recording) = self.recording.as_ref().and_then(|it| it.try_borrow_mut().ok())
        {
            recording.tick(self.context_id, now);
        }
        if id.role.watches() {
            if !claims.install_wins(claim, now) {
                collector::discard(&id.install);
            }
            let wait = poller::with(|poller| {
                if claims.install_wins(claim, now) && claims.is_newest(claim) {
                    let settings_valid = claims.settings_valid(claim);
                    return poller.tick(self.driver(), &id.install, settings_valid, now);
                }
                poller.stand_down(self.context_id);
                TICK
            });
            host::tick_every(wait.map_or(TICK, |wait| wait.min(TICK)));
        }
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::StreamContext)
    }

    fn create_stream_context(&self, context_id: u32) -> Option<Box<dyn StreamContext>> {
        thread::note_worker();
        Some(Box::new(Stream::begin(context_id, self.recording.clone())))
    }
}

impl Context for Root {
    fn on_http_call_response(&mut self, token: u32, headers: usize, body_size: usize, _: usize) {
        poller::with(|poller| poller.http_answered(self.driver(), token, headers, body_size));
    }

    fn on_grpc_call_response(&mut self, token: u32, status: u32, _: usize) {
        poller::with(|poller| poller.probe_answered(self.driver(), token, status));
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        poller::with(|poller| poller.stand_down(self.context_id));
    }
}
