//! Runs the `xdscope` binary that cargo built for these tests.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::Value;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("companion/ is in the repository")
}

/// The command with these arguments, which are split at spaces.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xdscope"));
    command.args(arguments.split_whitespace());
    command
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The stdout of a command that must succeed.
pub fn xdscope(arguments: &str) -> Result<String> {
    let output = command(arguments).output()?;
    ensure!(output.status.success(), "xdscope {arguments} failed:\n{}", stderr(&output));
    Ok(String::from_utf8(output.stdout)?)
}

/// The first YAML document that the command prints.
pub fn xdscope_yaml(arguments: &str) -> Result<Value> {
    Ok(xdscope_console::yaml::parse_all(&xdscope(arguments)?)?.swap_remove(0))
}

/// The message of a command that must exit 2 and print no result.
pub fn refusal(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.code() == Some(2), "{command:?} ended with {}", output.status);
    ensure!(output.stdout.is_empty(), "{command:?} printed a result");
    Ok(stderr(&output))
}
