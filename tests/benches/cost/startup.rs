//! Start-up with many listeners. The control plane is a stand-in that answers at once, and no agent
//! starts first, so the ratios are higher than under Istio, where the rest takes longer.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::mesh::{Mesh, put};
use xdscope_sandbox::resources::{
    http_from_rds, mutual_tls, route, tcp_proxy, unbound_listener, virtual_host,
};
use xdscope_sandbox::sidecar::{Control, Options};
use xdscope_scenarios::install::{manifest, new_control};
use xdscope_scenarios::scale::{service_cluster, service_endpoints};
use xdscope_scenarios::usage::cpu_seconds;

use crate::statistics::{quantile, scaled};

const CLUSTERS: usize = 2_000;
/// Half are TCP services with an address each, and half are HTTP ports.
const LISTENERS: usize = 400;
const ROUNDS: u64 = 11;
/// Each side's `--traffic`. The first has no filter.
const SIDES: [Option<&str>; 3] = [None, Some("off"), Some("all")];
const DEADLINE: Duration = Duration::from_secs(120);

/// One start, up to the moment at which Envoy is ready and runs the module.
struct Start {
    seconds: f64,
    cpu_seconds: f64,
}

pub fn run() -> Result<()> {
    let controls: Vec<Control> = SIDES.into_iter().map(control_plane).collect::<Result<_>>()?;
    let mut starts = SIDES.map(|_| Vec::new());
    for round in 0..scaled(ROUNDS) as usize {
        for side in (round..).take(SIDES.len()).map(|turn| turn % SIDES.len()) {
            starts[side].push(start(&controls[side])?);
        }
    }
    println!(
        "\n| Filter | Ready after | × no filter (quartiles) | CPU until then | × no filter (quartiles) |\n|---|---:|---:|---:|---:|"
    );
    for (side, own) in SIDES.iter().zip(&starts) {
        println!(
            "| {} | {} | {} |",
            side.map_or("No filter".to_owned(), |traffic| format!("`--traffic {traffic}`")),
            cells(own, &starts[0], |start| start.seconds),
            cells(own, &starts[0], |start| start.cpu_seconds),
        );
    }
    Ok(())
}

/// The median of a measure, and its ratio to the same round's start with no filter.
fn cells(own: &[Start], no_filter: &[Start], measure: fn(&Start) -> f64) -> String {
    let ratios = own.iter().zip(no_filter).map(|(with, without)| measure(with) / measure(without));
    let [low, ratio, high] =
        [0.25, 0.5, 0.75].map(|share| quantile(ratios.clone().collect(), share));
    let median = quantile(own.iter().map(measure).collect(), 0.5);
    format!("{median:.2} s | {ratio:.2} ({low:.2} to {high:.2})")
}

fn start(control: &Control) -> Result<Start> {
    let began = Instant::now();
    let envoy = Envoy::start(control.folder(), &control.bootstrap, control.options.workers, &[])?;
    while envoy.admin("/ready").is_err() {
        ensure!(began.elapsed() < DEADLINE, "not ready: {:?}", control.rejections());
        std::thread::sleep(Duration::from_millis(10));
    }
    let start = Start {
        seconds: began.elapsed().as_secs_f64(),
        cpu_seconds: cpu_seconds(envoy.process.id())?,
    };
    ensure!(
        envoy.stat("listener_manager.total_listeners_active")? >= LISTENERS as u64,
        "listeners are missing"
    );
    // Readiness does not wait for the module, so a start could get ahead of it and look cheap.
    let loaded = envoy.admin("/stats?filter=extension_config_discovery.*config_reload")?;
    let loaded = loaded.lines().filter(|line| !line.ends_with(": 0")).count();
    let expected: usize = control.mesh.envoy_filters.iter().map(extension_count).sum();
    ensure!(loaded == expected, "Envoy was ready with {loaded} of {expected} extensions");
    Ok(start)
}

fn extension_count(manifest: &serde_json::Value) -> usize {
    let patches = manifest["spec"]["configPatches"].as_array().into_iter().flatten();
    patches.filter(|patch| patch["applyTo"] == "EXTENSION_CONFIG").count()
}

fn control_plane(traffic: Option<&str>) -> Result<Control> {
    let extra_stats = vec!["extension_config_discovery.*".to_owned()];
    let mut control = new_control(Options { extra_stats, ..Options::default() })?;
    let manifest = traffic.map(|traffic| manifest(&format!("--traffic {traffic}"))).transpose()?;
    let sds_cluster = control.options.sds_cluster.clone();
    control.push(|mesh| {
        add_clusters(mesh, &sds_cluster);
        add_listeners(mesh);
        mesh.envoy_filters.extend(manifest);
    })?;
    Ok(control)
}

/// As istiod makes them: mutual TLS to endpoints that have a sidecar, and plain text to the rest.
fn add_clusters(mesh: &mut Mesh, sds_cluster: &str) {
    let matches = json!([{
        "name": "tlsMode-istio",
        "match": {"tlsMode": "istio"},
        "transport_socket": mutual_tls("Upstream", "default", sds_cluster),
    }]);
    for index in 0..CLUSTERS {
        let cluster = mesh.add_cluster(&service_cluster(index), &service_endpoints(index, 1));
        cluster["transport_socket_matches"] = matches.clone();
    }
}

fn add_listeners(mesh: &mut Mesh) {
    let pairs = LISTENERS / 2;
    for pair in 0..pairs {
        let to_service = tcp_proxy(&service_cluster(pair));
        put(
            &mut mesh.listeners,
            unbound_listener(&format!("127.96.2.{}", pair + 1), 9_000, to_service),
        );

        let port = 10_000 + pair as u16;
        let hosts = (pair..CLUSTERS).step_by(pairs).skip(1).map(|index| {
            virtual_host(
                &format!("svc-{index}"),
                vec![route("default", "/", &service_cluster(index))],
            )
        });
        put(
            &mut mesh.routes,
            json!({"name": port.to_string(), "virtual_hosts": hosts.collect::<Vec<_>>()}),
        );
        // istiod gives an HTTP port a second chain, which passes other protocols through.
        let mut listener = unbound_listener("0.0.0.0", port, tcp_proxy("PassthroughCluster"));
        listener["filter_chains"] = json!([listener["filter_chains"][0], {
            "filter_chain_match": {"application_protocols": ["http/1.1", "h2c"]},
            "filters": [http_from_rds(&port.to_string())],
        }]);
        put(&mut mesh.listeners, listener);
    }
}
