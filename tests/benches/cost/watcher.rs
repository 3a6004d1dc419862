//! The watcher's CPU, stalls and memory. All sides run at once and get the same pushes.

use std::time::{Duration, Instant};

use anyhow::Result;
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::resources::{eds_cluster, endpoints};
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::scale::{service_cluster, service_endpoints};
use xdscope_scenarios::usage::{self, Thread};
use xdscope_xds::resources::Kind;

use crate::side::{Side, Size};
use crate::statistics::scaled;

const QUIET_SECONDS: u64 = 60;
const PUSH_SECONDS: u64 = 240;

struct Subject {
    side: Side,
    size: Size,
    sidecar: Sidecar,
}

/// One subject over one phase.
#[derive(Clone, Copy, Default)]
struct Measured {
    cpu_percent: f64,
    main_stall_ms: f64,
    worker_stall_ms: f64,
}

/// The most CPU that a thread used between two moments at which it was seen asleep. That is at
/// least its longest stall, and other load on the machine does not add to it.
struct Stalls {
    thread: Thread,
    last_asleep: Option<f64>,
    longest: f64,
}

impl Stalls {
    fn sample(&mut self) {
        let Some(cpu) = self.thread.is_asleep().then(|| self.thread.cpu_seconds()).flatten() else {
            return;
        };
        self.longest = self.longest.max(cpu - self.last_asleep.replace(cpu).unwrap_or(cpu));
    }
}

impl Subject {
    fn pid(&self) -> u32 {
        self.sidecar.envoy.process.id()
    }

    /// An endpoint change; every tenth is a cluster change as well.
    fn push(&self, count: usize) -> Result<()> {
        let name = service_cluster(0);
        self.sidecar.control.ads.update(|resources| {
            if count.is_multiple_of(10) {
                let mut cluster = eds_cluster(&name);
                cluster["connect_timeout"] = format!("{}s", count + 1).into();
                resources.put(Kind::Cluster, &cluster)?;
            }
            resources.put(
                Kind::Endpoints,
                &endpoints(&name, &service_endpoints(0, self.size.endpoints_each + count % 2)),
            )
        })
    }

    fn memory(&self, field: &str) -> f64 {
        usage::memory_mib(self.pid(), field).unwrap_or(f64::NAN)
    }

    fn unknown_sources(&self) -> Result<String> {
        let metrics = self.sidecar.metrics()?;
        let down = metrics.select("source_up").into_iter().filter(|series| series.value == 0.0);
        Ok(down.map(|series| series.label("source")).collect::<Vec<_>>().join(", "))
    }
}

/// Returns once each watcher has read, or given up on, every costly document.
fn launch(sides: &[Side], sizes: &[Size]) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for (size, side) in sizes.iter().flat_map(|size| sides.iter().map(move |side| (*size, *side))) {
        subjects.push(Subject { side, size, sidecar: side.launch(2, size)? });
    }
    let tried = ["listeners", "routes", "clusters", "endpoints"]
        .map(|source| format!("source_up{{source={source}}} < 2"));
    for subject in subjects.iter().filter(|subject| matches!(subject.side, Side::Xdscope(_))) {
        subject.sidecar.expect(1_200, &tried.each_ref().map(String::as_str))?;
    }
    Ok(subjects)
}

fn measure(
    subjects: &[Subject],
    seconds: u64,
    pushing: bool,
    with_stalls: bool,
) -> Result<Vec<Measured>> {
    let mut stalls: Vec<Vec<Stalls>> = Vec::new();
    let mut traffic = Vec::new();
    for subject in subjects {
        let threads = usage::threads(subject.pid())?.into_iter();
        let watched = threads.filter(|thread| {
            with_stalls && (thread.name == "main" || thread.name.starts_with("wrk:"))
        });
        stalls.push(
            watched.map(|thread| Stalls { thread, last_asleep: None, longest: 0.0 }).collect(),
        );
        if matches!(subject.side, Side::Xdscope("all" | "failures")) {
            let mut connection = subject.sidecar.outbound(SERVICE_IP)?;
            connection.get("cart", "/")?;
            traffic.push(connection);
        }
    }
    let cpu = || {
        subjects.iter().map(|subject| usage::cpu_seconds(subject.pid())).collect::<Result<Vec<_>>>()
    };
    let (before, began) = (cpu()?, Instant::now());
    std::thread::scope(|scope| {
        let driver = scope.spawn(|| -> Result<()> {
            for second in 0..seconds {
                subjects
                    .iter()
                    .filter(|_| pushing)
                    .try_for_each(|subject| subject.push(second as usize))?;
                traffic
                    .iter_mut()
                    .try_for_each(|connection| connection.get("cart", "/").map(drop))?;
                std::thread::sleep(Duration::from_secs(second + 1).saturating_sub(began.elapsed()));
            }
            Ok(())
        });
        while with_stalls && !driver.is_finished() {
            stalls.iter_mut().flatten().for_each(Stalls::sample);
            std::thread::sleep(Duration::from_millis(1));
        }
        driver.join().expect("the driver does not panic")
    })?;
    let (after, elapsed) = (cpu()?, began.elapsed().as_secs_f64());
    let measured = stalls.iter().enumerate().map(|(index, threads)| {
        let longest_ms = |main: bool| {
            let of_kind = threads.iter().filter(|stalls| (stalls.thread.name == "main") == main);
            of_kind.map(|stalls| stalls.longest * 1e3).fold(0.0, f64::max)
        };
        let cpu_percent = (after[index] - before[index]) / elapsed * 100.0;
        Measured {
            cpu_percent,
            main_stall_ms: longest_ms(true),
            worker_stall_ms: longest_ms(false),
        }
    });
    Ok(measured.collect())
}

