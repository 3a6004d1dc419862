//! What inline code costs istiod and a sidecar, against a download.
//! `scripts/test-istio OLD NEW --bench inline` runs it.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use prost::Message as _;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_stream::StreamExt as _;
use tonic::Streaming;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::workload::Workload;
use xdscope_scenarios::usage::{cpu_seconds, memory_mib};
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::api::envoy::service::discovery::v3::{DiscoveryRequest, DiscoveryResponse};
use xdscope_xds::resources::Kind;

const DELIVERIES: [(&str, &str); 2] = [("URL", ""), ("Inline", "--inline")];
const PUSHES: u32 = 5;

fn main() -> Result<()> {
    let mut mesh = Mesh::start("inline-bench")?;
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
                runtime.block_on(measure_istiod(&mesh, proxies))?
            );
        }
    }
    mesh.uninstall("-n shop")?;
    measure_sidecars(&mesh)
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
    println!(
        "\n| TCP services | No filter | Added with a URL | Added inline |\n|---:|---:|---:|---:|"
    );
    for services in [10, 50, 200] {
        mesh.apply(&tcp_services(services).to_string())?;
        let mut proxies = Vec::new();
        for delivery in ["none", "URL", "Inline"] {
            let name = format!("{}-{services}", delivery.to_lowercase());
            let proxy = mesh.run(Workload::named(&name).label("delivery", delivery))?;
            proxy.expect(
                120,
                &[if delivery == "none" { "build_info is absent" } else { "build_info = 1" }],
            )?;
            proxies.push(proxy);
        }
        std::thread::sleep(Duration::from_secs(20));
        let memory = |index: usize| memory_mib(proxies[index].envoy_process_id()?, "RssAnon");
        let none = memory(0)?;
        println!(
            "| {services} | {none:.0} MiB | {:.0} MiB | {:.0} MiB |",
            memory(1)? - none,
            memory(2)? - none
        );
    }
    Ok(())
}

/// Each has an address, and so a listener with one filter chain.
fn tcp_services(count: u16) -> Value {
    let entry = |n: u16| {
        json!({
            "apiVersion": "networking.istio.io/v1",
            "kind": "ServiceEntry",
            "metadata": {"name": format!("tcp-{n}"), "namespace": "shop"},
            "spec": {
                "hosts": [format!("tcp-{n}.invalid")],
                "addresses": [format!("127.96.2.{n}")],
                "ports": [{"name": "main", "number": 9_000, "protocol": "TCP"}],
                "resolution": "STATIC",
                "endpoints": [{"address": "127.20.0.1"}],
            },
        })
    };
    json!({"apiVersion": "v1", "kind": "List", "items": (1..=count).map(entry).collect::<Vec<_>>()})
}
