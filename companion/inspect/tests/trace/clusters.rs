//! Clusters and their endpoints.

use serde_json::{Value, json};

use crate::proxy::{Saved, Trace, evidence, read};

const CART: &str = "outbound|80|v1|cart.shop.svc.cluster.local";

fn routed_to(cluster: Value) -> Saved {
    let routes = json!([{"match": {"prefix": "/"}, "route": {"cluster": cluster["name"]}}]);
    Saved::sidecar().with_routes(routes).with_cluster(cluster)
}

/// `/clusters` for hosts given by their flags and counters.
fn listing(cluster: &str, hosts: &[(&str, &[(&str, u32)])]) -> String {
    let mut lines = format!("{cluster}::added_via_api::true\n");
    for (number, (flags, counters)) in hosts.iter().enumerate() {
        let host = format!("{cluster}::192.0.2.{number}:80");
        lines.extend(counters.iter().map(|(name, value)| format!("{host}::{name}::{value}\n")));
        lines += &format!("{host}::health_flags::{flags}\n");
    }
    lines + "agent::added_via_api::false\n"
}

#[test]
fn every_weighted_cluster_is_followed_and_only_one_with_traffic_can_break_the_chain() {
    let split = |path: &str, weight: u32| {
        json!({"match": {"prefix": path}, "route": {
            "weighted_clusters": {"clusters": [{"name": "absent", "weight": weight}, {"name": CART, "weight": 90}]},
            "request_mirror_policies": [{"cluster": "shadow"}],
        }})
    };
    let proxy = Saved::sidecar().with_routes(json!([split("/some", 10), split("/none", 0)]));
    let traced = proxy.trace("http://pay/some");
    let weights: Value = traced
        .links("cluster")
        .iter()
        .map(|link| json!([link["weight"], link["verdict"]]))
        .collect();
    assert_eq!(
        (&traced.json["outcome"], weights),
        (&json!("broken"), json!([[10, "fail"], [90, "pass"]]))
    );
    proxy.trace("http://pay/none").ends("complete", "mirror").warns_at("mirror");
}

#[test]
fn a_cluster_is_missing_only_from_a_list_that_is_whole() {
    let part = |name| read(&format!("saved/admin/{name}.json"));
    let parts =
        ["web-1/dynamic_listeners", "pay-1/dynamic_route_configs", "pay-1/dynamic_active_clusters"];
    let dynamic = parts.map(part).concat();
    Trace::of(&[evidence(&dynamic)], "http://pay/").ends("undecided", "cluster");
    let mut statics = Saved::sidecar().list("static_clusters").clone();
    statics.iter_mut().for_each(|entry| entry["@type"] = "ClustersConfigDump.StaticCluster".into());
    let whole = dynamic + &json!({"configs": statics}).to_string();
    Trace::of(&[evidence(&whole)], "http://pay/").ends("broken", "cluster");

    let mut trimmed = Saved::sidecar().replacing("dynamic_active_clusters", "left_out");
    trimmed.lines = read("saved/admin/web-1/clusters.txt");
    trimmed.trace("http://cart/").ends("undecided", "cluster");
}

#[test]
fn a_name_inside_the_cluster_that_falls_through_needs_its_server_and_an_outside_one_does_not() {
    let resolving = json!({"name": "AllowAnyDynamicDNSCluster", "cluster_type": {"name": "envoy.clusters.dynamic_forward_proxy"}});
    for catch_all in ["PassthroughCluster", "AllowAnyDynamicDNSCluster"] {
        let mut proxy = Saved::sidecar().with_cluster(resolving.clone());
        let any =
            proxy.virtual_hosts().iter_mut().find(|host| host["name"] == "block_all").unwrap();
        any["routes"] = json!([{"match": {"prefix": "/"}, "route": {"cluster": catch_all}}]);
        for host in ["pay.bank.svc.cluster.local", "pay.bank.svc", "pay.bank", "pay"] {
            proxy.trace(&format!("http://{host}/")).ends("undecided", "server").says("Sidecar");
        }
        proxy.trace("http://example.com/").says("not a mesh service").is_not_broken();
    }
    Saved::sidecar().trace("http://cart:8081/").ends("broken", "cluster").says("only on port 80");
}

