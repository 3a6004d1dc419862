//! The one place that knows the YAML crate.

use anyhow::{Result, anyhow};
use serde_json::Value;

pub fn render(value: &Value) -> Result<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}

pub fn render_all(documents: &[Value]) -> Result<String> {
    Ok(documents.iter().map(render).collect::<Result<Vec<_>>>()?.join("---\n"))
}

/// Reads every document. `off` and `no` stay text, and a repeated key is an error.
pub fn parse_all(text: &str) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        // A snippet would quote the input, which may hold a key.
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 20_000_000, max_events: 40_000_000 },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| anyhow!("{error}"))
}

pub fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", crate::output::printable(line))).collect()
}
