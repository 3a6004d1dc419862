//! Builds the small crates that live beside the scenarios.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::command::{repository, succeed};

/// An SDK filter that does nothing, or with `counting`, the straightforward one.
pub fn baseline(counting: bool) -> Result<Vec<u8>> {
    let features = if counting { "" } else { " --no-default-features" };
    let arguments = format!("--package=xdscope-baseline --target=wasm32-wasip1{features}");
    Ok(std::fs::read(build(&arguments, "wasm32-wasip1/module/xdscope_baseline.wasm")?)?)
}

/// Runs `cargo build` with the module's profile, and returns the path of `artifact` in its output.
pub fn build(arguments: &str, artifact: &str) -> Result<PathBuf> {
    let target = repository().join("target/fixtures");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(repository())
        .args(["build", "--locked", "--profile=module", "--target-dir"])
        .arg(&target);
    succeed(cargo.args(arguments.split(' ')))?;
    Ok(target.join(artifact))
}
