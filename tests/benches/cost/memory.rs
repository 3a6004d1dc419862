//! The anonymous memory that xdscope adds to a proxy, which is what a pod's limit counts.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::fixture_crates;
use xdscope_scenarios::install::{manifest, new_control};
use xdscope_scenarios::scale::{add_services, push_churn};
use xdscope_scenarios::usage::{self, memory_mib};

use crate::statistics::scaled;

/// The first shows what loading the module takes by itself.
const CLUSTERS: [usize; 3] = [10, 1_000, 5_000];
const ENDPOINTS_EACH: usize = 2;
/// Long enough for the watcher to read every document again.
const PUSH_SECONDS: u64 = 120;
/// The stats with which Envoy itself comes closest to xdscope's checks. docs/performance.md lists them.
const OWN_STATS: [&str; 3] = [
    r"cluster\..*\.(membership_healthy|upstream_cx_connect_fail|upstream_cx_none_healthy)",
    r".*\.(update_rejected|no_cluster|no_route)",
    r"control_plane\.connected_state",
];

#[derive(Clone, Copy)]
enum Side {
    NoFilter,
    OwnStats,
    Xdscope { processors: usize, traffic: &'static str },
}

/// The proxies of one size.
struct Row {
    clusters: usize,
    no_filter: Sidecar,
    own_stats: Sidecar,
    small_node: Sidecar,
    large_node: Sidecar,
    watcher_alone: Sidecar,
}

pub fn run() -> Result<()> {
    let rows: Vec<Row> = CLUSTERS.into_iter().map(Row::launch).collect::<Result<_>>()?;
    rows.iter().try_for_each(Row::await_checks)?;
    let began = Instant::now();
    for second in 0..scaled(PUSH_SECONDS) {
        rows.iter()
            .flat_map(Row::sidecars)
            .try_for_each(|sidecar| push_and_request(sidecar, second as usize))?;
        std::thread::sleep(Duration::from_secs(second + 1).saturating_sub(began.elapsed()));
    }
    // A watcher that had given up would be cheap too.
    rows.iter().try_for_each(Row::await_checks)?;

    println!(
        "\n| Clusters | No filter | Added by Envoy's own stats | Added by xdscope, 2 processors | 32 processors | 32, with `--traffic off` |"
    );
    println!("|---:|---:|---:|---:|---:|---:|");
    rows.iter().try_for_each(Row::print)
}

impl Row {
    fn launch(clusters: usize) -> Result<Self> {
        let row = Self {
            clusters,
            no_filter: launch(clusters, Side::NoFilter)?,
            own_stats: launch(clusters, Side::OwnStats)?,
            small_node: launch(clusters, Side::Xdscope { processors: 2, traffic: "all" })?,
            large_node: launch(clusters, Side::Xdscope { processors: 32, traffic: "all" })?,
            watcher_alone: launch(clusters, Side::Xdscope { processors: 32, traffic: "off" })?,
        };
        let threads =
            |sidecar: &Sidecar| usage::threads(sidecar.envoy.process.id()).map(|all| all.len());
        ensure!(
            threads(&row.large_node)? > threads(&row.small_node)?,
            "V8 started no more threads for more processors"
        );
        Ok(row)
    }

    fn sidecars(&self) -> [&Sidecar; 5] {
        [&self.no_filter, &self.own_stats, &self.small_node, &self.large_node, &self.watcher_alone]
    }

    fn await_checks(&self) -> Result<()> {
        let known = [
            "check_known{check=route_missing_cluster} = 1",
            "check_known{check=cluster_lost_endpoints} = 1",
        ];
        let watched = [&self.small_node, &self.large_node, &self.watcher_alone];
        watched.iter().try_for_each(|sidecar| sidecar.expect(600, &known).map(drop))
    }

    fn print(&self) -> Result<()> {
        let without = anonymous_mib(&self.no_filter)?;
        print!("| {} | {without:.0} MiB |", self.clusters);
        for sidecar in &self.sidecars()[1..] {
            print!(" {:.0} MiB |", anonymous_mib(sidecar)? - without);
        }
        println!();
        Ok(())
    }
}

fn launch(clusters: usize, side: Side) -> Result<Sidecar> {
    let (mut options, mut manifests) = (Options::default(), Vec::new());
    match side {
        Side::NoFilter => {}
        Side::OwnStats => options.extra_stats = OWN_STATS.map(String::from).into(),
        Side::Xdscope { processors, traffic } => {
            let shim = fixture_crates::build(
                "--package=xdscope-processor-shim",
                "module/libxdscope_processor_shim.so",
            )?;
            options.environment = vec![
                ("LD_PRELOAD".to_owned(), shim.display().to_string()),
                ("PROCESSORS".to_owned(), processors.to_string()),
            ];
            manifests.push(manifest(&format!("--traffic {traffic}"))?);
        }
    }
    let mut control = new_control(options)?;
    add_services(&mut control, clusters, ENDPOINTS_EACH);
    control.mesh.envoy_filters = manifests;
    control.launch()
}

fn push_and_request(sidecar: &Sidecar, second: usize) -> Result<()> {
    push_churn(&sidecar.control, second, ENDPOINTS_EACH)?;
    ensure!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")? == 200, "a request failed");
    Ok(())
}

fn anonymous_mib(sidecar: &Sidecar) -> Result<f64> {
    memory_mib(sidecar.envoy.process.id(), "RssAnon")
}
