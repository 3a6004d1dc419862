//! Added CPU for each proxied request, and latency at a fixed rate.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::usage::cpu_seconds;

use crate::side::{Side, Size};
use crate::statistics::{quantile, scaled};

const SIDES: [Side; 8] = [
    Side::NoFilter,
    Side::Empty,
    Side::Straightforward,
    Side::Lua,
    Side::Xdscope("all"),
    Side::Xdscope("failures"),
    Side::Xdscope("off"),
    Side::Released,
];
/// Short, so that a pair's two sides meet the machine at the same speed.
const REQUESTS_A_ROUND: usize = 100;
const ROUNDS: u64 = 200;
/// Two Envoys with one config differ by up to 2 µs a request for as long as they run.
const LAUNCHES: u64 = 10;
const TIMED_REQUESTS: usize = 1_000;
/// Enough to keep the worker busy, so that waking it is not what gets measured.
const CONNECTIONS: usize = 50;
const FIXED_RATE_PERIOD: Duration = Duration::from_millis(5);

struct Subject {
    sidecar: Sidecar,
    connections: Vec<Connection>,
    sent: usize,
}

/// One side's rounds, over every launch.
#[derive(Clone, Default)]
struct Rounds {
    cpu_micros: Vec<f64>,
    latency_micros: Vec<f64>,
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

    /// Sends one request when it is due, and returns the microseconds that it took.
    fn timed_request(&mut self, due: Instant) -> Result<f64> {
        while Instant::now() < due {
            std::hint::spin_loop();
        }
        let sent = Instant::now();
        self.request(1).map(|()| sent.elapsed().as_secs_f64() * 1e6)
    }
}

pub fn run() -> Result<()> {
    let (mut rounds, mut random) = (vec![Rounds::default(); SIDES.len()], Rng::with_seed(1));
    (0..scaled(LAUNCHES)).try_for_each(|_| launch_and_measure(&mut rounds, &mut random))?;
    print(&rounds);
    Ok(())
}

fn launch_and_measure(rounds: &mut [Rounds], random: &mut Rng) -> Result<()> {
    let sidecars = SIDES.map(|side| side.launch(1, Size { clusters: 0, endpoints_each: 0 }));
    let mut subjects = Vec::new();
    for (side, sidecar) in SIDES.into_iter().zip(sidecars) {
        let sidecar = sidecar?;
        if let Side::Xdscope(_) | Side::Released = side {
            sidecar.expect(30, &["channel_up = 2"])?;
        }
        let connections =
            (0..CONNECTIONS).map(|_| sidecar.outbound(SERVICE_IP)).collect::<Result<_>>()?;
        let mut subject = Subject { sidecar, connections, sent: 0 };
        (0..20).try_for_each(|_| subject.cpu_round().map(drop))?;
        subjects.push(subject);
    }
    let mut order: Vec<usize> = (0..SIDES.len()).collect();
    for _ in 0..ROUNDS {
        random.shuffle(&mut order);
        for &index in &order {
            rounds[index].cpu_micros.push(subjects[index].cpu_round()?);
        }
    }
    // Request by request in turn, so that a pause of the machine falls on every side alike.
    let mut due = Instant::now();
    for _ in 0..TIMED_REQUESTS {
        random.shuffle(&mut order);
        for &index in &order {
            due += FIXED_RATE_PERIOD / SIDES.len() as u32;
            rounds[index].latency_micros.push(subjects[index].timed_request(due)?);
        }
    }
    // A filter that did not do its work would be cheap too.
    for counting in [&subjects[2], &subjects[4]] {
        counting.sidecar.expect(30, &[&format!("requests_total = {}", counting.sent)])?;
    }
    Ok(())
}

fn print(rounds: &[Rounds]) {
    let added = |index: usize, share: f64| {
        let pairs = rounds[index].cpu_micros.iter().zip(&rounds[0].cpu_micros);
        quantile(pairs.map(|(with, without)| with - without).collect(), share)
    };
    // The ranks that hold the true median 95 times in 100.
    let margin = 0.98 / (rounds[0].cpu_micros.len() as f64).sqrt();
    println!(
        "\nWith no filter, a request takes {:.1} µs of Envoy's CPU.\n",
        quantile(rounds[0].cpu_micros.clone(), 0.5)
    );
    println!(
        "| Side | Added CPU a request (95% interval), µs | × empty | × straightforward | Median at 200/s, µs | p99, µs |\n|---|---:|---:|---:|---:|---:|"
    );
    for (index, side) in SIDES.iter().enumerate() {
        let median = added(index, 0.5);
        println!(
            "| {} | {median:.1} ({:.1} to {:.1}) | {:.2} | {:.2} | {:.0} | {:.0} |",
            side.name(),
            added(index, (0.5 - margin).max(0.0)),
            added(index, (0.5 + margin).min(1.0)),
            median / added(1, 0.5),
            median / added(2, 0.5),
            quantile(rounds[index].latency_micros.clone(), 0.5),
            quantile(rounds[index].latency_micros.clone(), 0.99),
        );
    }
}
