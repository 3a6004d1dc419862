//! Certificates and secrets that are unusual or broken.

use anyhow::Result;
use rcgen::{BasicConstraints, CertifiedIssuer, IsCa, KeyPair};
use serde_json::{Value, json};
use xdscope_sandbox::certificates::{Authority, valid};

/// A CA below `root`, valid between these offsets from now.
pub fn intermediate(root: &Authority, from: i64, until: i64) -> Result<Authority> {
    let mut params = valid(from, until);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let expires = params.not_after.unix_timestamp();
    let signer = CertifiedIssuer::signed_by(params, KeyPair::generate()?, &root.signer)?;
    Ok(Authority { issuers: signer.pem() + &root.signer.pem(), signer, expires })
}

/// The same secret with a well-formed key that belongs to no certificate.
pub fn with_wrong_key(mut secret: Value) -> Result<Value> {
    let key = KeyPair::generate()?.serialize_pem();
    secret["tls_certificate"]["private_key"]["inline_string"] = key.into();
    Ok(secret)
}

/// The secret `ROOTCA` as Istio's agent serves it for SPIFFE federation: a bundle for each domain.
pub fn spiffe_bundle(domains: &[(&str, &Authority)]) -> Value {
    let domain = |(name, root): &(&str, &Authority)| json!({"name": name, "trust_bundle": {"inline_string": root.signer.pem()}});
    json!({"name": "ROOTCA", "validation_context": {"custom_validator_config": {
        "name": "envoy.tls.cert_validator.spiffe",
        "typed_config": {
            "@type": "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.SPIFFECertValidatorConfig",
            "trust_domains": domains.iter().map(domain).collect::<Vec<_>>(),
        },
    }}})
}
