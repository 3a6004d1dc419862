//! What the filter costs, beside the alternatives, on a real Envoy (`$ENVOY`).
//!
//! Arguments pick parts: `traffic`, `watcher`, `growth`. `BENCH_SCALE=0.25` shortens them.

mod side;
mod traffic;
mod watcher;

use anyhow::Result;

fn main() -> Result<()> {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|name| name == part);
    println!("Module: {} bytes (target: at most 500,000)", xdscope::deploy::module::BYTES.len());
    if wants("traffic") {
        traffic::run()?;
    }
    if wants("watcher") {
        watcher::run_targets()?;
    }
    if wants("growth") {
        watcher::run_growth()?;
    }
    Ok(())
}

fn scaled(amount: u64) -> u64 {
    let scale =
        std::env::var("BENCH_SCALE").ok().and_then(|scale| scale.parse().ok()).unwrap_or(1.0);
    ((amount as f64 * scale) as u64).max(3)
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
