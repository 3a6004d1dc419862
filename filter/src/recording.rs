//! Runs the recorder inside this module, where the config has no place for a second one.

use std::cell::RefCell;
use std::rc::Rc;

use proxy_wasm::traits::{Context, StreamContext};
use xdscope_core::plugin::{Role, RootId};
use xdscope_core::settings::Traffic;
use xdscope_recorder::{Field, Recorder, SharedData};

use crate::host;

/// The host, as the recorder and its mailbox call it.
#[derive(Default)]
pub struct Envoy {
    is_tcp: bool,
    returned: Vec<u8>,
}

impl xdscope_recorder::Stream for Envoy {
    fn read(&mut self, field: Field) -> &[u8] {
        self.returned = host::property(field.attribute());
        &self.returned
    }

    fn is_tcp(&mut self) -> bool {
        self.is_tcp
    }
}

impl SharedData for Envoy {
    fn get(&mut self, key: &[u8]) -> Option<(&[u8], u32)> {
        let version;
        (self.returned, version) = host::shared(&String::from_utf8_lossy(key));
        Some((&self.returned, version?))
    }

    fn set(&mut self, key: &[u8], value: &[u8], version: u32) -> bool {
        host::set_shared(&String::from_utf8_lossy(key), value, Some(version))
    }
}

/// One root context's recorder, which its streams share.
pub struct Recording {
    recorder: Box<Recorder>,
    envoy: Envoy,
}

impl Recording {
    /// `None` for a root context that has no traffic to count.
    pub fn start(id: &RootId, traffic: Traffic) -> Option<Self> {
        if id.role == Role::Watcher || traffic == Traffic::Off {
            return None;
        }
        let is_tcp = matches!(id.role, Role::Tcp | Role::TcpAndWatcher);
        let mut envoy = Envoy { is_tcp, returned: Vec::new() };
        let mut recorder = Box::new(Recorder::IDLE);
        recorder.start(id.install.scope.as_bytes(), traffic == Traffic::Failures);
        recorder.announce(&mut envoy);
        Some(Self { recorder, envoy })
    }

    pub fn tick(&mut self) {
        self.recorder.tick(&mut self.envoy);
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.recorder.hand_over(&mut self.envoy);
    }
}

/// A request or a connection. The module exports no callback that differs between the two.
pub struct Stream(pub Option<Rc<RefCell<Recording>>>);

impl Context for Stream {}

impl StreamContext for Stream {
    fn on_log(&mut self) {
        if let Some(mut recording) = self.0.as_ref().and_then(|cell| cell.try_borrow_mut().ok()) {
            let Recording { recorder, envoy } = &mut *recording;
            recorder.record(envoy);
        }
    }
}
