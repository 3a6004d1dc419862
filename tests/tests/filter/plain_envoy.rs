//! `bootstrap`, `serve`, `extension` and func-e, with an Envoy outside Istio.

use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::http::{self, Connection};
use xdscope_sandbox::process::{Process, free_port};
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::{command, repository, xdscope_yaml};
use xdscope_scenarios::expect::{Expect as _, check};
use xdscope_scenarios::plain::{self, Serve};

fn served_over(listen: &str, bootstrap_flags: &str) -> Result<()> {
    let folder = tempfile::tempdir_in("/tmp")?;
    let settings = folder.path().join("settings.yaml");
    std::fs::write(&settings, "poll_interval: 1s\n")?;
    let listen = listen.replace("FOLDER", &folder.path().to_string_lossy());
    let serve = Serve::start(folder.path(), &format!("--config settings.yaml --listen {listen}"))?;
    let (envoy, _folder) =
        plain::start(&plain::bootstrap(&format!("--server {} {bootstrap_flags}", serve.address))?)?;
    serve.expect_output("ACK node=\"envoy\" type=Extension")?;
    envoy.expect(
        40,
        &["route_missing_cluster{cluster_name=absent} = 1", "route_info{route=hello} = 1"],
    )?;
    assert_eq!(Connection::open(envoy.listener_address("example")?)?.get("any", "/")?, 200);
    envoy.expect(
        20,
        &["requests_total{listener=example,route=hello,outcome=direct_response} = 1"],
    )?;

    std::fs::write(&settings, "poll_interval: soon\n")?;
    serve.expect_output(
        "Keeping the last good settings: settings.yaml: poll_interval cannot be \"soon\"",
    )?;
    envoy.expect_throughout(2, &["settings_valid = 1", "route_info > 0"])?;
    std::fs::write(&settings, "poll_interval: 1s\ninventory: off\n")?;
    envoy.expect(20, &["route_info = 0"])?;

    if !bootstrap_flags.contains("--ecds") {
        envoy.expect(10, &["channel_up{channel=xds-grpc} = 1"])?;
        drop(serve);
        envoy.expect(
            15,
            &["channel_up{channel=xds-grpc} = 0", "channel_socket_up{channel=xds-grpc} = 0"],
        )?;
    }
    Ok(())
}

#[test]
fn serve_pushes_over_delta_ads_on_tcp() -> Result<()> {
    served_over("127.0.0.1:0", "")
}

#[test]
fn serve_pushes_over_state_of_the_world_ads_on_a_unix_socket() -> Result<()> {
    served_over("unix:FOLDER/xds", "--state-of-the-world")
}

#[test]
fn serve_pushes_over_delta_ecds_on_a_unix_socket() -> Result<()> {
    served_over("unix:FOLDER/xds", "--ecds")
}

#[test]
fn serve_pushes_over_state_of_the_world_ecds_on_tcp() -> Result<()> {
    served_over("127.0.0.1:0", "--ecds --state-of-the-world")
}

#[test]
fn serve_prints_a_nack_with_its_reason() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let serve = Serve::start(folder.path(), "--listen 0 --module-file /nowhere/xdscope.wasm")?;
    let (envoy, _folder) =
        plain::start(&plain::bootstrap(&format!("--server {}", serve.address))?)?;
    serve.expect_output("NACK node=\"envoy\" type=Extension")?;
    serve.expect_output("/nowhere/xdscope.wasm")?;
    assert_eq!(Connection::open(envoy.listener_address("example")?)?.get("any", "/")?, 200);
    Ok(())
}

#[test]
fn a_file_of_clusters_that_cannot_be_parsed_is_a_rejection_until_it_is_mended() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("clusters.yaml");
    let write = |text: &str| xdscope_console::output::write_file(&file, text.as_bytes());
    write("resources: []")?;
    let mut bootstrap = plain::bootstrap("--module-file xdscope.wasm --poll-interval 1s")?;
    bootstrap["dynamic_resources"] = json!({"cds_config": {"path_config_source": {"path": file}}});
    let (envoy, _folder) = plain::start(&bootstrap)?;
    envoy.expect(40, &["config_rejected{type=cds} = 0"])?;
    write("resources: [")?;
    envoy.expect(20, &["config_rejected{type=cds} = 1"])?;
    write("resources: []")?;
    envoy.expect(20, &["config_rejected{type=cds} = 0"]).map(drop)
}

