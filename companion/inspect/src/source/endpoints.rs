//! Endpoints one by one, and `/clusters` as JSON.

use std::collections::BTreeMap;

use xdscope_core::admin::hosts::is_healthy;
use xdscope_core::snapshot::Hosts;

use super::evidence::Evidence;
use super::need::Need;
use crate::json::Json;

/// The flags in a host's `health_status` that take it out of ordinary load balancing.
const FAILURE_FLAGS: [&str; 5] = [
    "failed_active_health_check",
    "failed_outlier_check",
    "pending_active_hc",
    "excluded_via_immediate_hc_fail",
    "active_hc_timeout",
];

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub address: String,
    /// What is wrong with it, in Envoy's words.
    pub fault: Option<String>,
}

/// An `Address` message as `ip:port`, a path or an internal listener's name.
pub fn address(message: Json<'_>) -> String {
    let message = message.object();
    let socket = message.get("socket_address").object();
    let port = socket.get("port_value").number::<u16>().unwrap_or_default();
    match socket.get("address").text().as_ref() {
        "" => {
            let internal = message.get("envoy_internal_address").get("server_listener_name");
            message.get("pipe").get("path").or(internal).text().into()
        }
        ipv6 if ipv6.contains(':') => format!("[{ipv6}]:{port}"),
        host => format!("{host}:{port}"),
    }
}

fn eds_fault(status: Json<'_>) -> Option<String> {
    let status = status.text();
    matches!(&*status, "UNHEALTHY" | "DRAINING" | "TIMEOUT").then(|| status.into())
}

/// The endpoints of a `ClusterLoadAssignment`.
pub fn from_assignment(assignment: Json<'_>) -> Vec<Endpoint> {
    let localities = assignment.get("endpoints").items();
    let endpoints = localities.flat_map(|locality| locality.get("lb_endpoints").items());
    let endpoints = endpoints.map(|endpoint| Endpoint {
        address: address(endpoint.get("endpoint").get("address")),
        fault: eds_fault(endpoint.get("health_status")),
    });
    endpoints.collect()
}

/// Reads `/clusters?format=json`, which is also what `istioctl proxy-config endpoints` prints.
pub(super) fn read_statuses(clusters: Json<'_>, need: Need, evidence: &mut Evidence) {
    let by_cluster = evidence.snapshot.hosts.get_or_insert_default();
    for cluster in clusters.items().map(Json::object) {
        let name = cluster.get("name").text().into_owned();
        let (mut hosts, mut endpoints) = (Hosts::default(), Vec::new());
        for host in cluster.get("host_statuses").items().map(Json::object) {
            let health = host.get("health_status").object();
            let flag = FAILURE_FLAGS.into_iter().find(|flag| health.get(flag).is_true());
            let fault = flag.map(str::to_owned).or(eds_fault(health.get("eds_health_status")));
            hosts.add(fault.is_none());
            add_counters(&mut hosts, host.get("stats"));
            if need == Need::Trace {
                endpoints.push(Endpoint { address: address(host.get("address")), fault });
            }
        }
        if need == Need::Trace {
            evidence.endpoints.insert(name.clone(), endpoints);
        }
        by_cluster.insert(name, hosts);
    }
}

fn add_counters(hosts: &mut Hosts, stats: Json<'_>) {
    for stat in stats.items().map(Json::object) {
        let counter = match stat.get("name").text().as_ref() {
            "cx_active" => &mut hosts.counters.cx_active,
            "cx_connect_fail" => &mut hosts.counters.cx_connect_fail,
            "rq_active" => &mut hosts.counters.rq_active,
            "rq_total" => &mut hosts.counters.rq_total,
            _ => continue,
        };
        *counter = counter.saturating_add(stat.get("value").number().unwrap_or_default());
    }
}

/// Reads `/clusters` as text, where a cluster's `added_via_api` line comes before its hosts.
pub(super) fn from_lines(lines: &str) -> BTreeMap<String, Vec<Endpoint>> {
    let mut clusters: Vec<(String, Vec<Endpoint>)> = Vec::new();
    for line in lines.lines() {
        if let Some((name, _)) = line.rsplit_once("::added_via_api::") {
            clusters.push((name.to_owned(), Vec::new()));
        } else if let Some((owner, flags)) = line.trim_end().rsplit_once("::health_flags::")
            && let Some((name, endpoints)) = clusters.last_mut()
            && let Some(address) = owner.strip_prefix(&**name).and_then(|a| a.strip_prefix("::"))
        {
            let fault = (!is_healthy(flags)).then(|| flags.trim_start_matches('/').to_owned());
            endpoints.push(Endpoint { address: address.to_owned(), fault });
        }
    }
    clusters.into_iter().collect()
}
