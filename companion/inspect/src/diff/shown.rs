//! A value as a report shows it: on one short line, and with only what the policy on secrets keeps.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use xdscope_core::certificate::Certificate;

use crate::formats::json::{Json, is_spelling_of};
use crate::redact::{MARK, Place};
use crate::wording::listing;
use crate::wording::time::time;

const MAX_BYTES: usize = 200;
/// How much of the start that two long texts share is shown before their first difference.
const CONTEXT_BYTES: usize = 30;
const CERTIFICATES_SHOWN: usize = 3;
pub const HIDDEN: &str = "(not shown)";

/// The two values of the field with this key.
pub fn pair(key: &str, values: [Json<'_>; 2], places: [Place; 2]) -> [Option<String>; 2] {
    let [a, b] = [0, 1].map(|side| places[side].shown(&values[side].text()));
    let skipped = common_start(&a, &b);
    [0, 1].map(|side| {
        let mut line = String::new();
        write(&mut line, key, values[side], places[side], skipped);
        if line.len() > MAX_BYTES {
            line.truncate(line.floor_char_boundary(MAX_BYTES));
            line.push_str("...");
        }
        values[side].exists().then_some(line)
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
fn write(line: &mut String, key: &str, value: Json<'_>, place: Place, skipped: usize) {
    if line.len() > MAX_BYTES {
    } else if value.is_array() {
        line.push('[');
        for (position, item) in value.items().take(MAX_BYTES).enumerate() {
            line.push_str(if position == 0 { "" } else { ", " });
            write(line, "", item, place, 0);
        }
        line.push(']');
    } else if value.is_object() {
        line.push('{');
        let object = value.object();
        let place = place.inside(&object);
        for (position, (key, member)) in object.members().take(MAX_BYTES).enumerate() {
            line.extend([if position == 0 { "" } else { ", " }, &place.shown_key(key), ": "]);
            write(line, key, member, place.member(key, &object), 0);
        }
        line.push('}');
    } else if value.is_string() {
        line.push_str(&text(key, &place.shown(&value.text()), place, skipped));
    } else if place.hides_number(value) {
        line.push_str(&place.shown(value.source()).replace(MARK, HIDDEN));
    } else {
        line.push_str(value.source());
    }
}

fn text(key: &str, text: &str, place: Place, skipped: usize) -> String {
    if text == MARK {
        HIDDEN.to_owned()
    } else if is_spelling_of(key, "inline_bytes") {
        let bytes = STANDARD.decode(text).unwrap_or_default();
        let described = certificates(&String::from_utf8_lossy(&bytes));
        described.unwrap_or_else(|| format!("({} bytes)", bytes.len()))
    } else if place.holds_certificates() {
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
