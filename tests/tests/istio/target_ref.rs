//! Installs that attach to a Gateway.

use anyhow::{Result, ensure};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::ambient::{self, GATEWAY_NAME};
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::shop::{self, API, SOON, WATCHING};

const KINDS: [&str; 3] = ["envoyfilter", "wasmplugin", "trafficextension"];

#[test]
fn a_target_ref_reaches_its_gateway_and_nothing_else() -> Result<()> {
    let mesh = Mesh::start_with("target-ref", ambient::enable)?;
    mesh.apply(include_str!("shop.yaml"))?;
    let bystander = &mesh.run(Workload::named("api"))?;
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
