//! What inline code costs istiod and a sidecar, against a download.
//! `scripts/test-istio OLD NEW --bench inline` runs it; `istiod` or `sidecars` after that picks a part.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use prost::Message as _;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_stream::StreamExt as _;
use tonic::Streaming;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;
use xdscope_scenarios::usage::{cpu_seconds, memory_mib};
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::api::envoy::service::discovery::v3::{DiscoveryRequest, DiscoveryResponse};
use xdscope_xds::resources::Kind;

const DELIVERIES: [(&str, &str); 2] = [("URL", ""), ("Inline", "--inline")];
const PUSHES: u32 = 5;

const SERVICES: u16 = 1_000;
const EDITS: u32 = 8;
const BETWEEN_EDITS: Duration = Duration::from_millis(4_500);
/// Istio's default, which outlasts the edits, so that every generation of chains is held at once.
const DRAIN_SECONDS: u64 = 45;

fn main() -> Result<()> {
    let is_named = |part: &str| std::env::args().any(|argument| argument == part);
    let mut mesh = Mesh::start("inline-bench")?;
    if !is_named("sidecars") {
        measure_pushes(&mut mesh)?;
    }
    if !is_named("istiod") {
        measure_sidecars(&mesh)?;
    }
    Ok(())
}

fn measure_pushes(mesh: &mut Mesh) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    println!(
        "| Proxies | Delivery | Sent for each push | istiod's CPU | Until the last has it | istiod's peak memory |"
    );
    println!("|---:|---|---:|---:|---:|---:|");
    for proxies in [200, 1_000] {
        for (name, flag) in DELIVERIES {
            mesh.apply_on_server(&mesh.manifest(&format!("-n shop {flag}"))?)?;
            mesh.istiod.kill();
            mesh.istiod.start_again()?;
            println!(
                "| {proxies} | {name} | {} |",
                runtime.block_on(measure_istiod(mesh, proxies))?
            );
        }
    }
    mesh.uninstall("-n shop")
}

/// A stream that asks for xdscope's extensions alone, so that nothing else is in the figures.
async fn subscribe(index: usize) -> Result<Streaming<DiscoveryResponse>> {
    let id = format!(
        "sidecar~127.30.{}.{}~web-{index}.shop~shop.svc.cluster.local",
        index / 250,
        index % 250 + 1
    );
    let request = DiscoveryRequest {
        node: Some(Node { id, ..Node::default() }),
        type_url: Kind::Extension.type_url().to_owned(),
        resource_names: ["watcher", "http", "tcp"]
            .map(|role| format!("xdscope-{role}.shop"))
            .into(),
        ..DiscoveryRequest::default()
    };
    let mut client = AggregatedDiscoveryServiceClient::connect("http://127.0.0.1:15010").await?;
    let requests = tokio_stream::once(request).chain(tokio_stream::pending());
    let mut stream = client.stream_aggregated_resources(requests).await?.into_inner();
    stream.message().await?.context("istiod ended the stream")?;
    Ok(stream)
}

