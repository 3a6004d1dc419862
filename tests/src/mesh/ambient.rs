//! The Gateway API, waypoints on upstream Envoy, and a stand-in for a caller's ztunnel.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::process::Process;

use super::kubernetes::Kubernetes;
use super::network::Host;
use super::programs::{istio_file, provided};
use super::proxy::Proxy;
use super::workload::{Kind, Release, Workload};

pub const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";
/// The folder of a proxy into which its agent writes the certificates that a ztunnel borrows.
const CERTIFICATES: &str = "var/lib";

/// For [`super::Mesh::start_with`].
pub fn enable(kubernetes: &Kubernetes, istiod: &mut Command) -> Result<()> {
    istiod.envs([
        ("PILOT_ENABLE_AMBIENT", "true"),
        ("PILOT_ENABLE_ALPHA_GATEWAY_API", "true"),
        // It needs injection templates, so the tests make a Gateway's Service and pods.
        ("PILOT_ENABLE_GATEWAY_API_DEPLOYMENT_CONTROLLER", "false"),
    ]);
    kubernetes.define_kinds(&istio_file("tests/integration/pilot/testdata/gateway-api-crd.yaml")?)
}

/// All but the pods of a waypoint that is called `waypoint`.
pub fn waypoint_objects(namespace: &str, address: Ipv4Addr) -> String {
    include_str!("waypoint.yaml")
        .replace("NAMESPACE", namespace)
        .replace("ADDRESS", &address.to_string())
}

impl Workload {
    /// For a later release, istiod would use a type that only Istio's own Envoy has.
    pub fn as_waypoint(self) -> Self {
        Self { release: Release::Istio1_29, ..self.kind(Kind::Waypoint) }
            .label(GATEWAY_NAME, "waypoint")
            .label("gateway.istio.io/managed", "istio.io-mesh-controller")
    }

    pub fn lending_its_identity(self) -> Self {
        self.variable("OUTPUT_CERTS", CERTIFICATES)
    }
}

/// A plain Envoy on `host`. It takes connections at the first address of each pair, and tunnels them
/// through the waypoint to the second, as `caller`.
pub fn start_ztunnel(
    host: &Host,
    caller: &Proxy,
    waypoint: &Proxy,
    tunnels: &[(SocketAddr, SocketAddr)],
) -> Result<Process> {
    let address =
        |at: SocketAddr| json!({"socket_address": {"address": at.ip(), "port_value": at.port()}});
    let typed = |name: &str, kind: &str, mut config: Value| {
        config["@type"] = format!("type.googleapis.com/envoy.extensions.{kind}").into();
        json!({"name": name, "typed_config": config})
    };
    let listener = |(near, far): &(SocketAddr, SocketAddr)| {
        let proxy = json!({"stat_prefix": "tunnel", "cluster": "waypoint", "tunneling_config": {"hostname": far}});
        let filter = typed("tcp", "filters.network.tcp_proxy.v3.TcpProxy", proxy);
        json!({"address": address(*near), "filter_chains": [{"filters": [filter]}]})
    };
    let file = |name| json!({"filename": caller.folder.join(CERTIFICATES).join(name)});
    let tls = json!({"common_tls_context": {
        "alpn_protocols": ["h2"],
        "tls_params": {"tls_maximum_protocol_version": "TLSv1_3"},
        "tls_certificates": [{"certificate_chain": file("cert-chain.pem"), "private_key": file("key.pem")}],
    }});
    let endpoint = json!({"endpoint": {"address": address((waypoint.host.ip, 15_008).into())}});
    let cluster = json!({
        "name": "waypoint",
        "http2_protocol_options": {},
        "load_assignment": {"cluster_name": "waypoint", "endpoints": [{"lb_endpoints": [endpoint]}]},
        "transport_socket": typed("tls", "transport_sockets.tls.v3.UpstreamTlsContext", tls),
    });
    let listeners: Vec<Value> = tunnels.iter().map(listener).collect();
    let config = json!({"static_resources": {"listeners": listeners, "clusters": [cluster]}});
    let mut command = Command::new(provided("NEW_ENVOY")?);
    command.args([
        "--disable-hot-restart",
        "--concurrency",
        "1",
        "--config-yaml",
        &config.to_string(),
    ]);
    host.enter(|| Process::start(&mut command, &waypoint.folder.join("ztunnel.log")))
}
