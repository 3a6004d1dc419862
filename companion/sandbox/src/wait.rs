//! Waiting for a condition, against a deadline.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use xdscope_console::signals;

/// Tries until `attempt` works, and otherwise returns its last error. Ctrl-C ends the wait.
pub fn until<T>(seconds: u64, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    loop {
        ensure!(!signals::stop_requested(), "interrupted");
        match attempt() {
            Ok(value) => return Ok(value),
            Err(error) if Instant::now() >= deadline => {
                return Err(anyhow!("after {seconds} s: {error:#}"));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(200)),
        }
    }
}