#[test]
fn a_cluster_of_clusters_is_whole_while_any_member_is() {
    for (kind, member) in [
        ("aggregate", (|name| json!(name)) as fn(&str) -> Value),
        ("composite", |name| json!({"name": name})),
    ] {
        let of = |members: [&str; 2]| {
            let settings = json!({"name": format!("envoy.clusters.{kind}"), "typed_config": {"clusters": members.map(member)}});
            let mut proxy = routed_to(json!({"name": "either", "cluster_type": settings}));
            proxy.lines = listing("either", &[]);
            proxy.trace("http://pay/")
        };
        of([CART, "inbound|8080||"]).reaches_the_server().says(CART);
        of(["absent", CART]).warns_at("cluster");
        of(["absent", "BlackHoleCluster"]).ends("broken", "cluster");
    }
}

#[test]
fn a_cluster_without_endpoints_says_why_where_its_kind_tells() {
    let name = json!({"endpoint": {"address": {"socket_address": {"address": "rates.example.com", "port_value": 80}}}});
    let by_name = json!({"name": "rates", "type": "STRICT_DNS", "load_assignment": {"endpoints": [{"lb_endpoints": [name]}]}});
    let subset = json!({"name": "outbound|80|v9|pay.shop.svc.cluster.local", "type": "EDS"});
    for (cluster, cause) in [(by_name, "rates.example.com does not resolve"), (subset, "subset v9")]
    {
        let name = cluster["name"].as_str().unwrap().to_owned();
        let mut proxy = routed_to(cluster);
        proxy.lines = listing(&name, &[]);
        proxy.trace("http://pay/").ends("broken", "endpoint").says(cause);
        proxy.lines = listing(&name, &[("healthy", &[])]);
        proxy.trace("http://pay/").is_not_broken();
    }
}

#[test]
fn panic_mode_and_a_healthy_host_that_takes_no_connection_are_warnings() {
    let with = |hosts: &[(&str, &[(&str, u32)])]| {
        Saved { lines: listing(CART, hosts), ..Saved::sidecar() }.trace("http://cart/")
    };
    let (up, down) = (("healthy", &[][..]), ("/failed_outlier_check", &[][..]));
    with(&[up, down, down]).warns_at("endpoint").says("panic mode");
    assert!(!with(&[up, up, down]).warns_at("endpoint").text.contains("panic"));
    let refusing = [("cx_connect_fail", 40), ("cx_total", 40), ("rq_error", 40)];
    with(&[up, ("healthy", &refusing)]).warns_at("endpoint").says("connections");
    let recovered =
        [("cx_active", 2), ("cx_connect_fail", 40), ("cx_total", 900), ("rq_success", 9_000)];
    with(&[up, ("healthy", &recovered)]).reaches_the_server();
}

#[test]
fn a_cluster_that_the_log_shows_rejected_is_missing_for_that_reason() {
    let to_pay = json!([{"match": {"prefix": "/"}, "route": {"cluster": "outbound|80||pay.shop.svc.cluster.local"}}]);
    let mut proxy = Saved::sidecar().with_routes(to_pay);
    proxy.lines = read("saved/logs/rejections-1.40.log");
    proxy.trace("http://pay/").ends("broken", "cluster").says("MinimumRingSize");
    assert_eq!(proxy.trace("http://cart/").link("cluster")["verdict"], "pass");
}

#[test]
fn a_workload_certificate_that_the_meshs_roots_did_not_sign_is_not_shown_as_sound() {
    let mut proxy = Saved::named("plain-client");
    let tls = json!({"tls_certificate_sds_secret_configs": [{"name": "default"}]});
    proxy.cluster("outbound|80||pay.shop.svc.cluster.local")["transport_socket"] =
        json!({"name": "envoy.transport_sockets.tls", "typed_config": {"common_tls_context": tls}});
    let pem = || rcgen::generate_simple_self_signed(["mesh".to_owned()]).unwrap().cert.pem();
    let own = pem();
    let trusting = |root: &str| {
        let secrets = [
            json!({"name": "default", "tls_certificate": {"certificate_chain": {"inline_string": own}}}),
            json!({"name": "ROOTCA", "validation_context": {"trusted_ca": {"inline_string": root}}}),
        ];
        let entries = secrets.map(|secret| json!({"name": secret["name"], "secret": secret}));
        let mut proxy = proxy.clone();
        let kind = "type.googleapis.com/envoy.admin.v3.SecretsConfigDump";
        let sections = proxy.dump["configs"].as_array_mut().unwrap();
        sections.retain(|section| section["@type"] != kind);
        sections.push(json!({"@type": kind, "dynamic_active_secrets": entries}));
        proxy.trace("http://pay/").text
    };
    let (untrusted, trusted) = (trusting(&pem()), trusting(&own));
    assert!(untrusted.contains("breaks at the secret"), "{untrusted}");
    assert!(trusted.contains("No link that was seen is broken"), "{trusted}");
}
