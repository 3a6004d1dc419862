//! Certificates and secrets that are unusual or broken.

use anyhow::Result;
use rcgen::{BasicConstraints, CertifiedIssuer, IsCa, KeyPair};
use serde_json::Value;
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
