//! Whether a chain ends in a trusted root. Roots keep their name across a rotation, so only the
//! signatures tell.

use x509_parser::error::X509Error;
use x509_parser::prelude::{GeneralName, X509Certificate};
use x509_parser::public_key::PublicKey;
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use crate::formats::json::Json;
use crate::formats::x509::{Der, alternative_names, bundle, chain_source, parse, roots};
use crate::proxy::Proxy;
use crate::proxy::index::ResourceKind;
use crate::wording::verdict::Verdict;

/// Real chains need a handful. The limit keeps a dump of many same-named CAs from taking long.
const MAX_SIGNATURE_CHECKS: usize = 500;
/// Each certificate of a chain is compared with every other one.
const MAX_CHAIN_LENGTH: usize = 16;

/// A proxy has one identity, or a few under SPIRE. Each is tried against every root.
const MAX_IDENTITIES: usize = 16;

/// The workload's certificates, judged by the proxy's own roots. Its peers have the same roots.
pub struct Identities<'a> {
    pub trust: Vec<(&'a str, Trust)>,
    /// The secrets that hold those roots.
    pub bundles: Vec<&'a str>,
    /// The verdict on one that is not trusted. Under other names than the mesh's it only warns, as
    /// the roots may be meant for someone else's certificates.
    pub distrust: Verdict,
}

impl<'a> Identities<'a> {
    pub fn of(proxy: &'a Proxy) -> Self {
        let holding = |key| {
            proxy.index().active(ResourceKind::Secret).filter(move |one| one.body.get(key).exists())
        };
        let mut own: Vec<_> =
            holding("tls_certificate").filter(|one| is_workload_secret(one.name)).collect();
        let mut bundles: Vec<_> =
            holding("validation_context").filter(|one| is_mesh_trust_bundle(one.name)).collect();
        let mut distrust = Verdict::Fail;
        if own.is_empty() && bundles.is_empty() {
            own.extend(holding("tls_certificate").filter(|one| spiffe_id(one.body).is_some()));
            bundles.extend(holding("validation_context"));
            distrust = Verdict::Warn;
        }
        let (bundles, roots): (_, Vec<_>) = bundles.iter().map(|one| (one.name, one.body)).unzip();
        own.truncate(if roots.is_empty() { 0 } else { MAX_IDENTITIES });
        let trust = own.iter().map(|one| (one.name, trust(one.body, &roots))).collect();
        Self { trust, bundles, distrust }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    Trusted,
    Untrusted {
        /// The CA at which the chain stops.
        issuer: String,
        /// Whether a root has that name, though with another key.
        has_namesake: bool,
    },
    /// A certificate is not shown, or is signed in a way that cannot be checked here.
    Undecided,
}

/// The SPIFFE id of a secret's leaf, which marks it as a workload's identity.
pub fn spiffe_id(secret: Json<'_>) -> Option<String> {
    let chain = bundle(chain_source(secret))?;
    alternative_names(&parse(chain.first()?)?).iter().find_map(|name| match name {
        GeneralName::URI(uri) if uri.starts_with("spiffe://") => Some((*uri).to_owned()),
        _ => None,
    })
}

/// Judges the chain in `secret` by the roots in all of `root_secrets`.
pub fn trust(secret: Json<'_>, root_secrets: &[Json<'_>]) -> Trust {
    let id = spiffe_id(secret).unwrap_or_default();
    let trust_domain = id.split('/').nth(2).unwrap_or_default();
    let judge = || {
        let bundles = root_secrets.iter().map(|secret| roots(*secret, trust_domain));
        let roots = bundles.collect::<Option<Vec<_>>>()?.concat();
        let chain = bundle(chain_source(secret)).filter(|all| all.len() <= MAX_CHAIN_LENGTH)?;
        follow(&parse_all(&chain)?, &parse_all(&roots)?)
    };
    judge().unwrap_or(Trust::Undecided)
}

fn parse_all(encoded: &[Der]) -> Option<Vec<X509Certificate<'_>>> {
    encoded.iter().map(parse).collect()
}

/// Climbs from the leaf through every issuer that signed, in whatever order the chain has them.
/// Envoy trusts any certificate of the bundle, so the climb may end at an intermediate.
fn follow(chain: &[X509Certificate<'_>], roots: &[X509Certificate<'_>]) -> Option<Trust> {
    let mut verifier = Verifier::default();
    let mut reached = vec![chain.first()?];
    let mut next = 0;
    while let Some(&certificate) = reached.get(next) {
        next += 1;
        if roots.iter().any(|root| root == certificate || verifier.signed(root, certificate)) {
            return Some(Trust::Trusted);
        }
        for issuer in chain {
            if !reached.contains(&issuer) && verifier.signed(issuer, certificate) {
                reached.push(issuer);
            }
        }
    }
    let issuer = reached.last()?.issuer().to_string();
    let has_namesake = roots.iter().any(|root| root.subject().to_string() == issuer);
    (!verifier.has_doubt).then_some(Trust::Untrusted { issuer, has_namesake })
}

#[derive(Default)]
struct Verifier {
    checks: usize,
    /// Whether a signature that might be good could not be checked.
    has_doubt: bool,
}

impl Verifier {
    fn signed(&mut self, issuer: &X509Certificate<'_>, certificate: &X509Certificate<'_>) -> bool {
        // Names are compared as text, since a CA may encode its own name in another string type.
        if certificate.issuer().to_string() != issuer.subject().to_string() {
            return false;
        }
        self.checks += 1;
        if self.checks > MAX_SIGNATURE_CHECKS {
            self.has_doubt = true;
            return false;
        }
        let Err(error) = certificate.verify_signature(Some(issuer.public_key())) else {
            return true;
        };
        self.has_doubt |= match issuer.public_key().parsed() {
            // The library refuses a short key with the same error as a wrong signature.
            Ok(PublicKey::RSA(key)) => key.key_size() < 2_048,
            _ => error != X509Error::SignatureVerificationError,
        };
        false
    }
}
