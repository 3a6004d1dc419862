//! What one `wait` costs istiod at 200 workloads, against pushing the edit to them.
//! `scripts/test-istio OLD NEW --bench wait` runs it.
//!
//! One workload is a real sidecar. Each of the others is an xDS stream that accepts every push, and
//! its dump is a copy of that sidecar's.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use prost::Message as _;
use serde_json::{Value, json};
use tokio_stream::wrappers::UnboundedReceiverStream;
use xdscope_scenarios::command::succeed;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::workload::Workload;
use xdscope_scenarios::usage::{cpu_seconds, memory_mib};
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::api::envoy::service::discovery::v3::DiscoveryRequest;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::resources::Kind;
use xdscope_xds::transcode::to_protobuf;

const WORKLOADS: usize = 200;
const SETTLING: Duration = Duration::from_secs(10);

fn main() -> Result<()> {
    let mesh = Mesh::start("wait-bench")?;
    let service = |index: usize| {
        let ports = json!([{"name": "http", "number": 80, "protocol": "HTTP"}]);
        let endpoints = json!([{"address": format!("127.30.1.{}", index + 1)}]);
        let hosts = [format!("app-{index}.invalid")];
        let spec =
            json!({"hosts": hosts, "ports": ports, "resolution": "STATIC", "endpoints": endpoints});
        object("ServiceEntry", &format!("app-{index}"), spec)
    };
    mesh.apply(&(0..WORKLOADS).map(service).collect::<Vec<_>>().join("\n"))?;
    let real = mesh.run(Workload::named("real"))?;
    let istiod = mesh.istiod.process_id()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let pods: Vec<String> = (1..WORKLOADS).map(|index| format!("app-{index}")).collect();
    let bootstrap: Value = serde_json::from_str(&real.admin("/config_dump")?)?;
    let real_node = &bootstrap["configs"][0]["bootstrap"]["node"];
    for pod in &pods {
        let id =
            real_node["id"].as_str().unwrap_or_default().replace("~real.", &format!("~{pod}."));
        runtime.spawn(accept_pushes(json!({"id": id, "metadata": real_node["metadata"]})));
        std::thread::sleep(Duration::from_millis(100));
    }
    std::thread::sleep(SETTLING);

    let cpu = cpu_seconds(istiod)?;
    let route = json!([{"timeout": "7s", "route": [{"destination": {"host": "app-0.invalid"}}]}]);
    mesh.apply(&object(
        "VirtualService",
        "edit",
        json!({"hosts": ["app-0.invalid"], "http": route}),
    ))?;
    std::thread::sleep(SETTLING);
    let push = cpu_seconds(istiod)? - cpu;

    let mut wait = mesh.xdscope("wait virtualservice/edit -n shop --timeout 10m", &[&real])?;
    let dump = real.admin("/config_dump?include_eds")?;
    for pod in &pods {
        let file = mesh.folder.join(format!("kubelet/{pod}.shop.dump"));
        std::fs::write(file, dump.replace("~real.", &format!("~{pod}.")))?;
    }
    let (cpu, memory, began) = (cpu_seconds(istiod)?, memory_mib(istiod, "VmHWM")?, Instant::now());
    let report = succeed(&mut wait)?;
    ensure!(report.contains(&format!("current on {WORKLOADS} of {WORKLOADS}")), "{report}");
    let (cost, seconds) = (cpu_seconds(istiod)? - cpu, began.elapsed().as_secs());
    let growth = memory_mib(istiod, "VmHWM")? - memory;
    println!(
        "istiod's CPU: {cost:.1} s for the wait, {:.1} times the {push:.1} s of the push",
        cost / push
    );
    println!(
        "Its peak memory rose by {growth:.0} MiB from {memory:.0}. The wait took {seconds} s."
    );
    Ok(())
}

fn object(kind: &str, name: &str, spec: Value) -> String {
    let (version, metadata) =
        ("networking.istio.io/v1", json!({"name": name, "namespace": "shop"}));
    json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}).to_string()
}

async fn accept_pushes(node: Value) -> Result<()> {
    let node = Node::decode(to_protobuf("envoy.config.core.v3.Node", &node)?.as_slice())?;
    let request = |type_url: &str, response_nonce: String| DiscoveryRequest {
        node: Some(node.clone()),
        type_url: type_url.to_owned(),
        resource_names: (type_url == Kind::Routes.type_url())
            .then(|| "80".to_owned())
            .into_iter()
            .collect(),
        response_nonce,
        ..DiscoveryRequest::default()
    };
    let (requests, outgoing) = tokio::sync::mpsc::unbounded_channel();
    for kind in [Kind::Cluster, Kind::Listener, Kind::Routes] {
        requests.send(request(kind.type_url(), String::new()))?;
    }
    let mut client = AggregatedDiscoveryServiceClient::connect("http://127.0.0.1:15010").await?;
    let stream = client.stream_aggregated_resources(UnboundedReceiverStream::new(outgoing));
    let mut pushes = stream.await?.into_inner();
    while let Some(push) = pushes.message().await? {
        requests.send(request(&push.type_url, push.nonce))?;
    }
    Ok(())
}
