//! Builds the small crates that live beside the scenarios.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::command::{repository, succeed};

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
