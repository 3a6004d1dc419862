//! Authorization, and the filters that are not evaluated.

use serde_json::{Value, json};

use crate::proxy::Saved;

const RULE: &str = "ns[shop]-policy[guard]-rule[0]";
const INBOUND: &str = "--inbound http://pay:8080/orders";

/// A server that takes both mutual TLS and plain text, with this as its first HTTP filter.
pub fn guarded_by(filter: Value) -> Saved {
    let mut server = Saved::named("permissive-server");
    for chain in server.listener("virtualInbound")["filter_chains"].as_array_mut().unwrap() {
        chain["filters"][0]["typed_config"]["http_filters"]
            .as_array_mut()
            .unwrap()
            .insert(0, filter.clone());
    }
    server.lines = "inbound|8080||::added_via_api::true\ninbound|8080||::127.0.0.1:8080::health_flags::healthy\n".to_owned();
    server
}

fn rbac(settings: Value) -> Value {
    let mut filter = json!({"name": "rbac", "typed_config": settings});
    filter["typed_config"]["@type"] =
        "type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC".into();
    filter
}

fn rules(action: &str, principal: Value) -> Value {
    json!({"action": action, "policies": {RULE: {"permissions": [{"any": true}], "principals": [principal]}}})
}

pub fn allowing(principal: Value) -> Saved {
    guarded_by(rbac(json!({"rules": rules("ALLOW", principal)})))
}

pub fn identity(account: &str) -> Value {
    json!({"authenticated": {"principal_name": {"exact": format!("spiffe://cluster.local/ns/shop/sa/{account}")}}})
}

