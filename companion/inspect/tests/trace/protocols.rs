//! What each side of a hop speaks, and traffic that leaves the mesh's routing.

use serde_json::{Value, json};

use crate::proxy::{Saved, Trace};
use crate::servers::{PAY, call, client, mutual_tls, server_with_only};

const GRPC: &str = "http://pay/ -XPOST -Hcontent-type:application/grpc";

fn speaking_http2(options: Value) -> Saved {
    let options = json!({"explicit_http_config": {"http2_protocol_options": options}});
    let kind = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
    client("typed_extension_protocol_options", json!({kind: options}))
}

/// Gives the client's one endpoint these counters.
fn counting(client: Saved, counters: &[&str]) -> Saved {
    let lines: String =
        counters.iter().map(|it| format!("{it}\n{PAY}::10.244.2.7:8080::")).collect();
    client.replacing("8080::health_flags", &format!("8080::{lines}health_flags"))
}

#[test]
fn grpc_needs_http2_on_both_sides() {
    Saved::named("plain-client").trace(GRPC).ends("broken", "cluster").says("cannot carry gRPC");
    let client = speaking_http2(json!({}));
    client.trace(GRPC).reaches_the_server();
    let both = [client.evidence(), server_with_only("raw_buffer").evidence()];
    Trace::of(&both, GRPC).says("breaks at the cluster of pay-1.shop");
}

#[test]
fn an_upgrade_crosses_an_http2_hop_only_with_allow_connect() {
    let upgrade = |mut client: Saved| {
        client.manager("0.0.0.0_80")["upgrade_configs"] = json!([{"upgrade_type": "websocket"}]);
        client.trace("http://pay/ -Hconnection:upgrade -Hupgrade:websocket")
    };
    upgrade(speaking_http2(json!({}))).ends("broken", "cluster").says("allow_connect");
    upgrade(speaking_http2(json!({"allow_connect": true}))).reaches_the_server();
}

#[test]
fn one_failure_breaks_a_hop_that_was_turned_into_http2_and_not_an_ordinary_one() {
    let after = |client, counters: &[&str]| counting(client, counters).trace("http://pay/");
    let failed = ["rq_total::1", "rq_error::1"];
    after(speaking_http2(json!({})), &failed).ends("broken", "endpoint").says("may not speak");
    after(speaking_http2(json!({})), &["rq_total::2", "rq_error::1", "rq_success::1"])
        .reaches_the_server();
    after(Saved::named("plain-client"), &failed).reaches_the_server();
}

#[test]
fn a_link_that_explains_failing_traffic_is_the_break_and_the_symptom_is_not() {
    let client = counting(Saved::named("plain-client"), &["rq_total::20", "rq_error::20"]);
    client.trace("http://pay/").ends("broken", "endpoint");
    let traced = call(&client, &server_with_only("tls"));
    assert!(
        traced
            .ends("broken", "filter_chain")
            .links("endpoint")
            .iter()
            .all(|it| it["verdict"] != "fail")
    );
    assert_eq!(traced.links("filter_chain")[1]["destination_rule"], "pay.shop");
}

#[test]
fn the_client_refuses_a_server_whose_identity_is_not_one_that_it_expects() {
    let expecting = |account: &str| {
        let mut socket = mutual_tls();
        let name = json!([{"exact": format!("spiffe://cluster.local/ns/shop/sa/{account}")}]);
        socket["typed_config"]["common_tls_context"]["validation_context"] =
            json!({"match_subject_alt_names": name});
        call(&client("transport_socket", socket), &server_with_only("tls"))
    };
    expecting("web").is_whole();
    expecting("books").ends("broken", "server").says("sa/web, and the client accepts only");
}

#[test]
fn the_protocols_that_the_client_really_offers_pick_the_servers_chain() {
    let mut socket = mutual_tls();
    socket["typed_config"]["common_tls_context"]["alpn_protocols"] = json!(["istio"]);
    let mut client = client("transport_socket", socket);
    let mut server = server_with_only("tls");
    server.listener("virtualInbound")["filter_chains"][0]["filter_chain_match"]["application_protocols"] =
        json!(["istio-http/1.1"]);
    call(&client, &server).ends("broken", "filter_chain");
    client.manager("0.0.0.0_80")["http_filters"] = json!([{"name": "istio.alpn"}]);
    call(&client, &server).is_whole();
}

