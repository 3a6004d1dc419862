//! Secrets. No field that can hold a private key is declared, so none is ever copied.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::shape::{Each, Input as _, Shape, shape};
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
    pub struct ValidationContext {
        trusted_ca: Option<Box<DataSource>>,
        custom_validator_config: CustomValidator,
    }
    pub struct CustomValidator { typed_config: SpiffeValidator }
    pub struct SpiffeValidator {
        trust_domains: Each<TrustDomain>,
        trust_bundles: Option<Box<DataSource>>,
    }
    pub struct TrustDomain { trust_bundle: DataSource }
    pub struct BundleMap { trust_domains: BundlesByDomain }
    pub struct Bundle { keys: Each<BundleKey> }
    pub struct BundleKey { x5c: Each<String> }
    pub struct DataSource { inline_bytes: String, inline_string: String }
}

/// The trust domains of a SPIFFE bundle map, whose keys are their names.
#[derive(Default)]
pub struct BundlesByDomain(Vec<Bundle>);

impl Shape for BundlesByDomain {
    fn field(&mut self, _: &str) -> Option<&mut dyn Shape> {
        self.0.push(Bundle::default());
        self.0.last_mut().map(|bundle| bundle as &mut dyn Shape)
    }
}

impl DataSource {
    /// Empty for a file, which the dump only names.
    fn bytes(&self) -> Vec<u8> {
        match self.inline_string.as_str() {
            "" => STANDARD.decode(&self.inline_bytes).unwrap_or_default(),
            text => text.as_bytes().to_vec(),
        }
    }

    fn certificates(&self) -> Option<Vec<Certificate>> {
        Certificate::parse_pem(&String::from_utf8_lossy(&self.bytes()))
    }
}

impl SpiffeValidator {
    /// The roots of every trust domain, or `None` if those of one cannot be read.
    fn roots(self) -> Option<Vec<Certificate>> {
        let mut domains = Vec::new();
        // Envoy ignores the list of domains when it is also given a bundle map.
        if let Some(source) = self.trust_bundles {
            let mut map = BundleMap::default();
            source.bytes().as_slice().fill(&mut map).ok()?;
            for bundle in map.trust_domains.0 {
                let mut roots = Vec::new();
                for encoded in bundle.keys.items.iter().flat_map(|key| &key.x5c.items) {
                    roots.push(Certificate::parse_base64(encoded)?);
                }
                domains.push(roots);
            }
        } else {
            for domain in self.trust_domains.items {
                domains.push(domain.trust_bundle.certificates()?);
            }
        }
        let mut all = Vec::new();
        for (roots, trust_domain) in domains.into_iter().zip(1..) {
            for mut root in roots {
                root.trust_domain = trust_domain;
                all.push(root);
            }
        }
        Some(all).filter(|all| !all.is_empty())
    }
}

/// Istio appends its whole trust bundle to a workload's chain. A root that issued nothing in the
/// chain, such as the other one during a change of root, has no bearing on it.
fn without_other_roots(mut chain: Vec<Certificate>) -> Vec<Certificate> {
    let all = chain.clone();
    let is_used = |root: &Certificate| {
        let mut links = all.iter().filter(|link| !link.is_self_issued());
        all.first() == Some(root) || links.any(|link| link.is_issued_by(root))
    };
    chain.retain(|certificate| !certificate.is_self_issued() || is_used(certificate));
    chain
}

impl From<WireSecret> for Secret {
    fn from(wire: WireSecret) -> Self {
        let ValidationContext { trusted_ca, custom_validator_config } = wire.validation_context;
        let spiffe = custom_validator_config.typed_config;
        let is_spiffe = spiffe.trust_bundles.is_some() || !spiffe.trust_domains.items.is_empty();
        let content = match (wire.tls_certificate.certificate_chain, trusted_ca) {
            (Some(chain), _) => {
                chain.certificates().map(without_other_roots).map(SecretContent::Chain)
            }
            _ if is_spiffe => spiffe.roots().map(SecretContent::Roots),
            (None, Some(roots)) => roots.certificates().map(SecretContent::Roots),
            (None, None) => Some(SecretContent::NoCertificate),
        };
        Self {
            name: wire.name,
            updated: None,
            content: content.unwrap_or(SecretContent::Unreadable),
        }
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
