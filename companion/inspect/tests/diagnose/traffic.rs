//! xdscope's own counts of failed traffic.

use serde_json::json;
use xdscope_inspect::diagnose::checks::failures_total::CHECK;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Unknown, Warn};

use crate::proxy::{PAY, Saved};

/// A sidecar that has failed `failed` of `total` requests to `cluster`.
fn counted(cluster: &str, reason: &str, failed: u64, total: u64) -> Saved {
    let labels = format!("wasmcustom.tag.direction=outbound,cluster_name={cluster}");
    Saved::sidecar().with_stats(&[
        "wasmcustom.xdscope_successes_counted: 1",
        &format!("{labels},reason={reason};.xdscope_failures_total: {failed}"),
        &format!("{labels},outcome=upstream_failure;.xdscope_requests_total: {failed}"),
        &format!("{labels},outcome=routed;.xdscope_requests_total: {}", total - failed),
    ])
}

#[test]
fn traffic_that_fails_between_the_samples_fails_however_well_it_went_before() {
    let first = counted(PAY, "tls", 0, 1_000_000);
    let report = counted(PAY, "tls", 8, 1_000_010).diagnose_since(&first);
    report.has(&CHECK, Fail, &[PAY, "8 of 10", "reason tls"]);
    assert!(report.conclusion().contains("Traffic is failing"), "{}", report.conclusion());
}

#[test]
fn one_failure_between_the_samples_fails_only_after_others() {
    let report = counted(PAY, "timeout", 21, 21).diagnose_since(&counted(PAY, "timeout", 20, 20));
    report.has(&CHECK, Fail, &["21 of 21"]);
    counted(PAY, "timeout", 1, 1).diagnose_since(&counted(PAY, "timeout", 0, 0)).is_quiet();
}

#[test]
fn old_failures_denials_and_one_in_a_thousand_are_quiet() {
    counted(PAY, "reset", 500, 520).diagnose_since(&counted(PAY, "reset", 500, 500)).is_quiet();
    counted(PAY, "reset", 9, 9_000).diagnose_since(&counted(PAY, "reset", 4, 4_000)).is_quiet();
    for reason in ["denied_rbac", "rate_limited", "bad_request"] {
        counted(PAY, reason, 90, 90).diagnose_since(&counted(PAY, reason, 10, 10)).is_quiet();
    }
}

#[test]
fn failures_with_no_later_traffic_or_in_saved_stats_only_warn() {
    let proxy = counted(PAY, "connect_failed", 50, 50);
    proxy.diagnose_since(&proxy).has(&CHECK, Warn, &["nothing shows a recovery"]);
    proxy.diagnose().has(&CHECK, Warn, &["one sample cannot tell"]);
}

#[test]
fn failures_that_nothing_dates_are_unknown_and_the_log_settles_them() {
    let mut proxy = counted(PAY, "reset", 50, 500);
    proxy.diagnose_since(&proxy).has(&CHECK, Unknown, &["perhaps long ago"]);
    proxy.log =
        crate::access_logs::sample("02:15", &format!("reason=reset count=50 cluster={PAY}"));
    proxy.diagnose_since(&proxy).has(&CHECK, Warn, &["lately"]);
    proxy.log = proxy.log.replace("T09:", "T07:");
    proxy.diagnose_since(&proxy).is_quiet();
    proxy.diagnose().is_quiet();
}

#[test]
fn the_hosts_counters_speak_while_the_filter_holds_its_counts_back() {
    let first = counted(PAY, "connect_failed", 50, 500);
    let later = |old: &str, new: &str| {
        assert!(first.clusters.contains(old));
        Saved { clusters: first.clusters.replace(old, new), ..first.clone() }.diagnose_since(&first)
    };
    later("rq_success::200", "rq_success::204").has(&CHECK, Pass, &["is over"]);
    later("cx_connect_fail::4", "cx_connect_fail::8").has(&CHECK, Fail, &["only errors"]);
}

#[test]
fn prometheuss_format_is_read_with_its_labels_packed_or_apart() {
    for labels in [
        r#"tag="direction=inbound,cluster_name=a%2Cb,reason=reset""#,
        r#"direction="inbound",cluster_name="a%2Cb",reason="reset""#,
    ] {
        let proxy =
            Saved { stats: format!("xdscope_failures_total{{{labels}}} 40\n"), ..Saved::default() };
        proxy.diagnose().has(&CHECK, Warn, &["traffic to a,b: 40 of 40"]);
    }
}

#[test]
fn what_a_client_chooses_only_warns_unless_the_routes_are_gone() {
    let scanned =
        |cluster, reason| (counted(cluster, reason, 10, 10), counted(cluster, reason, 90, 90));
    let (first, later) = scanned("PassthroughCluster", "connect_failed");
    later.diagnose_since(&first).has(&CHECK, Warn, &[]);
    let (first, mut later) = scanned("", "no_route");
    later.diagnose_since(&first).has(&CHECK, Warn, &["no_route"]);
    later.list("Routes", "dynamic_route_configs")[0]["route_config"]["virtual_hosts"] = json!([]);
    later.diagnose_since(&first).has(&CHECK, Fail, &["no_route"]);
}

#[test]
fn where_successes_are_not_counted_the_hosts_counters_give_the_share() {
    let sample = |failed, served: u64| {
        let mut proxy = counted(PAY, "reset", failed, failed)
            .with_stats(&["wasmcustom.xdscope_successes_counted: 0"]);
        proxy.clusters =
            proxy.clusters.replace("rq_success::200", &format!("rq_success::{served}"));
        proxy
    };
    sample(15, 5_200).diagnose_since(&sample(10, 200)).is_quiet();
    sample(15, 205).diagnose_since(&sample(10, 200)).has(&CHECK, Fail, &["5 of 10"]);
}

#[test]
fn a_sample_gives_a_failure_on_a_passthrough_cluster_its_hosts_name() {
    let first = counted("PassthroughCluster", "connect_failed", 10, 10);
    let mut later = counted("PassthroughCluster", "connect_failed", 90, 90);
    later.log = crate::access_logs::sample(
        "02:15",
        "reason=connect_failed count=80 direction=outbound host=api.example.com cluster=PassthroughCluster",
    );
    later.diagnose_since(&first).has(&CHECK, Warn, &["the log shows api.example.com"]);
}
