//! Puts into the binary the modules that it carries.

mod compile;
mod indirect_calls;
mod stamp;
mod trim;

#[path = "../src/deploy/capabilities.rs"]
#[allow(dead_code, reason = "the build has no use for the recorder's list")]
mod capabilities;

use std::path::{Path, PathBuf};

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
    let compiled = |package, flags| read(&compile::module(workspace, &target, package, flags)?);
    let mut module = compiled("xdscope-filter", &compile::INLINING_LIMITS)?;
    trim::to_what_is_used(&mut module)?;
    indirect_calls::route_through_table(&mut module)?;
    let mut module = module.emit_wasm();
    println!("cargo::rustc-env=XDSCOPE_MODULE_ID={}", stamp::with_its_id(&mut module)?);
    std::fs::write(out.join("xdscope_filter.wasm"), module)?;

    // The recorder is too small for inlining to cost memory, so it has no limits and direct calls.
    let mut module = compiled("xdscope-recorder-module", &compile::SMALL_STACK)?;
    trim::to_its_exports(&mut module);
    std::fs::write(out.join("xdscope_recorder_module.wasm"), module.emit_wasm())?;
    Ok(())
}

/// The module will be written again without its names.
fn read(file: &Path) -> Result<Module> {
    let mut config = ModuleConfig::new();
    config.generate_producers_section(false).generate_name_section(false);
    Module::from_buffer_with_config(&std::fs::read(file)?, &config)
}
