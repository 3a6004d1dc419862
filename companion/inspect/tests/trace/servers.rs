//! The hop between two proxies, and the server's side of it.

use serde_json::{Value, json};

use crate::policies::{allowing, identity};
use crate::proxy::{Saved, Trace, read};

pub const PAY: &str = "outbound|80||pay.shop.svc.cluster.local";

fn secrets_of(pod: &str) -> Value {
    let dump: Value = serde_json::from_str(&read(&format!("saved/admin/{pod}/dump.json"))).unwrap();
    dump["configs"].as_array().unwrap().last().unwrap().clone()
}

/// The two saved pods have their certificates from different roots. Both name the account `web`.
pub fn with_secrets_of(pod: &str, mut proxy: Saved) -> Saved {
    let sections = proxy.dump["configs"].as_array_mut().unwrap();
    sections.retain(|section| !section["@type"].to_string().contains("Secrets"));
    sections.push(secrets_of(pod));
    proxy
}

fn tls(context: Value) -> Value {
    json!({"typed_config": {"@type": "UpstreamTlsContext", "common_tls_context": context}})
}

pub fn mutual_tls() -> Value {
    tls(json!({"tls_certificate_sds_secret_configs": [{"name": "default"}]}))
}

pub fn client(field: &str, value: Value) -> Saved {
    let mut client = with_secrets_of("web-1", Saved::named("plain-client"));
    client.cluster(PAY)[field] = value;
    client
}

pub fn server_with_only(transport: &str) -> Saved {
    let mut server = with_secrets_of("web-1", Saved::named("permissive-server"));
    let chains = server.listener("virtualInbound")["filter_chains"].as_array_mut().unwrap();
    chains.retain(|chain| chain["filter_chain_match"]["transport_protocol"] == transport);
    server
}

pub fn call(client: &Saved, server: &Saved) -> Trace {
    Trace::of(&[client.evidence(), server.evidence()], "http://pay/orders")
}

fn auto_mutual_tls() -> Saved {
    let meshed = json!({"match": {"tlsMode": "istio"}, "transport_socket": mutual_tls()});
    client("transport_socket_matches", json!([meshed, {"match": {}}]))
}

#[test]
fn the_cluster_says_how_the_hop_is_protected() {
    for (client, wire, words) in [
        (Saved::named("plain-client"), "plain", "over plain text"),
        (client("transport_socket", tls(json!({}))), "tls", "over TLS"),
        (client("transport_socket", mutual_tls()), "mutual", "over mutual TLS\n"),
        (client("tls_context", mutual_tls()["typed_config"].take()), "mutual", "over mutual TLS\n"),
        (auto_mutual_tls(), "mutual_where_possible", "else plain text"),
    ] {
        assert_eq!(client.trace("http://pay/").says(words).link("cluster")["tls"], wire);
    }
    Saved::sidecar().trace("https://example.test").says("over the client's own TLS");
}

#[test]
fn the_chain_breaks_at_the_server_when_the_two_sides_disagree_on_tls() {
    let (plain, mutual) = (Saved::named("plain-client"), client("transport_socket", mutual_tls()));
    let (strict, disabled) = (server_with_only("tls"), server_with_only("raw_buffer"));
    call(&plain, &strict).says("STRICT").says("breaks at the filter chain of pay-1.shop");
    call(&mutual, &disabled).ends("broken", "filter_chain");
    call(&client("transport_socket", tls(json!({}))), &strict).ends("broken", "filter_chain");
    for (client, server) in [(&plain, &disabled), (&mutual, &strict), (&auto_mutual_tls(), &strict)]
    {
        let traced = call(client, server);
        assert!(
            traced.json["outcome"] == "complete" && traced.links("listener").len() == 2,
            "{}",
            traced.text
        );
    }
}

#[test]
fn the_server_judges_the_identity_in_the_clients_certificate() {
    let client = client("transport_socket", mutual_tls());
    let server = |account| with_secrets_of("web-1", allowing(identity(account)));
    call(&client, &server("web")).is_whole();
    call(&client, &server("cart")).ends("broken", "authorization");
}

#[test]
fn mutual_tls_fails_between_proxies_with_different_roots() {
    let server = with_secrets_of("pay-1", server_with_only("tls"));
    call(&client("transport_socket", mutual_tls()), &server).ends("broken", "server").says("roots");
}

#[test]
fn the_server_sees_the_path_as_the_clients_route_rewrote_it() {
    let server = allowing(json!({"url_path": {"path": {"exact": "/v2/orders"}}}));
    let with_rewrite = |field: &str, value: Value| {
        let mut client = Saved::named("plain-client");
        let mut hosts = client.virtual_hosts().iter_mut();
        let pay = hosts.find(|host| host["name"].to_string().contains("pay")).unwrap();
        pay["routes"][0]["route"][field] = value;
        call(&client, &server)
    };
    with_rewrite("timeout", "1s".into()).ends("broken", "authorization");
    with_rewrite("prefix_rewrite", "/v2/".into()).is_whole();
    let rewrite = json!({"pattern": {"regex": "^/(.*)"}, "substitution": r"/v2/\1"});
    with_rewrite("regex_rewrite", rewrite).is_whole();
    with_rewrite("path_rewrite_policy", json!({})).ends("undecided", "server").says("not followed");
}

#[test]
fn a_server_that_is_not_among_the_sources_is_not_vouched_for() {
    let elsewhere = server_with_only("tls").replacing("10.244.2.7", "10.244.2.8");
    let traced = call(&Saved::named("plain-client"), &elsewhere);
    traced.ends("complete", "server").says("the server could not be checked");
    assert!(
        traced.links("listener").len() == 1 && !traced.text.contains("whole"),
        "{}",
        traced.text
    );
}
