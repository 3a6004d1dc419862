//! Secrets. No field that can hold a private key is declared, so none is ever copied.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::shape::shape;
use crate::certificate::Certificate;
use crate::snapshot::{Secret, SecretContent, Warming};
use crate::time::parse_timestamp;

shape! {
    pub struct SecretEntry { name: String, last_updated: String, secret: WireSecret }
    pub struct WireSecret {
        name: String,
        tls_certificate: TlsCertificate,
        validation_context: ValidationContext,
    }
    pub struct TlsCertificate { certificate_chain: Option<Box<DataSource>> }
    pub struct ValidationContext { trusted_ca: Option<Box<DataSource>> }
    pub struct DataSource { inline_bytes: String, inline_string: String }
}

impl DataSource {
    fn read(&self, content: fn(Vec<Certificate>) -> SecretContent) -> SecretContent {
        let decoded = STANDARD.decode(&self.inline_bytes).unwrap_or_default();
        Certificate::parse_pem(&self.inline_string)
            .or_else(|| Certificate::parse_pem(&String::from_utf8_lossy(&decoded)))
            .map_or(SecretContent::Unreadable, content)
    }
}

impl From<WireSecret> for Secret {
    fn from(wire: WireSecret) -> Self {
        let content =
            match (wire.tls_certificate.certificate_chain, wire.validation_context.trusted_ca) {
                (Some(chain), _) => chain.read(SecretContent::Chain),
                (None, Some(roots)) => roots.read(SecretContent::Roots),
                (None, None) => SecretContent::NoCertificate,
            };
        Self { name: wire.name, updated: None, content }
    }
}

impl From<SecretEntry> for Secret {
    fn from(entry: SecretEntry) -> Self {
        let updated = parse_timestamp(&entry.last_updated);
        Self { name: entry.name, updated, ..entry.secret.into() }
    }
}

impl From<SecretEntry> for Warming {
    fn from(entry: SecretEntry) -> Self {
        Self { name: entry.name, since: parse_timestamp(&entry.last_updated), needs: Vec::new() }
    }
}
