//! The anonymous memory that xdscope adds to a proxy, which is what a pod's limit counts.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::resources::{eds_cluster, endpoints};
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::fixture_crates;
use xdscope_scenarios::install::{manifest, new_control};
use xdscope_scenarios::scale::{add_services, service_cluster, service_endpoints};
use xdscope_scenarios::usage::{self, memory_mib};
use xdscope_xds::resources::Kind;

use crate::statistics::scaled;

const CLUSTERS: [usize; 2] = [1_000, 5_000];
const ENDPOINTS_EACH: usize = 2;
const PROCESSORS: [usize; 2] = [2, 32];
/// Long enough for the watcher to read every document again.
const PUSH_SECONDS: u64 = 120;

/// The proxies of one size: with no filter, and with xdscope on each kind of node.
struct Row {
    clusters: usize,
    no_filter: Sidecar,
    with_xdscope: Vec<Sidecar>,
}

pub fn run() -> Result<()> {
    let rows: Vec<Row> = CLUSTERS.into_iter().map(Row::launch).collect::<Result<_>>()?;
    rows.iter().try_for_each(Row::await_every_check)?;
    let began = Instant::now();
    for second in 0..scaled(PUSH_SECONDS) {
        let mut sidecars =
            rows.iter().flat_map(|row| row.with_xdscope.iter().chain([&row.no_filter]));
        sidecars.try_for_each(|sidecar| push_and_request(sidecar, second as usize))?;
        std::thread::sleep(Duration::from_secs(second + 1).saturating_sub(began.elapsed()));
    }
    // A watcher that had given up would be cheap too.
    rows.iter().try_for_each(Row::await_every_check)?;

    println!(
        "\n| Clusters | No filter | Added, 2 processors | Added, 32 processors |\n|---:|---:|---:|---:|"
    );
    for row in &rows {
        let without = anonymous_mib(&row.no_filter)?;
        print!("| {} | {without:.0} MiB |", row.clusters);
        for sidecar in &row.with_xdscope {
            print!(" {:.0} MiB |", anonymous_mib(sidecar)? - without);
        }
        println!();
    }
    Ok(())
}

impl Row {
    fn launch(clusters: usize) -> Result<Self> {
        let with_xdscope = PROCESSORS.map(|processors| launch(clusters, processors, true));
        let with_xdscope: Vec<Sidecar> = with_xdscope.into_iter().collect::<Result<_>>()?;
        let threads = |side: usize| {
            usage::threads(with_xdscope[side].envoy.process.id()).map(|all| all.len())
        };
        ensure!(threads(1)? > threads(0)?, "V8 started no more threads for more processors");
        Ok(Self { clusters, no_filter: launch(clusters, PROCESSORS[1], false)?, with_xdscope })
    }

    fn await_every_check(&self) -> Result<()> {
        let known = [
            "check_known{check=route_missing_cluster} = 1",
            "check_known{check=cluster_lost_endpoints} = 1",
        ];
        self.with_xdscope.iter().try_for_each(|sidecar| sidecar.expect(600, &known).map(drop))
    }
}

fn launch(clusters: usize, processors: usize, with_xdscope: bool) -> Result<Sidecar> {
    let shim = fixture_crates::build(
        "--package=xdscope-processor-shim",
        "module/libxdscope_processor_shim.so",
    )?;
    let environment = vec![
        ("LD_PRELOAD".to_owned(), shim.display().to_string()),
        ("PROCESSORS".to_owned(), processors.to_string()),
    ];
    let mut control = new_control(Options { environment, ..Options::default() })?;
    add_services(&mut control, clusters, ENDPOINTS_EACH);
    if with_xdscope {
        control.mesh.envoy_filters.push(manifest("--traffic all")?);
    }
    control.launch()
}

/// An endpoint change, of which every tenth is a cluster change as well, and one request.
fn push_and_request(sidecar: &Sidecar, count: usize) -> Result<()> {
    let name = service_cluster(0);
    sidecar.control.ads.update(|resources| {
        if count.is_multiple_of(10) {
            let mut cluster = eds_cluster(&name);
            cluster["connect_timeout"] = format!("{}s", count + 1).into();
            resources.put(Kind::Cluster, &cluster)?;
        }
        let addresses = service_endpoints(0, ENDPOINTS_EACH + count % 2);
        resources.put(Kind::Endpoints, &endpoints(&name, &addresses))
    })?;
    ensure!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")? == 200, "a request failed");
    Ok(())
}

fn anonymous_mib(sidecar: &Sidecar) -> Result<f64> {
    memory_mib(sidecar.envoy.process.id(), "RssAnon")
}
