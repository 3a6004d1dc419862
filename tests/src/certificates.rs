//! Certificates and secrets beyond the workload's ordinary ones.

use anyhow::Result;
use rcgen::{BasicConstraints, CertifiedIssuer, IsCa, KeyPair};
use serde_json::{Value, json};
use xdscope_sandbox::certificates::{Authority, valid};
use xdscope_sandbox::resources::{listener, tcp_proxy};
use xdscope_sandbox::sidecar::Control;
use xdscope_xds::resources::Kind;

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

/// A TLS listener whose certificate comes over ADS, as a gateway's does, and not from the agent.
///
/// It does not share the workload's roots. If those came after a key that does not match, Envoy
/// would give up on their update half way, and leave the workload's listener without TLS too.
pub fn gateway_listener(secret: &str) -> Value {
    let source = json!({"ads": {}, "resource_api_version": "V3"});
    let mut https = listener(secret, "OUTBOUND", tcp_proxy("PassthroughCluster"));
    https["filter_chains"][0]["transport_socket"] = json!({
        "name": "envoy.transport_sockets.tls",
        "typed_config": {
            "@type": "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext",
            "common_tls_context": {
                "tls_certificate_sds_secret_configs": [{"name": secret, "sds_config": source}],
            },
        },
    });
    https
}

/// Sends a secret under this name to a [`gateway_listener`].
pub fn send_over_ads(control: &Control, name: &str, mut secret: Value) -> Result<()> {
    secret["name"] = name.into();
    control.ads.update(|resources| resources.put(Kind::Secret, &secret))
}
