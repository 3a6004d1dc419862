//! What the filter costs, beside the alternatives, on a real Envoy (`$ENVOY`).
//!
//! Arguments pick parts: `memory`, `startup`, `traffic`, `watcher`. `BENCH_SCALE=0.25` shortens them.

mod losses;
mod memory;
mod side;
mod stalls;
mod startup;
mod statistics;
mod traffic;
mod watcher;

use anyhow::Result;
use xdscope::deploy::module;

fn main() -> Result<()> {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|name| name == part);
    println!("Module: {} bytes; recorder: {} bytes", module::BYTES.len(), module::RECORDER.len());
    if wants("memory") {
        memory::run()?;
    }
    if wants("startup") {
        startup::run()?;
    }
    if wants("traffic") {
        traffic::run()?;
    }
    if wants("watcher") {
        watcher::run()?;
    }
    Ok(())
}
