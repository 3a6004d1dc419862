//! Routes and listeners that take traffic to the wrong place, or to none.

use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Warn};

use crate::proxy::{PAY, Saved, eds_cluster, from_virtual_service, route, tcp_listener};

fn answering(response: Value) -> Value {
    json!({"name": "httproute/shop/accounts/rule/0", "match": {"prefix": "/"}, "direct_response": response})
}

#[test]
fn a_control_planes_stand_in_fails_and_a_response_that_a_user_asked_for_does_not() {
    let with = |host, route| Saved::sidecar().with_routes(host, json!([route])).diagnose();
    for (status, cause) in [(500, "invalid"), (503, "no ready endpoints")] {
        let report = with("shop", answering(json!({"status": status})));
        report.has(&route_stand_in::CHECK, Fail, &["HTTPRoute shop/accounts", cause]);
    }
    let unbound = Saved::sidecar().with_routes("blackhole:80", json!([])).diagnose();
    unbound.has(&route_stand_in::CHECK, Fail, &["404", "no VirtualService"]);

    with("shop", answering(json!({"status": 503, "body": {"inline_string": "Back soon."}})))
        .is_quiet();
    with("shop", answering(json!({"status": 404}))).is_quiet();
    with("shop", from_virtual_service(answering(json!({"status": 503})))).is_quiet();
}

#[test]
fn a_bare_error_of_no_known_owner_warns_only_when_a_control_plane_sent_it() {
    let bare = json!([{"match": {"prefix": "/"}, "direct_response": {"status": 500}}]);
    Saved::sidecar().with_routes("shop", bare.clone()).diagnose().has(
        &route_stand_in::CHECK,
        Warn,
        &["500"],
    );
    // Envoy Gateway's readiness listener has such a route behind its health check filter.
    let mut proxy = Saved::sidecar();
    let table =
        json!({"route_config": {"virtual_hosts": [{"name": "ready_route", "routes": bare}]}});
    proxy.list("Routes", "static_route_configs").push(table);
    proxy.diagnose().is_quiet();
}

#[test]
fn a_route_behind_a_wider_one_is_never_reached_and_the_other_order_is_fine() {
    let wide = route("/api", "PassthroughCluster");
    let narrow = from_virtual_service(route("/api/orders", PAY));
    let report = Saved::sidecar().with_routes("shop", json!([wide, narrow])).diagnose();
    report.has(
        &route_shadowed::CHECK,
        Warn,
        &["#2 (prefix /api/orders; VirtualService edge.shop)", "#1"],
    );
    Saved::sidecar().with_routes("shop", json!([narrow, wide])).diagnose().is_quiet();
    Saved::sidecar().with_routes("shop", json!([route("/api", PAY), narrow])).diagnose().is_quiet();
}

#[test]
fn a_wildcard_tcp_listener_warns_only_while_another_host_on_its_port_has_no_listener() {
    let [first, second] =
        ["outbound|5432||analytics.example.net", "outbound|5432||orders.example.net"];
    let alone = Saved::sidecar()
        .with_cluster(eds_cluster(first), &[""])
        .with_listener(tcp_listener(5432, first));
    alone.diagnose().is_quiet();
    let shared = alone.with_cluster(eds_cluster(second), &[""]);
    shared.diagnose().has(
        &tcp_port_conflict::CHECK,
        Warn,
        &["to analytics.example.net", "for orders.example.net"],
    );
    let mut own = tcp_listener(5432, second);
    own["name"] = "240.0.0.2_5432".into();
    own["address"]["socket_address"]["address"] = "240.0.0.2".into();
    shared.with_listener(own).diagnose().has(&tcp_port_conflict::CHECK, Pass, &[]);
}
