//! `diagnose` and `trace` on a 100 MB dump, against `jq length` on the same file, and `diff`
//! on two such dumps, against tracing both.

use std::fs::File;
use std::io::{BufWriter, Seek as _, Write as _};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use nix::libc;
use serde_json::{Value, json};
use xdscope_sandbox::resources::*;
use xdscope_scenarios::command::command;

const DUMP_BYTES: u64 = 100_000_000;

/// What Istio sends for one service.
fn entries(index: usize) -> [Value; 3] {
    let service = format!("service-{index}");
    let name = cluster_name(80, "", &service);
    let mut cluster = eds_cluster(&name);
    cluster["metadata"] = istio_metadata("destination-rule", &service);
    cluster["transport_socket_matches"] = json!([
        {"name": "tlsMode-istio", "transport_socket": mutual_tls("Upstream", "default", "sds-grpc")},
    ]);
    let ip = std::net::Ipv4Addr::from(0x0a00_0000 + index as u32).to_string();
    let table_name = format!("{service}.shop.svc.cluster.local:80");
    let listener = unbound_listener(&ip, 80, http_from_rds(&table_name));
    let host = virtual_host(&service, vec![route("default", "/", &name)]);
    let at = "2026-01-31T09:00:00.000Z";
    [
        json!({"cluster": cluster, "last_updated": at}),
        json!({"name": listener["name"], "active_state": {"listener": listener, "last_updated": at}}),
        json!({"route_config": {"name": table_name, "virtual_hosts": [host]}, "last_updated": at}),
    ]
}

/// Entry by entry: a child's peak memory starts at its parent's.
fn write_dump(path: &Path, render: impl Fn(&Value) -> String) -> Result<u64> {
    let service_bytes: usize = entries(10_000).iter().map(|entry| render(entry).len()).sum();
    let mut file = BufWriter::new(File::create(path)?);
    let sections = [
        ("Clusters", "dynamic_active_clusters"),
        ("Listeners", "dynamic_listeners"),
        ("Routes", "dynamic_route_configs"),
    ];
    for (kind, (section, list)) in sections.into_iter().enumerate() {
        let opening = if kind == 0 { r#"{"configs":["# } else { "," };
        write!(file, r#"{opening}{{"@type":"envoy.admin.v3.{section}ConfigDump","{list}":["#)?;
        for index in 0..DUMP_BYTES as usize / service_bytes {
            write!(file, "{}{}", if index == 0 { "" } else { "," }, render(&entries(index)[kind]))?;
        }
        write!(file, "]}}")?;
    }
    write!(file, "]}}")?;
    Ok(file.stream_position()?)
}

/// The same entry with every object's keys in the opposite order, so that no text is equal.
fn reordered(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(reordered).collect(),
        Value::Object(members) => {
            members.iter().rev().map(|(key, member)| (key.clone(), reordered(member))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// The same entry with another timeout, if it is a cluster's.
fn edited(entry: &Value) -> Value {
    let mut entry = entry.clone();
    if let Some(cluster) = entry.get_mut("cluster") {
        cluster["connect_timeout"] = "77s".into();
    }
    entry
}

/// CPU seconds and peak resident bytes of a command that must succeed.
fn cost(command: &mut Command) -> Result<(f64, f64)> {
    cost_of_exit(command, 0)
}

fn cost_of_exit(command: &mut Command, code: i32) -> Result<(f64, f64)> {
    let spawned = command.stdout(Stdio::null()).spawn();
    let id = spawned.with_context(|| format!("cannot run {command:?}"))?.id().cast_signed();
    let mut status = 0;
    // SAFETY: all zeros is a valid rusage, and wait4 writes only to the two places given.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(id, &mut status, 0, &mut usage), usage)
    };
    let has_code = libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == code;
    ensure!(reaped == id && has_code, "{command:?} did not exit {code}");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1_024.0 };
    Ok((seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as f64 * unit))
}

type Render = fn(&Value) -> String;
type Alter = fn(&Value) -> Value;

const LAYOUTS: [(&str, Render); 2] =
    [("indented", |entry| format!("{entry:#}")), ("one line", Value::to_string)];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    read_one(folder.path())?;
    println!();
    compare_two(folder.path())
}

/// Tracing both takes the sum of the two times, and of the two peaks.
fn compare_two(folder: &Path) -> Result<()> {
    let [a, b] = ["a.json", "b.json"].map(|name| folder.join(name));
    let trace = |dump| cost(command("trace").arg(dump).arg("http://service-777/"));
    let variants: [(&str, Alter, i32); 2] =
        [("every key moved", reordered, 0), ("every cluster edited", edited, 1)];
    println!(
        "| Dumps | B | `diff` CPU s | Against tracing both | Peak MB | Against tracing both |"
    );
    println!("|---|---|---:|---:|---:|---:|");
    for (layout, render) in LAYOUTS {
        let size = write_dump(&a, render)? as f64;
        for (variant, alter, code) in variants {
            write_dump(&b, |entry| render(&alter(entry)))?;
            let traces = [trace(&a)?, trace(&b)?];
            let (cpu, peak) = cost_of_exit(command("diff").args([&a, &b]), code)?;
            println!(
                "| {:.0} MB, {layout} | {variant} | {cpu:.2} | {:.2} | {:.0} | {:.2} |",
                size / 1e6,
                cpu / (traces[0].0 + traces[1].0),
                peak / 1e6,
                peak / (traces[0].1 + traces[1].1)
            );
        }
    }
    Ok(())
}

fn read_one(folder: &Path) -> Result<()> {
    let dump = folder.join("dump.json");
    println!("| Dump | Command | CPU s | Against jq | Peak MB | Against the file |");
    println!("|---|---|---:|---:|---:|---:|");
    for (layout, render) in LAYOUTS {
        let size = write_dump(&dump, render)? as f64;
        let jq = cost(Command::new("jq").arg("length").arg(&dump))?;
        let diagnose = cost(command("diagnose").arg(&dump))?;
        let trace = cost(command("trace").arg(&dump).arg("http://service-777/"))?;
        for (name, (cpu, peak)) in [("jq length", jq), ("diagnose", diagnose), ("trace", trace)] {
            println!(
                "| {:.0} MB, {layout} | `{name}` | {cpu:.2} | {:.2} | {:.0} | {:.2} |",
                size / 1e6,
                cpu / jq.0,
                peak / 1e6,
                peak / size
            );
        }
    }
    Ok(())
}
