//! Whether a rejection still stands, and whose fault it is.

use serde_json::json;
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Warn};

use crate::proxy::{NOW, Saved, eds_cluster};

fn rejected(type_name: &str, reason: &str) -> String {
    format!("gRPC config for type.googleapis.com/envoy.v3.{type_name} rejected: {reason}")
}

fn watched(type_name: &str, is_rejected: u8, is_known: u8) -> Saved {
    Saved::sidecar().with_stats(&[
        &format!("wasmcustom.xdscope_last_poll_timestamp_seconds: {NOW}"),
        &format!("wasmcustom.tag.type={type_name};.xdscope_config_rejected: {is_rejected}"),
        &format!(
            "wasmcustom.tag.check=config_rejected_{type_name};.xdscope_check_known: {is_known}"
        ),
    ])
}

#[test]
fn the_watchers_gauge_counts_only_while_the_watcher_knows() {
    let counted = ["cluster_manager.cds.update_rejected: 1"];
    watched("cds", 1, 1).with_stats(&counted).diagnose().has(
        &config_rejected::CHECK,
        Fail,
        &["cds"],
    );
    watched("cds", 1, 0).with_stats(&counted).diagnose().has(
        &config_rejected::CHECK,
        Warn,
        &["do not tell"],
    );
    watched("cds", 0, 0).with_stats(&counted).diagnose().has(
        &config_rejected::CHECK,
        Warn,
        &["do not tell"],
    );
}

#[test]
fn a_rejection_outlasts_a_reset_of_the_counters_by_the_watcher_or_the_log() {
    let reset = ["cluster_manager.cds.update_success: 0"];
    watched("cds", 1, 1).with_stats(&reset).diagnose().has(&config_rejected::CHECK, Fail, &["cds"]);
    watched("cds", 0, 1).with_stats(&reset).diagnose().has(&config_rejected::CHECK, Pass, &[]);
    let logged = Saved::sidecar().with_stats(&reset).with_log(16, &rejected("Cluster", "bad ring"));
    logged.diagnose().has(&config_rejected::CHECK, Fail, &["bad ring"]);
}

#[test]
fn a_route_rejection_reads_differently_while_it_stands_and_after_its_repair() {
    let mut proxy =
        Saved::sidecar().with_log(16, &rejected("RouteConfiguration", "Not supported field"));
    let report = proxy.diagnose();
    report.has(&config_rejected::CHECK, Fail, &["older routes still serve", "Not supported field"]);
    assert_eq!(report.problem, "application_config");

    // An edit that is undone leaves the table's date, and only the push shows.
    let pushed = format!("listener_manager.lds.update_time: {}", NOW * 1_000);
    let undone = proxy.clone().with_stats(&[&pushed]).diagnose();
    undone.has(&config_rejected::CHECK, Warn, &["may have been repaired"]);

    proxy.list("Routes", "dynamic_route_configs")[0]["last_updated"] =
        "2026-12-26T09:02:18Z".into();
    proxy.diagnose().is_quiet();
}

#[test]
fn with_its_counters_a_route_rejection_ends_at_that_tables_next_accepted_update() {
    let accepted_at = |millis: i64| {
        let time = format!("http.out.rds.80.update_time: {millis}");
        let stats =
            ["http.out.rds.80.update_rejected: 1", "http.out.rds.80.update_success: 1", &time];
        Saved::sidecar()
            .with_stats(&stats)
            .with_log(16, &rejected("RouteConfiguration", "duplicate domain"))
    };
    accepted_at((NOW - 4) * 1_000).diagnose().has(
        &config_rejected::CHECK,
        Fail,
        &["duplicate domain"],
    );
    accepted_at(NOW * 1_000).diagnose().is_quiet();
}

fn with_warming_cluster(stats: &[&str]) -> Saved {
    let mut proxy = Saved::sidecar().with_stats(stats).with_stats(&["server.uptime: 60"]);
    let entry = json!({"cluster": eds_cluster("hashed"), "last_updated": "2026-12-26T09:02:15Z"});
    proxy.list("Clusters", "dynamic_warming_clusters").push(entry);
    proxy
}

#[test]
fn a_rejected_cluster_that_the_dump_lists_as_warming_is_not_the_control_planes_fault() {
    let by_gauge = with_warming_cluster(&["cluster_manager.cds.update_rejected: 1"]);
    let reason = "Error adding/updating cluster(s) hashed: The table size of maglev must be prime";
    let by_log = Saved { stats: String::new(), ..by_gauge.clone() }
        .with_log(16, &rejected("Cluster", reason));
    for report in [by_gauge.diagnose(), by_log.diagnose()] {
        report.has(&config_rejected::CHECK, Fail, &["cluster hashed was rejected"]);
        assert_eq!(report.problem, "application_config");
    }
    let starved = with_warming_cluster(&["cluster_manager.warming_clusters: 1"]).diagnose();
    starved.has(&warming::CHECK, Fail, &["waits for its endpoints"]);
    assert_eq!(starved.problem, "control_plane");
}

#[test]
fn an_error_that_quotes_the_whole_resource_is_cut_to_its_name_and_cause() {
    let quoted = "  lb_policy: RING_HASH\n".repeat(90);
    let details = format!(
        "goo.gle/debugonly  \nname: \"big\"\n{quoted}: Proto constraint validation failed (too large)"
    );
    let mut proxy = Saved::sidecar().with_stats(&["cluster_manager.cds.update_rejected: 1"]);
    proxy = proxy.with_log(16, &rejected("Cluster", &details));
    proxy
        .list("Listeners", "dynamic_listeners")
        .push(json!({"name": "big", "error_state": {"details": details}}));
    let report = proxy.diagnose();
    report.has(&config_rejected::CHECK, Fail, &["cds: the latest update was rejected: big: Proto"]);
    report.has(&listener_rejected::CHECK, Fail, &["too large"]).never_says(&["goo.gle"]);
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_and_a_broken_stream_is_not() {
    let failed =
        ["listener_manager.lds.update_failure: 1", "listener_manager.lds.update_success: 0"];
    let mut proxy = Saved::sidecar().with_stats(&failed);
    proxy.diagnose().has(&config_rejected::CHECK, Pass, &[]);
    let sources = &mut proxy.dump["configs"][0]["bootstrap"]["dynamic_resources"];
    sources["lds_config"] = json!({"path_config_source": {"path": "/etc/lds.yaml"}});
    proxy.diagnose().has(&config_rejected::CHECK, Fail, &["could not be parsed"]);
}
