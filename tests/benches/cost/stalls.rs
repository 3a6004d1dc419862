//! The longest stalls of a proxy's threads.

use anyhow::Result;
use xdscope_scenarios::usage::{self, Thread};

/// A stall is the most CPU that a thread used between two moments at which it was seen asleep.
/// That is an upper bound, and other load on the machine does not add to it.
pub struct Stalls(Vec<Watched>);

struct Watched {
    thread: Thread,
    cpu_when_last_asleep: Option<f64>,
    longest: f64,
}

impl Stalls {
    pub fn of(pid: u32) -> Result<Self> {
        let threads = usage::threads(pid)?.into_iter();
        let watched =
            threads.filter(|thread| thread.name == "main" || thread.name.starts_with("wrk:"));
        Ok(Self(
            watched
                .map(|thread| Watched { thread, cpu_when_last_asleep: None, longest: 0.0 })
                .collect(),
        ))
    }

    pub fn sample(&mut self) {
        for watched in self.0.iter_mut().filter(|watched| watched.thread.is_asleep()) {
            let Some(cpu) = watched.thread.cpu_seconds() else { continue };
            let before = watched.cpu_when_last_asleep.replace(cpu).unwrap_or(cpu);
            watched.longest = watched.longest.max(cpu - before);
        }
    }

    /// The longest of the main thread's, and of any worker's, in milliseconds.
    pub fn longest(&self) -> [f64; 2] {
        [true, false].map(|main| {
            let of_kind = self.0.iter().filter(|watched| (watched.thread.name == "main") == main);
            of_kind.map(|watched| watched.longest * 1e3).fold(0.0, f64::max)
        })
    }
}
