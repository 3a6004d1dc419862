//! Four workers under load while everything around them changes.

use std::io::Read as _;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::{DB, SERVICE_IP, put};
use xdscope_sandbox::resources::{route, tcp_proxy, unbound_listener, virtual_host};
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control, plugin_configs};
use xdscope_scenarios::scale::add_services;
use xdscope_scenarios::usage::memory_mib;
use xdscope_xds::server::Fault;

const VMS: &str = "wasm.envoy.wasm.runtime.v8.active";
const UPDATES_EACH_HALF: u64 = 50;
const MAX_GROWTH_MIB: f64 = 6.0;

/// Sends requests until told to stop, and returns how many. Any failure is an error.
fn client(virtual_outbound: SocketAddr, stop: &AtomicBool) -> Result<u64> {
    let mut sent = 0;
    while !stop.load(Ordering::Relaxed) {
        let mut connection = Connection::captured(virtual_outbound, SERVICE_IP.parse()?)?;
        for _ in 0..50 {
            connection.send(b"GET / HTTP/1.1\r\nhost: cart\r\n\r\n")?;
            let head = String::from_utf8(connection.read_head()?)?;
            ensure!(head.starts_with("HTTP/1.1 200"), "{head}");
            connection.0.read_exact(&mut [0; 3])?;
            sent += 1;
            // A draining listener asks its clients to reconnect.
            if head.contains("connection: close") {
                break;
            }
            std::thread::sleep(Duration::from_millis(4));
        }
    }
    Ok(sent)
}

/// Runs `change` under load, and returns the number of requests.
fn under_load(
    sidecar: &mut Watched,
    change: impl FnOnce(&mut Watched) -> Result<()>,
) -> Result<u64> {
    let (address, stop) =
        (sidecar.envoy.listener_address("virtualOutbound")?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        let clients: Vec<_> = (0..8).map(|_| scope.spawn(|| client(address, &stop))).collect();
        let changed = change(sidecar);
        stop.store(true, Ordering::Relaxed);
        let sent = clients.into_iter().map(|client| client.join().unwrap()).sum();
        changed.and(sent)
    })
}

fn heap_mib(sidecar: &Watched) -> Result<f64> {
    let memory = sidecar.envoy.admin_json("/memory")?;
    Ok(memory["allocated"].as_str().unwrap_or_default().parse::<f64>()? / 1_048_576.0)
}

fn flags(update: u64) -> String {
    format!("--poll-interval 1s --max-series {}", 1_000 + update)
}

/// Changes the watcher's settings, and replaces the recorders' VMs as an upgrade does.
fn update_extension(sidecar: &mut Watched, update: u64) -> Result<()> {
    let (mut manifest, mark) = (manifest(&flags(update))?, format!("update-{update}-of-the-soak"));
    for recorder in plugin_configs(&mut manifest).skip(1) {
        // A recorder reads only the first and last words, but each text gets VMs of its own.
        recorder["vm_config"]["configuration"]["value"] = format!("all {mark} shop").into();
    }
    sidecar.control.push(|mesh| mesh.envoy_filters = vec![manifest])?;
    wait::until(90, || {
        let held = sidecar.envoy.admin("/config_dump?resource=ecds_filters")?;
        ensure!(held.contains(&mark), "update {update} has not arrived");
        Ok(())
    })
}

fn churn_once(sidecar: &mut Watched, step: u64) -> Result<()> {
    let control = &mut sidecar.control;
    let (app, name) = (control.app, format!("churn-{}", step % 5));
    control.push(|mesh| {
        if mesh.clusters.remove(&name).is_none() {
            mesh.add_cluster(&name, &vec![app; (step % 2) as usize]);
        }
        mesh.add_virtual_host(virtual_host("churn", vec![route("churn", "/", &name)]));
        put(&mut mesh.listeners, unbound_listener("127.96.0.7", 7, tcp_proxy(&name)));
    })?;
    control.put_secret(&control.authority.workload_secret(-60, DAY)?)?;
    match step % 24 {
        5 => control.ads.start()?,
        11 => control.sds.start()?,
        17 => control.ads.cut_streams(Fault::None),
        23 => control.sds.cut_streams(Fault::None),
        _ => {}
    }
    Ok(())
}

