//! Live proxies whose channels work, and whose config does not.

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::install::{Watched, manifest, new_control};

use crate::report::{MISSING, Report, admin_url, eventually, launch};

fn bad_cluster() -> serde_json::Value {
    json!({"name": "bad", "type": "ORIGINAL_DST", "lb_policy": "RING_HASH", "connect_timeout": "1s"})
}

#[test]
fn a_rejected_listener_is_named_with_its_reason_until_it_is_repaired() -> Result<()> {
    let mut sidecar = launch()?;
    let mut twins = listener("twins", "OUTBOUND", tcp_proxy("PassthroughCluster"));
    twins["filter_chains"] = json!([twins["filter_chains"][0], twins["filter_chains"][0]]);
    sidecar.control.push(|mesh| put(&mut mesh.listeners, twins))?;
    let expected = ["listener_rejected fail twins", "config_rejected fail lds", "channel_up pass"];
    let report = eventually(&sidecar, &expected)?;
    assert!(report.message("listener_rejected").contains("match"), "{:#}", report.json);
    assert_eq!((report.status, report.problem()), (1, &json!("application_config")));

    let single = listener("twins", "OUTBOUND", tcp_proxy("PassthroughCluster"));
    sidecar.control.push(|mesh| put(&mut mesh.listeners, single))?;
    eventually(&sidecar, &["listener_rejected pass", "config_rejected pass"]).map(drop)
}

#[test]
fn a_rejected_cluster_is_a_warning_by_the_counters_and_a_failure_with_the_log() -> Result<()> {
    let mut sidecar = launch()?;
    sidecar.control.push(|mesh| put(&mut mesh.clusters, bad_cluster()))?;
    assert_eq!(eventually(&sidecar, &["config_rejected warn cds"])?.status, 0);

    let log = sidecar.control.folder().join("envoy.log");
    let report = Report::of(&[admin_url(&sidecar), log.display().to_string()])?;
    report.shows(&["config_rejected fail cds"])?;
    assert!(report.message("config_rejected").contains("RING_HASH"), "{:#}", report.json);
    assert_eq!(report.proxies(), 1);
    Ok(())
}

#[test]
fn with_xdscope_loaded_the_order_of_a_rejection_is_known() -> Result<()> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    let report = Report::of(&[&admin_url(&sidecar), "--strict"])?;
    assert_eq!(report.status, 0, "{:#}", report.json);
    assert_eq!(report.message("xdscope_loaded"), "loaded, and the watcher is polling");
    sidecar.control.push(|mesh| put(&mut mesh.clusters, bad_cluster()))?;
    eventually(&sidecar, &["config_rejected fail cds"])?;
    Report::of_bytes(sidecar.envoy.admin("/stats/prometheus")?)?
        .shows(&["config_rejected fail cds"])
}

#[test]
fn the_watchers_gauges_stand_in_for_the_hidden_sds_counters() -> Result<()> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    let saved_stats_show = |sidecar: &Watched, expected: &[&str]| {
        ["/stats", "/stats/prometheus"].into_iter().try_for_each(|path| {
            wait::until(60, || Report::of_bytes(sidecar.envoy.admin(path)?)?.shows(expected))
        })
    };
    saved_stats_show(&sidecar, &["channel_up pass xds-grpc sds-grpc"])?;
    let filtered =
        sidecar.envoy.admin("/config_dump")? + &sidecar.envoy.admin("/stats?filter=^server")?;
    Report::of_bytes(filtered)?.shows(&["xdscope_loaded unknown"])?;

    sidecar.control.sds.stop();
    saved_stats_show(&sidecar, &["channel_up fail sds-grpc", "control_path fail envoy_to_agent"])?;
    let stats = sidecar.envoy.admin("/stats/prometheus")?;
    let taken_apart = stats.replace("tag=\"channel=", "channel=\"");
    Report::of_bytes(taken_apart)?.shows(&["channel_up fail sds-grpc"])?;
    let no_heartbeat = stats.replace("xdscope_last_poll", "other");
    Report::of_bytes(no_heartbeat)?.shows(&["channel_up unknown sds-grpc"])
}

