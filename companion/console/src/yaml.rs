//! The one place that knows the YAML crate.

use anyhow::{Result, anyhow};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _};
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
    read_all(text)
}

/// Every document as JSON text. No tree is built, which would take fifty times the text's size.
pub fn to_json(text: &str) -> Result<Vec<String>> {
    Ok(read_all::<JsonText>(text)?.into_iter().map(|json| json.0).collect())
}

fn read_all<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        // A snippet would quote the input, which may hold a key.
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 20_000_000, max_events: 40_000_000 },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| anyhow!("{error}"))
}

struct JsonText(String);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        let mut json = Vec::new();
        serde_transcode::transcode(yaml, &mut serde_json::Serializer::new(&mut json))
            .map_err(D::Error::custom)?;
        String::from_utf8(json).map(Self).map_err(D::Error::custom)
    }
}

pub fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", crate::output::printable(line))).collect()
}
