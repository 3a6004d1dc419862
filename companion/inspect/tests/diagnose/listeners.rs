//! Listeners that are gone or going, and the extensions and secrets that they need.

use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Warn};

use crate::proxy::{Saved, eds_cluster, typed};

#[test]
fn a_drain_is_a_warning_only_while_tcp_connections_are_open() {
    let with = |draining: u32, host: &str| {
        let stat = format!("listener_manager.total_filter_chains_draining: {draining}");
        Saved::sidecar()
            .with_cluster(eds_cluster("broker"), &[host])
            .with_stats(&[&stat])
            .diagnose()
    };
    let tcp = "cx_active::8 cx_total::8 rq_active::8 rq_total::8";
    with(1, tcp).has(&listener_draining::CHECK, Warn, &["8 to broker"]);
    with(0, tcp).is_quiet();
    with(1, "cx_active::8 rq_active::1 rq_total::90 rq_success::89").is_quiet();
}

#[test]
fn a_gateway_with_no_listener_is_a_warning_and_one_that_lost_its_last_a_failure() {
    let mut gateway = Saved::sidecar();
    gateway.dump = gateway.dump.to_string().replace("sidecar~", "router~").parse().unwrap();
    gateway.diagnose().has(&gateway_listeners::CHECK, Pass, &[]);
    gateway.list("Listeners", "dynamic_listeners").clear();
    let after = |removed| gateway.clone().with_stats(&[removed]).diagnose();
    after("listener_manager.listener_removed: 0").has(
        &gateway_listeners::CHECK,
        Warn,
        &["selector"],
    );
    after("listener_manager.listener_removed: 1").has(&gateway_listeners::CHECK, Fail, &["lost"]);
}

#[test]
fn a_plugin_that_failed_closed_is_named_and_one_that_failed_open_is_not() {
    let with = |settings: Value| {
        let mut filter = typed("extensions.filters.http.rbac.v3.RBAC", settings);
        filter["name"] = "extensions.istio.io/wasmplugin/shop.waf".into();
        let mut proxy = Saved::sidecar();
        let section = json!({"@type": "envoy.admin.v3.EcdsConfigDump", "ecds_filters": [{"ecds_filter": filter}]});
        proxy.dump["configs"].as_array_mut().unwrap().push(section);
        proxy.diagnose()
    };
    with(json!({"rules": {}})).has(&extension_refusing::CHECK, Fail, &["WasmPlugin waf.shop"]);
    with(json!({"rules_stat_prefix": "wasm-default-allow"})).is_quiet();
}

#[test]
fn a_log_that_ends_with_the_sds_server_unreachable_fails_and_an_old_spell_does_not() {
    let lost = "StreamSecrets gRPC config stream to sds-grpc closed since 52s ago: 14, upstream connect \
                error or disconnect/reset before headers. reset reason: remote connection failure";
    let mut proxy = Saved::default().with_log(10, lost);
    proxy.diagnose().has(&sds_unreachable::CHECK, Fail, &["nothing answers"]);
    proxy.log += "2026-12-26T09:30:00.000000Z\twarning\tenvoy main\tsomething else\n";
    proxy.diagnose().has(&sds_unreachable::CHECK, Pass, &[]);
}

#[test]
fn a_secrets_own_counters_name_it_as_rejected_also_when_unused_ones_are_left_out() {
    let with = |more: &str| {
        let stats = ["sds.api.update_attempt: 3", "sds.api.update_rejected: 1", more];
        Saved::sidecar().with_secret(json!({"name": "api"})).with_stats(&stats).diagnose()
    };
    with("sds.other.update_success: 1").has(&secret_rejected::CHECK, Fail, &["api was rejected"]);
    with("sds.api.update_success: 1").never_says(&["api was rejected"]);
}
