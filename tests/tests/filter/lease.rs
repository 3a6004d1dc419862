//! One VM polls at a time, and nothing is doubled or lost when that changes.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::{tcp_proxy, unbound_listener};
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control, plugin_configs};
use xdscope_scenarios::scale::AdminTap;
use xdscope_xds::server::Fault;

#[test]
fn eight_workers_and_three_filters_poll_as_one() -> Result<()> {
    let mut control = new_control(Options { workers: 8, ..Options::default() })?;
    let tap = AdminTap::add_to(&mut control)?;
    let _sidecar = Watched::launch(control, "--admin-cluster tap --poll-interval 1s")?;
    let mut requests = tap.take_requests();
    let count = |requests: &[String], part| requests.iter().filter(|it| it.contains(part)).count();
    let (began, before) = (Instant::now(), count(&requests, "cluster_manager"));
    let polls = wait::until(60, || {
        requests.extend(tap.take_requests());
        let polls = count(&requests, "cluster_manager") - before;
        ensure!(polls >= 10, "only {polls} polls");
        Ok(polls as u32)
    })?;
    // One poller's polls begin at least 0.9 s apart, and the first may have been on its way. A busy
    // machine only makes them later, while a second poller would halve the time.
    let least = Duration::from_millis(900) * (polls - 2);
    assert!(began.elapsed() >= least, "{polls} polls in {:?}", began.elapsed());
    assert_eq!(
        count(&requests, "mask=bootstrap"),
        1,
        "each VM that polls reads the bootstrap once"
    );
    Ok(())
}

#[test]
fn settings_updates_neither_double_nor_reset_counters() -> Result<()> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    let mut connection = sidecar.outbound(SERVICE_IP)?;
    for round in 1..=4 {
        sidecar.control.ads.cut_streams(Fault::None);
        sidecar
            .expect(20, &[&format!("channel_reconnects_total{{channel=xds-grpc}} = {round}")])?;
        sidecar.reconfigure(&format!("--poll-interval 1s --max-series {}", 100 + round))?;
        (0..500).try_for_each(|_| connection.get("cart", "/").map(drop))?;
    }
    let totals = ["requests_total = 2000", "channel_reconnects_total{channel=xds-grpc} = 4"];
    sidecar.expect(20, &totals)?;
    sidecar.expect_throughout(4, &totals)
}

#[test]
fn when_the_polling_vm_dies_another_carries_on_from_its_state() -> Result<()> {
    // With logging taken from it, the poller traps when it first logs: on a rejected listener.
    let mut crippled = manifest("--poll-interval 1s")?;
    for config in plugin_configs(&mut crippled) {
        config["capability_restriction_config"]["allowed_capabilities"]
            .as_object_mut()
            .unwrap()
            .remove("proxy_log");
    }
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters.push(crippled);
    let mut sidecar = control.launch()?;
    sidecar.expect(30, &["channel_up = 2"])?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(20, &["channel_reconnects_total{channel=xds-grpc} = 1"])?;

    let mut clashing = unbound_listener("0.0.0.0", 80, tcp_proxy("PassthroughCluster"));
    clashing["name"] = "clashing".into();
    sidecar.control.push(|mesh| put(&mut mesh.listeners, clashing))?;
    let died = sidecar.expect(20, &["listener_rejected{listener=clashing} = 1"])?;
    let last_beat = died.sum("last_poll_timestamp_seconds").unwrap();
    sidecar.control.push(|mesh| _ = mesh.listeners.remove("clashing"))?;

    // Traffic is untouched, because the VM that died was the main thread's.
    (0..20).try_for_each(|_| {
        sidecar.outbound(SERVICE_IP)?.get("cart", "/").map(|status| assert_eq!(status, 200))
    })?;
    sidecar.expect(
        40,
        &[
            &format!("last_poll_timestamp_seconds > {}", last_beat + 5.0),
            "listener_rejected{listener=clashing} = 0",
            "channel_reconnects_total{channel=xds-grpc} = 1",
            "config_rejections_total{type=lds} = 1",
            "requests_total = 20",
        ],
    )?;
    assert_eq!(sidecar.envoy.process.log().matches("Uncaught RuntimeError").count(), 1);
    Ok(())
}

#[test]
fn broken_and_newer_settings_fall_back_with_one_log_line() -> Result<()> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    sidecar.expect(10, &["settings_valid = 1"])?;
    let broken = [
        "{\"poll_interval\": \"1s\", \"from_the_future\": true}",
        "not json \u{0}",
        "[1]",
        "{\"max_series\": -1}",
    ];
    for (round, settings) in (1..).zip(broken) {
        let mut manifest = manifest("")?;
        plugin_configs(&mut manifest)
            .take(1)
            .for_each(|config| config["configuration"]["value"] = settings.into());
        sidecar.control.push(|mesh| mesh.envoy_filters = vec![manifest])?;
        sidecar.expect(20, &["settings_valid = 0"])?;
        sidecar.outbound(SERVICE_IP)?.get("cart", "/")?;
        sidecar.expect(20, &[&format!("requests_total = {round}"), "channel_up = 2"])?;
        assert_eq!(sidecar.envoy.process.log().matches("invalid settings").count(), round);
        sidecar.reconfigure("--poll-interval 1s")?;
        sidecar.expect(20, &["settings_valid = 1"])?;
    }
    assert_eq!(sidecar.control.rejections(), Vec::<String>::new());
    Ok(())
}