#[test]
fn a_deny_policy_is_named_and_its_dry_run_refuses_nothing() {
    let proxy = Saved::named("policy");
    let denied = proxy.trace("--inbound http://web:8080/admin/users");
    assert_eq!(
        denied.ends("broken", "authorization").link("authorization")["authorization_policy"],
        "lock-admin.shop"
    );
    proxy.trace("--inbound http://web:8080/public").is_whole();
    let dry_run = proxy.replacing(r#"RBAC","rules""#, r#"RBAC","shadow_rules""#);
    dry_run.trace("--inbound http://web:8080/admin/users").is_whole().says("dry run");
}

#[test]
fn a_policy_on_a_tcp_chain_closes_the_connection() {
    let proxy = Saved::named("policy")
        .replacing(r#"{"destination_port":8080}]"#, r#"{"destination_port":9000}]"#);
    proxy.trace("--inbound tcp://web:9000").ends("broken", "authorization").says("closes");
    proxy.trace("--inbound tcp://web:9001").ends("complete", "cluster");
}

#[test]
fn a_rule_on_the_callers_identity_needs_the_flag_and_mutual_tls() {
    let server = allowing(identity("web"));
    for form in
        ["shop/web", "cluster.local/ns/shop/sa/web", "spiffe://cluster.local/ns/shop/sa/web"]
    {
        server.trace(&format!("{INBOUND} --source-identity {form}")).is_whole().says("guard.shop");
    }
    let stranger = server.trace(&format!("{INBOUND} --source-identity shop/cart"));
    stranger
        .ends("broken", "authorization")
        .says("no ALLOW rule matches")
        .says("guard.shop, wants the identity");
    server
        .trace(&format!("{INBOUND} --plaintext"))
        .ends("broken", "authorization")
        .says("no identity");
    server
        .trace(INBOUND)
        .says("give --source-identity")
        .says("Cannot tell what happens at the authorization");
}

#[test]
fn a_rule_on_claims_refuses_every_request_where_no_filter_reads_a_token() {
    let claim = json!({"filter": "envoy.filters.http.jwt_authn", "path": [{"key": "payload"}], "value": {"present_match": true}});
    let server = allowing(json!({"metadata": claim}));
    server.trace(INBOUND).ends("broken", "authorization");
    let with_token = server.trace(&format!("{INBOUND} -Hauthorization:eyJhunter2"));
    assert!(with_token.json["outcome"] == "broken" && !with_token.text.contains("hunter2"));
}

#[test]
fn empty_rules_refuse_everything_and_absent_rules_nothing() {
    guarded_by(rbac(json!({"rules": {}}))).trace(INBOUND).ends("broken", "authorization");
    guarded_by(rbac(json!({}))).trace(INBOUND).is_whole();
    guarded_by(rbac(json!({"rules": rules("LOG", json!({"any": true}))})))
        .trace(INBOUND)
        .is_whole();
}

#[test]
fn a_routes_own_matcher_decides_as_envoy_gateway_writes_it() {
    let action = |name: &str, action: &str| json!({"action": {"typed_config": {"name": name, "action": action}}});
    let office = json!({"single_predicate": {
        "input": {"typed_config": {"@type": "SourceIPInput"}},
        "custom_match": {"typed_config": {"@type": "Ip", "cidr_ranges": [{"address_prefix": "192.0.2.0", "prefix_len": 24}]}},
    }});
    let matcher = json!({
        "matcher_list": {"matchers": [{"predicate": office, "on_match": action("office", "ALLOW")}]},
        "on_no_match": action("default", "DENY"),
    });
    let mut gateway = Saved::named("envoy-gateway");
    let filters = gateway.list("dynamic_listeners")[0].pointer_mut(
        "/active_state/listener/default_filter_chain/filters/0/typed_config/http_filters",
    );
    filters.unwrap().as_array_mut().unwrap().insert(0, rbac(json!({})));
    gateway.virtual_hosts()[0]["routes"][1]["typed_per_filter_config"] =
        json!({"rbac": {"@type": "RBACPerRoute", "rbac": {"matcher": matcher}}});
    gateway.trace("http://shop.example.com/ --source-ip 192.0.2.7").is_whole().says("office");
    gateway
        .trace("http://shop.example.com/ --source-ip 198.51.100.7")
        .ends("broken", "authorization");
    gateway.trace("http://shop.example.com/").says("give --source-ip");
}

#[test]
fn a_filter_that_was_not_evaluated_is_in_the_last_line_unless_it_is_off_or_harmless() {
    let mut filter = json!({"name": "opa", "typed_config": {"@type": "envoy.extensions.filters.http.ext_authz.v3.ExtAuthz"}});
    guarded_by(filter.clone())
        .trace(INBOUND)
        .says("? No link is broken, but what opa would do was not evaluated.");
    filter["disabled"] = true.into();
    guarded_by(filter).trace(INBOUND).is_whole();
    guarded_by(json!({"name": "xdscope-http", "config_discovery": {}})).trace(INBOUND).is_whole();
}

#[test]
fn rules_that_come_over_ecds_and_an_injected_fault_are_seen() {
    let mut server = guarded_by(json!({"name": "rbac", "config_discovery": {}}));
    let section = json!({"@type": "EcdsConfigDump", "ecds_filters": [{"ecds_filter": rbac(json!({"rules": {}}))}]});
    server.dump["configs"].as_array_mut().unwrap().push(section);
    server.trace(INBOUND).ends("broken", "authorization");

    let abort = json!({"http_status": 503, "percentage": {"numerator": 1}});
    let fault = json!({"name": "fault", "typed_config": {"@type": "HTTPFault", "abort": abort}});
    guarded_by(fault).trace(INBOUND).warns_at("filter").says("503");
}

#[test]
fn a_plugin_that_failed_closed_is_named_and_no_policy_is_blamed() {
    let mut stand_in = rbac(json!({"rules": {}, "rules_stat_prefix": "wasm-default-deny"}));
    stand_in["name"] =
        "extensions.istio.io/trafficextension/shop.waf~istio-translated-wasmplugin".into();
    let traced = guarded_by(stand_in).trace(INBOUND);
    assert_eq!(traced.ends("broken", "filter").link("filter")["object"], "WasmPlugin waf.shop");
}

#[test]
fn an_absent_authorizer_refuses_only_the_requests_that_a_policy_picks_for_it() {
    let rule = json!({"permissions": [{"url_path": {"path": {"prefix": "/orders"}}}], "principals": [{"any": true}]});
    let picking = json!({"action": "DENY", "policies": {format!("istio-ext-authz-{RULE}"): rule}});
    let mut server = guarded_by(json!({"name": "opa", "typed_config": {
        "@type": "ExtAuthz",
        "grpc_service": {"envoy_grpc": {"cluster_name": "BlackHoleCluster"}},
        "filter_enabled_metadata": {},
    }}));
    server.lines.insert_str(0, "BlackHoleCluster::added_via_api::true\n");
    let filters = server.manager("virtualInbound")["http_filters"].as_array_mut().unwrap();
    filters.insert(0, rbac(json!({"shadow_rules": picking})));
    let refused = server.trace(&format!("{INBOUND} --plaintext"));
    assert_eq!(
        refused.ends("broken", "filter").link("filter")["object"],
        "AuthorizationPolicy guard.shop"
    );
    server.trace("--inbound --plaintext http://pay:8080/public").is_whole();
}