#[test]
fn the_rbac_fallback_in_place_of_xdscope_is_a_failure() -> Result<()> {
    let mut manifest = manifest("")?;
    for patch in manifest["spec"]["configPatches"].as_array_mut().into_iter().flatten() {
        if patch["applyTo"] == "EXTENSION_CONFIG" {
            let config = &mut patch["patch"]["value"]["typed_config"];
            let kind = if config.to_string().contains("filters.http") { "http" } else { "network" };
            *config = json!({"@type": format!("type.googleapis.com/envoy.extensions.filters.{kind}.rbac.v3.RBAC")});
            if kind == "network" {
                config["stat_prefix"] = "wasm-default-allow".into();
            }
        }
    }
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters = vec![manifest];
    let report = eventually(&control.launch()?, &["xdscope_loaded fail", "channel_up pass"])?;
    assert!(report.message("xdscope_loaded").contains("RBAC fallback"), "{:#}", report.json);
    Ok(())
}

#[test]
fn what_is_warming_is_named_with_what_it_waits_for() -> Result<()> {
    let mut sidecar = launch()?;
    let mut secured = listener("secured", "INBOUND", tcp_proxy("PassthroughCluster"));
    secured["filter_chains"][0]["transport_socket"] =
        mutual_tls("Downstream", "absent", "sds-grpc");
    sidecar.control.push(|mesh| put(&mut mesh.listeners, secured))?;
    let report = eventually(&sidecar, &["warming_seconds fail secured absent"])?;
    assert!(report.message("warming_seconds").contains("it waits for absent"), "{:#}", report.json);
    assert_eq!(report.proxy()["resources"]["listener"]["warming"], 1);
    assert_eq!(report.problem(), "application_config");

    sidecar.control.push(|mesh| put(&mut mesh.clusters, eds_cluster("starved")))?;
    let report = eventually(&sidecar, &["warming_seconds fail secured starved absent"])?;
    assert!(report.message("warming_seconds").contains("waits for its endpoints"));
    assert_eq!(report.proxy()["resources"]["cluster"]["warming"], 1);
    Ok(())
}

#[test]
fn routes_mirrors_and_tcp_proxies_to_missing_clusters_are_found_without_traffic() -> Result<()> {
    let mut sidecar = launch()?;
    let mut to_pay = route("pay", "/", MISSING);
    to_pay["metadata"] = istio_metadata("virtual-service", "pay");
    to_pay["route"]["request_mirror_policies"] = json!([{"cluster": "shadow"}]);
    sidecar.control.push(|mesh| {
        mesh.add_virtual_host(virtual_host("pay", vec![to_pay]));
        put(&mut mesh.listeners, unbound_listener("127.96.0.9", 6379, tcp_proxy("cache")));
    })?;
    let report =
        eventually(&sidecar, &[&format!("route_missing_cluster fail cache {MISSING} shadow")])?;
    assert!(report.message("route_missing_cluster").contains("VirtualService pay.shop"));
    assert_eq!((report.status, report.problem()), (1, &json!("application_config")));
    Ok(())
}

#[test]
fn a_listener_that_went_active_without_its_routes_is_a_failure() -> Result<()> {
    let mut sidecar = launch()?;
    let mut filter = http_from_rds("never");
    filter["typed_config"]["rds"]["config_source"]["initial_fetch_timeout"] = "0.1s".into();
    sidecar
        .control
        .push(|mesh| put(&mut mesh.listeners, unbound_listener("0.0.0.0", 81, filter)))?;
    eventually(&sidecar, &["route_config_missing fail never"]).map(drop)
}

#[test]
fn an_empty_cluster_and_no_inbound_service_are_warnings_that_only_strict_fails() -> Result<()> {
    let mut control = new_control(Options { tls: false, ..Options::default() })?;
    control.mesh.add_cluster("idle", &[]);
    control.mesh.clusters.remove("inbound|8080||");
    control.mesh.listeners.remove("virtualInbound");
    let sidecar = control.launch()?;
    let expected = ["cluster_lost_endpoints warn idle", "inbound_service warn 127.0.0.1"];
    let report = eventually(&sidecar, &expected)?;
    assert!(report.message("inbound_service").contains("WorkloadEntry"));
    assert_eq!(report.status, 0);
    assert_eq!(Report::of(&[&admin_url(&sidecar), "--strict"])?.status, 1);
    Ok(())
}
