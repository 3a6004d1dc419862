//! Values whose fate depends on what stands beside them, or on their own shape.

use serde_json::{Value, json};
use xdscope_inspect::redact::is_listing;

use crate::stored;

const TOKEN: &str = "9f86d081884c7d659a2f";

fn extension(type_name: &str, mut settings: Value) -> Value {
    settings["@type"] = format!("type.googleapis.com/{type_name}").into();
    json!({"typed_config": settings})
}

fn input(type_name: &str, settings: Value) -> Value {
    extension(&format!("envoy.type.matcher.v3.{type_name}"), settings)
}

#[test]
fn a_secret_is_hidden_in_each_shape_that_config_gives_it() {
    let header = input("HttpRequestHeaderMatchInput", json!({"header_name": "x-origin-verify"}));
    let private_keys = json!({"keys": [{"kty": "oct", "k": "door"}]}).to_string();
    let own_struct = json!({"type_url": "type.googleapis.com/acme.Own", "value": {"name": "door"}});
    for config in [
        json!({"route": {"prefix_rewrite": "/v1?api_key=door"}}),
        json!({"regex_rewrite": {"pattern": {"regex": r"/a\?k=door"}, "substitution": "/?k=door"}}),
        json!({"http_health_check": {"path": "/ready?api_key=door"}}),
        json!({"request_headers_to_add": [{"header": {"key": "Authorization: Bearer door"}}]}),
        json!({"http_uri": {"uri": "http://door@host/"}}),
        json!({"socket_address": {"address": "redis://:do/or@door@host"}}),
        json!({"header": {"name": "x-origin-verify", "string_match": {"exact": "door"}}}),
        json!({"headers": [{"name": ":path", "string_match": {"exact": "/a?door"}}]}),
        json!({"query_parameters": [{"name": "host", "string_match": {"exact": "door"}}]}),
        json!({"metadata": {"filter_metadata": {"acme": {"name": "door"}, "door": {}}}}),
        json!({"metadata": {"filter_metadata": {"istio": {"own": "door"}, "name": "door"}}}),
        json!({"matcher_tree": {"input": header, "exact_match_map": {"map": {"door": {}}}}}),
        json!({"single_predicate": {"input": header, "value_match": {"exact": "door"}}}),
        json!({"condition": {"const_expr": {"string_value": "door"}, "ident_expr": {"name": "door"}}}),
        json!({"local_jwks": {"inline_string": private_keys}}),
        json!({"node": {"metadata": {"LABELS": {"name": "door"}, "door": "1"}}}),
        json!({"stats": [{"name": "istiocustom.requests.user.door", "value": "door"}]}),
        json!({"filters": [{"name": "acme", "config": {"name": "door"}}]}),
        extension("acme.Own", json!({"name": "door", "value": "door", "door": 1})),
        extension("envoy.extensions.acme.v3.Own", json!({"cluster": "door"})),
        extension("udpa.type.v1.TypedStruct", own_struct),
    ] {
        assert!(!stored(&config).contains("door"), "{}", stored(&config));
    }
}

#[test]
fn a_number_is_kept_only_in_a_field_of_envoys() {
    for (config, is_kept) in [
        (json!({"metadata": {"filter_metadata": {"acme": {"pin": 4417}}}}), false),
        (extension("acme.Own", json!({"port_value": [4417]})), false),
        (json!({"socket_address": {"port_value": 4417}}), true),
    ] {
        assert_eq!(stored(&config).contains("4417"), is_kept, "{}", stored(&config));
    }
}

