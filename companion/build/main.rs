//! Puts into the binary what it carries: the module, and Envoy's protobuf descriptors.

mod descriptors;
mod module;

#[path = "../src/deploy/capabilities.rs"]
mod capabilities;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let package = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.parent().context("the companion is outside its workspace")?;
    for input in ["core/src", "core/Cargo.toml", "filter", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }
    let envoy_types = descriptors::envoy_types_folder(workspace)?;
    std::fs::write(out.join("envoy.descriptors"), descriptors::without_comments(&envoy_types)?)?;

    // One folder beside the profiles' own, so that they all share one build of the module.
    let target = out.ancestors().nth(4).unwrap_or(&out).join("xdscope-module");
    let registry = envoy_types.parent().unwrap_or(&envoy_types);
    let compiled = module::compile(workspace, registry, &target)?;
    Ok(std::fs::write(out.join("xdscope.wasm"), module::restrict(&compiled)?)?)
}

fn cargo(workspace: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::var("CARGO")?);
    command.current_dir(workspace);
    Ok(command)
}
