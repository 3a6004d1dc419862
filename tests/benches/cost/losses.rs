//! How long the watcher takes to show that a service has lost its endpoints, and to clear that.

use std::time::Instant;

use anyhow::Result;
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::scale::{push_endpoints, service_cluster};

/// The losses begin this many seconds apart, so that they meet the watcher at every phase.
const APART: usize = 4;
const COUNT: usize = 20;
/// A service is mended this long, and a little longer for each, after its loss was shown.
const LEAST_OUTAGE: usize = 1;

enum Stage {
    HealthyUntil(usize),
    Lost(Instant),
    ShownUntil(usize),
    Mended(Instant),
    Cleared,
}

struct Loss {
    service: usize,
    is_requested: bool,
    stage: Stage,
    /// The seconds until it was shown, and until it was cleared.
    took: [Option<f64>; 2],
}

pub struct Losses(Vec<Loss>);

impl Losses {
    /// Losses of services from all over the mesh. Every fourth of them gets a request each second.
    pub fn among(services: usize) -> Self {
        let loss = |index: usize| Loss {
            service: 1 + index * 7 % COUNT * (services / COUNT),
            is_requested: index % 4 == 1,
            stage: Stage::HealthyUntil(index * APART),
            took: [None; 2],
        };
        Self((0..COUNT).map(loss).collect())
    }

    /// Moves each loss on. It is called once a second.
    pub fn advance(&mut self, sidecar: &Sidecar, second: usize) -> Result<()> {
        let metrics = sidecar.metrics()?;
        let mut lost = metrics.select("cluster_lost_endpoints");
        lost.retain(|series| series.value > 0.0);
        for (index, loss) in self.0.iter_mut().enumerate() {
            let name = service_cluster(loss.service);
            let is_shown = lost.iter().any(|series| series.label("cluster_name") == name);
            loss.advance(sidecar, second, is_shown, LEAST_OUTAGE + index)?;
            if loss.is_requested
                && matches!(loss.stage, Stage::Lost(_) | Stage::ShownUntil(_) | Stage::Mended(_))
            {
                sidecar.outbound(SERVICE_IP)?.get(&format!("svc-{}", loss.service), "/")?;
            }
        }
        Ok(())
    }

    pub fn print(&self) {
        println!(
            "\n| Lost endpoints | Losses | Slowest to show | Slowest to clear |\n|---|---:|---:|---:|"
        );
        for (is_requested, name) in [(false, "With no traffic"), (true, "Requests are failing")] {
            let losses = || self.0.iter().filter(|loss| loss.is_requested == is_requested);
            let [show, clear] = [0, 1].map(|step| {
                let slowest = losses().try_fold(0.0, |most, loss| Some(loss.took[step]?.max(most)));
                slowest.map_or("not by the end".to_owned(), |seconds| format!("{seconds:.0} s"))
            });
            println!("| {name} | {} | {show} | {clear} |", losses().count());
        }
    }
}

impl Loss {
    fn advance(
        &mut self,
        sidecar: &Sidecar,
        second: usize,
        is_shown: bool,
        outage: usize,
    ) -> Result<()> {
        let control = &sidecar.control;
        self.stage = match self.stage {
            Stage::HealthyUntil(end) if second >= end => {
                push_endpoints(control, self.service, &[])?;
                Stage::Lost(Instant::now())
            }
            Stage::Lost(since) if is_shown => {
                self.took[0] = Some(since.elapsed().as_secs_f64());
                Stage::ShownUntil(second + outage)
            }
            Stage::ShownUntil(end) if second >= end => {
                push_endpoints(control, self.service, &[control.app])?;
                Stage::Mended(Instant::now())
            }
            Stage::Mended(since) if !is_shown => {
                self.took[1] = Some(since.elapsed().as_secs_f64());
                Stage::Cleared
            }
            _ => return Ok(()),
        };
        Ok(())
    }
}
