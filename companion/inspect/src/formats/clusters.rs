//! Admin's `/clusters`, as text or JSON.

use std::collections::BTreeMap;

use xdscope_core::admin::hosts::split_line;

use super::endpoints::{ClusterStatus, Endpoint, address, eds_flag};
use super::json::{Json, Object};

pub type Statuses = BTreeMap<String, ClusterStatus>;

/// Each field of a host's `health_status`, with the same flag's name in the text form.
const FLAGS: [(&str, &str); 7] = [
    ("failed_active_health_check", "failed_active_hc"),
    ("failed_outlier_check", "failed_outlier_check"),
    ("failed_active_degraded_check", "degraded_active_hc"),
    ("pending_dynamic_removal", "pending_dynamic_removal"),
    ("pending_active_hc", "pending_active_hc"),
    ("excluded_via_immediate_hc_fail", "excluded_via_immediate_hc_fail"),
    ("active_hc_timeout", "active_hc_timeout"),
];
const LIMITS: [&str; 4] =
    ["max_connections", "max_pending_requests", "max_requests", "max_retries"];

/// Reads `/clusters?format=json`, which is also what `istioctl proxy-config endpoints` prints.
pub fn from_json(clusters: Json<'_>) -> Statuses {
    let statuses = clusters.items().map(Json::object).map(|cluster| {
        let mut status = ClusterStatus {
            stat_name: cluster.get("observability_name").text().into(),
            endpoints: cluster.get("host_statuses").items().map(|h| host(&h.object())).collect(),
            ..ClusterStatus::default()
        };
        let mut thresholds = cluster.get("circuit_breakers").get("thresholds").items();
        let default = thresholds.find(|threshold| threshold.get("priority").text() != "HIGH");
        for name in LIMITS {
            if let Some((limit, default)) = status.limits.named(name).zip(default) {
                *limit = default.get(name).number();
            }
        }
        (cluster.get("name").text().into_owned(), status)
    });
    statuses.collect()
}

fn host(status: &Object<'_>) -> Endpoint {
    let mut endpoint = Endpoint {
        address: address(status.get("address")),
        hostname: status.get("hostname").text().into(),
        priority: status.get("priority").number().unwrap_or_default(),
        ..Endpoint::default()
    };
    for stat in status.get("stats").items() {
        if let Some(counter) = endpoint.counters.named(&stat.get("name").text()) {
            *counter = stat.get("value").number().unwrap_or_default();
        }
    }
    let health = status.get("health_status").object();
    let flags =
        FLAGS.iter().filter(|(field, _)| health.get(field).is_true()).map(|(_, flag)| *flag);
    endpoint.with_flags(flags.chain(eds_flag(health.get("eds_health_status"))))
}

/// Reads `/clusters` as text. Names and IPv6 addresses may hold `::` too, so a cluster's name is
/// taken from its `added_via_api` line. That comes after its limits and before its hosts.
pub fn from_lines(lines: &str) -> Statuses {
    let mut clusters: Vec<(&str, ClusterStatus)> = Vec::new();
    let (mut next_cluster, mut next_host) = (ClusterStatus::default(), Endpoint::default());
    for parts in lines.lines().filter_map(|line| split_line(line.trim_ascii_end().as_bytes())) {
        let [owner, key, value] = parts.map(|part| str::from_utf8(part).unwrap_or_default());
        match key {
            "added_via_api" => clusters.push((owner, std::mem::take(&mut next_cluster))),
            "observability_name" => value.clone_into(&mut next_cluster.stat_name),
            "hostname" => value.clone_into(&mut next_host.hostname),
            // A host's counters and name come before its flags, and its priority after them.
            "health_flags" => {
                let host = std::mem::take(&mut next_host).with_flags(value.split('/'));
                if let Some((name, cluster)) = clusters.last_mut()
                    && let Some(address) =
                        owner.strip_prefix(*name).and_then(|a| a.strip_prefix("::"))
                {
                    cluster.endpoints.push(Endpoint { address: address.to_owned(), ..host });
                }
            }
            "priority" => {
                if let Some(host) = clusters.last_mut().and_then(|(_, c)| c.endpoints.last_mut()) {
                    host.priority = value.parse().unwrap_or_default();
                }
            }
            _ if owner.ends_with("::default_priority") => {
                if let Some(limit) = next_cluster.limits.named(key) {
                    *limit = value.parse().ok();
                }
            }
            _ => {
                if let Some(counter) = next_host.counters.named(key) {
                    *counter = value.parse().unwrap_or_default();
                }
            }
        }
    }
    clusters.into_iter().map(|(name, status)| (name.to_owned(), status)).collect()
}
