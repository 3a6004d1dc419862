//! How much failed traffic is a fault, for the checks that count it.

/// The alerts use the same share by default.
const PERCENT: u64 = 5;
/// A single failure is a large share of a short look, however rare failures are.
const FEWEST: u64 = 2;

pub fn matters(failed: u64, total: u64) -> bool {
    failed >= FEWEST && failed.saturating_mul(100) >= total.saturating_mul(PERCENT)
}