#[test]
fn a_segment_that_could_be_a_token_is_hidden_and_the_rest_of_its_path_is_kept() {
    for token in [
        TOKEN,
        "123e4567-e89b-12d3-a456-426614174000",
        "sk_live_mysecret_42",
        "aB3xK9mQ",
        "XXXXXXXXXXXXXXXXXXXXXXXX",
        "qWeRtYuIoPaSdFgH",
        "40128888888818",
        "key=door",
    ] {
        let stored = stored(&json!({"match": {"prefix": format!("/hooks/{token}/send")}}));
        let keeps_the_rest = stored.contains("/hooks/xdscope-hidden:") && stored.contains("/send");
        assert!(keeps_the_rest && !stored.contains(token), "{stored}");
    }
}

#[test]
fn what_istio_generates_is_kept() {
    let identity = "spiffe://cluster.local/ns/shop/sa/web-7d9f8b6c5d";
    let service = json!({"host": "pay.shop.svc.cluster.local", "name": "pay", "namespace": "shop"});
    let source = "/apis/networking.istio.io/v1/namespaces/shop/virtual-service/pay-7d9f8b6c5d";
    let limit = json!({
        "type_url": "type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit",
        "value": {"stat_prefix": "limit", "token_bucket": {"max_tokens": 10, "fill_interval": "60s"}},
    });
    for config in [
        json!({"node": {"id": "sidecar~10.0.0.1~web-7d9f8b6c5d-x2k9p.shop~shop.svc.cluster.local"}}),
        json!({"node": {"metadata": {"NAME": "web-7d9f8b6c5d-x2k9p", "ISTIO_VERSION": "1.30.0"}}}),
        json!({"route": {"cluster": "outbound|80|v1|pay.shop.svc.cluster.local", "timeout": "0.500s"}}),
        json!({"lbPolicy": "LEAST_REQUEST", "type": "EDS", "minimum_ring_size": "1024"}),
        json!({"match_subject_alt_names": [{"exact": identity}]}),
        json!({"authenticated": {"principal_name": {"safe_regex": {"regex": ".*/ns/shop/.*"}}}}),
        json!({"filter_state": {"key": "io.istio.peer_principal", "string_match": {"exact": identity}}}),
        json!({"policies": {"ns[shop]-policy[pay]-rule[0]": {"permissions": [{"any": true}]}}}),
        json!({"match": {"safe_regex": {"regex": r"/api/v1beta1((\/).*)?"}}}),
        json!({"match": {"path": "/hipstershop.v1.CheckoutService/PlaceOrderForCustomer"}}),
        json!({"match": {"prefix": "/oauth2/.well-known/openid-configuration"}}),
        json!({"headers": [{"name": ":authority", "string_match": {"safe_regex": {"regex": r"(?i)pay(:\d+)?"}}}]}),
        json!({"filter_metadata": {"istio": {"config": source, "services": [service]}}}),
        json!({"transport_socket_matches": [{"name": "tlsMode-istio", "match": {"tlsMode": "istio"}}]}),
        json!({"name": "envoy.tcp_proxy", "config": {"deprecated_v1": true, "value": {"cluster": "pay"}}}),
        extension("udpa.type.v1.TypedStruct", limit),
    ] {
        assert_eq!(stored(&config), config.to_string());
    }
}

#[test]
fn only_lines_of_envoys_own_listings_are_stored() {
    for line in [
        "cluster.outbound|80||pay.shop.svc.cluster.local;.upstream_rq_total: 5",
        r#"envoy_cluster_upstream_rq_total{cluster_name="xds-grpc"} 5"#,
        "wasmcustom.tag.type=lds;.xdscope_config_rejected: 1",
        "outbound|80||pay::[fd00::1]:80::health_flags::/failed_outlier_check",
        "outbound|80||pay::default_priority::max_requests::1024",
        "virtualInbound::0.0.0.0:15006",
    ] {
        assert!(is_listing(line), "{line}");
    }
    for line in [
        r#"{"client":"[fd00::1]:80","authorization":"door"}"#,
        "fd00::1 GET /?token=door 200",
        "pin: 123456",
        "door 200",
        r#"istio_requests_total{user="door"} 1"#,
    ] {
        assert!(!is_listing(line), "{line}");
    }
}
