//! A value as a report shows it: on one short line, and with no key material.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use xdscope_core::certificate::Certificate;

use crate::formats::json::{Json, camel_case};
use crate::wording::listing;
use crate::wording::time::time;

const MAX_BYTES: usize = 200;
/// How much of the start that two long texts share is shown before their first difference.
const CONTEXT_BYTES: usize = 30;
const CERTIFICATES_SHOWN: usize = 3;
const HIDDEN: &str = "(not shown)";
/// Keys under which a secret may lie, in the shared spelling. Envoy redacts most of them, and
/// istiod only a secret's private key.
const SENSITIVE: [&str; 8] = [
    "genericSecret",
    "keyValues",
    "localJwks",
    "password",
    "pkcs12",
    "privateKey",
    "privateKeyProvider",
    "sessionTicketKeys",
];

pub fn is_sensitive(shared_key: &str) -> bool {
    SENSITIVE.contains(&shared_key)
}

pub fn hidden(values: [Json<'_>; 2]) -> [Option<String>; 2] {
    values.map(|value| value.exists().then(|| HIDDEN.to_owned()))
}

/// The two values of the field with this key.
pub fn pair(shared_key: &str, values: [Json<'_>; 2]) -> [Option<String>; 2] {
    let skipped = common_start(&values[0].text(), &values[1].text());
    values.map(|value| {
        let mut line = String::new();
        write(&mut line, shared_key, value, skipped);
        if line.len() > MAX_BYTES {
            line.truncate(line.floor_char_boundary(MAX_BYTES));
            line.push_str("...");
        }
        value.exists().then_some(line)
    })
}

/// How many bytes to leave out, so that the difference between two long texts is in view.
fn common_start(a: &str, b: &str) -> usize {
    let common = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    if common + CONTEXT_BYTES < MAX_BYTES {
        0
    } else {
        a.floor_char_boundary(common - CONTEXT_BYTES)
    }
}

/// Each level of nesting adds to the line, so the limit on its length bounds the recursion too.
fn write(line: &mut String, shared_key: &str, value: Json<'_>, skipped: usize) {
    if line.len() > MAX_BYTES {
    } else if is_sensitive(shared_key) {
        line.push_str(HIDDEN);
    } else if value.is_array() {
        line.push('[');
        for (position, item) in value.items().take(MAX_BYTES).enumerate() {
            line.push_str(if position == 0 { "" } else { ", " });
            write(line, "", item, 0);
        }
        line.push(']');
    } else if value.is_object() {
        line.push('{');
        for (position, (key, member)) in value.object().members().take(MAX_BYTES).enumerate() {
            line.extend([if position == 0 { "" } else { ", " }, key, ": "]);
            write(line, &camel_case(key), member, 0);
        }
        line.push('}');
    } else if value.is_string() {
        line.push_str(&text(shared_key, &value.text(), skipped));
    } else {
        line.push_str(value.source());
    }
}

fn text(shared_key: &str, text: &str, skipped: usize) -> String {
    if crate::redact::hidden_value::is_hidden(text) {
        HIDDEN.to_owned()
    } else if shared_key == "inlineBytes" {
        let bytes = STANDARD.decode(text).unwrap_or_default();
        let described = certificates(&String::from_utf8_lossy(&bytes));
        described.unwrap_or_else(|| format!("({} bytes)", bytes.len()))
    } else if text.contains("-----BEGIN") {
        certificates(text).unwrap_or_else(|| HIDDEN.to_owned())
    } else if skipped > 0 {
        format!("...{:?}", &text[skipped..])
    } else {
        format!("{text:?}")
    }
}

fn certificates(pem: &str) -> Option<String> {
    let describe = |one: Certificate| {
        let expiry = time(one.not_after.saturating_mul(1_000));
        format!("certificate {} (expires {expiry})", one.fingerprint())
    };
    let all: Vec<String> = Certificate::parse_pem(pem)?.into_iter().map(describe).collect();
    (!all.is_empty()).then(|| listing::first(&all, CERTIFICATES_SHOWN))
}
