//! Runs a command against the mesh, and holds it to an exit status and some words.

use std::process::Command;

use anyhow::{Result, ensure};
use xdscope_sandbox::wait;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;

use crate::shop::SOON;

/// Returns all that it said.
pub fn expect_once(mut command: Command, status: i32, words: &[&str]) -> Result<String> {
    let output = command.output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    let arguments: Vec<_> = command.get_args().collect();
    let fits = output.status.code() == Some(status) && words.iter().all(|w| text.contains(w));
    ensure!(fits, "expected exit {status} and {words:?} of {arguments:?}, got:\n{text}");
    Ok(text)
}

/// Repeats the command until it is so.
pub fn expect(
    mesh: &Mesh,
    proxies: &[&Proxy],
    arguments: &str,
    status: i32,
    words: &[&str],
) -> Result<String> {
    wait::until(SOON, || expect_once(mesh.xdscope(arguments, proxies)?, status, words))
}
