//! Installing into a running proxy, twice over, and removing again.

use anyhow::{Result, ensure};
use xdscope::deploy::module;
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::mesh::{DB, SERVICE_IP};
use xdscope_sandbox::sidecar::{Control, MODULE_FILE, Options};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control};
use xdscope_scenarios::released;
use xdscope_xds::resources::Kind;

#[test]
fn the_proxy_is_ready_before_the_extension_comes_and_survives_its_late_arrival() -> Result<()> {
    let mut whole = manifest("--poll-interval 1s")?;
    let mut references_only = whole.clone();
    references_only["spec"]["configPatches"]
        .as_array_mut()
        .unwrap()
        .retain(|p| p["applyTo"] != "EXTENSION_CONFIG");
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters.push(references_only);
    let sidecar = Watched(control.launch()?);
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    sidecar.outbound(DB)?.echo()?;
    sidecar.expect(1, &["build_info is absent"])?;

    // With no primer, this first load after the workers' start crashes Envoy 1.36.
    let patches = whole["spec"]["configPatches"].as_array_mut().unwrap();
    patches.retain(|patch| patch["applyTo"] == "EXTENSION_CONFIG");
    sidecar.control.ads.update(|all| {
        patches.iter().try_for_each(|p| all.put(Kind::Extension, &p["patch"]["value"]))
    })?;
    sidecar.expect(30, &["channel_up = 2"])?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    sidecar.expect(20, &["requests_total = 1"]).map(drop)
}

#[test]
fn a_new_module_and_new_settings_close_no_connection_and_removal_leaves_nothing() -> Result<()> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    let mut open = sidecar.outbound(DB)?;
    open.echo()?;
    let vms = "wasm.envoy.wasm.runtime.v8.active";
    let created = "wasm.envoy.wasm.runtime.v8.created";
    let created_before = sidecar.envoy.stat(created)?;
    // A custom section makes other bytes, and so other VMs, of the same program.
    let module = [module::BYTES, b"\0\x02\x01x"].concat();
    std::fs::write(sidecar.control.folder().join(MODULE_FILE), module)?;
    sidecar.reconfigure("--poll-interval 1s --max-series 99")?;
    wait::until(30, || {
        // New settings alone make one VM, in which Envoy tries them out.
        ensure!(sidecar.envoy.stat(created)? > created_before + 1, "the new module is not loaded");
        Ok(())
    })?;
    let beat = unix_now();
    // Longer than the drain time.
    sidecar
        .expect(30, &[&format!("last_poll_timestamp_seconds > {}", beat + 6), "channel_up = 2"])?;
    open.echo()?;
    assert_eq!(sidecar.envoy.stat("listener_manager.listener_modified")?, 0);
    drop(open);

    sidecar.control.push(|mesh| mesh.envoy_filters.clear())?;
    wait::until(40, || {
        let gauge = sidecar.envoy.admin(&format!("/stats?filter={vms}"))?;
        ensure!(gauge.is_empty() || gauge.ends_with(": 0\n"), "VMs are left: {gauge}");
        ensure!(
            sidecar.metrics()?.0.iter().all(|series| !series.name.starts_with("xdscope_")),
            "series are left"
        );
        Ok(())
    })
}

#[test]
fn an_upgrade_from_the_last_release_closes_no_connection_and_loses_no_count() -> Result<()> {
    let mut control = Control::new(Options::default(), &released::module()?)?;
    control.mesh.envoy_filters = vec![released::manifest_with_file(MODULE_FILE)?];
    std::fs::write(control.folder().join("next.wasm"), module::BYTES)?;
    let mut sidecar = Watched(control.launch()?);
    let old = format!("install_info{{module={}}} = 1", released::MODULE_ID);
    sidecar.expect(40, &["channel_up = 2", &old, "successes_counted = 1"])?;
    // A watcher that is replaced before it has read the listeners cannot name this request's.
    sidecar.expect(40, &["check_known{check=inventory} = 1", "listeners > 0"])?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    let mut open = sidecar.outbound(DB)?;
    open.echo()?;

    let won = format!("install_info{{install=shop,module={}}} = 1", module::ID);
    for (requests, delivery) in (2..).zip(["--module-file next.wasm", "--inline"]) {
        let upgrade = xdscope_yaml(&format!("manifest -n shop --poll-interval 1s {delivery}"))?;
        sidecar.control.push(|mesh| mesh.envoy_filters = vec![upgrade])?;
        let beat = unix_now();
        // Longer than the drain time.
        sidecar.expect(40, &[&format!("last_poll_timestamp_seconds > {}", beat + 6), &won])?;
        open.echo()?;
        assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
        sidecar.expect(20, &[&format!("requests_total{{listener=0.0.0.0_80}} = {requests}")])?;
    }
    // The old module still has this connection. The new one must define the series before it goes.
    sidecar.outbound(DB)?.echo()?;
    sidecar.expect(20, &["connections_total = 1"])?;
    drop(open);
    sidecar
        .expect(20, &["connections_total{virtual_service=db.shop} = 2", "requests_total = 3"])?;
    assert_eq!(sidecar.envoy.stat("listener_manager.listener_modified")?, 0);
    assert_eq!(sidecar.control.rejections(), [""; 0]);
    Ok(())
}

#[test]
fn of_two_installs_the_narrower_wins_and_nothing_counts_twice() -> Result<()> {
    let mesh_wide = xdscope_yaml(
        "manifest --mesh-wide --module-file xdscope.wasm --traffic all --poll-interval 1s",
    )?;
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters = vec![mesh_wide, manifest("--poll-interval 1s --inventory off")?];
    let mut sidecar = Watched(control.launch()?);
    sidecar.expect(30, &["check_known{check=inventory} = 1"])?;
    sidecar.expect(30, &["install_info{install=shop,traffic=all} = 1", "install_info = 1"])?;
    (0..30).try_for_each(|_| sidecar.outbound(SERVICE_IP)?.get("cart", "/").map(drop))?;
    sidecar.expect(20, &["requests_total = 30"])?;
    sidecar.expect_throughout(4, &["requests_total = 30", "cluster_info is quiet"])?;
    assert_eq!(sidecar.control.rejections(), Vec::<String>::new());

    sidecar.control.push(|mesh| _ = mesh.envoy_filters.pop())?;
    sidecar.expect(40, &["cluster_info > 0"])?;
    sidecar.expect(30, &["install_info{install=mesh.wide} = 1", "install_info = 1"])?;
    sidecar.outbound(SERVICE_IP)?.get("cart", "/")?;
    sidecar.expect(20, &["requests_total = 31"]).map(drop)
}
