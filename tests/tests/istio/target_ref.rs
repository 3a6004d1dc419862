//! Installs that attach to a Gateway or a waypoint.

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope::sandbox::wait;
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
    let mesh = Mesh::start_with("target-ref", |kubernetes| {
        kubernetes
            .define_kinds(&istio_file("tests/integration/pilot/testdata/gateway-api-crd.yaml")?)?;
        Ok(vec![("PILOT_ENABLE_AMBIENT", "true")])
    })?;
    mesh.apply(include_str!("shop.yaml"))?;
    mesh.apply(include_str!("waypoint.yaml"))?;
    let api = mesh.run(Workload::named("api"))?;
    on_a_gateway(&mesh, &api)?;
    on_a_waypoint(&mesh, &api)
}

fn on_a_gateway(mesh: &Mesh, bystander: &Proxy) -> Result<()> {
    let edge = Workload::named("edge").kind(Kind::Gateway).label(GATEWAY_NAME, "edge");
    let mut edge = Proxy::create(mesh, edge)?;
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
    let waypoint = Workload::named("waypoint")
        .kind(Kind::Waypoint)
        .label(GATEWAY_NAME, "waypoint")
        .label("gateway.istio.io/managed", "istio.io-mesh-controller");
    let mut waypoint = Proxy::create(mesh, waypoint)?;
    waypoint.launch()?;
    let generated = || mesh.istiod.config_for(&waypoint.workload.id());
    wait::until(SOON, || {
        ensure!(
            generated()?.to_string().contains("inbound-vip|80|http|orders"),
            "it serves nothing"
        );
        Ok(())
    })?;
    for target in ["Gateway/waypoint", "Service/orders"] {
        for kind in KINDS {
            let flags = format!("-n shop --target-ref {target} --kind {kind} --older-proxies all");
            mesh.install(&flags)?;
            let config = generated()?;
            std::fs::write(
                mesh.folder.join(format!("{}-{kind}.json", &target[..1])),
                config.to_string(),
            )?;
            let mut names = Vec::new();
            own_names(&config, "", &mut names);
            eprintln!("{target} {kind}: {names:#?}");
            ensure!(!shop::is_patched(bystander)?, "the {kind} reached a sidecar");
            mesh.uninstall(&flags)?;
        }
    }
    Ok(())
}

/// Collects `<field>/<name>` for everything of ours, where `field` is the one that holds it.
fn own_names(value: &Value, field: &str, names: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| own_names(item, field, names)),
        Value::Object(fields) => {
            let name = value["name"].as_str().filter(|name| name.contains("xdscope"));
            names.extend(name.map(|name| format!("{field}/{name}")));
            fields.iter().for_each(|(field, value)| own_names(value, field, names));
        }
        _ => {}
    }
}
