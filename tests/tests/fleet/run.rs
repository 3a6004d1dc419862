//! Runs a command that reports, and keeps all that it said.

use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::Value;
use xdscope_scenarios::command::{command, stderr};

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("{self:?}"))
    }
}

/// The command, with no kubectl to find and none of the user's credentials.
pub fn isolated(arguments: &str) -> Command {
    let mut command = command(arguments);
    command.env_clear().env("PATH", "/nonexistent");
    command
}

pub fn finish(command: &mut Command) -> Result<Ran> {
    let output = command.output()?;
    let code = output.status.code().context("it was killed")?;
    Ok(Ran { code, stderr: stderr(&output), stdout: String::from_utf8(output.stdout)? })
}

pub fn run(arguments: &str) -> Result<Ran> {
    finish(&mut isolated(arguments))
}
