//! Clusters whose hosts are absent, unhealthy, dead or at a limit.

use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Unknown, Warn};

use crate::proxy::{PAY, Saved, eds_cluster, from_virtual_service, route, tcp_listener};

const CART: &str = "outbound|80||cart.shop.svc.cluster.local";
const WORKING: &str = "cx_active::1 cx_total::1 rq_total::50 rq_success::50";
const REFUSING: &str = "cx_connect_fail::46 cx_total::46 rq_error::46";
const UNHEALTHY: &str = "health_flags::/failed_active_hc";

fn cart(hosts: &[&str]) -> Saved {
    Saved::sidecar()
        .with_cluster(eds_cluster(CART), hosts)
        .with_routes("cart", json!([route("/", CART)]))
}

#[test]
fn a_healthy_host_whose_connections_all_fail_is_named_and_its_siblings_are_not() {
    let report = cart(&[WORKING, REFUSING]).diagnose();
    report
        .has(&endpoint_failing::CHECK, Warn, &["10.0.0.2:80", CART, "all 46"])
        .never_says(&["10.0.0.1"]);
    cart(&[REFUSING]).diagnose().has(&endpoint_failing::CHECK, Fail, &[CART]);
    let died_later = "cx_connect_fail::46 cx_total::48 rq_total::200 rq_success::200 rq_error::46";
    cart(&[died_later]).diagnose().has(&endpoint_failing::CHECK, Warn, &["46 of 48"]);
    let resets = "cx_total::20 rq_total::20 rq_error::20";
    cart(&[resets]).diagnose().has(&endpoint_failing::CHECK, Warn, &["all 20 requests"]);
}

#[test]
fn a_host_that_refused_connections_as_it_started_or_is_marked_unhealthy_is_no_finding() {
    Saved::sidecar().diagnose().is_quiet();
    cart(&["cx_connect_fail::4 cx_total::5 rq_total::200 rq_success::200 rq_error::4"])
        .diagnose()
        .is_quiet();
    let ejected = format!("{REFUSING} health_flags::/failed_outlier_check");
    let report = cart(&[WORKING, &ejected]).diagnose();
    report.is_quiet().has(
        &cluster_lost_endpoints::CHECK,
        Pass,
        &["outlier detection", "10.0.0.2:80"],
    );
    cart(&[&ejected]).diagnose().never_says(&["endpointslices"]);
}

#[test]
fn a_live_host_fails_only_while_its_failures_rise() {
    let (first, later) =
        (cart(&[REFUSING]), cart(&["cx_connect_fail::50 cx_total::50 rq_error::50"]));
    later.diagnose_since(&first).has(&endpoint_failing::CHECK, Fail, &["all 4 connections"]);
    first.diagnose_since(&first).has(&endpoint_failing::CHECK, Warn, &[]);
    let recovered =
        cart(&["cx_connect_fail::46 cx_total::47 rq_error::46 rq_total::3 rq_success::3"]);
    recovered.diagnose_since(&first).is_quiet();
}

fn balanced(config: Value, hosts: &[&str]) -> Saved {
    Saved::sidecar()
        .with_cluster(json!({"name": CART, "type": "EDS", "common_lb_config": config}), hosts)
}

#[test]
fn panic_mode_is_found_from_the_config_or_the_stats_and_is_unknown_with_neither() {
    let proxy = Saved::named("panic-mode");
    let words = ["inventory is in panic mode", "1 of its 4"];
    proxy.diagnose().has(&cluster_panic::CHECK, Warn, &words);
    let stats = Saved { stats: proxy.stats, ..Saved::default() };
    stats.diagnose().has(&cluster_panic::CHECK, Warn, &words);
    let clusters = Saved { clusters: proxy.clusters, ..Saved::default() };
    clusters.diagnose().has(&cluster_panic::CHECK, Unknown, &["threshold was not seen"]);
}

#[test]
fn panic_mode_follows_the_clusters_own_threshold_and_priorities() {
    let (one_of_three, two_of_three) =
        ([WORKING, UNHEALTHY, UNHEALTHY], [WORKING, WORKING, UNHEALTHY]);
    let strict = json!({"healthy_panic_threshold": {"value": 70}});
    balanced(strict, &two_of_three).diagnose().has(&cluster_panic::CHECK, Warn, &["70%"]);
    let failing = json!({"zone_aware_lb_config": {"fail_traffic_on_panic": true}});
    balanced(failing, &one_of_three).diagnose().has(
        &cluster_panic::CHECK,
        Fail,
        &["every request"],
    );

    balanced(json!({}), &two_of_three).diagnose().is_quiet();
    balanced(json!({"healthy_panic_threshold": {}}), &one_of_three).diagnose().is_quiet();
    balanced(json!({}), &[WORKING, UNHEALTHY, UNHEALTHY, "priority::1"]).diagnose().is_quiet();
    let draining = "health_flags::/eds_status_draining";
    balanced(json!({}), &[WORKING, draining, draining]).diagnose().is_quiet();
}

#[test]
fn hosts_that_are_all_unhealthy_come_with_the_reason() {
    let report = Saved::named("envoy-gateway").diagnose();
    report.has(
        &cluster_lost_endpoints::CHECK,
        Warn,
        &["catalog", "2 failing Envoy's active health check"],
    );
    report.never_says(&["istio"]);
}

