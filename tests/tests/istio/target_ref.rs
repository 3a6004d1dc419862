//! Installs that attach to a Gateway or a waypoint.

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};
use xdscope_scenarios::mesh::{Mesh, istio_file};

use crate::shop::{self, API, SOON, WATCHING};

const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";
const KINDS: [&str; 3] = ["envoyfilter", "wasmplugin", "trafficextension"];

#[test]
fn a_target_ref_reaches_its_gateway_or_waypoint_and_nothing_else() -> Result<()> {
    let mesh = Mesh::start_with("target-ref", |kubernetes, istiod| {
        kubernetes
            .define_kinds(&istio_file("tests/integration/pilot/testdata/gateway-api-crd.yaml")?)?;
        // istiod gives a Gateway no address while its Service has no EndpointSlice, so the test does.
        istiod.env("PILOT_ENABLE_AMBIENT", "true").env("PILOT_ENABLE_GATEWAY_API_STATUS", "false");
        Ok(())
    })?;
    mesh.apply(include_str!("shop.yaml"))?;
    mesh.apply(include_str!("waypoint.yaml"))?;
    let api = mesh.run(Workload::named("api"))?;
    on_a_gateway(&mesh, &api)?;
    on_a_waypoint(&mesh, &api)
}

fn on_a_gateway(mesh: &Mesh, bystander: &Proxy) -> Result<()> {
    let edge = Workload::named("edge").kind(Kind::Gateway).label(GATEWAY_NAME, "edge");
    let mut edge = mesh.create(edge)?;
    for kind in KINDS {
        let flags = format!("-n shop --target-ref Gateway/edge --kind {kind} --older-proxies all");
        mesh.install(&flags)?;
        edge.start()?;
        edge.expect(SOON, &WATCHING)?;
        shop::await_route(&edge, Target { address: "127.0.0.1:8081", ..API })?;
        edge.expect(SOON, &["requests_total{route=main,outcome=routed} = 1"])?;
        ensure!(!shop::is_patched(bystander)?, "the {kind} reached a sidecar");
        edge.ensure_unharmed()?;
        mesh.uninstall(&flags)?;
    }
    mesh.istiod.ensure_config_was_clean()
}

/// Upstream Envoy rejects a waypoint's config, so this looks at what istiod generates.
fn on_a_waypoint(mesh: &Mesh, bystander: &Proxy) -> Result<()> {
    let status = r#"{"status":{"addresses":[{"type":"IPAddress","value":"127.96.1.8"}]}}"#;
    let patch = "patch gateways.gateway.networking.k8s.io waypoint -n shop --subresource status";
    mesh.kubernetes.kubectl(&format!("{patch} --type merge --patch {status}"))?;
    let waypoint = Workload::named("waypoint")
        .kind(Kind::Waypoint)
        .label(GATEWAY_NAME, "waypoint")
        .label("gateway.istio.io/managed", "istio.io-mesh-controller");
    let mut waypoint = mesh.create(waypoint)?;
    waypoint.launch()?;
    let generated = || mesh.istiod.config_for(&waypoint.workload.id());
    wait::until(SOON, || {
        ensure!(
            generated()?.to_string().contains("inbound-vip|80|http|orders"),
            "it serves nothing"
        );
        Ok(())
    })?;
    let installs = KINDS.map(|kind| ("Gateway/waypoint", kind)).into_iter();
    for (target, kind) in installs.chain(KINDS[1..].iter().map(|kind| ("Service/orders", *kind))) {
        let flags = format!("-n shop --target-ref {target} --kind {kind} --older-proxies all");
        mesh.install(&flags)?;
        let config = generated()?;
        let count = |field| own_entries(&config, field, "");
        ensure!(count("httpFilters") > 0, "the {kind} on {target} has no HTTP filter");
        ensure!(count("filters") > count("listener"), "the {kind} on {target} has no TCP filter");
        let (added, wanted) =
            ([count("listener"), count("cluster")], usize::from(kind == KINDS[0]));
        ensure!(added == [wanted; 2], "the {kind} adds {added:?} listeners and clusters");
        ensure!(!shop::is_patched(bystander)?, "the {kind} reached a sidecar");
        mesh.uninstall(&flags)?;
    }
    Ok(())
}

/// How many objects under a field called `wanted` have a name of ours. `value` is under `field`.
fn own_entries(value: &Value, wanted: &str, field: &str) -> usize {
    let is_ours = value["name"].as_str().is_some_and(|name| name.contains("xdscope"));
    match value {
        Value::Object(_) if field == wanted && is_ours => 1,
        Value::Object(fields) => {
            fields.iter().map(|(key, inner)| own_entries(inner, wanted, key)).sum()
        }
        Value::Array(items) => items.iter().map(|item| own_entries(item, wanted, field)).sum(),
        _ => 0,
    }
}
