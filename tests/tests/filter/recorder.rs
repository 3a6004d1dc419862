//! Counts get from the recorders to the watcher exactly, whatever happens to either.

use std::io::{Read as _, Write as _};
use std::net::TcpListener;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope_sandbox::mesh::{DB, SERVICE_IP, put};
use xdscope_sandbox::resources::{cluster_name, tcp_proxy, unbound_listener};
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::request;
use xdscope_scenarios::install::{Watched, manifest, new_control, plugin_configs};

const FAST: &str = "--poll-interval 1s";

fn send(sidecar: &Watched, requests: usize) -> Result<()> {
    (0..requests).try_for_each(|_| request(sidecar, "cart", "/", 200))
}

#[test]
fn sixty_four_workers_are_counted_exactly() -> Result<()> {
    let sidecar =
        Watched::launch(new_control(Options { workers: 64, ..Options::default() })?, FAST)?;
    std::thread::scope(|scope| {
        let clients = [(); 8].map(|()| scope.spawn(|| send(&sidecar, 250)));
        clients.into_iter().try_for_each(|client| client.join().unwrap())
    })?;
    let exact = ["requests_total{route=cart-v1} = 2000", "requests_total = 2000"];
    sidecar.expect(60, &exact)?;
    sidecar.expect_throughout(3, &exact)
}

#[test]
fn a_recorder_that_ends_between_two_ticks_loses_no_count() -> Result<()> {
    let mut sidecar = Watched::start(FAST)?;
    let mut open = sidecar.outbound(DB)?;
    open.echo()?;
    // Another `traffic` setting has VMs of its own. Failures are counted under either.
    for mode in ["failures", "all", "failures", "all", "failures"] {
        (0..20).try_for_each(|_| request(&sidecar, "unknown", "/", 502))?;
        sidecar.reconfigure(&format!("{FAST} --traffic {mode}"))?;
        sidecar.expect(30, &[&format!("successes_counted = {}", u8::from(mode == "all"))])?;
    }
    // This connection is all that keeps its recorder alive, which ends as soon as it is counted.
    drop(open);
    sidecar.expect(30, &["failures_total = 100", "connections_total = 1"])?;

    (0..20).try_for_each(|_| request(&sidecar, "unknown", "/", 502))?;
    sidecar.reconfigure(&format!("{FAST} --traffic off"))?;
    sidecar.expect(30, &["failures_total = 120", "requests_total = 120"]).map(drop)
}

#[test]
fn traffic_from_before_the_watcher_arrives_is_counted_when_it_does() -> Result<()> {
    let mut without_watcher = manifest(FAST)?;
    without_watcher["spec"]["configPatches"].as_array_mut().unwrap().remove(0);
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters.push(without_watcher);
    let mut sidecar = Watched(control.launch()?);
    wait::until(30, || {
        let held = sidecar.envoy.admin("/config_dump?resource=ecds_filters")?;
        ensure!(held.contains("proxy_on_vm_start"), "the recorder has not arrived");
        Ok(())
    })?;
    for _ in 0..3 {
        send(&sidecar, 10)?;
        sidecar.expect_throughout(1, &["requests_total is absent"])?;
    }
    sidecar.reconfigure(FAST)?;
    sidecar.expect(30, &["requests_total{listener=0.0.0.0_80} = 30"]).map(drop)
}

/// As a WasmPlugin has it: the whole module in each traffic filter, and no listener of its own.
fn as_wasm_plugins(flags: &str) -> Result<Value> {
    let mut manifest = manifest(flags)?;
    let whole = plugin_configs(&mut manifest).next().unwrap().clone();
    for (config, role) in plugin_configs(&mut manifest).skip(1).zip(["plugin", "plugin-tcp"]) {
        *config = whole.clone();
        config["root_id"] = whole["root_id"].as_str().unwrap().replace("watcher", role).into();
    }
    let patches = manifest["spec"]["configPatches"].as_array_mut().unwrap();
    patches.retain(|patch| patch["applyTo"] != "LISTENER" && patch["applyTo"] != "CLUSTER");
    Ok(manifest)
}

#[test]
fn the_recorder_inside_the_whole_module_counts_exactly_across_updates() -> Result<()> {
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    control.mesh.envoy_filters.push(as_wasm_plugins(FAST)?);
    let mut sidecar = Watched(control.launch()?);
    sidecar.expect(40, &["channel_up = 2"])?;
    for cap in 100..105 {
        send(&sidecar, 40)?;
        sidecar.outbound(DB)?.echo()?;
        let update = as_wasm_plugins(&format!("{FAST} --max-series {cap}"))?;
        sidecar.control.push(|mesh| mesh.envoy_filters = vec![update])?;
    }
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("unknown", "/")?, 502);
    let exact = ["requests_total = 201", "connections_total = 5", "failures_total = 1"];
    sidecar.expect(40, &exact)?;
    sidecar.expect_throughout(3, &exact)
}

