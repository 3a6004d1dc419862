//! Lines on their way to an output that may never be read.
//!
//! A thread of its own does the writing, so it alone waits for the reader. Lines that do not fit
//! in the queue are dropped and counted.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// This holds an ACK for each filter of thousands of proxies, so a slow reader loses none of them.
const MAX_QUEUED_BYTES: usize = 4 << 20;
const DRAIN_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Spool {
    lines: mpsc::Sender<String>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    /// The line that is being written counts until it is out.
    bytes: AtomicUsize,
    dropped_lines: AtomicUsize,
}

impl Spool {
    /// `on_loss` is told how many lines were dropped, once the reader has caught up.
    pub fn start(
        name: &'static str,
        write: impl Fn(String) + Send + 'static,
        on_loss: impl Fn(String) + Send + 'static,
    ) -> Self {
        let (lines, queue) = mpsc::channel::<String>();
        let backlog = Arc::<Backlog>::default();
        let spool = Self { lines, backlog: backlog.clone() };
        std::thread::spawn(move || {
            for line in queue {
                let bytes = line.len();
                write(line);
                if backlog.bytes.fetch_sub(bytes, SeqCst) == bytes
                    && let dropped @ 1.. = backlog.dropped_lines.swap(0, SeqCst)
                {
                    on_loss(format!("Dropped {dropped} lines because {name} was not being read"));
                }
            }
        });
        spool
    }

    /// Never blocks.
    pub fn send(&self, line: String) {
        let add = |bytes| Some(bytes + line.len()).filter(|sum| *sum <= MAX_QUEUED_BYTES);
        match self.backlog.bytes.fetch_update(SeqCst, SeqCst, add) {
            Ok(_) => drop(self.lines.send(line)),
            Err(_) => drop(self.backlog.dropped_lines.fetch_add(1, SeqCst)),
        }
    }

    pub fn sender(&self) -> impl Fn(String) + Send + Sync + use<> {
        let spool = self.clone();
        move |line| spool.send(line)
    }

    /// Gives the reader a short time to take what is queued, before the process ends.
    pub fn drain(&self) {
        let deadline = Instant::now() + DRAIN_TIME;
        while self.backlog.bytes.load(SeqCst) > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
