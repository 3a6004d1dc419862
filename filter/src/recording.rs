//! Runs the recorder inside this module, where the config has no place for a second one.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use proxy_wasm::traits::{Context, StreamContext};
use xdscope_core::plugin::{Role, RootId};
use xdscope_core::settings::Traffic;
use xdscope_core::time::{Millis, Now};
use xdscope_recorder::{Field, OpenConnections, Recorder, SharedData};

use crate::host;

/// Ticks that are a second apart must not be passed over for coming a little early.
const ALMOST_A_SECOND: Millis = 900;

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
    open: Box<OpenConnections>,
    /// A root context that also watches has many ticks a second.
    next_ageing: Millis,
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
        Some(Self { recorder, open: Box::new(OpenConnections::NONE), next_ageing: 0, envoy })
    }

    pub fn tick(&mut self, root: u32, now: Now) {
        self.recorder.tick(&mut self.envoy);
        if now.steady >= self.next_ageing {
            self.next_ageing = now.after(ALMOST_A_SECOND);
            self.open.age(|followed| {
                if host::switch_to(followed.context) {
                    self.recorder.look_at(followed, &mut self.envoy);
                    host::switch_to(root);
                }
            });
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.recorder.hand_over(&mut self.envoy);
    }
}

/// A request or a connection. The module exports no callback that differs between the two.
pub struct Stream {
    context: u32,
    recording: Option<Rc<RefCell<Recording>>>,
}

impl Stream {
    pub fn begin(context: u32, recording: Option<Rc<RefCell<Recording>>>) -> Self {
        let stream = Self { context, recording };
        if let Some(mut recording) = stream.recording().filter(|it| it.envoy.is_tcp) {
            recording.open.opened(context);
        }
        stream
    }

    fn recording(&self) -> Option<RefMut<'_, Recording>> {
        self.recording.as_ref()?.try_borrow_mut().ok()
    }
}

impl Context for Stream {}

impl StreamContext for Stream {
    fn on_log(&mut self) {
        if let Some(mut recording) = self.recording() {
            let Recording { recorder, open, envoy, .. } = &mut *recording;
            open.closed(self.context);
            recorder.record(None, envoy);
        }
    }
}
