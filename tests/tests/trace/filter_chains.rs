//! For seeded random filter chains, the chain that `trace` names is the one that Envoy takes.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::virtual_listener;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::install::new_control;
use xdscope_xds::config::http_connection_manager;

use crate::Trace;

/// The chain is told by the status that it answers with.
fn answering(status: u16) -> Value {
    let routes = json!({"route_config": {"virtual_hosts": [{"name": "all", "domains": ["*"], "routes": [
        {"match": {"prefix": "/"}, "direct_response": {"status": status}},
    ]}]}});
    json!({"name": status.to_string(), "filters": [http_connection_manager("chain", routes, Vec::new())]})
}

fn chain_match(rng: &mut Rng) -> Value {
    let range = |ip, length| json!([{"address_prefix": ip, "prefix_len": length}]);
    let criteria = [
        ("destination_port", vec![json!(80), json!(81)]),
        (
            "prefix_ranges",
            vec![range("127.96.0.0", 16), range("127.96.1.0", 24), range("127.96.1.1", 32)],
        ),
        ("server_names", vec![json!(["cart.shop"])]),
        ("transport_protocol", vec![json!("tls"), json!("raw_buffer"), json!("raw_buffer")]),
        ("application_protocols", vec![json!(["http/1.1"]), json!(["h2c"])]),
        ("source_prefix_ranges", vec![range("127.0.0.0", 8), range("192.0.2.0", 24)]),
    ];
    let chosen = criteria.into_iter().filter_map(|(key, values)| {
        Some((key, values.get(rng.usize(..values.len() + 3))?.clone()))
    });
    chosen.collect()
}

fn generated_listener(name: &str, rng: &mut Rng) -> Value {
    let rules: BTreeMap<String, Value> =
        (0..12).map(|_| chain_match(rng)).map(|rule| (rule.to_string(), rule)).collect();
    let chains = rules.into_values().zip(410..).map(|(rule, status)| {
        let mut chain = answering(status);
        chain["filter_chain_match"] = rule;
        chain
    });
    let mut listener = virtual_listener(name, "INBOUND", Value::Null);
    listener["filter_chains"] = chains.collect();
    if rng.bool() {
        listener["default_filter_chain"] = answering(200);
    }
    let mut inspector = json!({"name": "inspector", "typed_config": {
        "@type": "type.googleapis.com/envoy.extensions.filters.listener.http_inspector.v3.HttpInspector",
    }});
    if rng.bool() {
        inspector["filter_disabled"] =
            json!({"not_match": {"destination_port_range": {"start": 80, "end": 81}}});
    }
    listener["listener_filters"] = json!([listener["listener_filters"][0], inspector]);
    listener
}

#[test]
fn trace_names_the_filter_chain_that_envoy_takes() -> Result<()> {
    let mut sidecar = new_control(Options { tls: false, ..Options::default() })?.launch()?;
    let dump = sidecar.control.folder().join("dump.json");
    let (mut matched, mut closed) = (0, 0);
    for seed in 0..30 {
        let name = format!("chains-{seed}");
        let listener = generated_listener(&name, &mut Rng::with_seed(seed));
        sidecar.control.push(|mesh| {
            mesh.listeners.clear();
            put(&mut mesh.listeners, listener.clone());
        })?;
        let address = (sidecar.envoy.listener_address(&name))
            .with_context(|| format!("{:?}", sidecar.control.rejections()))?;
        std::fs::write(&dump, sidecar.envoy.admin("/config_dump?resource=dynamic_listeners")?)?;
        for ip in ["127.96.1.1", "127.96.1.2", "127.96.2.1", "127.97.0.1"] {
            for port in [80, 81, 82] {
                let destination = SocketAddr::new(ip.parse()?, port);
                let taken = Connection::captured(address, destination)?.get("cart.shop", "/").ok();
                let target = format!("http://{destination}/");
                let trace =
                    Trace::run(&dump, &[&target, "--listener", &name, "--source-ip=127.0.0.1"])?;
                let named =
                    trace.link("filter_chain")["name"].as_str().and_then(|n| n.parse().ok());
                ensure!(
                    named == taken,
                    "seed {seed}: Envoy took {taken:?} for {target}\n{trace:?}\n{listener}"
                );
                *if taken.is_some_and(|status| status != 200) {
                    &mut matched
                } else {
                    &mut closed
                } += 1;
            }
        }
    }
    assert!(matched > 60 && closed > 30, "{matched} matched, {closed} did not");
    Ok(())
}
