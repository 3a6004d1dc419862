//! Envoy's health flags in words, for the checks of endpoints.

use std::collections::BTreeMap;

use crate::formats::endpoints::Endpoint;
use crate::judge::endpoints::host_health;
use crate::wording::listing;

const ADDRESSES_SHOWN: usize = 3;

/// Why the unhealthy endpoints are so, as in "2 failing Envoy's active health check: a, b".
pub fn reasons(endpoints: &[Endpoint]) -> String {
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    for endpoint in endpoints {
        let Some(reason) = host_health::why_unhealthy(endpoint) else { continue };
        by_reason.entry(reason).or_default().push(&endpoint.address);
    }
    let parts = by_reason.into_iter().map(|(reason, addresses)| {
        format!("{} {reason}: {}", addresses.len(), listing::first(&addresses, ADDRESSES_SHOWN))
    });
    parts.collect::<Vec<_>>().join("; ")
}
