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
use crate::formats::json::{Json, is_spelling_of};
use crate::judge::routes::stand_in;
use crate::redact::hidden_value::Key;

/// A value that nests deeper is hidden as a whole. Istio's deepest field is at about 25.
const MAX_DEPTH: usize = 64;
/// Shorter hidden values, such as `true`, would match ordinary words in a message.
const SHORTEST_QUOTED: usize = 6;
/// What Envoy and istiod put in place of a key, as a string and as bytes.
const REDACTED: [&str; 2] = ["[redacted]", "W3JlZGFjdGVkXQ=="];

/// How errors quote config. A rejected value is in no dump, so only its place gives it away.
static QUOTATIONS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // A field, in protobuf's text format or in JSON.
        r#"(?<before>(?:value|_code|inline_string|inline_bytes|exact|password|token)"?: ?)"(?:[^"\\]|\\.)*"?"#,
        // A header's value that is no valid format string.
        r"(?<before>Incorrect configuration: )(?s:.*?)(?<after>\. Couldn't find valid command|\z)",
        // Lua names a script by its first line, and quotes the word at which it stopped.
        r#"(?<before>\[string )".*?(?:"(?<after>\]:[0-9]+:)|(?m:$))"#,
        r"(?<before>\]:[0-9]+: .*? near )'.*",
        r"(?<before>\bBearer )\S{8,}",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub struct Redactor<'a> {
    key: &'a Key,
    hidden: BTreeSet<String>,
    /// The node's ids, which the file shows.
    node_ids: BTreeSet<String>,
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
        Self { key, hidden: BTreeSet::new(), node_ids: BTreeSet::new(), output: String::new() }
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
        let mut text = text.to_owned();
        for quotation in QUOTATIONS.iter() {
            text = quotation.replace_all(&text, "${before}(hidden)${after}").into_owned();
        }
        for value in self.hidden.iter().rev().filter(|value| value.len() >= SHORTEST_QUOTED) {
            // A label often repeats the workload's name, which a message needs to name a resource.
            if text.contains(value) && !self.node_ids.iter().any(|id| id.contains(value)) {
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
            if place.key == "node" {
                self.node_ids.insert(object.get("id").text().into_owned());
            }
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn redacted(document: &Value) -> String {
        let key = Key::new(b"key");
        Redactor::new(&key).document(&document.to_string()).unwrap().get().to_owned()
    }

    #[test]
    fn a_credential_is_hidden_in_each_shape_that_config_gives_it() {
        let input = json!({"typed_config": {"header_name": "authorization"}});
        for config in [
            json!({"filterContext": {"a": "CANARY"}}),
            json!({"check_settings": {"context_extensions": {"a": "CANARY"}}}),
            json!({"http_health_check": {"send": {"text": "CANARY"}}}),
            json!({"added_tlvs": [{"value": "CANARY"}]}),
            json!({"script": "CANARY", "api_keys": ["CANARY"]}),
            json!({"uri": "https://example.com/keys?v=1&sig=CANARY"}),
            json!({"name": "x-auth-key", "string_match": {"exact": "CANARY"}}),
            json!({"name": "x-team", "exact_match": "Bearer CANARY-123"}),
            json!({"name": "authorization", "safe_regex_match": {"regex": "CANARY"}}),
            json!({"input": input, "value_match": {"exact": "CANARY"}}),
        ] {
            assert!(!redacted(&config).contains("CANARY"), "{config}");
        }
    }

    #[test]
    fn what_only_looks_like_a_credential_is_kept() {
        let config = json!([
            {"name": ":authority", "string_match": {"exact": "shop"}},
            {"name": "x-auth-role", "string_match": {"exact": "admin"}},
            {"value_prefix": "Bearer ", "uri": "https://example.com/keys?v=1"},
            {"code": {"local": {"filename": "a.wasm"}}},
        ]);
        assert_eq!(redacted(&config), config.to_string());
    }

    #[test]
    fn an_error_keeps_its_cause_and_loses_the_rejected_value_that_it_quotes() {
        let key = Key::new(b"key");
        for (error, kept) in [
            (
                "Incorrect configuration: CANARY 1%. Couldn't find valid command at position 8",
                "Incorrect configuration: (hidden). Couldn't find valid command at position 8",
            ),
            (
                r#"script load error: [string "k = t["CANARY"]..."]:3: '=' expected near 'CANARY'"#,
                "script load error: [string (hidden)]:3: '=' expected near (hidden)",
            ),
            (r#"body { inline_string: "CANARY" }"#, "body { inline_string: (hidden) }"),
            ("bad value Bearer CANARY-123 here", "bad value Bearer (hidden) here"),
        ] {
            assert_eq!(Redactor::new(&key).message(error), kept);
        }
    }

    #[test]
    fn a_label_that_repeats_the_pods_name_does_not_blank_a_resource_in_an_error() {
        let metadata = json!({"LABELS": {"app": "checkout"}, "OWN": "CANARY"});
        let node = json!({"id": "sidecar~10.0.0.1~checkout-1.shop~shop", "metadata": metadata});
        let text = redacted(&json!({"node": node, "details": "no cluster checkout_log, CANARY"}));
        assert!(text.contains("no cluster checkout_log, (hidden)"), "{text}");
    }
}
