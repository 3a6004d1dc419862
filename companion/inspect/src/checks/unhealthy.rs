//! Envoy's health flags in words, for the checks of endpoints.

use std::collections::BTreeMap;

use crate::listing;
use crate::source::endpoints::Endpoint;

/// Each flag that takes a host out of load balancing, and what it says of the host. The first
/// that a host has is the most telling.
const FLAGS: [(&str, &str); 7] = [
    ("excluded_via_immediate_hc_fail", "asked to fail Envoy's health check"),
    ("pending_active_hc", "awaiting Envoy's first health check"),
    ("active_hc_timeout", "timing out in Envoy's active health check"),
    ("failed_active_hc", "failing Envoy's active health check"),
    ("failed_outlier_check", "ejected by outlier detection after errors"),
    ("eds_status_draining", "draining, by the control plane's word"),
    ("failed_eds_health", "not ready, by the control plane's word"),
];
const ADDRESSES_SHOWN: usize = 3;

/// Why the unhealthy endpoints are so, as in "2 failing Envoy's active health check: a, b".
pub fn reasons(endpoints: &[Endpoint]) -> String {
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    for Endpoint { address, flags, fault, .. } in endpoints {
        let Some(fault) = fault else { continue };
        let known = FLAGS.iter().find(|(flag, _)| flags.iter().any(|set| set == flag));
        by_reason.entry(known.map_or(fault, |(_, words)| words)).or_default().push(address);
    }
    let parts = by_reason.into_iter().map(|(reason, addresses)| {
        format!("{} {reason}: {}", addresses.len(), listing::first(&addresses, ADDRESSES_SHOWN))
    });
    parts.collect::<Vec<_>>().join("; ")
}
