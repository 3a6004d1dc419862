//! Panic mode. When too few of a cluster's hosts are healthy, Envoy stops believing the health
//! flags, and sends traffic to the unhealthy hosts as well.

use std::collections::BTreeMap;

use crate::formats::endpoints::Endpoint;
use crate::formats::json::Json;

const DEFAULT_THRESHOLD_PERCENT: f64 = 50.0;
/// A priority counts as fully available while this many times its healthy share is 100% or more.
const OVERPROVISIONING: f64 = 1.4;
/// Envoy leaves hosts with these flags out of the count altogether.
const EXCLUDING_FLAGS: [&str; 3] =
    ["pending_active_hc", "excluded_via_immediate_hc_fail", "eds_status_draining"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panic {
    pub healthy: u32,
    pub total: u32,
    pub threshold_percent: f64,
    /// Whether the cluster is set to fail every request instead.
    pub fails_traffic: bool,
}

/// Judges by Envoy's defaults where `cluster`, its config, is absent.
pub fn of(cluster: Json<'_>, endpoints: &[Endpoint]) -> Option<Panic> {
    let balancing = cluster.get("common_lb_config").object();
    // Protobuf's JSON writes a threshold of 0 as an empty object.
    let threshold_percent = match balancing.get("healthy_panic_threshold") {
        set if set.exists() => set.get("value").number().unwrap_or_default(),
        _ => DEFAULT_THRESHOLD_PERCENT,
    };
    let mut priorities = BTreeMap::<u32, (u32, u32)>::new();
    for endpoint in endpoints {
        if !endpoint.flags.iter().any(|flag| EXCLUDING_FLAGS.contains(&flag.as_str())) {
            let (healthy, total) = priorities.entry(endpoint.priority).or_default();
            *healthy += u32::from(endpoint.fault.is_none());
            *total += 1;
        }
    }
    let percent = |(healthy, total): (u32, u32)| 100.0 * f64::from(healthy) / f64::from(total);
    let available: f64 = priorities.values().map(|hosts| percent(*hosts) * OVERPROVISIONING).sum();
    // A priority with no healthy host gets traffic only when no other has one either.
    let mut loaded = priorities.into_values().filter(|hosts| hosts.0 > 0 || available == 0.0);
    let (healthy, total) =
        loaded.find(|hosts| available < 100.0 && percent(*hosts) < threshold_percent)?;
    let fails_traffic =
        balancing.get("zone_aware_lb_config").get("fail_traffic_on_panic").is_true();
    Some(Panic { healthy, total, threshold_percent, fails_traffic })
}