#[test]
fn a_tcp_server_that_hangs_fails_its_calls_before_any_connection_has_ended() -> Result<()> {
    for install in [manifest(FAST)?, as_wasm_plugins(FAST)?] {
        let mut control = new_control(Options::default())?;
        // The kernel accepts its connections, as it does for a process that is stopped.
        let hung = TcpListener::bind("127.0.0.1:0")?;
        control.mesh.add_service("hung", &[hung.local_addr()?]);
        let proxy = tcp_proxy(&cluster_name(80, "", "hung"));
        put(&mut control.mesh.listeners, unbound_listener("127.96.0.5", 6379, proxy));
        control.mesh.envoy_filters.push(install);
        let sidecar = Watched(control.launch()?);
        sidecar.expect(40, &["channel_up = 2"])?;

        let mut answered = sidecar.outbound(DB)?;
        answered.echo()?;
        let awaits_greeting = sidecar.outbound("127.96.0.5:6379")?;
        let mut patient = sidecar.outbound("127.96.0.5:6379")?;
        patient.send(b"PING")?;
        let mut impatient = sidecar.outbound("127.96.0.5:6379")?;
        impatient.send(b"PING")?;
        std::thread::sleep(Duration::from_secs(1));
        drop((impatient, awaits_greeting));
        let waiting = [
            "service_calls_total{name=hung.shop.svc.cluster.local,outcome=no_answer} = 3",
            "service_calls_total{outcome=ok} = 1",
            "service_calls_total = 4",
            "connections_total is absent",
        ];
        sidecar.expect(30, &waiting)?;
        sidecar.expect_throughout(3, &waiting)?;
        drop((hung, patient, answered));
        sidecar.expect(30, &["connections_total = 4"])?;
    }
    Ok(())
}

/// A sidecar that sends this port of 127.96.0.5 to a server which the test itself plays.
fn with_tcp_service(name: &str, port: u16) -> Result<(Watched, TcpListener)> {
    let mut control = new_control(Options::default())?;
    let server = TcpListener::bind("127.0.0.1:0")?;
    control.mesh.add_service(name, &[server.local_addr()?]);
    let proxy = tcp_proxy(&cluster_name(80, "", name));
    put(&mut control.mesh.listeners, unbound_listener("127.96.0.5", port, proxy));
    Ok((Watched::launch(control, FAST)?, server))
}

#[test]
fn where_the_server_speaks_first_silence_or_a_greeting_alone_is_no_answer() -> Result<()> {
    let (sidecar, server) = with_tcp_service("mail", 2525)?;

    sidecar.outbound(DB)?.echo()?;
    let mut greeted = sidecar.outbound("127.96.0.5:2525")?;
    server.accept()?.0.write_all(b"220 hello\r\n\r\n")?;
    greeted.read_head()?;
    drop(greeted);
    sidecar.expect(30, &["service_calls_total{outcome=ok} = 2"])?;

    let crashed = sidecar.outbound("127.96.0.5:2525")?;
    drop((server.accept()?, crashed, sidecar.outbound(DB)?));
    let mut denied = sidecar.outbound("127.96.0.5:2525")?;
    let (mut accepted, _) = server.accept()?;
    accepted.write_all(b"220 hello\r\n\r\n")?;
    denied.read_head()?;
    denied.send(b"EHLO")?;
    accepted.read_exact(&mut [0; 4])?;
    drop((accepted, denied));
    let _spare = sidecar.outbound(DB)?;
    let counted = [
        "service_calls_total{name=mail.shop.svc.cluster.local,outcome=no_answer} = 2",
        "service_calls_total = 4",
    ];
    sidecar.expect(30, &counted)?;
    sidecar.expect_throughout(8, &counted).map(drop)
}

#[test]
fn a_pooled_connection_has_successes_that_a_hang_can_take_the_place_of() -> Result<()> {
    let (sidecar, server) = with_tcp_service("cache", 6379)?;

    let mut pooled = sidecar.outbound("127.96.0.5:6379")?;
    let (mut accepted, _) = server.accept()?;
    sidecar.expect_while(40, &["service_calls_total{outcome=ok} > 1"], || {
        pooled.send(b"PING")?;
        Ok(accepted.write_all(b"PONG")?)
    })?;
    // The client times out on the old connection, and tries a new one.
    pooled.send(b"PING")?;
    let mut retried = sidecar.outbound("127.96.0.5:6379")?;
    retried.send(b"PING")?;
    let hung = ["service_calls_total{outcome=no_answer} = 1", "connections_total is absent"];
    sidecar.expect(30, &hung).map(drop)
}
