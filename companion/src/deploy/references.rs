//! What goes into a proxy's own listeners and clusters.
//!
//! A changed byte in a filter reference closes the open TCP connections of its filter chain, so
//! nothing here may depend on the settings, the module or the release.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use xdscope_core::plugin::{Install, Role};
use xdscope_xds::config::{http_connection_manager, static_cluster};

/// A module that does nothing. Before Envoy 1.38, workers that start before V8 does crash on
/// their first Wasm load; as a default config, this starts V8 first and needs no download.
pub const PRIMER: &[&[u8]] = &[
    b"\0asm\x01\0\0\0",
    // Types: () -> () and (i32) -> i32. One function of each. One page of memory.
    b"\x01\x09\x02\x60\0\0\x60\x01\x7f\x01\x7f",
    b"\x03\x03\x02\0\x01",
    b"\x05\x03\x01\0\x01",
    // Exports: the least that Envoy accepts.
    b"\x07\x2d\x03\x06memory\x02\0\x17proxy_abi_version_0_2_1\0\0\x06malloc\0\x01",
    // Bodies: nothing, and `i32.const 0`.
    b"\x0a\x09\x02\x02\0\x0b\x04\0\x41\0\x0b",
];

pub fn wasm_type(role: Role) -> String {
    filter_type(role, "wasm.v3.Wasm")
}

fn filter_type(role: Role, message: &str) -> String {
    let layer = if role == Role::Http { "http" } else { "network" };
    format!("type.googleapis.com/envoy.extensions.filters.{layer}.{message}")
}

pub fn over_ads() -> Value {
    json!({"ads": {}, "resource_api_version": "V3"})
}

/// A filter that takes its config from ECDS, and passes traffic until that comes.
pub fn filter_reference(install: &Install, role: Role, config_source: &Value) -> Value {
    // RBAC passes everything only when it has no `rules` key.
    let rbac = filter_type(role, "rbac.v3.RBAC");
    let default_config = match role {
        Role::Http => json!({"@type": rbac}),
        Role::Watcher => primer(),
        _ => json!({"@type": rbac, "stat_prefix": "xdscope"}),
    };
    json!({
        "name": install.extension_name(role),
        "config_discovery": {
            "config_source": config_source,
            "default_config": default_config,
            "apply_default_config_without_warming": true,
            // Istio's agent sends RBAC in place of a module that it cannot download.
            "type_urls": [wasm_type(role), rbac],
        },
    })
}

fn primer() -> Value {
    json!({
        "@type": wasm_type(Role::Watcher),
        "config": {
            "name": "xdscope-primer",
            "vm_config": {
                "vm_id": "xdscope-primer",
                "runtime": "envoy.wasm.runtime.v8",
                "code": {"local": {"inline_bytes": STANDARD.encode(PRIMER.concat())}},
            },
        },
    })
}

/// Hosts the watcher with no port and no traffic, and answers [`watcher_cluster`].
pub fn watcher_listener(install: &Install, watcher: Value) -> Value {
    let close = json!({
        "name": "envoy.filters.network.direct_response",
        "typed_config": {"@type": filter_type(Role::Watcher, "direct_response.v3.Config")},
    });
    let answer = json!({
        // An idle connection would hold up a sidecar that exits on zero active connections.
        "common_http_protocol_options": {"max_requests_per_connection": 1},
        "delayed_close_timeout": "0s",
        "route_config": {"name": "xdscope", "virtual_hosts": [{
            "name": "xdscope",
            "domains": ["*"],
            "routes": [{"match": {"prefix": "/"}, "direct_response": {"status": 200}}],
        }]},
    });
    json!({
        "name": install.listener_name(),
        "internal_listener": {},
        // No connection may match this chain: Envoy accepts an internal one inside the call
        // that makes it, and the SDK traps when it is entered twice.
        "filter_chains": [{"filter_chain_match": {"transport_protocol": "none"}, "filters": [watcher, close]}],
        "default_filter_chain": {"filters": [http_connection_manager("xdscope", answer, Vec::new())]},
    })
}

/// Leads to the watcher's listener. Only workers can reach that, which is how the module finds
/// the main thread's VM and keeps its parsing there.
pub fn watcher_cluster(install: &Install) -> Value {
    let name = install.listener_name();
    static_cluster(&name, json!({"envoy_internal_address": {"server_listener_name": name}}))
}
