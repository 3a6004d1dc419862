//! The watcher in large meshes: its CPU, its stalls, and how soon it shows lost endpoints. All
//! proxies run at once and get the same pushes.

use std::time::{Duration, Instant};

use anyhow::Result;
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_scenarios::expect::{Expect as _, check};
use xdscope_scenarios::scale::push_churn;
use xdscope_scenarios::usage;

use crate::losses::Losses;
use crate::side::{Side, Size};
use crate::stalls::Stalls;
use crate::statistics::scaled;

const QUIET_SECONDS: u64 = 40;
/// Four readings of the endpoints of 5,000 clusters.
const PUSH_SECONDS: u64 = 220;
const SIZES: [Size; 3] = [
    Size { clusters: 5_000, endpoints_each: 2 },
    Size { clusters: 10_000, endpoints_each: 2 },
    Size { clusters: 100, endpoints_each: 500 },
];
const WATCHED: Side = Side::Xdscope("all");
const KNOWN: [&str; 2] = [
    "check_known{check=route_missing_cluster} = 1",
    "check_known{check=cluster_lost_endpoints} = 1",
];
/// Both proxies of a size are scraped this often, so that scrapes add nothing to the difference.
const SCRAPE_SECONDS: usize = 10;

/// The proxies of one size: with no filter, and with xdscope.
struct Pair {
    size: Size,
    sidecars: [Sidecar; 2],
}

/// One pair over one phase.
struct Measured {
    added_cpu_percent: f64,
    stalls: [Stalls; 2],
    was_always_known: bool,
}

pub fn run() -> Result<()> {
    let pairs: Vec<Pair> = SIZES.into_iter().map(Pair::launch).collect::<Result<_>>()?;
    // Timing the losses takes a scrape each second, so it has a proxy of its own.
    let with_losses = WATCHED.launch(2, SIZES[0])?;
    for sidecar in pairs.iter().map(|pair| &pair.sidecars[1]).chain([&with_losses]) {
        sidecar.expect(600, &KNOWN)?;
    }
    let quiet = measure(&pairs, scaled(QUIET_SECONDS), &mut |_| Ok(()))?;
    let mut losses = Losses::among(SIZES[0].clusters);
    let pushed = measure(&pairs, scaled(PUSH_SECONDS), &mut |second| {
        for Pair { size, sidecars } in &pairs {
            sidecars
                .iter()
                .try_for_each(|it| push_churn(&it.control, second, size.endpoints_each))?;
        }
        push_churn(&with_losses.control, second, SIZES[0].endpoints_each)?;
        losses.advance(&with_losses, second)
    })?;

    println!(
        "\n| Clusters | Endpoints | Added CPU, quiet | Pushed | Main stall, quiet | Pushed | Against a full dump | Worker stall | Added memory | Lost endpoints |\n|---:|---:|---:|---:|---:|---:|---:|---:|---:|---|"
    );
    for ((pair, quiet), pushed) in pairs.iter().zip(&quiet).zip(&pushed) {
        pair.print_row(quiet, pushed)?;
    }
    println!("\nStalls in brackets are those with no filter. At 5,000 clusters, under pushes:");
    losses.print();
    Ok(())
}

/// Calls `each_second` for this many seconds, and samples every thread each millisecond meanwhile.
fn measure(
    pairs: &[Pair],
    seconds: u64,
    each_second: &mut (dyn FnMut(usize) -> Result<()> + Send),
) -> Result<Vec<Measured>> {
    let mut stalls: Vec<[Stalls; 2]> = pairs.iter().map(Pair::stalls).collect::<Result<_>>()?;
    let mut always_known = vec![true; pairs.len()];
    let added_cpu = || pairs.iter().map(Pair::added_cpu_seconds).collect::<Result<Vec<_>>>();
    let (before, began) = (added_cpu()?, Instant::now());
    std::thread::scope(|scope| {
        let driver = scope.spawn(|| -> Result<()> {
            for second in 0..seconds as usize {
                each_second(second)?;
                if second.is_multiple_of(SCRAPE_SECONDS) {
                    for (pair, known) in pairs.iter().zip(&mut always_known) {
                        *known &= pair.is_known()?;
                    }
                }
                let end = Duration::from_secs(second as u64 + 1);
                std::thread::sleep(end.saturating_sub(began.elapsed()));
            }
            Ok(())
        });
        while !driver.is_finished() {
            stalls.iter_mut().flatten().for_each(Stalls::sample);
            std::thread::sleep(Duration::from_millis(1));
        }
        driver.join().expect("the driver does not panic")
    })?;
    let (after, elapsed) = (added_cpu()?, began.elapsed().as_secs_f64());
    let measured = stalls.into_iter().enumerate().map(|(index, stalls)| Measured {
        added_cpu_percent: (after[index] - before[index]) / elapsed * 100.0,
        stalls,
        was_always_known: always_known[index],
    });
    Ok(measured.collect())
}

impl Pair {
    fn launch(size: Size) -> Result<Self> {
        Ok(Self { size, sidecars: [Side::NoFilter.launch(2, size)?, WATCHED.launch(2, size)?] })
    }

    fn pids(&self) -> [u32; 2] {
        self.sidecars.each_ref().map(|sidecar| sidecar.envoy.process.id())
    }

    fn stalls(&self) -> Result<[Stalls; 2]> {
        let [without, with] = self.pids().map(Stalls::of);
        Ok([without?, with?])
    }

    fn added_cpu_seconds(&self) -> Result<f64> {
        let [without, with] = self.pids().map(usage::cpu_seconds);
        Ok(with? - without?)
    }

    fn is_known(&self) -> Result<bool> {
        self.sidecars[0].metrics()?;
        Ok(check(&self.sidecars[1].metrics()?, &KNOWN).is_ok())
    }

    /// The CPU of a full dump with no filter. It leaves garbage behind, so it is measured last.
    fn dump_milliseconds(&self) -> Result<f64> {
        let before = usage::cpu_seconds(self.pids()[0])?;
        self.sidecars[0].envoy.admin("/config_dump")?;
        Ok((usage::cpu_seconds(self.pids()[0])? - before) * 1e3)
    }

    fn print_row(&self, quiet: &Measured, pushed: &Measured) -> Result<()> {
        let [without, with] = self.pids().map(|pid| usage::memory_mib(pid, "RssAnon"));
        let stall = |phase: &Measured, thread: usize| {
            let [without, with] = phase.stalls.each_ref().map(|stalls| stalls.longest()[thread]);
            format!("{with:.0} ms ({without:.0})")
        };
        let dump = self.dump_milliseconds()?;
        println!(
            "| {} | {} | {:.2}% | {:.2}% | {} | {} | {:.2} of {dump:.0} ms | {} | {:.0} MiB | {} |",
            self.size.clusters,
            self.size.clusters * self.size.endpoints_each,
            quiet.added_cpu_percent,
            pushed.added_cpu_percent,
            stall(quiet, 0),
            stall(pushed, 0),
            pushed.stalls[1].longest()[0] / dump,
            stall(pushed, 1),
            with? - without?,
            if quiet.was_always_known && pushed.was_always_known { "Known" } else { "Unknown" },
        );
        Ok(())
    }
}
