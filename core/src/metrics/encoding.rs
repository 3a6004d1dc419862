//! Packs labels into a stat name that Istio's stock `tag` extractor takes apart:
//! `tag.channel=xds-grpc;.xdscope_channel_up`.

use std::fmt::Write as _;

use crate::hash;

/// Room for the longest cluster name that Istio makes. Past it a value ends in `~` and a hash.
pub const MAX_VALUE_BYTES: usize = 400;

/// Istio's other extractors match a dot after or before these words anywhere in a name.
const WORDS_BEFORE_DOT: [&str; 4] = ["cache", "component", "wasm_filter", "rbac"];
const WORDS_AFTER_DOT: [&str; 3] = ["shadow_", "istio_dry_run_", "."];

/// Empty values are left out, which to Prometheus is the same thing.
pub fn stat_name<'a>(metric: &str, labels: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut name = String::new();
    for (label, value) in labels.filter(|(_, value)| !value.is_empty()) {
        name.push_str(if name.is_empty() { "tag." } else { "," });
        name.push_str(label);
        name.push('=');
        name.push_str(&escape(value));
    }
    if !name.is_empty() {
        name.push_str(";.");
    }
    name.push_str(metric);
    name
}

/// Percent-encodes what would not come through as it is, and nothing else.
pub fn escape(value: &str) -> String {
    let mut escaped = String::with_capacity(value.len());
    let mut rest = value.chars();
    while let Some(character) = rest.next() {
        if escaped.len() >= MAX_VALUE_BYTES {
            let _ = write!(escaped, "~{:016x}", hash::stable(value.as_bytes()));
            break;
        }
        let unsafe_here = match character {
            '%' | ',' | ';' | '=' => true,
            // Envoy trims a trailing dot from an extracted value.
            '.' => {
                rest.as_str().is_empty()
                    || WORDS_BEFORE_DOT.iter().any(|word| escaped.ends_with(word))
                    || WORDS_AFTER_DOT.iter().any(|word| rest.as_str().starts_with(word))
            }
            other => other.is_control(),
        };
        if unsafe_here {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(escaped, "%{byte:02X}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// The inverse of [`escape`], for a value that was not cut short.
pub fn unescape(value: &str) -> String {
    let mut pieces = value.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let decoded = (piece.split_at_checked(2))
            .and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest)));
        let (byte, rest) = decoded.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
