//! The drill: random changes to a real mesh, scored against what real requests did.
//!
//! Namespaces run side by side, and each makes one change after another. A change follows from its
//! seed alone. Each result is appended to a file, so that a run can be resumed.

mod api;
mod application;
mod callers;
mod explanations;
mod kubelet;
mod mutator;
pub mod score;
mod site;
mod style;
mod trial;

use std::fs::File;
use std::io::Write as _;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::json;
use tokio::runtime::Runtime;
use xdscope_inspect::formats::json::tree::text;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::wait;

use self::api::{Api, PROXY_PORT};
use self::score::Record;
use self::site::Site;
use self::style::Style;
use crate::alerts::ensure_no_rule_failed;
use crate::command::{repository, xdscope, xdscope_yaml};
use crate::mesh::bridge::Bridge;
use crate::mesh::{Mesh, ambient, istiod};

/// Each namespace sees only its own config, so that its change reaches no other.
const MESH_CONFIG: &str = "{defaultServiceExportTo: [.], defaultVirtualServiceExportTo: [.], \
    defaultDestinationRuleExportTo: [.]}";

#[derive(clap::Parser)]
pub struct Plan {
    /// The results are in build/drill/NAME.jsonl, and a run of the same name goes on from them
    #[arg(long, default_value = "drill")]
    pub name: String,
    #[arg(long, default_value_t = 1)]
    pub first_seed: u64,
    #[arg(long, default_value_t = 150)]
    pub changes: u64,
    /// Run these seeds instead
    #[arg(long, value_delimiter = ',')]
    pub seeds: Vec<u64>,
    /// Each has five to seven pods
    #[arg(long, default_value_t = 8)]
    pub namespaces: u8,
    /// How much faster than their defaults the rules' timers run: 1, 2, 5 or 10
    #[arg(long, default_value_t = 10)]
    pub speed: u32,
    /// Score only the pager, and not `why`, `trace` and `istioctl analyze`
    #[arg(long)]
    pub pages_only: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Turns times on the rules' default timers into real ones.
#[derive(Clone, Copy)]
struct Pace(u32);

impl Pace {
    fn seconds(self, seconds: u64) -> Duration {
        Duration::from_secs(seconds) / self.0
    }

    fn speed(self) -> f64 {
        self.0.into()
    }
}

/// What the namespaces share.
struct Stage {
    runtime: Runtime,
    prometheus: Prometheus,
    _programs: [Process; 2],
    mesh: Mesh,
    bridge: Bridge,
    /// The mesh's root certificate.
    root: String,
    pace: Pace,
    explains: bool,
    /// The flags of `manifest` that every install has.
    install_flags: String,
}

impl Stage {
    /// Under an istiod that has crashed or stalled, every edit would be scored as harmless.
    fn ensure_istiod_pushes(&self, seed: u64) -> Result<()> {
        let ports = json!([{"name": "tcp", "number": 1, "protocol": "TCP"}]);
        let unseen = json!({
            "apiVersion": "networking.istio.io/v1",
            "kind": "ServiceEntry",
            "metadata": {"name": "pulse", "namespace": "shop"},
            "spec": {"hosts": [format!("pulse-{seed}.invalid")], "exportTo": ["."], "ports": ports},
        });
        self.mesh.istiod.await_push(|| Api::new()?.apply(&unseen).map(drop))
    }

    fn start(plan: &Plan) -> Result<Self> {
        let mesh = Mesh::start_with(&plan.name, |kubernetes, istiod| {
            ambient::enable(kubernetes, istiod)?;
            istiod.env("PILOT_SCOPE_GATEWAY_TO_NAMESPACE", "true");
            let metadata = json!({"name": "istio", "namespace": "istio-system"});
            let data = json!({"mesh": MESH_CONFIG});
            kubernetes.apply(
                &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}).to_string(),
            )
        })?;
        let controllers = "--kubeconfig=kubeconfig --leader-elect=false --secure-port=0 \
            --kube-api-qps=200 --controllers=deployment,replicaset,endpointslice,garbagecollector";
        let programs = [
            mesh.start_program("kube-controller-manager", controllers)?,
            mesh.start_program("kubectl", &format!("proxy --port={PROXY_PORT}"))?,
        ];
        let api = Api::new()?;
        let root =
            wait::until(120, || api.get("/api/v1/namespaces/shop/configmaps/istio-ca-root-cert"))?;
        api.apply(
            &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": kubelet::NODE}}),
        )?;
        let pace = Pace(plan.speed);
        let poll = pace.seconds(5).as_secs().max(3);
        // istiod would send inline code to every proxy at each change of an EnvoyFilter.
        let module = mesh.folder.join("xdscope.wasm").display().to_string();
        xdscope(&format!("module -o {module}"))?;
        let install_flags = format!("--traffic all --module-file {module} --poll-interval {poll}s");
        mesh.install(&format!("--mesh-wide {install_flags}"))?;
        // The first call gives istiod its pod, which the namespaces must not race to do.
        mesh.xdscope("", &[])?;
        Ok(Self {
            runtime: tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()?,
            prometheus: start_prometheus(&mesh, pace)?,
            _programs: programs,
            bridge: Bridge::new(&mesh.network)?,
            mesh,
            root: text(&root["data"]["root-cert.pem"]).to_owned(),
            pace,
            explains: !plan.pages_only,
            install_flags,
        })
    }
}

