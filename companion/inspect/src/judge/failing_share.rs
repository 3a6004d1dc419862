//! How much failed traffic is a fault, for the checks that count it.

/// This is also the default of the alerts' `failed_share`.
pub const SHARE: f64 = 0.05;
/// A single failure is a large share of a short look, however rare failures are.
const FEWEST: u64 = 2;

pub fn matters(failed: u64, total: u64) -> bool {
    failed >= FEWEST && failed as f64 / total as f64 >= SHARE
}
