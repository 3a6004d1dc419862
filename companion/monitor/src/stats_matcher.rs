//! The optional `proxyStatsMatcher`: stats that Istio drops and the watcher can use.

use serde_json::{Value, json};

pub const EXPLANATION: &str = "\
Optional. Put it in a pod's proxy.istio.io/config annotation, or under meshConfig.defaultConfig,
and restart the pods. The EDS line adds two series for each cluster; the others add few.";

/// `update_time` tells whether an accepted update came after a rejected one.
pub const REGEXES: [&str; 6] = [
    r"http\..*\.rds\..*\.update_(rejected|time)",
    r"cluster\..*\.update_(rejected|time)",
    r"extension_config_discovery\..*\.update_(rejected|time)",
    r"sds\..*\.update_(rejected|time)",
    r"cluster\.sds-grpc.*",
    r"listener\..*\.no_filter_chain_match",
];

pub fn build() -> Value {
    json!({"proxyStatsMatcher": {"inclusionRegexps": REGEXES}})
}
