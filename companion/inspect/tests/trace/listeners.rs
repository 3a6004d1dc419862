//! Listeners, filter chains and their certificates.

use serde_json::{Value, json};
use xdscope_inspect::fetch::{self, Need};

use crate::proxy::{Saved, Trace, evidence, file, read};

fn tcp_chain(name: &str, rule: Value) -> Value {
    let proxy = json!({"@type": "TcpProxy", "cluster": "PassthroughCluster"});
    json!({"name": name, "filter_chain_match": rule, "filters": [{"typed_config": proxy}]})
}

#[test]
fn tcp_passthrough_and_inbound_traffic_each_find_their_listener() {
    let db = "outbound|5432||db.shop.svc.cluster.local";
    for (target, listener, cluster) in [
        ("tcp://127.96.0.2:5432", "127.96.0.2_5432", db),
        ("tcp://db:5432", "127.96.0.2_5432", db),
        ("tcp://127.96.0.3:5432", "virtualOutbound", "PassthroughCluster"),
        ("https://example.test", "virtualOutbound", "PassthroughCluster"),
        ("--inbound http://web:8080/", "virtualInbound", "inbound|8080||"),
    ] {
        let traced = Saved::sidecar().trace(target);
        let names =
            [&traced.is_not_broken().link("listener")["name"], &traced.link("cluster")["name"]];
        assert_eq!(names, [listener, cluster], "{target}");
    }
    let traced = Saved::sidecar().trace("tcp://db:5432");
    assert_eq!(traced.link("filter_chain")["virtual_service"], "db.shop");
}

#[test]
fn tls_picks_its_chain_by_server_name_and_inbound_by_whether_the_client_is_in_the_mesh() {
    let inspector = json!([{"typed_config": {"@type": "TlsInspector"}}]);
    let chains = ["*.test", "*.api.test", "www.api.test"]
        .map(|name| tcp_chain(name, json!({"server_names": [name]})));
    let mut proxy = Saved::sidecar().with_listener(json!({
        "name": "0.0.0.0_443",
        "address": {"socket_address": {"address": "0.0.0.0", "port_value": 443}},
        "listener_filters": inspector,
        "filter_chains": chains,
    }));
    let strict = json!({"transport_protocol": "tls", "application_protocols": ["istio"]});
    proxy.listener("virtualInbound")["listener_filters"] = inspector;
    proxy.listener("virtualInbound")["filter_chains"] = json!([tcp_chain("strict", strict)]);
    for (target, name, outcome) in [
        ("https://www.api.test", "www.api.test", "complete"),
        ("https://v2.api.test", "*.api.test", "complete"),
        ("https://api.test", "*.test", "complete"),
        ("https://api.example", "", "broken"),
        ("--inbound http://web:8080", "strict", "complete"),
        ("--inbound --plaintext http://web:8080", "", "broken"),
    ] {
        let traced = proxy.trace(target);
        assert_eq!(
            [&traced.link("filter_chain")["name"], &traced.json["outcome"]],
            [name, outcome]
        );
    }
}

#[test]
fn a_sidecar_that_accepts_hbone_is_not_taken_for_a_waypoint() {
    let sidecar =
        Saved::sidecar().with_listener(json!({"name": "main_internal", "internal_listener": {}}));
    sidecar.trace("--inbound http://web:8100/").is_whole();
    sidecar.trace("https://example.test").is_whole();
}

#[test]
fn static_listeners_alone_leave_the_listener_undecided() {
    let own = json!({"name": "own", "filter_chains": [tcp_chain("", json!({}))]});
    let own =
        json!({"configs": [{"@type": "ListenersConfigDump.StaticListener", "listener": own}]});
    let text = own.to_string() + &read("saved/admin/web-1/dynamic_active_clusters.json");
    Trace::of(&[evidence(&text)], "http://cart/").ends("undecided", "listener");
}

#[test]
fn a_listener_that_is_older_than_a_rejected_update_is_a_warning() {
    let mut proxy = Saved::sidecar();
    proxy.listener_entry("0.0.0.0_80")["error_state"] = json!({"details": "no such filter"});
    proxy.trace("http://cart/").warns_at("listener").says("rejected: no such filter");
    proxy.trace("tcp://db:5432").reaches_the_server();
}

#[test]
fn a_gateways_certificate_must_cover_the_host() {
    let gateway = Saved::named("tls-gateway");
    gateway.trace("https://pay.example.com:8443/").ends("broken", "secret").says("www.example.com");
    let covered = gateway.replacing("pay.example.com", "www.example.com");
    covered.trace("https://www.example.com:8443/").reaches_the_server();
}