/// It scrapes and evaluates every 20 seconds, on the default timers.
fn start_prometheus(mesh: &Mesh, pace: Pace) -> Result<Prometheus> {
    let time = |seconds| format!("{}s", pace.seconds(seconds).as_secs());
    let timers = [("for", 120), ("failure-window", 300), ("shrink-window", 3_600)];
    let flags = timers.map(|(flag, seconds)| format!("--{flag} {}", time(seconds)));
    // The watcher cannot poll as much faster as the timers run.
    let stale_after = pace.seconds(120).as_secs().max(20);
    let rate = 0.2 * pace.speed();
    let mut rules = xdscope_yaml(&format!(
        "prometheus rules --mesh-wide --failure-rate {rate} --stale-after {stale_after}s {}",
        flags.join(" ")
    ))?;
    for group in rules["groups"].as_array_mut().into_iter().flatten() {
        group["interval"] = time(20).into();
    }
    let job = json!({
        "job_name": "proxies",
        "scrape_interval": time(20),
        "metrics_path": "/stats/prometheus",
        "params": {"filter": ["xdscope_"]},
        "file_sd_configs": [{"files": [mesh.folder.join("*.targets.json")]}],
    });
    let istiod = json!({
        "job_name": "istiod",
        "scrape_interval": time(20),
        "static_configs": [{"targets": [istiod::MONITORING]}],
    });
    Prometheus::start(&[job, istiod], &rules.to_string())
}

/// Shares the namespaces out as the seeds are, with at least one for each style that has a seed.
fn styles(namespaces: u8, seeds: &[u64]) -> Vec<Style> {
    let of_style = |style| {
        let count = seeds.iter().filter(|seed| Style::of_seed(**seed) == style).count();
        let share = (usize::from(namespaces) * count + seeds.len() / 2) / seeds.len();
        vec![style; share.max(1).min(count)]
    };
    [Style::Ambient, Style::Classic].map(of_style).concat()
}

/// Makes the plan's changes that have no result yet, and returns all its results.
pub fn run(plan: &Plan) -> Result<Vec<Record>> {
    let folder = repository().join("build/drill");
    std::fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{}.jsonl", plan.name));
    let results = File::options().create(true).append(true).open(&path)?;
    let read = || -> Result<Vec<Record>> {
        let lines = std::fs::read_to_string(&path)?;
        lines.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    };
    let (done, mut seeds) = (read()?, plan.seeds.clone());
    if seeds.is_empty() {
        seeds.extend(plan.first_seed..plan.first_seed + plan.changes);
    }
    seeds.retain(|seed| done.iter().all(|record| record.seed != *seed));
    if seeds.is_empty() {
        return Ok(done);
    }

    let styles = styles(plan.namespaces, &seeds);
    let (stage, seeds, results) = (Stage::start(plan)?, Mutex::new(seeds), Mutex::new(results));
    let next_seed = |style| {
        let mut seeds = seeds.lock().expect("no holder panics");
        let position = seeds.iter().position(|seed| Style::of_seed(*seed) == style)?;
        Some(seeds.remove(position))
    };
    // Proxies that all start at once would starve each other, and the namespaces that are running.
    let turn_to_start = Mutex::new(());
    let drill_namespace = |(number, style)| {
        let turn = turn_to_start.lock();
        let mut site = Site::create(&stage, number, style)?;
        let mut healthy_since = site.await_health()?;
        drop(turn);
        while let Some(seed) = next_seed(style) {
            let record = trial::run(&mut site, seed, &mut healthy_since)
                .with_context(|| format!("seed {seed}"))?;
            eprintln!(
                "seed {seed}: {:?}, {} pages; {}: {}",
                record.truth,
                record.pages.len(),
                record.kind,
                record.change
            );
            let line = serde_json::to_string(&record)? + "\n";
            results.lock().expect("no holder panics").write_all(line.as_bytes())?;
        }
        anyhow::Ok(())
    };
    std::thread::scope(|scope| {
        let spawn = |place| scope.spawn(move || drill_namespace(place));
        let threads: Vec<_> = (1..).zip(styles).map(spawn).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("a namespace does not panic"))
    })
    .context("a namespace gave up; run the same command again to go on")?;
    ensure_no_rule_failed(&stage.prometheus)?;
    read()
}
