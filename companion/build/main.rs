//! Puts into the binary the module that it carries.

mod module;

#[path = "../src/deploy/capabilities.rs"]
mod capabilities;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let package = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.parent().context("the companion is outside its workspace")?;
    for input in ["core/src", "core/Cargo.toml", "filter", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    // One folder beside the profiles' own, so that they all share one build of the module.
    let target = out.ancestors().nth(4).unwrap_or(&out).join("xdscope-module");
    let registry = registry_folder(workspace)?;
    let compiled = module::compile(workspace, &registry, &target)?;
    Ok(std::fs::write(out.join("xdscope.wasm"), module::restrict(&compiled)?)?)
}

/// The folder that holds the sources of every downloaded crate.
fn registry_folder(workspace: &Path) -> Result<PathBuf> {
    let output = cargo(workspace)?
        .args(["metadata", "--locked", "--format-version=1", "--filter-platform"])
        .arg(std::env::var("TARGET")?)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "proxy-wasm");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).ancestors().nth(2));
    Ok(folder.context("proxy-wasm is not among the dependencies")?.to_owned())
}

fn cargo(workspace: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::var("CARGO")?);
    command.current_dir(workspace);
    Ok(command)
}