/// What Envoy holds after loading the three resources from files in this format.
fn loaded_from(format: &str, suffix: &str) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    let flags = "--module-file xdscope.wasm --inventory a,b;\"c --max-series 7";
    let rendered = command(&format!("extension -o {format} {flags}")).output()?.stdout;
    let file = folder.path().join(format!("extension.{suffix}"));
    let mut bootstrap = plain::bootstrap("")?;
    let mut loaded = Vec::new();
    // A file subscription takes one resource, so each is given to an Envoy of its own.
    for (index, role) in ["watcher", "http", "tcp"].into_iter().enumerate() {
        std::fs::write(&file, only_resource(&rendered, format, index)?)?;
        let layer = if role == "http" { "http" } else { "network" };
        let reference = json!({"name": format!("xdscope-{role}"), "config_discovery": {
            "config_source": {"path_config_source": {"path": file}},
            "type_urls": [format!("type.googleapis.com/envoy.extensions.filters.{layer}.wasm.v3.Wasm")],
        }});
        let mut listener =
            plain::bootstrap("--traffic off")?["static_resources"]["listeners"][1].take();
        let filters = &mut listener["filter_chains"][0]["filters"];
        let filters =
            if role == "http" { &mut filters[0]["typed_config"]["http_filters"] } else { filters };
        filters.as_array_mut().unwrap().insert(0, reference);
        bootstrap["static_resources"]["listeners"] = json!([listener]);
        let (envoy, _folder) = plain::start(&bootstrap)?;
        let mut dump = envoy.admin_json("/config_dump?resource=ecds_filters")?;
        dump.sort_all_objects();
        assert!(
            dump.to_string().contains(if index == 0 { "max_series" } else { "inline_bytes" }),
            "{dump}"
        );
        loaded.push(dump["configs"][0]["ecds_filter"].to_string());
    }
    Ok(loaded)
}

fn only_resource(response: &[u8], format: &str, index: usize) -> Result<Vec<u8>> {
    if format == "proto" {
        use prost::Message as _;
        use xdscope_xds::api::envoy::service::discovery::v3::DiscoveryResponse;
        let mut response = DiscoveryResponse::decode(response)?;
        response.resources = vec![response.resources.swap_remove(index)];
        return Ok(response.encode_to_vec());
    }
    // Cut as text, so that it is Envoy that parses the YAML.
    let text = std::str::from_utf8(response)?;
    let item = regex::Regex::new(r"(?m)^ *- .@type.")?;
    let starts: Vec<usize> =
        item.find_iter(text).map(|found| found.start()).chain([text.len()]).collect();
    Ok([&text[..starts[0]], &text[starts[index]..starts[index + 1]]].concat().into_bytes())
}

#[test]
fn envoy_reads_the_yaml_and_the_protobuf_as_the_same_extension() -> Result<()> {
    assert_eq!(loaded_from("yaml", "yaml")?, loaded_from("proto", "pb")?);
    let as_json: Value = serde_json::from_slice(&command("extension -o json").output()?.stdout)?;
    assert_eq!(as_json, xdscope_yaml("extension -o yaml")?);
    Ok(())
}

#[test]
fn the_committed_example_runs_under_func_e() -> Result<()> {
    let func_e = std::env::var("FUNC_E").context("set FUNC_E, or run `make test`")?;
    let folder = tempfile::tempdir()?;
    let (admin, port) = (free_port()?, free_port()?);
    let example = std::fs::read_to_string(repository().join("examples/envoy.yaml"))?;
    let example = example.replace("port_value: 9901", &format!("port_value: {}", admin.port()));
    std::fs::write(
        folder.path().join("envoy.yaml"),
        example.replace("port_value: 10000", &format!("port_value: {}", port.port())),
    )?;
    std::fs::create_dir(folder.path().join("build"))?;
    assert!(
        command("module -o build/xdscope.wasm")
            .current_dir(folder.path())
            .output()?
            .status
            .success()
    );

    let mut run = Command::new(func_e);
    run.current_dir(folder.path())
        .env("FUNC_E_HOME", folder.path())
        .env("ENVOY_PATH", std::env::var("ENVOY")?);
    run.args(["run", "-c", "envoy.yaml", "--concurrency", "2", "--disable-hot-restart"]);
    let envoy = Envoy { process: Process::start(&mut run, &folder.path().join("log"))?, admin };
    let status = wait::until(60, || Connection::open(port)?.get("any", "/broken"))
        .with_context(|| envoy.process.log())?;
    assert_eq!(status, 503);
    wait::until(30, || {
        let text = http::get(&format!("http://{admin}/stats/prometheus"))?;
        anyhow::ensure!(!text.contains("tag=\""), "labels are still packed");
        check(
            &Scrape::parse(&text),
            &["requests_total{listener=example,route=broken,outcome=no_cluster} = 1"],
        )
    })
}
