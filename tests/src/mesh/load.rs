//! HTTP requests from a workload's application.

use std::io::Read as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use xdscope_sandbox::http::Connection;

use super::proxy::Proxy;

/// A service as its clients see it.
#[derive(Clone, Copy)]
pub struct Target {
    pub host: &'static str,
    pub address: &'static str,
}

impl Target {
    /// Sends one request, requires this status, and returns the response's head in lower case.
    pub fn get(self, from: &Proxy, path: &str, status: u16) -> Result<String> {
        self.exchange(&mut from.connect(self.address)?, path, status)
    }

    /// Runs `work` while four requests a second go on, whatever becomes of them.
    pub fn keep_calling<T>(self, from: &Proxy, work: impl FnOnce() -> T) -> T {
        let (running, ended) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|threads| {
            threads.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(250))
                    == Err(RecvTimeoutError::Timeout)
                {
                    let _ = self.get(from, "/", 200);
                }
            });
            let _running = running;
            work()
        })
    }

    fn exchange(self, connection: &mut Connection, path: &str, status: u16) -> Result<String> {
        connection
            .send(format!("GET {path} HTTP/1.1\r\nhost: {}\r\n\r\n", self.host).as_bytes())?;
        let head = String::from_utf8(connection.read_head()?)?.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(Ok(0), str::parse)?];
        connection.0.read_exact(&mut body)?;
        ensure!(
            head.starts_with(&format!("http/1.1 {status} ")),
            "expected {status} from {}{path}, but got:\n{head}{}",
            self.host,
            String::from_utf8_lossy(&body)
        );
        Ok(head)
    }
}

/// Steady requests, on one kept-alive connection and on new ones in turn. Each must get a 200.
pub struct Load {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<Result<u64>>,
}

impl Load {
    pub fn start(from: &Proxy, target: Target) -> Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = Arc::clone(&stop);
        let send = move || {
            let open = || Connection::open(target.address.parse()?);
            let (mut kept, mut sent) = (open()?, 0);
            // A failed test drops its `Load`, which leaves this thread the only owner.
            while !stopped.load(Ordering::Relaxed) && Arc::strong_count(&stopped) > 1 {
                if target.exchange(&mut kept, "/", 200)?.contains("connection: close") {
                    kept = open()?;
                }
                target.exchange(&mut open()?, "/", 200)?;
                sent += 2;
                std::thread::sleep(Duration::from_millis(20));
            }
            Ok(sent)
        };
        Ok(Self { thread: from.host.enter(|| Ok(std::thread::spawn(send)))?, stop })
    }

    /// Returns how many requests were sent, or the first failure.
    pub fn finish(self) -> Result<u64> {
        self.stop.store(true, Ordering::Relaxed);
        let sent = self.thread.join().expect("the thread does not panic");
        let sent = sent.context("a request failed under load")?;
        ensure!(sent > 0, "no request was sent");
        Ok(sent)
    }
}
