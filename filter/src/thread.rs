//! Finds out whether this VM shares a thread with traffic.
//!
//! Envoy does not tell a VM which thread it runs on. Only workers accept connections, so each VM
//! sends a request to the watcher's own internal listener, and the one that cannot reach it is on
//! the main thread. Where there is no such listener, a VM learns that it is a worker from its first
//! stream.

use std::cell::Cell;

use xdscope_core::time::{Millis, Now};

use crate::host;

/// The listener may reach a worker a moment after the VM does, so one failure proves nothing.
const ATTEMPTS_BEFORE_VERDICT: u32 = 2;
const FIRST_PAUSE: Millis = 200;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

pub fn note_worker() {
    IS_WORKER.set(true);
}

pub fn is_worker() -> bool {
    IS_WORKER.get()
}

#[derive(Default)]
pub struct SelfTest {
    attempts: u32,
    next_attempt: Millis,
    token: Option<u32>,
}

impl SelfTest {
    pub fn answered(&mut self, token: u32, succeeded: bool) {
        if self.token == Some(token) && succeeded {
            note_worker();
        }
    }

    /// Connects when due, at ever longer intervals. Returns how long to wait before the VM may
    /// contend for the lease, if at all.
    pub fn run(&mut self, cluster: &str, now: Now) -> Option<Millis> {
        if is_worker() {
            return None;
        }
        if now.steady >= self.next_attempt {
            self.token = host::get(cluster, "/");
            self.next_attempt =
                now.after(FIRST_PAUSE.saturating_mul(2_u64.saturating_pow(self.attempts)));
            self.attempts = self.attempts.saturating_add(1);
        }
        (self.attempts <= ATTEMPTS_BEFORE_VERDICT)
            .then(|| self.next_attempt.saturating_sub(now.steady))
    }
}
