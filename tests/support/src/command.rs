//! Runs the built `xdscope` command.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::Value;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("tests/support/ is in the repository")
}

/// The binary beside this test's own folder, `target/release/deps`.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().expect("the test's own path");
    let binary = test.ancestors().nth(2).expect("a target folder").join("xdscope");
    assert!(binary.is_file(), "{} is missing; run `make build`", binary.display());
    binary
}

/// The command with these arguments, which are split at spaces.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(binary());
    command.args(arguments.split_whitespace());
    command
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The stdout of a command that must succeed.
pub fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "{command:?} failed:\n{stdout}{}", stderr(&output));
    Ok(stdout)
}

pub fn xdscope(arguments: &str) -> Result<String> {
    succeed(&mut command(arguments))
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
