//! The dates of the proxy's certificates.

use xdscope_core::checks::secrets::{self, Expiry};

use crate::source::Evidence;

/// From the dump's secrets, and from `/certs` for what the dump does not show.
pub fn find(evidence: &Evidence, overdue_ratio: f64) -> Option<Vec<Expiry<'_>>> {
    let now = evidence.as_of().unwrap_or_default() / 1_000;
    let dumped = secrets::expiries(&evidence.snapshot, now, overdue_ratio);
    let is_whole =
        |all: &Vec<Expiry<'_>>| !all.is_empty() && all.iter().all(|e| e.expires.is_some());
    let Some(certs) = evidence.certs.as_ref().filter(|_| !dumped.as_ref().is_some_and(is_whole))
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
