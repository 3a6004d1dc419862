//! A throwaway CA, and the secrets that Istio's agent would serve from it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, SanType};
use serde_json::{Value, json};

pub const DAY: i64 = 86_400;

pub fn unix_now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed()
}

/// A certificate that is valid between these offsets from now, in seconds.
pub fn valid(from: i64, until: i64) -> CertificateParams {
    let now = unix_now();
    let at = |offset: i64| {
        rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs((now + offset).cast_unsigned())
    };
    let mut params = CertificateParams::default();
    (params.not_before, params.not_after) = (at(from), at(until));
    params
}

pub struct Authority {
    pub signer: CertifiedIssuer<'static, KeyPair>,
    /// The PEM that follows a leaf in its chain. It is empty when a root signs the leaf.
    pub issuers: String,
    /// When its own certificate expires, in Unix seconds.
    pub expires: i64,
}

impl Authority {
    /// A new root. Like Istio's, all roots have the same name, so only their keys tell them apart.
    pub fn expiring_in(seconds: i64) -> Result<Self> {
        let mut params = valid(-DAY, seconds);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "cluster.local");
        let expires = params.not_after.unix_timestamp();
        let signer = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
        Ok(Self { signer, issuers: String::new(), expires })
    }

    /// The secret `default`, valid between these offsets from now.
    pub fn workload_secret(&self, from: i64, until: i64) -> Result<Value> {
        let mut params = valid(from, until);
        params.subject_alt_names =
            vec![SanType::URI("spiffe://cluster.local/ns/shop/sa/web".try_into()?)];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = params.signed_by(&key, &self.signer)?.pem() + &self.issuers;
        Ok(json!({"name": "default", "tls_certificate": {
            "certificate_chain": {"inline_string": chain},
            "private_key": {"inline_string": key.serialize_pem()},
        }}))
    }
}

/// The secret `ROOTCA`.
pub fn root_secret(authorities: &[&Authority]) -> Value {
    let bundle: String = authorities.iter().map(|authority| authority.signer.pem()).collect();
    json!({"name": "ROOTCA", "validation_context": {"trusted_ca": {"inline_string": bundle}}})
}
