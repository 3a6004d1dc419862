//! The module inside the EnvoyFilter.

use anyhow::{Result, ensure};
use xdscope::deploy::module;
use xdscope_scenarios::command::succeed;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::shop::{self, API, API_AT_GATEWAY, DB, ROUTED, SOON, WATCHING};

#[test]
fn the_readmes_one_apply_reaches_sidecars_and_gateways_with_no_download() -> Result<()> {
    let mesh = shop::open("inline")?;
    let api = mesh.run(Workload::named("api").label("db", "yes"))?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    let install = "xdscope manifest -n shop --inline | kubectl apply --server-side -f -";
    ensure!(include_str!("../../../README.md").contains(install), "the README installs otherwise");
    mesh.istiod.await_push(|| succeed(&mut mesh.shell(install, &[])?).map(drop))?;
    let old = mesh.run(Workload::named("old").old().opted_in("shop"))?;

    let won = format!("install_info{{install=shop,module={},traffic=all}} = 1", module::ID);
    let mut proxies = [(api, API), (edge, API_AT_GATEWAY), (old, API)];
    for (proxy, target) in &proxies {
        proxy.expect(SOON, &[&WATCHING[..], &[&won]].concat())?;
        let counted = [&format!("{ROUTED} > 0"), "istio_agent_wasm_remote_fetch_count is absent"];
        proxy.expect_while(SOON, &counted, || target.get(proxy, "/", 200).map(drop))?;
    }
    let old = &proxies[2].0;
    old.expect_while(SOON, &["connections_total{outcome=routed} > 0"], || old.connect(DB)?.echo())?;

    // Kustomize, which must also apply on the server, takes over from kubectl.
    let manifest = mesh.manifest("-n shop --inline --traffic failures")?;
    std::fs::write(mesh.folder.join("xdscope.yaml"), manifest)?;
    std::fs::write(mesh.folder.join("kustomization.yaml"), "resources: [xdscope.yaml]")?;
    mesh.kubernetes.kubectl("apply --server-side -k .")?;
    for (proxy, _) in &mut proxies {
        proxy.expect(SOON, &["install_info{traffic=failures} = 1", "install_info = 1"])?;
        proxy.ensure_unharmed()?;
    }
    mesh.istiod.ensure_config_was_clean()
}
