//! Install, change and removal, under load.

use anyhow::{Result, ensure};
use xdscope::deploy::module;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::downloads::{NEXT_MODULE, next_module};
use xdscope_scenarios::mesh::load::Load;
use xdscope_scenarios::mesh::proxy::{DRAIN_SECONDS, Proxy};
use xdscope_scenarios::mesh::workload::Workload;

use crate::shop::{self, API, DB, ROUTED, SOON, WATCHING, await_rise};

fn await_stat(proxy: &Proxy, name: &str, holds: impl Fn(u64) -> bool) -> Result<()> {
    wait::until(SOON, || {
        let value = proxy.stat(name)?;
        ensure!(holds(value), "{name} is {value} on {}", proxy.workload.name);
        Ok(())
    })
}

#[test]
fn install_changes_and_removal_fail_no_request_and_changes_close_no_connection() -> Result<()> {
    let mesh = shop::open("lifecycle")?;
    let mut server = mesh.run(Workload::named("api").label("db", "yes"))?;
    let mut client = mesh.run(Workload::named("web"))?;
    shop::await_route(&client, API)?;
    let load = Load::start(&client, API)?;
    let mut connection = wait::until(SOON, || {
        let mut connection = client.connect(DB)?;
        connection.echo().map(|()| connection)
    })?;

    mesh.install("-n shop --traffic off")?;
    client.expect(SOON, &WATCHING)?;
    server.expect(SOON, &WATCHING)?;
    client.expect_throughout(DRAIN_SECONDS + 2, &["requests_total is absent"])?;
    connection.echo()?;

    // This one does close connections, as `manifest` warns.
    mesh.install("-n shop")?;
    await_rise(&client, ROUTED)?;
    await_rise(&server, ROUTED)?;
    wait::until(SOON, || {
        ensure!(connection.echo().is_err(), "the old filter chain has not drained");
        Ok(())
    })?;

    let mut old = mesh.run(Workload::named("old").old().opted_in("shop"))?;
    shop::await_route(&old, API)?;
    let old_load = Load::start(&old, API)?;
    await_rise(&old, ROUTED)?;
    let proxies = [&client, &server, &old];
    let mut connections = [client.connect(DB)?, old.connect(DB)?];
    connections.iter_mut().try_for_each(|connection| connection.echo())?;
    let before = proxies.map(|proxy| proxy.listener_changes().ok());

    mesh.install("-n shop --traffic failures --inventory off")?;
    for proxy in proxies {
        proxy.expect(SOON, &["cluster_info = 0"])?;
    }
    wait::until(SOON, || {
        let so_far = client.metrics()?.sum(ROUTED).unwrap_or_default();
        client.expect_throughout(3, &[&format!("{ROUTED} = {so_far}")])
    })?;

    let url = mesh.downloads.url(NEXT_MODULE);
    let manifest = mesh.manifest(&format!("-n shop --module-url {url}"))?;
    mesh.apply(&manifest.replace(&module::sha256(module::BYTES), &module::sha256(&next_module())))?;
    for proxy in proxies {
        proxy.expect(SOON, &["istio_agent_wasm_cache_entries = 2", "cluster_info > 0"])?;
        await_rise(proxy, ROUTED)?;
        await_rise(proxy, "last_poll_timestamp_seconds")?;
    }
    client.expect_throughout(DRAIN_SECONDS + 2, &WATCHING)?;
    connections.iter_mut().try_for_each(|connection| connection.echo())?;
    let after = proxies.map(|proxy| proxy.listener_changes().ok());
    ensure!(before == after, "listeners changed: from {before:?} to {after:?}");

    mesh.uninstall("-n shop")?;
    for proxy in proxies {
        await_stat(proxy, "wasm.envoy.wasm.runtime.v8.active", |vms| vms == 0)?;
        wait::until(SOON, || {
            let metrics = proxy.metrics()?;
            let left = metrics.0.iter().find(|series| series.name.starts_with("xdscope_"));
            ensure!(left.is_none(), "{left:?} is left");
            ensure!(!proxy.admin("/clusters")?.contains("xdscope"), "the cluster is left");
            Ok(())
        })?;
    }
    eprintln!("{} requests, none failed", load.finish()? + old_load.finish()?);
    [&mut client, &mut server, &mut old].into_iter().try_for_each(Proxy::ensure_unharmed)?;
    mesh.istiod.ensure_config_was_clean()
}
