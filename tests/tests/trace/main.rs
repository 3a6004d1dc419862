//! `xdscope trace`, held against what a real Envoy does.

mod filter_chains;
mod generated_routes;
mod matcher_trees;
mod policies;
mod refusals;
mod sidecar;
mod standalone;

use std::ffi::OsStr;

use anyhow::{Context as _, Result};
use serde_json::Value;
use xdscope_scenarios::command::{command, stderr};

#[derive(Debug)]
struct Trace {
    status: i32,
    chain: Vec<Value>,
}

impl Trace {
    fn run(source: impl AsRef<OsStr>, arguments: &[impl AsRef<OsStr>]) -> Result<Self> {
        let output = command("trace -o json").arg(source).args(arguments).output()?;
        let report: Value =
            serde_json::from_slice(&output.stdout).with_context(|| stderr(&output))?;
        let chain = report["chain"].as_array().cloned().unwrap_or_default();
        Ok(Self { status: output.status.code().context("killed")?, chain })
    }

    fn link(&self, kind: &str) -> &Value {
        self.chain.iter().find(|link| link["kind"] == kind).unwrap_or(&Value::Null)
    }

    fn names(&self) -> Vec<&str> {
        self.chain.iter().filter_map(|link| link["name"].as_str()).collect()
    }

    /// The exit status, and the kind of the last link. No server is among these tests' sources.
    fn end(&self) -> (i32, &str) {
        let mut kinds = self.chain.iter().filter_map(|link| link["kind"].as_str());
        (self.status, kinds.rfind(|kind| *kind != "server").unwrap_or_default())
    }
}
