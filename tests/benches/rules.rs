//! The CPU time that a real Prometheus takes to evaluate every rule once, for 2,000 proxies.
//!
//! Each made-up target gives its whole history in one scrape, so that Prometheus does nothing but
//! evaluate rules while it is measured. Arguments: `healthy` or `outage` picks one mesh, and the
//! paths of other rule files compare with them. `PROXIES` sets another number of proxies.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{BufRead as _, BufReader, Write as _};
use std::net::{SocketAddr, TcpListener};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_console::yaml;
use xdscope_core::checks;
use xdscope_core::checks::config_rejected::{self, known_as};
use xdscope_core::label_values::ConfigType;
use xdscope_sandbox::prometheus::{Firing, Prometheus};
use xdscope_sandbox::wait;
use xdscope_scenarios::alerts::{ensure_no_rule_failed, own_metric};
use xdscope_scenarios::command::xdscope;

static NAMESPACES: LazyLock<usize> = LazyLock::new(|| {
    std::env::var("PROXIES").map_or(2_000, |count| count.parse().expect("a number")) / PROXIES_EACH
});
const PROXIES_EACH: usize = 20;
/// The replicas of each workload. Fewer cost the rules more.
const REPLICAS: usize = 3;
/// The services that each proxy calls.
const SERVICES: usize = 20;
const SCRAPE_SECONDS: usize = 30;
const INTERVAL_SECONDS: u64 = 45;
/// Prometheus writes no `ALERTS` series in a group's first two passes, and some rules read them.
const WARM_UP_PASSES: u64 = 2;
/// One collection of garbage costs a third of a pass, so fewer would give an uneven figure.
const MEASURED_PASSES: u64 = 4;
/// How far ahead the history goes. Prometheus refuses samples that are over ten minutes ahead.
const AHEAD_SECONDS: u64 = 480;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mesh {
    /// One proxy in ten has a rare failure.
    Healthy,
    /// Every proxy has lost istiod, and fails all its requests to one service.
    Outage,
}

/// One stock sidecar's series, as a name, packed labels and the value at Unix time `at`.
fn sidecar(mesh: Mesh, number: usize, at: u64) -> Vec<(&'static str, String, u64)> {
    let broken = mesh == Mesh::Outage;
    let mut series = vec![
        ("up", String::new(), 1),
        ("envoy_server_live", String::new(), 1),
        ("envoy_server_uptime", String::new(), at),
        ("xdscope_last_poll_timestamp_seconds", String::new(), at),
        ("xdscope_settings_valid", String::new(), 1),
        ("xdscope_successes_counted", String::new(), 1),
        ("xdscope_series_dropped_total", String::new(), 0),
        ("xdscope_listener_updates_total", String::new(), 0),
    ];
    let mut add = |name, tag: &str, value| series.push((name, tag.to_owned(), value));
    add("xdscope_build_info", "version=1", 1);
    let releases = "istio_version=1%2E30%2E0,envoy_version=1%2E38%2E0";
    add("xdscope_proxy_info", &format!("node_type=sidecar,{releases}"), 1);
    add("xdscope_trust_root_info", "root=a1", 1);
    add("xdscope_issuing_root_info", "root=a1", 1);
    add("xdscope_secret_expiry_timestamp_seconds", "secret=default", 4_000_000_000);
    add("xdscope_secret_expiry_timestamp_seconds", "secret=ROOTCA", 4_000_000_000);
    for (channel, secrets) in [("channel=xds-grpc", 0), ("channel=sds-grpc", 1)] {
        add("xdscope_channel_carries_secrets", channel, secrets);
        add("xdscope_channel_down_seconds", channel, if broken && secrets == 0 { 600 } else { 0 });
    }
    add("xdscope_channel_retry_overflow_total", "channel=xds-grpc", 0);
    for (index, config_type) in ConfigType::ALL.map(ConfigType::name).into_iter().enumerate() {
        let is_visible = index < 2;
        add("xdscope_check_known", &format!("check={}", known_as(config_type)), is_visible.into());
        if is_visible {
            add("xdscope_config_rejected", &format!("type={config_type}"), 0);
            add("xdscope_config_rejections_total", &format!("type={config_type}"), 0);
        }
    }
    let exported = checks::ALL.iter().filter(|check| check.export.is_some());
    let mut names: BTreeSet<&str> = exported.map(|check| check.id.known_as).collect();
    names.remove(config_rejected::CHECK.id.known_as);
    for name in names {
        add("xdscope_check_known", &format!("check={name}"), 1);
    }
    add("xdscope_config_fingerprint", "type=rds", 1_234_567);
    add("xdscope_config_fingerprint", "type=cds", 7_654_321);
    for resource in ["listener", "cluster", "virtual_host", "route", "secret"] {
        add("xdscope_resources", &format!("type={resource},state=active"), 100);
    }
    for service in 0..SERVICES {
        let host = format!("service-{service}.shop.svc.cluster.local");
        let cluster = format!("direction=outbound,cluster_name=outbound|80||{host}");
        let is_failing = service == 0 && (broken || number.is_multiple_of(10));
        let routed = if is_failing && broken { 1 } else { at * 10 };
        add("xdscope_requests_total", &format!("{cluster},outcome=routed"), routed);
        add("xdscope_service_calls_total", &format!("name={host},outcome=ok"), routed);
        if is_failing {
            let failed = if broken { at * 10 } else { at / 100 };
            add("xdscope_requests_total", &format!("{cluster},outcome=upstream_failure"), failed);
            add("xdscope_failures_total", &format!("{cluster},reason=connect_failed"), failed);
            add(
                "xdscope_service_calls_total",
                &format!("name={host},outcome=connect_failed"),
                failed,
            );
        }
    }
    series
}

