//! One JSON Web Token. Nothing in it is ever quoted but its issuer.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};
use serde_json::Value;

use crate::formats::json::Json;
use crate::redact::hidden;

/// Checking a signature is slow, and no issuer has more keys.
const MAX_KEYS: usize = 64;

pub struct Token {
    header: Value,
    pub claims: Value,
    signed: String,
    signature: Vec<u8>,
}

fn decode(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok()
}

impl Token {
    pub fn parse(text: &str) -> Option<Self> {
        let (signed, signature) = text.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let object = |part| serde_json::from_slice(&decode(part)?).ok().filter(Value::is_object);
        Some(Self {
            header: object(header)?,
            claims: object(claims)?,
            signed: signed.to_owned(),
            signature: decode(signature)?,
        })
    }

    /// Whether a key of the set signed it. `None` where a key that may have cannot be tried.
    pub fn is_signed_by(&self, key_set: &str) -> Option<bool> {
        let keys: Vec<_> = Json::new(key_set).get("keys").items().collect();
        if hidden::is_within(key_set) || !(1..=MAX_KEYS).contains(&keys.len()) {
            return None;
        }
        let id = self.header["kid"].as_str().unwrap_or_default();
        let fits = |key: &Json<'_>| {
            let own = key.get("kid").text();
            id.is_empty() || own.is_empty() || own == id
        };
        let results: Vec<_> = keys.into_iter().filter(fits).map(|key| self.verify(key)).collect();
        match results.contains(&Some(true)) {
            true => Some(true),
            false => (!results.contains(&None)).then_some(false),
        }
    }

    fn verify(&self, key: Json<'_>) -> Option<bool> {
        let part = |name| decode(&key.get(name).text()).unwrap_or_default();
        let (signed, signature) = (self.signed.as_bytes(), &self.signature);
        let rsa = |parameters| {
            let n: Vec<u8> = part("n").into_iter().skip_while(|byte| *byte == 0).collect();
            // The library refuses short keys that Envoy takes. A key signs only at its own length.
            let can_be_tried = n.len() >= 256 || n.len() != signature.len();
            let key = RsaPublicKeyComponents { n, e: part("e") };
            can_be_tried.then(|| key.verify(parameters, signed, signature).is_ok())
        };
        let curve = |algorithm| {
            let point = [vec![4], part("x"), part("y")].concat();
            Some(UnparsedPublicKey::new(algorithm, point).verify(signed, signature).is_ok())
        };
        match self.header["alg"].as_str()? {
            "RS256" => rsa(&signature::RSA_PKCS1_2048_8192_SHA256),
            "RS384" => rsa(&signature::RSA_PKCS1_2048_8192_SHA384),
            "RS512" => rsa(&signature::RSA_PKCS1_2048_8192_SHA512),
            "PS256" => rsa(&signature::RSA_PSS_2048_8192_SHA256),
            "ES256" => curve(&signature::ECDSA_P256_SHA256_FIXED),
            "ES384" => curve(&signature::ECDSA_P384_SHA384_FIXED),
            "HS256" if key.get("kty").text() != "oct" => Some(false),
            "HS256" => {
                let secret = Some(part("k")).filter(|secret| !secret.is_empty())?;
                let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, &secret);
                Some(ring::hmac::verify(&key, signed, signature).is_ok())
            }
            _ => None,
        }
    }
}