#[test]
fn a_proxy_protocol_header_breaks_a_server_that_does_not_read_one() {
    let socket = json!({"typed_config": {
        "@type": "ProxyProtocolUpstreamTransport",
        "transport_socket": mutual_tls(),
    }});
    let (client, mut server) = (client("transport_socket", socket), server_with_only("tls"));
    call(&client, &server).ends("broken", "server").says("PROXY");
    server.listener("virtualInbound")["listener_filters"][0]["typed_config"]["@type"] =
        "ProxyProtocol".into();
    call(&client, &server).is_whole();
}

#[test]
fn a_server_that_speaks_first_hangs_behind_an_inspector() {
    let mut proxy = Saved::sidecar();
    proxy.trace("tcp://db:5432 --server-first").reaches_the_server();
    let listener = proxy.listener("127.96.0.2_5432");
    listener["listener_filters"] = json!([{"typed_config": {"@type": "HttpInspector"}}]);
    listener["listener_filters_timeout"] = "0s".into();
    proxy.trace("tcp://db:5432").warns_at("listener").says("speaks first hangs");
    proxy.trace("tcp://db:5432 --server-first").ends("broken", "listener");
}

#[test]
fn a_service_that_is_hidden_from_the_caller_is_judged_by_its_server() {
    let client = Saved::named("plain-client").replacing("pay.shop", "cart.shop");
    let serving = |transport| {
        let mut server = server_with_only(transport);
        let services = json!({"services": [{"host": "pay.shop.svc.cluster.local"}]});
        server.cluster("inbound|8080||")["metadata"] =
            json!({"filter_metadata": {"istio": services}});
        server
    };
    let call =
        |server: Saved| Trace::of(&[client.evidence(), server.evidence()], "http://pay.shop/");
    let strict = call(serving("tls"));
    assert_eq!(strict.ends("broken", "filter_chain").link("cluster")["object"], "Sidecar");
    call(serving("raw_buffer")).warns_at("cluster");
    client.trace("http://pay.shop/").ends("undecided", "server").says("name one of its pods");
    client.trace("http://pay.shop/ --ip 203.0.113.5").is_whole();
}

#[test]
fn other_tcp_to_a_port_that_is_declared_as_http_is_broken() {
    let mut client = client("transport_socket", mutual_tls());
    client.trace("tcp://pay:80").ends("broken", "filter_chain").says("expects HTTP");
    let fallback = client.listener("virtualOutbound")["filter_chains"][0].clone();
    let listener = client.listener("0.0.0.0_80");
    listener["default_filter_chain"] = fallback;
    listener["filter_chains"][0]["filter_chain_match"] =
        json!({"application_protocols": ["http/1.1"]});
    for target in ["tcp://pay:80", "tcp://10.96.4.20:80"] {
        client.trace(target).ends("broken", "cluster").says("declared as HTTP");
    }
    client.trace("tcp://203.0.113.5:80").is_whole();
}

#[test]
fn a_delay_at_the_server_breaks_the_chain_where_it_outlasts_the_callers_timeout() {
    let delay = json!({"fixed_delay": "2s", "percentage": {"numerator": 100}});
    let server = crate::policies::guarded_by(
        json!({"typed_config": {"@type": "HTTPFault", "delay": delay}}),
    );
    let with_timeout = |timeout: &str| {
        let mut client = Saved::named("plain-client");
        client.virtual_hosts()[0]["routes"][0]["route"]["timeout"] = timeout.into();
        call(&client, &server)
    };
    with_timeout("1s").ends("broken", "filter").says("past the caller's timeout of 1s");
    with_timeout("3s").warns_at("filter");
    with_timeout("0.001s").ends("broken", "route").says("only 1ms");
}

#[test]
fn a_setting_that_may_refuse_and_is_not_evaluated_keeps_the_chain_from_being_whole() {
    let subsets = json!({"subset_selectors": [{"keys": ["version"]}]});
    client("lb_subset_config", subsets).trace("http://pay/").says("what lb_subset_config would do");
    let mut proxy = Saved::named("plain-client");
    proxy.listener("0.0.0.0_80")["listener_filters"] =
        json!([{"name": "envoy.filters.listener.proxy_protocol"}]);
    proxy.trace("http://pay/").says("proxy_protocol would do was not evaluated");
}

#[test]
fn a_header_with_an_underscore_is_refused_only_where_that_is_set() {
    let mut proxy = Saved::named("plain-client");
    proxy.trace("http://pay/ -Ha_b:1").reaches_the_server();
    proxy.manager("0.0.0.0_80")["common_http_protocol_options"] =
        json!({"headers_with_underscores_action": "REJECT_REQUEST"});
    proxy.trace("http://pay/ -Ha_b:1").ends("broken", "filter_chain");
    proxy.trace("http://pay/ -Ha-b:1").reaches_the_server();
}
