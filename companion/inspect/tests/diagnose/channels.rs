//! Why a control channel fails, in words that fit the control plane.

use serde_json::json;
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Unknown, Warn};

use crate::proxy::Saved;

const ISTIOS_WORDS: [&str; 3] = ["istio", "pilot-agent", "sds-grpc"];

/// A plain Envoy's log alone.
fn log_of(messages: &[&str]) -> Saved {
    let line =
        |message| format!("[2026-12-26 09:18:38.534][7][warning][config] [a.cc:1] {message}\n");
    Saved { log: messages.iter().map(line).collect(), ..Saved::default() }
}

fn closed(reason: &str) -> Saved {
    log_of(&[&format!("StreamAggregatedResources gRPC config stream to ads closed: 14, {reason}")])
}

#[test]
fn a_failed_handshake_is_not_called_a_server_that_is_down() {
    let proxy = Saved::named("xds-tls");
    let report = proxy.diagnose();
    report.has(&control_path::CHECK, Fail, &["18000 is reached", "trusted CA"]);
    report.never_says(&["nothing answers"]).never_says(&ISTIOS_WORDS);
    let wrong_name = [
        "cluster.xds_cluster.ssl.fail_verify_error: 0",
        "cluster.xds_cluster.ssl.fail_verify_san: 6",
    ];
    proxy.clone().with_stats(&wrong_name).diagnose().has(
        &channel_socket_up::CHECK,
        Fail,
        &["another name"],
    );
    Saved { stats: String::new(), ..proxy }.diagnose().has(
        &control_path::CHECK,
        Fail,
        &["or the handshake"],
    );
}

#[test]
fn handshakes_that_failed_earlier_do_not_explain_a_server_that_is_down_now() {
    let first = Saved::named("xds-tls");
    let refused = |count: u32| {
        first
            .clone()
            .with_stats(&[&format!("cluster.xds_cluster.upstream_cx_connect_fail: {count}")])
    };
    refused(8).diagnose_since(&first).has(&control_path::CHECK, Fail, &["nothing answers"]);
    refused(60).diagnose().has(&control_path::CHECK, Fail, &["nothing answers"]);
}

#[test]
fn a_name_that_does_not_resolve_is_told_from_the_stats_alone() {
    let report = Saved { log: String::new(), ..Saved::named("xds-dns") }.diagnose();
    report.has(&control_path::CHECK, Fail, &["svc.cluster.local does not resolve", "getent"]);
    report.never_says(&["nothing answers"]);
}

#[test]
fn a_log_alone_tells_the_three_failures_apart_and_names_its_own_cluster() {
    let reset =
        "upstream connect error or disconnect/reset before headers. transport failure reason:";
    for (reason, words) in [
        (format!("{reset} delayed connect error: Connection refused"), "nothing answers at ads"),
        (
            format!("{reset} TLS_error:|268435581:SSL routines:CERTIFICATE_VERIFY_FAILED"),
            "TLS handshake",
        ),
        ("no healthy upstream".to_owned(), "does not resolve"),
    ] {
        closed(&reason)
            .diagnose()
            .has(&control_path::CHECK, Fail, &[words])
            .never_says(&ISTIOS_WORDS);
    }
}

#[test]
fn ciliums_proxy_gets_no_word_of_istio() {
    let report = Saved::named("cilium").diagnose();
    report.has(&control_path::CHECK, Fail, &["nothing answers at", "xds.sock"]);
    report.has(&proxy_info::CHECK, Pass, &["node host~"]).never_says(&ISTIOS_WORDS);
}

#[test]
fn a_first_config_that_timed_out_fails_until_the_log_shows_it_come() {
    let timeout = "gRPC config: initial fetch timed out for type.googleapis.com/v3.Listener";
    let started = "all dependencies initialized. starting workers";
    log_of(&[timeout]).diagnose().has(&channel_up::CHECK, Warn, &["listeners timed out"]);
    log_of(&[timeout, started]).diagnose().has(&channel_up::CHECK, Fail, &["never came"]);
    log_of(&[timeout, started, "lds: add/update listener 'http'"]).diagnose().is_quiet();
}

#[test]
fn a_proxy_that_is_not_ready_is_blamed_on_what_failed_first() {
    let report = Saved::named("first-listeners-rejected").diagnose();
    report.has(&server_live::CHECK, Fail, &["invalid local jwks"]);
    assert_eq!(report.problem, "application_config");
}

#[test]
fn a_secret_that_sds_fails_to_make_is_named_until_it_is_sent() {
    let failure = "resource:file-cert:/a.crt failed to generate secret for proxy from file: open /a.crt: no such file";
    let proxy = Saved::default().with_log(15, failure);
    proxy.diagnose().has(&warming::CHECK, Warn, &["file-cert:/a.crt", "no such file"]);
    proxy
        .with_log(16, "read certificate from file\tresource=file-cert:/a.crt")
        .diagnose()
        .is_quiet();
}

#[test]
fn counters_that_were_reset_do_not_blame_the_control_plane() {
    let mut proxy = Saved::sidecar().with_stats(&[
        "cluster_manager.cds.update_success: 0",
        "listener_manager.lds.update_success: 0",
        "cluster.xds-grpc;.upstream_rq_total: 0",
        "cluster.xds-grpc;.upstream_rq_completed: 0",
    ]);
    proxy.diagnose().is_quiet().has(&config_rejected::CHECK, Unknown, &["cds", "reset"]);
    proxy = proxy
        .with_stats(&["cluster_manager.cds.update_time: 0", "listener_manager.lds.update_time: 0"]);
    proxy.diagnose().has(&channel_up::CHECK, Fail, &["no update has ever come"]);
}

#[test]
fn a_log_alone_shows_a_route_table_that_did_not_come_in_time() {
    let timeout =
        "gRPC config: initial fetch timed out for type.googleapis.com/v3.RouteConfiguration";
    log_of(&[timeout]).diagnose().has(&warming::CHECK, Warn, &["route table timed out"]);
    Saved::sidecar().with_log(16, timeout).diagnose().is_quiet();
}

#[test]
fn ads_over_googles_client_is_judged_by_envoys_own_gauge() {
    let mut proxy = Saved::sidecar();
    let ads = &mut proxy.dump["configs"][0]["bootstrap"]["dynamic_resources"]["ads_config"];
    ads["grpc_services"] =
        json!([{"google_grpc": {"target_uri": "istiod:15010", "stat_prefix": "ads"}}]);
    let connected = |state| proxy.clone().with_stats(&[state]).diagnose();
    connected("control_plane.connected_state: 1").is_quiet().has(&channel_up::CHECK, Pass, &[]);
    connected("control_plane.connected_state: 0").has(&channel_up::CHECK, Fail, &["google_grpc"]);
}