#[test]
fn a_wildcard_tcp_listener_is_marked_only_where_it_leads_to_another_host() {
    let proxy = Saved::named("wildcard-tcp");
    proxy.trace("tcp://orders.db.example.net:5432").ends("broken", "cluster");
    proxy.trace("tcp://unlisted.example.net:5432").warns_at("route");
    proxy.trace("tcp://192.0.2.9:5432").warns_at("route");
    proxy.trace("tcp://analytics.db.example.net:5432").is_whole();
    let wildcard_host = proxy.clone().replacing("||analytics.db", "||*.db");
    wildcard_host.trace("tcp://reports.db.example.net:5432").is_whole();
    let mut routed = proxy;
    let rule = "/apis/networking.istio.io/v1/namespaces/shop/virtual-service/egress";
    routed.listener("0.0.0.0_5432")["filter_chains"][0]["metadata"] =
        json!({"filter_metadata": {"istio": {"config": rule}}});
    routed.trace("tcp://orders.db.example.net:5432").is_whole();
}

#[test]
fn another_control_planes_proxy_gets_none_of_istios_words() {
    let mut gateway = Saved::named("envoy-gateway");
    gateway.lines.clear();
    let without_endpoints = gateway.trace("http://shop.example.com/");
    without_endpoints.says("0.0.0.0:10080").says("add admin's /clusters");
    let mut cilium = Saved::named("cilium");
    cilium.trace("http://shop.example.com/").ends("broken", "listener");
    let address = json!({"socket_address": {"address": "127.0.0.1", "port_value": 13_000}});
    let listeners =
        json!([{"active_state": {"listener": {"name": "shop/ingress", "address": address}}}]);
    let section = json!({"@type": "ListenersConfigDump", "dynamic_listeners": listeners});
    cilium.dump["configs"].as_array_mut().unwrap().push(section);
    let cilium = cilium.trace("http://shop.example.com/");
    cilium.ends("undecided", "listener").says("--listener, one of: shop/ingress");
    for text in [&without_endpoints.text, &cilium.text] {
        assert!(!text.to_lowercase().contains("istio") && !text.contains("mesh"), "{text}");
    }
}

#[test]
fn the_v1_rest_answers_of_an_old_vm_can_be_traced() {
    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        source: fetch::SourceOptions,
    }
    let trace = |path: &str, arguments| {
        let path = file("../../../tests/fixtures").join(path).display().to_string();
        let options = <Flags as clap::Parser>::parse_from(["trace"]).source;
        Trace::of(&fetch::gather(&[path], &options, Need::Trace).proxies, arguments)
    };
    let whole = trace("v1", "http://cart:8080/");
    let names = [&whole.is_whole().link("cluster")["name"], &whole.link("endpoint")["name"]];
    assert_eq!(names, ["out.ca8080", "192.0.2.21:8080"]);
    trace("v1", "http://cart:8080/ -Hx-canary:yes").ends("broken", "cluster");
    trace("v1", "tcp://198.51.100.5:5432").ends("broken", "endpoint");
    assert_eq!(trace("v1", "--inbound http://192.0.2.7/").link("cluster")["name"], "in.80");
    trace("v1/routes.json", "http://cart:8080/").ends("undecided", "listener");
}

#[test]
fn a_secret_that_envoy_rejected_or_that_is_not_valid_yet_is_marked() {
    let gateway = Saved::named("tls-gateway").replacing("pay.example.com", "www.example.com");
    let mut rejected = gateway.clone();
    rejected.list("dynamic_active_secrets")[0]["version_info"] = "uninitialized".into();
    rejected.trace("https://www.example.com:8443/").ends("broken", "secret").says("rejected");
    let early = gateway.replacing(r#""last_updated":"2026"#, r#""last_updated":"2016"#);
    early.trace("https://www.example.com:8443/").ends("broken", "secret").says("not yet valid");
}

#[test]
fn an_inbound_request_does_not_leave_by_the_outbound_listener_when_its_own_is_absent() {
    let mut proxy = Saved::sidecar();
    proxy.listener("virtualOutbound")["traffic_direction"] = json!("OUTBOUND");
    proxy.list("dynamic_listeners").retain(|entry| entry["name"] != "virtualInbound");
    let text = proxy.trace("--inbound http://web:8080/").text;
    assert!(text.contains("breaks at the listener"), "{text}");
}
