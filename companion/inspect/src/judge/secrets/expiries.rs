//! The dates of the proxy's certificates.

use xdscope_core::checks::secrets::{self, Expiry};

use crate::proxy::Proxy;

/// From the dump's secrets, and from `/certs` for what the dump does not show.
pub fn find(proxy: &Proxy, overdue_ratio: f64) -> Option<Vec<Expiry<'_>>> {
    let now = proxy.as_of().unwrap_or_default() / 1_000;
    let dumped = secrets::expiries(&proxy.snapshot, now, overdue_ratio);
    let is_whole =
        |all: &Vec<Expiry<'_>>| !all.is_empty() && all.iter().all(|e| e.expires.is_some());
    let Some(certs) = proxy.certs.as_ref().filter(|_| !dumped.as_ref().is_some_and(is_whole))
    else {
        return dumped;
    };
    let mut listed = secrets::expiries(certs, now, overdue_ratio)?;
    let mut known = dumped.unwrap_or_default();
    if !listed.is_empty() {
        known.retain(|expiry| expiry.expires.is_some());
    }
    let dates: std::collections::HashSet<_> = known.iter().map(|expiry| expiry.expires).collect();
    listed.retain(|expiry| !dates.contains(&expiry.expires));
    known.append(&mut listed);
    Some(known)
}
