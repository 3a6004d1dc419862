//! A sidecar with HBONE, whose requests come inside a tunnel.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::{listener, route};
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_xds::config::{http_connection_manager, static_cluster};

fn routing(route: Value) -> Value {
    let host = json!({"name": "default", "domains": ["*"], "routes": [route]});
    let table = json!({"name": "default", "validate_clusters": false, "virtual_hosts": [host]});
    let config = json!({"route_config": table, "upgrade_configs": [{"upgrade_type": "CONNECT"}]});
    http_connection_manager("inbound", config, Vec::new())
}

#[test]
fn requests_in_a_tunnel_are_counted_and_the_tunnel_is_not() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let into_the_sidecar = json!({
        "match": {"connect_matcher": {}},
        "route": {
            "cluster": "main_internal",
            "upgrade_configs": [{"upgrade_type": "CONNECT", "connect_config": {}}],
        },
    });
    let inner = json!({
        "name": "main_internal",
        "internal_listener": {},
        "traffic_direction": "INBOUND",
        "filter_chains": [{"filters": [routing(route("default", "/", "inbound|8080||"))]}],
    });
    let address = json!({"envoy_internal_address": {"server_listener_name": "main_internal"}});
    put(&mut control.mesh.clusters, static_cluster("main_internal", address));
    put(&mut control.mesh.listeners, inner);
    put(
        &mut control.mesh.listeners,
        listener("connect_terminate", "INBOUND", routing(into_the_sidecar)),
    );
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;

    let mut tunnel = Connection::open(sidecar.envoy.listener_address("connect_terminate")?)?;
    tunnel.send(b"CONNECT 127.1.0.1:8080 HTTP/1.1\r\nhost: 127.1.0.1:8080\r\n\r\n")?;
    assert!(tunnel.read_head()?.starts_with(b"HTTP/1.1 200"));
    for _ in 0..3 {
        assert_eq!(tunnel.get("web", "/")?, 200);
    }
    drop(tunnel);
    let counted = ["requests_total{cluster_name=inbound|8080||} = 3", "requests_total = 3"];
    sidecar.expect(20, &counted)?;
    sidecar.expect_throughout(4, &[counted[1], "failures_total is quiet"])
}
