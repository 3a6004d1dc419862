//! Puts into the binary the modules that it carries.

mod compile;
mod indirect_calls;
mod stamp;
mod trim;

#[path = "../src/deploy/capabilities.rs"]
mod capabilities;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use walrus::{Module, ModuleConfig};

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let package = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.parent().context("the companion is outside its workspace")?;
    for input in ["core/src", "core/Cargo.toml", "filter", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    // One folder beside the profiles' own, so that they all share one build of the module.
    let target = out.ancestors().nth(4).unwrap_or(&out).join("xdscope-module");
    let compiled = compile::modules(workspace, &target)?;
    let (whole, traffic_only) = ("xdscope_filter.wasm", "xdscope_traffic_only.wasm");
    let finished = |file: &str| finish(&std::fs::read(compiled.join(file))?);
    let mut module = finished(whole)?;
    println!("cargo::rustc-env=XDSCOPE_MODULE_ID={}", stamp::with_its_id(&mut module)?);
    std::fs::write(out.join(whole), module)?;
    std::fs::write(out.join(traffic_only), finished(traffic_only)?)?;
    Ok(())
}

/// Makes a compiled module cheap for Envoy to load.
fn finish(compiled: &[u8]) -> Result<Vec<u8>> {
    let mut config = ModuleConfig::new();
    config.generate_producers_section(false).generate_name_section(false);
    let mut module = Module::from_buffer_with_config(compiled, &config)?;
    trim::to_what_is_used(&mut module)?;
    indirect_calls::route_through_table(&mut module)?;
    Ok(module.emit_wasm())
}
