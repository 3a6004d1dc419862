//! Which proxies older than Istio 1.30 an install reaches.

use anyhow::{Result, ensure};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::shop::{self, API, SOON, WATCHING};

/// Asks istiod as well as Envoy, so that a push still on its way cannot pass for none.
fn ensure_not_reached(mesh: &Mesh, proxy: &mut Proxy) -> Result<()> {
    let id = proxy.workload.id();
    let generated = wait::until(SOON, || mesh.istiod.config_for(&id))?.to_string();
    ensure!(generated.contains("virtualOutbound"), "istiod shows no listeners for {id}");
    ensure!(!generated.contains("xdscope"), "istiod would send xdscope to {id}");
    ensure!(proxy.stat("wasm.envoy.wasm.runtime.v8.created")? == 0, "{id} has loaded a module");
    shop::await_route(proxy, API)?;
    proxy.ensure_unharmed()
}

fn restart_opted_in(proxy: &mut Proxy, install_id: &str) -> Result<()> {
    proxy.workload = proxy.workload.clone().opted_in(install_id);
    proxy.start()?;
    proxy.expect(SOON, &WATCHING)?;
    shop::await_route(proxy, API)?;
    proxy.expect(SOON, &["requests_total{direction=outbound,outcome=routed} = 1"])?;
    proxy.ensure_unharmed()
}

#[test]
fn an_old_proxy_is_reached_only_after_a_restart_with_the_installs_own_id() -> Result<()> {
    let mesh = shop::open("gate")?;
    mesh.kubernetes.add_namespace("blog")?;
    let mut new = mesh.run(Workload::named("api"))?;
    let mut old = mesh.run(Workload::named("web").old())?;
    // As when the variable is set for the whole mesh.
    let mut outsider =
        mesh.run(Workload::named("blog").namespace("blog").old().opted_in("shop"))?;

    mesh.install("-n shop")?;
    new.expect(SOON, &WATCHING)?;
    ensure_not_reached(&mesh, &mut old)?;
    ensure_not_reached(&mesh, &mut outsider)?;
    restart_opted_in(&mut old, "shop")?;

    mesh.install("--mesh-wide --traffic all")?;
    wait::until(SOON, || {
        ensure!(new.admin("/listeners")?.contains("xdscope.mesh.wide"), "it has not widened");
        Ok(())
    })?;
    ensure_not_reached(&mesh, &mut outsider)?;
    restart_opted_in(&mut outsider, "mesh.wide")?;

    // A pod that restarts between a removal and a reinstall has the variable and no primer.
    mesh.uninstall("-n shop")?;
    old.start()?;
    mesh.install("-n shop --install-id shop-2")?;
    ensure_not_reached(&mesh, &mut old)?;
    restart_opted_in(&mut old, "shop-2")?;

    mesh.install("-n shop --install-id shop-2 --older-proxies none")?;
    old.start()?;
    ensure_not_reached(&mesh, &mut old)?;
    new.ensure_unharmed()?;
    mesh.istiod.ensure_config_was_clean()?;

    // What the gate is for: without it, a running old proxy crashes if it has protection keys.
    mesh.install("-n shop --older-proxies all")?;
    // Linux lists `ospke` where the CPU has `pku` and the kernel has turned that on.
    if std::fs::read_to_string("/proc/cpuinfo")?.split_whitespace().any(|flag| flag == "ospke") {
        return wait::until(SOON, || {
            ensure!(old.log().contains("Segmentation fault"), "the old proxy has not crashed");
            Ok(())
        });
    }
    old.expect(SOON, &WATCHING)?;
    old.ensure_unharmed()
}