#[test]
fn a_name_that_does_not_resolve_is_no_matter_for_endpoint_slices() {
    let address = json!({"socket_address": {"address": "rates.example.com", "port_value": 80}});
    let assignment = json!({"endpoints": [{"lb_endpoints": [{"endpoint": {"address": address}}]}]});
    for (key, discovery) in [
        ("type", json!("STRICT_DNS")),
        ("type", json!("LOGICAL_DNS")),
        ("cluster_type", json!({"name": "envoy.cluster.dns"})),
    ] {
        let cluster =
            json!({"name": "outbound|80||rates", key: discovery, "load_assignment": assignment});
        let report = Saved::sidecar().with_cluster(cluster.clone(), &[]).diagnose();
        report.has(&cluster_lost_endpoints::CHECK, Warn, &["rates.example.com does not resolve"]);
        report.never_says(&["endpointslices"]);
        Saved::sidecar().with_cluster(cluster, &[WORKING]).diagnose().is_quiet();
    }
}

#[test]
fn a_service_without_endpoints_warns_only_when_traffic_is_meant_for_it() {
    cart(&[]).diagnose().is_quiet().has(&cluster_lost_endpoints::CHECK, Pass, &["idle", CART]);
    let routed = cart(&[]).with_routes("edge", json!([from_virtual_service(route("/", CART))]));
    routed.diagnose().has(&cluster_lost_endpoints::CHECK, Warn, &[CART]);
    let asked = |times: u32| {
        cart(&[]).with_stats(&[&format!("cluster.{CART}.upstream_cx_none_healthy: {times}")])
    };
    asked(1).diagnose().has(&cluster_lost_endpoints::CHECK, Warn, &[CART]);
    asked(9).diagnose_since(&asked(1)).has(&cluster_lost_endpoints::CHECK, Fail, &["8 requests"]);
}

#[test]
fn a_routed_subset_that_selects_no_pod_fails_unless_it_gets_no_traffic() {
    let subset = "outbound|80|v2|pay.shop.svc.cluster.local";
    let with = |action: Value| {
        let route = from_virtual_service(json!({"match": {"prefix": "/"}, "route": action}));
        Saved::sidecar()
            .with_cluster(eds_cluster(subset), &[])
            .with_routes("edge", json!([route]))
            .diagnose()
    };
    let split = |weight: u32| json!({"weighted_clusters": {"clusters": [{"name": PAY, "weight": 90}, {"name": subset, "weight": weight}]}});
    for action in [json!({"cluster": subset}), split(10)] {
        with(action).has(
            &route_empty_subset::CHECK,
            Fail,
            &["subset v2", "VirtualService edge.shop"],
        );
    }
    for action in
        [split(0), json!({"cluster": PAY, "request_mirror_policies": [{"cluster": subset}]})]
    {
        with(action).has(&route_empty_subset::CHECK, Pass, &[]);
    }
    with(json!({"cluster": PAY})).is_quiet();
}

#[test]
fn a_breaker_that_refuses_requests_is_found_and_one_that_only_queues_them_is_not() {
    let first = Saved::named("overflow");
    first.diagnose().has(
        &circuit_breaker::CHECK,
        Warn,
        &["search", "296 of 300", "max_pending_requests 2"],
    );
    let refused = |count: u32| {
        first
            .clone()
            .with_stats(&[&format!("cluster.search.upstream_rq_pending_overflow: {count}")])
    };
    refused(320).diagnose_since(&first).has(&circuit_breaker::CHECK, Fail, &["24 of 24"]);

    refused(0).diagnose().is_quiet();
    let busy = ["cluster.search.upstream_rq_total: 900000"];
    refused(296).with_stats(&busy).diagnose().is_quiet();
    refused(296)
        .with_stats(&["cluster.search.upstream_rq_total: 40"])
        .diagnose_since(&first)
        .is_quiet();
}

#[test]
fn the_limit_of_connections_refuses_only_tcp_and_shows_without_the_clusters_stats() {
    let db = "outbound|5432||db.shop.svc.cluster.local";
    let tcp = |hosts| {
        Saved::sidecar().with_cluster(eds_cluster(db), hosts).with_listener(tcp_listener(5432, db))
    };
    tcp(&["cx_active::4"]).diagnose().has(
        &circuit_breaker::CHECK,
        Warn,
        &[db, "limit of connections"],
    );
    let stats = [
        format!("cluster.{db}.upstream_cx_overflow: 30"),
        format!("cluster.{db}.upstream_cx_total: 10"),
    ];
    let counted = tcp(&["cx_active::1"]).with_stats(&[&stats[0], &stats[1]]);
    counted.diagnose().has(&circuit_breaker::CHECK, Warn, &["30 of 40 connections"]);
    tcp(&["cx_active::3"]).diagnose().is_quiet();
    cart(&["cx_active::4"]).diagnose().is_quiet();
}

#[test]
fn a_breaker_that_refuses_many_retries_warns() {
    let retried = |refused: u32| {
        let refused = format!("cluster.{PAY}.upstream_rq_retry_overflow: {refused}");
        Saved::sidecar().with_stats(&[&refused, &format!("cluster.{PAY}.upstream_rq_total: 1000")])
    };
    retried(200).diagnose().has(&circuit_breaker::CHECK, Warn, &["200 retries"]);
    retried(2).diagnose().is_quiet();
}

#[test]
fn an_outside_host_without_endpoints_is_not_called_idle_when_its_config_was_not_seen() {
    let clusters =
        Saved::sidecar().with_cluster(eds_cluster("outbound|80||rates.example.com"), &[]).clusters;
    let report = Saved { clusters, ..Saved::default() }.diagnose();
    report.has(&cluster_lost_endpoints::CHECK, Warn, &["rates.example.com", "does not resolve"]);
}
