//! Envoy resources in the shapes that istiod gives them.

use std::net::SocketAddr;

use serde_json::{Value, json};
use xdscope_xds::address::Address;
use xdscope_xds::config::{grpc_source, http_connection_manager};

/// Istio tells Envoy to wait for a resource without limit. By default it would give up after 15 s.
fn over_ads() -> Value {
    json!({"ads": {}, "initial_fetch_timeout": "0s", "resource_api_version": "V3"})
}

/// `kind` is `virtual-service` or `destination-rule`.
pub fn istio_metadata(kind: &str, name: &str) -> Value {
    json!({"filter_metadata": {"istio": {"config": format!("/apis/networking.istio.io/v1/namespaces/shop/{kind}/{name}")}}})
}

/// The cluster of a service in namespace `shop`.
pub fn cluster_name(port: u16, subset: &str, service: &str) -> String {
    format!("outbound|{port}|{subset}|{service}.shop.svc.cluster.local")
}

pub fn eds_cluster(name: &str) -> Value {
    json!({
        "name": name,
        "type": "EDS",
        "connect_timeout": "5s",
        "eds_cluster_config": {"eds_config": over_ads(), "service_name": name},
    })
}

pub fn endpoints(cluster: &str, addresses: &[SocketAddr]) -> Value {
    let endpoint =
        |address: &SocketAddr| json!({"endpoint": {"address": Address::Tcp(*address).to_envoy()}});
    json!({"cluster_name": cluster, "endpoints": [{"lb_endpoints": addresses.iter().map(endpoint).collect::<Vec<_>>()}]})
}

pub fn route(name: &str, prefix: &str, cluster: &str) -> Value {
    json!({"name": name, "match": {"prefix": prefix}, "route": {"cluster": cluster}})
}

/// The virtual host of a service in namespace `shop`, also reached by its short name.
pub fn virtual_host(service: &str, routes: Vec<Value>) -> Value {
    let host = format!("{service}.shop.svc.cluster.local");
    json!({"name": format!("{host}:80"), "domains": [service, host], "routes": routes})
}

pub fn http_from_rds(route_config: &str) -> Value {
    http_connection_manager(
        "outbound",
        json!({"rds": {"route_config_name": route_config, "config_source": over_ads()}}),
        Vec::new(),
    )
}

pub fn tcp_proxy(cluster: &str) -> Value {
    json!({"name": "envoy.filters.network.tcp_proxy", "typed_config": {
        "@type": "type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy",
        "stat_prefix": "tcp",
        "cluster": cluster,
    }})
}

/// A listener on a free loopback port.
pub fn listener(name: &str, direction: &str, filter: Value) -> Value {
    json!({
        "name": name,
        "address": {"socket_address": {"address": "127.0.0.1", "port_value": 0}},
        "traffic_direction": direction,
        "filter_chains": [{"filters": [filter]}],
    })
}

/// An outbound listener that binds nothing, and gets its connections from `virtualOutbound`.
pub fn unbound_listener(ip: &str, port: u16, filter: Value) -> Value {
    let mut listener = listener(&format!("{ip}_{port}"), "OUTBOUND", filter);
    listener["address"]["socket_address"] = json!({"address": ip, "port_value": port});
    listener["bind_to_port"] = false.into();
    listener
}

/// A listener for captured traffic. The PROXY protocol stands in for iptables.
pub fn virtual_listener(name: &str, direction: &str, filter: Value) -> Value {
    let mut listener = listener(name, direction, filter);
    listener["listener_filters"] = json!([{"name": "envoy.filters.listener.proxy_protocol", "typed_config": {
        "@type": "type.googleapis.com/envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol",
    }}]);
    listener["use_original_dst"] = (direction == "OUTBOUND").into();
    listener
}

/// A transport socket that takes `certificate` and `ROOTCA` from SDS. `side` is `Downstream` or `Upstream`.
pub fn mutual_tls(side: &str, certificate: &str, sds_cluster: &str) -> Value {
    let source = json!({"api_config_source": grpc_source(sds_cluster, false), "initial_fetch_timeout": "0s", "resource_api_version": "V3"});
    json!({"name": "envoy.transport_sockets.tls", "typed_config": {
        "@type": format!("type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.{side}TlsContext"),
        "common_tls_context": {
            "tls_certificate_sds_secret_configs": [{"name": certificate, "sds_config": source}],
            "validation_context_sds_secret_config": {"name": "ROOTCA", "sds_config": source},
        },
    }})
}
