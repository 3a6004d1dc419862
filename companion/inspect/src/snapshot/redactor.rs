//! Copies JSON, with a keyed hash in place of each value that may be secret.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::value::RawValue;
use xdscope_core::admin::without_key_material;

use super::rules::{self, Treatment};
use crate::hidden::Key;
use crate::json::{Json, is_spelling_of};
use crate::routes::stand_in;

/// A value that nests deeper is hidden as a whole. Istio's deepest field is at about 25.
const MAX_DEPTH: usize = 64;
/// Shorter hidden values, such as `true`, would match ordinary words in a message.
const SHORTEST_QUOTED: usize = 6;
/// What Envoy and istiod put in place of a key, as a string and as bytes.
const REDACTED: [&str; 2] = ["[redacted]", "W3JlZGFjdGVkXQ=="];

pub struct Redactor<'a> {
    key: &'a Key,
    hidden: BTreeSet<String>,
    output: String,
}

/// Where a value stands: under which key, how deep, and how it is treated there.
#[derive(Clone, Copy)]
struct Place<'a> {
    key: &'a str,
    depth: usize,
    treatment: Treatment,
}

impl<'a> Redactor<'a> {
    pub fn new(key: &'a Key) -> Self {
        Self { key, hidden: BTreeSet::new(), output: String::new() }
    }

    pub fn hidden_values(&self) -> usize {
        self.hidden.len()
    }

    pub fn document(&mut self, json: &str) -> Result<Box<RawValue>> {
        self.copy(Json::new(json), Place { key: "", depth: 0, treatment: Treatment::Ordinary });
        Ok(RawValue::from_string(std::mem::take(&mut self.output))?)
    }

    /// An error message, less the values that it quotes from the config.
    pub fn message(&self, text: &str) -> String {
        static QUOTED_FIELD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"((?:value|_code|exact|password|token)"?: ?)"(?:[^"\\]|\\.)*"?"#)
                .expect("a valid pattern")
        });
        let mut text = QUOTED_FIELD.replace_all(text, "$1(hidden)").into_owned();
        for value in self.hidden.iter().rev().filter(|value| value.len() >= SHORTEST_QUOTED) {
            if text.contains(value) {
                text = text.replace(value, "(hidden)");
            }
        }
        let words =
            text.split(' ').map(|word| if rules::looks_secret(word) { "(hidden)" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }

    fn copy(&mut self, value: Json<'_>, place: Place<'_>) {
        let depth = place.depth + 1;
        if depth > MAX_DEPTH {
            self.push_string(&self.key.hide(value.source()));
        } else if value.is_object() {
            let object = value.object();
            self.output.push('{');
            for (position, (key, member)) in object.members().enumerate() {
                self.output.push_str(if position == 0 { "" } else { "," });
                self.push_string(key);
                self.output.push(':');
                let treatment = rules::of_member(key, &object, place.key, place.treatment);
                self.copy(member, Place { key, depth, treatment });
            }
            self.output.push('}');
        } else if value.is_array() {
            self.output.push('[');
            for (position, item) in value.items().enumerate() {
                self.output.push_str(if position == 0 { "" } else { "," });
                self.copy(item, Place { depth, ..place });
            }
            self.output.push(']');
        } else if value.is_string() {
            let text = self.string(&value.text(), place);
            self.push_string(&text);
        } else {
            self.output.push_str(if value.exists() { value.source() } else { "null" });
        }
    }

    fn string(&mut self, text: &str, place: Place<'_>) -> String {
        let kept = match place.treatment {
            _ if text.is_empty() || REDACTED.contains(&text) => Some(text.to_owned()),
            Treatment::Ordinary => (!rules::looks_secret(text)).then(|| text.to_owned()),
            Treatment::Hidden | Treatment::NodeMetadata => None,
            Treatment::Message => Some(self.message(&without_key_material(text))),
            Treatment::Body => stand_in::is_replacement_body(text).then(|| text.to_owned()),
            Treatment::Certificates => within_data(text, place.key, certificates_only),
            Treatment::WebKeys => within_data(text, place.key, public_web_keys),
        };
        kept.unwrap_or_else(|| {
            self.hidden.insert(text.to_owned());
            self.key.hide(text)
        })
    }

    fn push_string(&mut self, text: &str) {
        self.output.push_str(&serde_json::Value::from(text).to_string());
    }
}

/// Applies `keep` to the content of an `inline_string` or an `inline_bytes`.
fn within_data(text: &str, key: &str, keep: fn(&str) -> Option<String>) -> Option<String> {
    if !is_spelling_of(key, "inline_bytes") {
        return keep(text);
    }
    Some(STANDARD.encode(keep(str::from_utf8(&STANDARD.decode(text).ok()?).ok()?)?))
}

fn certificates_only(text: &str) -> Option<String> {
    static CERTIFICATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----\s*")
            .expect("a valid pattern")
    });
    if !text.contains("PRIVATE KEY") {
        return Some(text.to_owned());
    }
    Some(CERTIFICATE.find_iter(text).map(|block| block.as_str()).collect())
}

/// A private JSON web key has the member `d`, and a symmetric one has `k`.
fn public_web_keys(text: &str) -> Option<String> {
    let set: serde_json::Value = serde_json::from_str(text).ok()?;
    let is_public = |key: &serde_json::Value| key.get("d").or(key.get("k")).is_none();
    set["keys"].as_array()?.iter().all(is_public).then(|| text.to_owned())
}