async fn measure_istiod(mesh: &Mesh, proxies: usize) -> Result<String> {
    let istiod = mesh.istiod.process_id()?;
    let mut streams = Vec::new();
    for index in 0..proxies {
        streams.push(subscribe(index).await?);
        // istiod limits how many proxies may connect in a second.
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let (cpu_before, mut bytes, mut waited) = (cpu_seconds(istiod)?, 0, Duration::ZERO);
    for _ in 0..PUSHES {
        mesh.kubernetes.apply(&another_teams_filter().to_string())?;
        let began = Instant::now();
        let receive = |mut stream: Streaming<DiscoveryResponse>| async move {
            let response = stream.message().await?.context("istiod ended the stream")?;
            anyhow::Ok((response.encoded_len(), stream))
        };
        for received in streams.drain(..).map(receive).collect::<JoinSet<_>>().join_all().await {
            let (length, stream) = received?;
            bytes += length;
            streams.push(stream);
        }
        waited += began.elapsed();
    }
    let each = |total: f64| total / f64::from(PUSHES);
    Ok(format!(
        "{:.1} MB | {:.2} s | {:.2} s | {:.0} MiB",
        each(bytes as f64) / 1e6,
        each(cpu_seconds(istiod)? - cpu_before),
        each(waited.as_secs_f64()),
        memory_mib(istiod, "VmHWM")?
    ))
}

fn another_teams_filter() -> Value {
    json!({
        "apiVersion": "networking.istio.io/v1alpha3",
        "kind": "EnvoyFilter",
        "metadata": {"name": "other", "namespace": "shop"},
        "spec": {"priority": fastrand::i32(..), "workloadSelector": {"labels": {"app": "none"}}},
    })
}

fn measure_sidecars(mesh: &Mesh) -> Result<()> {
    for (name, flag) in DELIVERIES {
        mesh.install(&format!("-n shop -l delivery={name} --poll-interval 5s {flag}"))?;
    }
    mesh.istiod
        .await_push(|| mesh.kubernetes.feed("create --validate=false", &services()).map(drop))?;
    let mut proxies = Vec::new();
    for delivery in ["none", "URL", "Inline"] {
        let workload = Workload::named(&delivery.to_lowercase()).label("delivery", delivery);
        let proxy = mesh.run(Workload { drain_seconds: DRAIN_SECONDS, ..workload })?;
        let shown =
            if delivery == "none" { "build_info is absent" } else { "successes_counted = 1" };
        proxy.expect(120, &[shown])?;
        proxies.push(proxy);
    }
    let processes: Vec<u32> = proxies.iter().map(Proxy::envoy_process_id).collect::<Result<_>>()?;
    let mut peaks = [0.0_f64; 3];
    let mut watch_for = |time: Duration| -> Result<[f64; 3]> {
        let began = Instant::now();
        while began.elapsed() < time {
            for (peak, process) in peaks.iter_mut().zip(&processes) {
                *peak = peak.max(memory_mib(*process, "RssAnon")?);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(peaks)
    };
    let at_rest = watch_for(Duration::from_secs(20))?;
    for edit in 0..EDITS {
        let began = Instant::now();
        mesh.apply(&telemetry(edit).to_string())?;
        watch_for(BETWEEN_EDITS.saturating_sub(began.elapsed()))?;
    }
    let at_peak = watch_for(Duration::from_secs(15))?;

    let listeners = proxies[0].stat("listener_manager.total_listeners_active")?;
    println!("\n| {listeners} listeners | No filter | Added with a URL | Added inline |");
    println!("|---|---:|---:|---:|");
    for (when, [none, url, inline]) in [("At rest", at_rest), ("At the peak", at_peak)] {
        println!("| {when} | {none:.0} MiB | {:.0} MiB | {:.0} MiB |", url - none, inline - none);
    }
    // A proxy that falls behind gets several edits in one push, and would look cheap.
    for proxy in &proxies {
        let taken = proxy.stat("listener_manager.listener_modified")? / u64::from(SERVICES / 2);
        ensure!(taken >= EDITS.into(), "{} took {taken} of the edits", proxy.workload.name);
    }
    Ok(())
}

/// Each edit changes the access log, and so replaces every filter chain.
fn telemetry(edit: u32) -> Value {
    let filter = json!({"expression": format!("response.code >= {}", 500 + edit)});
    json!({
        "apiVersion": "telemetry.istio.io/v1",
        "kind": "Telemetry",
        "metadata": {"name": "logs", "namespace": "shop"},
        "spec": {"accessLogging": [{"providers": [{"name": "envoy"}], "filter": filter}]},
    })
}

/// Half are TCP, and have a listener each. The others share one HTTP port.
fn services() -> String {
    let entry = |n: u16| {
        let (protocol, port) = if n.is_multiple_of(2) { ("TCP", 9_000) } else { ("HTTP", 80) };
        json!({
            "apiVersion": "networking.istio.io/v1",
            "kind": "ServiceEntry",
            "metadata": {"name": format!("service-{n}"), "namespace": "shop"},
            "spec": {
                "hosts": [format!("service-{n}.invalid")],
                "addresses": [format!("127.96.{}.{}", 2 + n / 250, 1 + n % 250)],
                "ports": [{"name": "main", "number": port, "protocol": protocol}],
                "location": "MESH_INTERNAL",
                "resolution": "STATIC",
                "endpoints": [{"address": "127.20.0.1", "labels": {"security.istio.io/tlsMode": "istio"}}],
            },
        })
    };
    let items: Vec<Value> = (0..SERVICES).map(entry).collect();
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}
