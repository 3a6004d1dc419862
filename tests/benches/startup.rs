//! Start-up to ready under a real istiod, at 2,000 clusters and 400 listeners, against no filter.
//! `scripts/test-istio OLD NEW --bench startup` runs it; `ROUNDS` sets how often.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope::deploy::module;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::downloads::{EMPTY, EMPTY_MODULE};
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

const CLUSTERS: u16 = 2_000;
/// Half are TCP services with an address each, and half are HTTP ports.
const LISTENERS: u16 = 400;
/// Each side's `--traffic`. Those named `empty-` have the same manifest around an empty SDK filter,
/// which is the floor.
const SIDES: [&str; 4] = ["empty-off", "off", "empty-all", "all"];

fn main() -> Result<()> {
    let rounds = std::env::var("ROUNDS").map_or(Ok(11), |text| text.parse())?;
    let mesh = Mesh::start("startup")?;
    mesh.istiod
        .await_push(|| mesh.kubernetes.feed("create --validate=false", &services()).map(drop))?;
    SIDES.iter().try_for_each(|side| install(&mesh, side))?;
    println!("| Istio | Filter | Ready after | Ratio, median | Ratio, quartiles |");
    println!("|---|---|---:|---:|---:|");
    measure(&mesh, |side| Workload::named(&format!("old-{side}")).old().opted_in("bench"), rounds)?;
    measure(&mesh, |side| Workload::named(&format!("new-{side}")), rounds)
}

fn install(mesh: &Mesh, side: &str) -> Result<()> {
    let flags = format!("-n shop -l traffic={side} --install-id bench --poll-interval 5s");
    let Some(traffic) = side.strip_prefix("empty-") else {
        return mesh.install(&format!("{flags} --traffic {side}"));
    };
    let url = mesh.downloads.url(EMPTY_MODULE);
    let manifest = mesh.manifest(&format!("{flags} --traffic {traffic} --module-url {url}"))?;
    mesh.apply(&manifest.replace(&module::sha256(module::BYTES), &module::sha256(&EMPTY)))
}

fn services() -> String {
    let entry = |name: String, protocol: &str, port: u16, mut spec: Value| {
        spec["ports"] = json!([{"name": "main", "number": port, "protocol": protocol}]);
        spec["location"] = "MESH_INTERNAL".into();
        spec["resolution"] = "STATIC".into();
        spec["endpoints"] =
            json!([{"address": "127.20.0.1", "labels": {"security.istio.io/tlsMode": "istio"}}]);
        let metadata = json!({"name": name, "namespace": "shop"});
        json!({"apiVersion": "networking.istio.io/v1", "kind": "ServiceEntry", "metadata": metadata, "spec": spec})
    };
    let pairs = LISTENERS / 2;
    let items = (0..pairs).flat_map(|n| {
        let hosts: Vec<String> =
            (1..CLUSTERS / pairs).map(|host| format!("http-{n}-{host}.invalid")).collect();
        let tcp = json!({"hosts": [format!("tcp-{n}.invalid")], "addresses": [format!("127.96.2.{}", n + 1)]});
        [
            entry(format!("http-{n}"), "HTTP", 10_000 + n, json!({"hosts": hosts})),
            entry(format!("tcp-{n}"), "TCP", 9_000, tcp),
        ]
    });
    json!({"apiVersion": "v1", "kind": "List", "items": items.collect::<Vec<_>>()}).to_string()
}

fn measure(mesh: &Mesh, workload: impl Fn(&str) -> Workload, rounds: usize) -> Result<()> {
    let mut sides = Vec::new();
    for side in ["none"].into_iter().chain(SIDES) {
        let mut proxy = mesh.run(workload(side).label("traffic", side))?;
        // This first start fills istiod's caches, and shows that the side is what it claims.
        ensure!(
            proxy.stat("cluster_manager.active_clusters")? >= CLUSTERS.into(),
            "too few clusters"
        );
        let listeners = proxy.stat("listener_manager.total_listeners_active")?;
        ensure!(listeners >= LISTENERS.into(), "too few listeners");
        let shown = match side {
            "none" => "build_info is absent",
            "off" | "all" => "build_info = 1",
            _ => "istio_agent_wasm_cache_entries = 1",
        };
        proxy.expect(120, &[shown])?;
        proxy.ensure_unharmed()?;
        proxy.stop()?;
        sides.push((proxy, Vec::new()));
    }
    for round in 0..rounds {
        for turn in 0..sides.len() {
            let (proxy, seconds) = &mut sides[(round + turn) % (SIDES.len() + 1)];
            seconds.push(time_start(proxy)?);
        }
    }

    let (baseline, version) = (&sides[0].1, sides[0].0.workload.release.version());
    println!("| {version} | none | {:.2} s | | |", quartiles(baseline.clone())[1]);
    for ((_, seconds), side) in sides[1..].iter().zip(SIDES) {
        let ratios = seconds.iter().zip(baseline).map(|(with, without)| with / without);
        let [low, ratio, high] = quartiles(ratios.collect());
        let median = quartiles(seconds.clone())[1];
        println!("| {version} | {side} | {median:.2} s | {ratio:.2} | {low:.2} to {high:.2} |");
    }
    Ok(())
}

fn time_start(proxy: &mut Proxy) -> Result<f64> {
    let seconds = proxy.start()?.as_secs_f64();
    proxy.stop().map(|()| seconds)
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
