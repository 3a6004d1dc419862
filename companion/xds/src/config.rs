//! Pieces of Envoy's config, as JSON, that both the manifests and the sandbox are built from.
//!
//! The watcher's listener and cluster use them, so a change here changes what every proxy is sent.

use serde_json::{Value, json};

use crate::address::Address;

pub fn static_cluster(name: &str, address: Value) -> Value {
    json!({
        "name": name,
        "type": "STATIC",
        "connect_timeout": "1s",
        "load_assignment": {
            "cluster_name": name,
            "endpoints": [{"lb_endpoints": [{"endpoint": {"address": address}}]}],
        },
    })
}

pub fn grpc_source(cluster: &str, delta: bool) -> Value {
    json!({
        "api_type": if delta { "DELTA_GRPC" } else { "GRPC" },
        "transport_api_version": "V3",
        "set_node_on_first_message_only": true,
        "grpc_services": [{"envoy_grpc": {"cluster_name": cluster}}],
    })
}

pub fn grpc_cluster(name: &str, address: &Address) -> Value {
    const OPTIONS: &str = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
    let mut cluster = static_cluster(name, address.to_envoy());
    cluster["typed_extension_protocol_options"] = json!({OPTIONS: {
        "@type": format!("type.googleapis.com/{OPTIONS}"),
        "explicit_http_config": {"http2_protocol_options": {}},
    }});
    if matches!(address, Address::Tcp(_)) {
        cluster["upstream_connection_options"] = json!({"tcp_keepalive": {"keepalive_time": 30}});
    }
    cluster
}

pub fn internal_listeners_extension() -> Value {
    json!({
        "name": "envoy.bootstrap.internal_listener",
        "typed_config": {"@type": "type.googleapis.com/envoy.extensions.bootstrap.internal_listener.v3.InternalListener"},
    })
}

/// An HTTP connection manager. `routes` holds its `rds` or its `route_config`.
pub fn http_connection_manager(
    stat_prefix: &str,
    mut routes: Value,
    mut filters: Vec<Value>,
) -> Value {
    filters.push(json!({
        "name": "envoy.filters.http.router",
        "typed_config": {"@type": "type.googleapis.com/envoy.extensions.filters.http.router.v3.Router"},
    }));
    routes["@type"] =
        "type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager".into();
    routes["stat_prefix"] = stat_prefix.into();
    routes["http_filters"] = filters.into();
    json!({"name": "envoy.filters.network.http_connection_manager", "typed_config": routes})
}