/// From before the failure window until after the measurement.
fn history(mesh: Mesh, namespace: usize, now: u64) -> Result<String> {
    let mut text = String::new();
    for number in 0..PROXIES_EACH {
        let target =
            format!(r#"namespace="team-{namespace}",pod="app{}-{number}""#, number / REPLICAS);
        for at in (now - 330..now + AHEAD_SECONDS).step_by(SCRAPE_SECONDS) {
            for (name, tag, value) in sidecar(mesh, number, at) {
                writeln!(text, r#"{name}{{{target},tag="{tag}"}} {value} {at}000"#)?;
            }
        }
    }
    Ok(text)
}

/// Serves each namespace's history at `/NUMBER`, once.
fn serve(mesh: Mesh) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (address, now) = (listener.local_addr()?, SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    std::thread::spawn(move || -> Result<()> {
        let mut served = vec![false; *NAMESPACES];
        for stream in listener.incoming() {
            let mut stream = stream?;
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head.first().and_then(|line| line.split(['/', ' ']).nth(2));
            let namespace: usize = path.context("a request has no path")?.parse()?;
            let is_first = !std::mem::replace(&mut served[namespace], true);
            let body = if is_first { history(mesh, namespace, now)? } else { String::new() };
            let head = "HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n\r\n";
            stream.write_all([head, &body].concat().as_bytes())?;
        }
        Ok(())
    });
    Ok(address)
}

/// CPU seconds for one pass over the rules, and the names of the pages that are firing.
fn measure(mesh: Mesh, rules: &str) -> Result<(f64, Vec<String>)> {
    let mut file = yaml::parse_all(rules)?.swap_remove(0);
    for group in file["groups"].as_array_mut().context("the rule file has no groups")? {
        group["interval"] = format!("{INTERVAL_SECONDS}s").into();
    }
    let address = serve(mesh)?;
    let target = |number| json!({"targets": [address], "labels": {"__metrics_path__": format!("/{number}"), "instance": format!("part-{number}")}});
    let targets: Vec<Value> = (0..*NAMESPACES).map(target).collect();
    let job = json!({"job_name": "proxies", "scrape_interval": "30s", "scrape_timeout": "30s", "static_configs": targets});
    let prometheus = Prometheus::start(&[job], &yaml::render(&file)?)?;
    wait::until(120, || {
        let loaded = prometheus.query("count(xdscope_build_info)")?.0.first().map(|one| one.value);
        ensure!(
            loaded == Some((*NAMESPACES * PROXIES_EACH) as f64),
            "{loaded:?} proxies are loaded"
        );
        Ok(())
    })?;

    std::thread::sleep(Duration::from_secs(INTERVAL_SECONDS * WARM_UP_PASSES));
    let before = own_metric(&prometheus, "process_cpu_seconds_total")?;
    let evaluations = || own_metric(&prometheus, "prometheus_rule_evaluations_total");
    let evaluated_before = evaluations()?;
    std::thread::sleep(Duration::from_secs(INTERVAL_SECONDS * MEASURED_PASSES));
    let spent = own_metric(&prometheus, "process_cpu_seconds_total")? - before;
    let passes = (evaluations()? - evaluated_before)
        / own_metric(&prometheus, "prometheus_rule_group_rules")?;
    ensure!(
        passes >= 0.95 * MEASURED_PASSES as f64,
        "only {passes:.1} passes ran, so the figure would be wrong; run this on a quieter machine"
    );
    ensure_no_rule_failed(&prometheus)?;
    // A group that falls behind pages late, and the figure would then leave out some of its work.
    let missed = own_metric(&prometheus, "prometheus_rule_group_iterations_missed_total")?;
    ensure!(missed == 0.0, "groups missed {missed} passes; run this on a quieter machine");
    // This is what Alertmanager is sent, which the `ALERTS` series can lag behind.
    let pages = prometheus.firing()?.into_iter().filter(Firing::is_page);
    let mut pages: Vec<String> = pages.map(|page| page.name).collect();
    pages.sort();
    Ok((spent / passes, pages))
}

fn main() -> Result<()> {
    let ours = xdscope("prometheus rules --for 10s")?;
    let outage_pages = vec!["XdscopeFleetChannelDown", "XdscopeServiceFailingTraffic"];
    let meshes = [("healthy", Mesh::Healthy, Vec::new()), ("outage", Mesh::Outage, outage_pages)];
    let arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let (picked, files): (Vec<_>, Vec<_>) =
        arguments.partition(|argument| meshes.iter().any(|(name, ..)| name == argument));
    let others = files.iter().map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    for (name, mesh, expected_pages) in meshes {
        if !picked.is_empty() && !picked.iter().any(|one| one == name) {
            continue;
        }
        // All run at once, so that whatever else the machine does falls on each alike.
        let mut results = std::thread::scope(|threads| {
            let all = [&ours].into_iter().chain(&others);
            let running: Vec<_> =
                all.map(|rules| threads.spawn(move || measure(mesh, rules))).collect();
            running.into_iter().map(|one| one.join().expect("no panic")).collect::<Result<Vec<_>>>()
        })?;
        let (seconds, pages) = results.remove(0);
        println!("{mesh:?}: {seconds:.2} s of CPU for each pass, and the pages {pages:?}");
        ensure!(pages == expected_pages, "expected the pages {expected_pages:?}");
        for (path, (theirs, pages)) in files.iter().zip(results) {
            let ratio = seconds / theirs;
            println!("  {path}: {theirs:.2} s, a ratio of {ratio:.2}, and the pages {pages:?}");
        }
    }
    Ok(())
}