/// Churns for half of the soak, through 50 updates that Envoy is seen to take, and checks that
/// every request was counted once, and that memory stayed flat after the first fifth.
fn half(sidecar: &mut Watched, first_update: u64) -> Result<()> {
    let mut counted = None;
    // Counts from before may still be waiting for a poll.
    wait::until(60, || {
        std::thread::sleep(Duration::from_secs(4));
        let now = Some(sidecar.metrics()?.sum("requests_total").unwrap_or(0.0));
        ensure!(std::mem::replace(&mut counted, now) == now, "counts are still arriving");
        Ok(())
    })?;
    let (pid, vms) = (sidecar.envoy.process.id(), sidecar.envoy.stat(VMS)?);
    let mut long_connection = sidecar.outbound(DB)?;
    let pause = Duration::from_secs(crate::seconds()) / (2 * UPDATES_EACH_HALF as u32);
    let (mut warm, mut step) = (0.0, 0);
    let sent = under_load(sidecar, |sidecar| {
        for update in first_update..first_update + UPDATES_EACH_HALF {
            let began = Instant::now();
            update_extension(sidecar, update)?;
            loop {
                step += 1;
                churn_once(sidecar, step)?;
                long_connection.echo()?;
                std::thread::sleep(
                    pause.saturating_sub(began.elapsed()).min(Duration::from_secs(1)),
                );
                if began.elapsed() >= pause {
                    break;
                }
            }
            if update == first_update + UPDATES_EACH_HALF / 5 {
                warm = memory_mib(pid, "VmRSS")?;
            }
        }
        Ok(())
    })?;
    drop(long_connection);
    let exact = format!("requests_total = {}", counted.unwrap_or(0.0) + sent as f64);
    sidecar.expect(90, &[&exact, "channel_up = 2", "settings_valid = 1"])?;
    sidecar.expect_throughout(3, &[&exact])?;
    assert_eq!(sidecar.envoy.stat(VMS)?, vms);
    let end = memory_mib(pid, "VmRSS")?;
    println!(
        "{sent} requests, all counted; {step} config changes; {vms} VMs; RSS {warm:.1} to {end:.1} MiB"
    );
    assert!(end - warm < MAX_GROWTH_MIB);
    Ok(())
}

#[test]
fn churn_under_load_fails_no_request_loses_no_count_and_leaks_nothing() -> Result<()> {
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    add_services(&mut control, 50, 2);
    let mut sidecar = Watched::launch(control, &flags(0))?;
    let vms = sidecar.envoy.stat(VMS)?;
    half(&mut sidecar, 1)?;
    let mut first_heap = None;
    for _ in 0..2 + crate::seconds() / 100 {
        under_load(&mut sidecar, |sidecar| {
            sidecar.control.push(|mesh| mesh.envoy_filters.clear())?;
            sidecar.expect(90, &["build_info is absent"])?;
            sidecar.reconfigure(&flags(0))?;
            sidecar.expect(90, &["channel_up = 2", "requests_total > 0"]).map(drop)
        })?;
        // Each compilation leaves the allocator more freed pages, so a leak shows only in the heap.
        let (rss, heap) = (memory_mib(sidecar.envoy.process.id(), "VmRSS")?, heap_mib(&sidecar)?);
        println!("removed and put back; RSS {rss:.1} MiB, heap in use {heap:.1} MiB");
        assert!(heap - *first_heap.get_or_insert(heap) < MAX_GROWTH_MIB);
    }
    half(&mut sidecar, 1 + UPDATES_EACH_HALF)?;
    assert_eq!(sidecar.envoy.stat(VMS)?, vms);
    Ok(())
}
