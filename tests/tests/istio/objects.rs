//! Kubernetes objects that scenarios apply.

use serde_json::{Value, json};

/// An object of Istio's networking API in namespace `shop`.
pub fn resource(kind: &str, name: &str, spec: Value) -> String {
    let metadata = json!({"name": name, "namespace": "shop"});
    let version = "networking.istio.io/v1alpha3";
    json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}).to_string()
}

/// The same for Istio's security API.
pub fn security_resource(kind: &str, name: &str, spec: Value) -> String {
    resource(kind, name, spec).replace("networking.istio.io/v1alpha3", "security.istio.io/v1")
}

/// The EnvoyFilter `mistake`, with one patch to the outbound config of workloads labelled `app=web`.
pub fn patch_for_web(apply_to: &str, mut matching: Value, operation: &str, value: Value) -> String {
    matching["context"] = "SIDECAR_OUTBOUND".into();
    let patch = json!({"operation": operation, "value": value});
    let patches = json!([{"applyTo": apply_to, "match": matching, "patch": patch}]);
    let spec = json!({"workloadSelector": {"labels": {"app": "web"}}, "configPatches": patches});
    resource("EnvoyFilter", "mistake", spec)
}

/// The local rate limit of Istio's documentation, on every sidecar's inbound side.
pub fn local_rate_limit(tokens: u32) -> String {
    let always = |key| json!({"runtime_key": key, "default_value": {"numerator": 100, "denominator": "HUNDRED"}});
    let limit = json!({
        "stat_prefix": "http_local_rate_limiter",
        "token_bucket": {"max_tokens": tokens * 1_000, "tokens_per_fill": 4_000, "fill_interval": "60s"},
        "filter_enabled": always("local_rate_limit_enabled"),
        "filter_enforced": always("local_rate_limit_enforced"),
        "response_headers_to_add": [{"append": false, "header": {"key": "x-local-rate-limit", "value": "true"}}],
    });
    let filter = json!({"name": "envoy.filters.http.local_ratelimit", "typed_config": {
        "@type": "type.googleapis.com/udpa.type.v1.TypedStruct",
        "type_url": "type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit",
        "value": limit,
    }});
    let chain = json!({"filter": {"name": "envoy.filters.network.http_connection_manager"}});
    let patch = json!({
        "applyTo": "HTTP_FILTER",
        "match": {"context": "SIDECAR_INBOUND", "listener": {"filterChain": chain}},
        "patch": {"operation": "INSERT_BEFORE", "value": filter},
    });
    resource("EnvoyFilter", "rate-limit", json!({"configPatches": [patch]}))
}

/// A Secret with the certificate and key of this Envoy secret.
pub fn tls_secret(name: &str, issued: &Value) -> String {
    let pem = |field: &str| &issued["tls_certificate"][field]["inline_string"];
    let (chain, key) = (pem("certificate_chain"), pem("private_key"));
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "namespace": "shop"},
        "stringData": {"tls.crt": chain, "tls.key": key, "ca.crt": chain},
    });
    secret.to_string()
}

/// Makes gateways labelled `app=edge` serve HTTPS on port 8443 with this Secret.
pub fn https_gateway(secret: &str) -> String {
    let port = json!({"name": "https", "number": 8443, "protocol": "HTTPS"});
    let tls = json!({"mode": "SIMPLE", "credentialName": secret});
    let server = json!({"hosts": ["*"], "port": port, "tls": tls});
    resource("Gateway", "tls", json!({"selector": {"app": "edge"}, "servers": [server]}))
}
