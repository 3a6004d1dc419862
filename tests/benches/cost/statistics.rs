//! How long a benchmark samples, and how it sums the samples up.

/// A count of rounds or seconds, times `$BENCH_SCALE`.
pub fn scaled(amount: u64) -> u64 {
    let scale =
        std::env::var("BENCH_SCALE").ok().and_then(|scale| scale.parse().ok()).unwrap_or(1.0);
    ((amount as f64 * scale) as u64).max(3)
}

pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
