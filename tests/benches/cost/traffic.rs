//! Added CPU for each proxied request, and latency at a fixed rate.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope::sandbox::http::Connection;
use xdscope::sandbox::mesh::SERVICE_IP;
use xdscope::sandbox::sidecar::Sidecar;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::usage::cpu_seconds;

use crate::side::{Side, Size};
use crate::{quantile, scaled};

const SIDES: [Side; 7] = [
    Side::NoFilter,
    Side::Empty,
    Side::Straightforward,
    Side::Lua,
    Side::Xdscope("all"),
    Side::Xdscope("failures"),
    Side::Xdscope("off"),
];
/// Short, so that a pair's two sides meet the machine at the same speed.
const REQUESTS_A_ROUND: usize = 100;
const ROUNDS: u64 = 1_500;
const ROUNDS_A_LATENCY_ROUND: u64 = 100;
const REQUESTS_A_LATENCY_ROUND: usize = 1_000;
/// Enough to keep the worker busy, so that waking it is not what gets measured.
const CONNECTIONS: usize = 50;
const FIXED_RATE_PERIOD: Duration = Duration::from_millis(1);

struct Subject {
    sidecar: Sidecar,
    connections: Vec<Connection>,
    sent: usize,
    cpu_micros: Vec<f64>,
    p99_micros: Vec<f64>,
}

impl Subject {
    /// Sends one request on each of so many connections, and then reads the responses.
    fn request(&mut self, at_once: usize) -> Result<()> {
        let connections = &mut self.connections[..at_once];
        connections.iter_mut().try_for_each(|c| c.send(b"GET / HTTP/1.1\r\nhost: cart\r\n\r\n"))?;
        for connection in connections {
            ensure!(connection.read_response()? == 200, "a request failed");
        }
        self.sent += at_once;
        Ok(())
    }

    fn cpu_round(&mut self) -> Result<f64> {
        let pid = self.sidecar.envoy.process.id();
        let before = cpu_seconds(pid)?;
        (0..REQUESTS_A_ROUND / CONNECTIONS).try_for_each(|_| self.request(CONNECTIONS))?;
        Ok((cpu_seconds(pid)? - before) * 1e6 / REQUESTS_A_ROUND as f64)
    }

    /// A request that is sent late, because the last one was slow, is timed from when it was due.
    fn latency_round(&mut self) -> Result<f64> {
        let (mut due, mut latencies) = (Instant::now(), Vec::new());
        for _ in 0..REQUESTS_A_LATENCY_ROUND {
            while Instant::now() < due {
                std::hint::spin_loop();
            }
            self.request(1)?;
            latencies.push(due.elapsed().as_secs_f64() * 1e6);
            due += FIXED_RATE_PERIOD;
        }
        Ok(quantile(latencies, 0.99))
    }
}

pub fn run() -> Result<()> {
    let mut subjects = Vec::new();
    for side in SIDES {
        let sidecar = side.launch(1, Size { clusters: 0, endpoints_each: 0 })?;
        if let Side::Xdscope(_) = side {
            sidecar.expect(30, &["channel_up = 2"])?;
        }
        let connections =
            (0..CONNECTIONS).map(|_| sidecar.outbound(SERVICE_IP)).collect::<Result<_>>()?;
        let mut subject = Subject {
            sidecar,
            connections,
            sent: 0,
            cpu_micros: Vec::new(),
            p99_micros: Vec::new(),
        };
        (0..50).try_for_each(|_| subject.cpu_round().map(drop))?;
        subjects.push(subject);
    }
    let (mut order, mut random) =
        ((0..SIDES.len()).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for round in 0..scaled(ROUNDS) {
        random.shuffle(&mut order);
        for index in &order {
            let subject = &mut subjects[*index];
            let cpu = subject.cpu_round()?;
            subject.cpu_micros.push(cpu);
            if round % ROUNDS_A_LATENCY_ROUND == 0 {
                let p99 = subject.latency_round()?;
                subject.p99_micros.push(p99);
            }
        }
    }
    // A filter that did not do its work would be cheap too.
    for counting in [&subjects[2], &subjects[4]] {
        counting.sidecar.expect(30, &[&format!("requests_total = {}", counting.sent)])?;
    }
    print(&subjects);
    Ok(())
}

fn print(subjects: &[Subject]) {
    let added = |index: usize, share: f64| {
        let pairs = subjects[index].cpu_micros.iter().zip(&subjects[0].cpu_micros);
        quantile(pairs.map(|(with, without)| with - without).collect(), share)
    };
    // The ranks that hold the true median 95 times in 100.
    let margin = 0.98 / (subjects[0].cpu_micros.len() as f64).sqrt();
    println!(
        "\nWith no filter, a request takes {:.1} µs of Envoy's CPU.\n",
        quantile(subjects[0].cpu_micros.clone(), 0.5)
    );
    println!(
        "| Side | Added CPU a request (95% interval), µs | × empty | × straightforward | p99 at 1,000/s, µs |\n|---|---:|---:|---:|---:|"
    );
    for (index, side) in SIDES.iter().enumerate() {
        let median = added(index, 0.5);
        println!(
            "| {} | {median:.1} ({:.1} to {:.1}) | {:.2} | {:.2} | {:.0} |",
            side.name(),
            added(index, (0.5 - margin).max(0.0)),
            added(index, (0.5 + margin).min(1.0)),
            median / added(1, 0.5),
            median / added(2, 0.5),
            quantile(subjects[index].p99_micros.clone(), 0.5),
        );
    }
    println!(
        "\nTargets: all at most 2.2 × empty and 0.6 × straightforward; failures at most 1.4 × empty."
    );
}
