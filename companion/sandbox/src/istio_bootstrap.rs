//! A bootstrap with what matters in Istio's: two control sockets, the admin cluster, the stats
//! matcher, and every tag extractor that can match a Wasm metric.

use std::net::SocketAddr;

use serde_json::{Value, json};
use xdscope_xds::address::Address;
use xdscope_xds::config::{
    grpc_cluster, grpc_source, http_connection_manager, internal_listeners_extension,
    static_cluster,
};

use crate::options::Options;
use crate::resources::listener;

/// Stands for port 15090.
pub const STATS_LISTENER: &str = "stats";

const TAG_EXTRACTORS: [(&str, &str); 10] = [
    ("cluster_name", r"^cluster(\.(.+);)"),
    ("response_code", r"_rq(_(\d{3}))$"),
    ("response_code_class", r"_rq(_(\dxx))$"),
    ("cache", r"(cache\.(.+?)\.)"),
    ("component", r"(component\.(.+?)\.)"),
    ("tag", r"(tag\.(.+?);\.)"),
    ("wasm_filter", r"(wasm_filter\.(.+?)\.)"),
    ("authz_enforce_result", r"rbac(\.(allowed|denied))"),
    ("authz_dry_run_action", r"(\.istio_dry_run_(allow|deny)_)"),
    ("authz_dry_run_result", r"(\.shadow_(allowed|denied))"),
];
const KEPT_PREFIXES: [&str; 8] = [
    "reporter=",
    "cluster_manager",
    "listener_manager",
    "server",
    "cluster.xds-grpc",
    "wasm",
    "component",
    "istio",
];

pub fn build(options: &Options, admin: SocketAddr, xds: &Address, sds: &Address) -> Value {
    let mut kept: Vec<Value> =
        KEPT_PREFIXES.iter().map(|prefix| json!({"prefix": prefix})).collect();
    kept.push(json!({"suffix": "downstream_cx_active"}));
    kept.extend(options.extra_stats.iter().map(|regex| json!({"safe_regex": {"regex": regex}})));
    let tags = TAG_EXTRACTORS.map(|(name, regex)| json!({"tag_name": name, "regex": regex}));

    let mut clusters = [
        static_cluster("prometheus_stats", Address::Tcp(admin).to_envoy()),
        grpc_cluster(&options.sds_cluster, sds),
        grpc_cluster(&options.xds_cluster, xds),
    ];
    for cluster in &mut clusters {
        cluster["alt_stat_name"] =
            format!("{};", cluster["name"].as_str().unwrap_or_default()).into();
    }
    let stats_routes = json!({"route_config": {"virtual_hosts": [{
        "name": "backend",
        "domains": ["*"],
        "routes": [{"match": {"prefix": "/stats/prometheus"}, "route": {"cluster": "prometheus_stats"}}],
    }]}});
    let over_ads = json!({"ads": {}, "initial_fetch_timeout": "0s", "resource_api_version": "V3"});
    json!({
        "node": {"id": options.node_id, "cluster": "web.shop", "metadata": {"ISTIO_VERSION": options.istio_version}},
        "admin": {"address": Address::Tcp(admin).to_envoy()},
        "bootstrap_extensions": [internal_listeners_extension()],
        "layered_runtime": {"layers": [{"name": "global", "static_layer": {"re2.max_program_size.error_level": 32768}}]},
        "stats_config": {
            "use_all_default_tags": false,
            "stats_tags": tags,
            "stats_matcher": {"inclusion_list": {"patterns": kept}},
        },
        "dynamic_resources": {
            "ads_config": grpc_source(&options.xds_cluster, options.delta),
            "cds_config": over_ads,
            "lds_config": over_ads,
        },
        "static_resources": {
            "clusters": clusters,
            "listeners": [listener(STATS_LISTENER, "UNSPECIFIED", http_connection_manager("stats", stats_routes, Vec::new()))],
        },
    })
}