pub fn run_targets() -> Result<()> {
    let sides = [
        Side::NoFilter,
        Side::Empty,
        Side::Xdscope("off"),
        Side::Xdscope("failures"),
        Side::Xdscope("all"),
        Side::Xdscope("off --max-fetch-kib 1024"),
    ];
    let subjects = launch(&sides, &[Size { clusters: 5_000, endpoints_each: 2 }])?;
    let quiet = measure(&subjects, scaled(QUIET_SECONDS), false, true)?;
    let pushed = measure(&subjects, scaled(PUSH_SECONDS), true, true)?;
    println!(
        "\n5,000 clusters:\n\n| Side | Added CPU, quiet | Added CPU, pushed | Main stall, quiet | Main stall, pushed | Worker stall, pushed | RSS above empty | Unknown |\n|---|---:|---:|---:|---:|---:|---:|---|"
    );
    for (index, subject) in subjects.iter().enumerate() {
        println!(
            "| {} | {:.2}% | {:.2}% | {:.0} ms | {:.0} ms | {:.1} ms | {:.0} MiB | {} |",
            subject.side.name(),
            quiet[index].cpu_percent - quiet[0].cpu_percent,
            pushed[index].cpu_percent - pushed[0].cpu_percent,
            quiet[index].main_stall_ms,
            pushed[index].main_stall_ms,
            pushed[index].worker_stall_ms,
            subject.memory("VmRSS") - subjects[1].memory("VmRSS"),
            subject.unknown_sources()?,
        );
    }
    let before = usage::cpu_seconds(subjects[0].pid())?;
    subjects[0].sidecar.envoy.admin("/config_dump")?;
    println!(
        "\nA full /config_dump takes {:.0} ms of CPU.",
        (usage::cpu_seconds(subjects[0].pid())? - before) * 1e3
    );
    println!(
        "Targets: 0.5% quiet, 2% pushed, a quiet main stall under a tenth of a dump, a worker stall of 5 ms, 30 MiB."
    );
    Ok(())
}

pub fn run_growth() -> Result<()> {
    let sizes = [(100, 2), (1_000, 2), (10_000, 2), (100, 10), (100, 500)];
    let sizes = sizes.map(|(clusters, endpoints_each)| Size { clusters, endpoints_each });
    let unfed = launch(&[Side::Unfed], &sizes[1..2])?;
    let subjects = launch(&[Side::NoFilter, Side::Empty, Side::Xdscope("off")], &sizes)?;
    let quiet = measure(&subjects, scaled(QUIET_SECONDS), false, false)?;
    let pushed = measure(&subjects, scaled(PUSH_SECONDS), true, false)?;
    println!(
        "\n| Clusters | Endpoints | Added CPU, quiet | Added CPU, pushed | RSS above empty | Peak RSS, empty | Peak RSS, xdscope | Unknown |\n|---:|---:|---:|---:|---:|---:|---:|---|"
    );
    for (row, Size { clusters, endpoints_each }) in sizes.into_iter().enumerate() {
        let [none, empty, ours] = [0, 1, 2].map(|side| row * 3 + side);
        println!(
            "| {clusters} | {} | {:.2}% | {:.2}% | {:.1} MiB | {:.0} MiB | {:.0} MiB | {} |",
            clusters * endpoints_each,
            quiet[ours].cpu_percent - quiet[none].cpu_percent,
            pushed[ours].cpu_percent - pushed[none].cpu_percent,
            subjects[ours].memory("VmRSS") - subjects[empty].memory("VmRSS"),
            subjects[empty].memory("VmHWM"),
            subjects[ours].memory("VmHWM"),
            subjects[ours].unknown_sources()?,
        );
    }
    let loading = unfed[0].memory("VmRSS") - subjects[4].memory("VmRSS");
    println!(
        "\nAt 1,000 clusters, loading the module without reading admin is {loading:.1} MiB of that. Target: 8 MiB in all."
    );
    Ok(())
}
