//! Inline files whose content is public, and which the checks read.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

/// The members of a JWKS or a SPIFFE bundle with no private or symmetric key in it.
const PUBLIC_MEMBERS: &str = "alg crv e issuer key_ops keys kid kty n spiffe_refresh_hint
    spiffe_sequence sequence_number use x x5c x5t x5t#S256 y";

patterns! {
    CERTIFICATE = r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----\s*";
}

/// Applies `keep` to the content of an `inline_string` or an `inline_bytes`.
pub fn within(text: &str, is_base64: bool, keep: fn(&str) -> Option<String>) -> Option<String> {
    if !is_base64 {
        return keep(text);
    }
    Some(STANDARD.encode(keep(&String::from_utf8_lossy(&STANDARD.decode(text).ok()?))?))
}

/// A key or a comment in the same file is left out.
pub fn certificates(pem: &str) -> Option<String> {
    let blocks: String = CERTIFICATE.find_iter(pem).map(|block| block.as_str()).collect();
    Some(blocks).filter(|blocks| !blocks.is_empty())
}

pub fn public_keys(json: &str) -> Option<String> {
    let set: Value = serde_json::from_str(json).ok()?;
    (set.is_object() && is_public(&set)).then(|| json.to_owned())
}

fn is_public(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_public),
        Value::Object(members) => members.iter().all(|(key, member)| match member.as_object() {
            Some(bundles) if key == "trust_domains" => bundles.values().all(is_public),
            _ => PUBLIC_MEMBERS.split_whitespace().any(|known| known == key) && is_public(member),
        }),
        _ => true,
    }
}
