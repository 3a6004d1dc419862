//! When certificates expire, and whether the workload's own is being renewed.

use super::judging::Judging;
use super::secret_rejected;
use crate::certificate::Certificate;
use crate::istio::{is_mesh_trust_bundle, is_workload_secret};
use crate::metrics::ledger::Priority;
use crate::snapshot::{Secret, SecretContent, Snapshot};

/// Istio's CA dates a certificate this many seconds before it signs it.
const BACKDATING: u64 = 120;
/// Names the CAs between the workload's certificate and its root, which no secret holds alone.
const INTERMEDIATE: &str = "workload-intermediate-ca";
/// A CA that lives no longer than this, as SPIRE's does, is replaced by a program.
const AUTOMATIC_LIFE: u64 = 30 * 86_400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expiry<'a> {
    pub secret: &'a str,
    /// The proxy's own identity, as opposed to a root or a server certificate.
    pub is_workload: bool,
    /// Unix seconds; `None` where the dump does not show the certificate.
    pub expires: Option<u64>,
    pub rotation_overdue: bool,
}

/// The workload's own certificate chain, leaf first.
pub fn own_chain(snapshot: &Snapshot) -> Option<&[Certificate]> {
    snapshot.active_secrets()?.find_map(|secret| match &secret.content {
        SecretContent::Chain(chain) if is_workload_secret(&secret.name) => Some(chain.as_slice()),
        _ => None,
    })
}

/// One entry for each secret that holds certificates. `now` is in Unix seconds.
///
/// Where Envoy refused a certificate, the entry is of the one that it still presents.
pub fn expiries(snapshot: &Snapshot, now: u64, overdue_ratio: f64) -> Option<Vec<Expiry<'_>>> {
    let own_chain = own_chain(snapshot).unwrap_or_default();
    let refused = secret_rejected::find(snapshot);
    let mut expiries = Vec::new();
    for secret in snapshot.active_secrets()? {
        let mut expiry = Expiry {
            secret: &secret.name,
            is_workload: false,
            expires: None,
            rotation_overdue: false,
        };
        match &secret.content {
            SecretContent::NoCertificate => continue,
            SecretContent::Unreadable => {}
            SecretContent::Roots(roots) => expiry.expires = root_expiry(roots, own_chain),
            SecretContent::Chain(chain) => {
                let in_use = match refused.iter().find(|refused| refused.secret == secret.name) {
                    Some(refused) => refused.served.map(std::slice::from_ref).unwrap_or_default(),
                    None => chain.as_slice(),
                };
                expiry.expires = in_use.iter().map(|certificate| certificate.not_after).min();
                expiry.is_workload = is_workload_secret(&secret.name);
                expiry.rotation_overdue = expiry.is_workload
                    && in_use
                        .first()
                        .is_some_and(|leaf| life_used(leaf, secret, now) > overdue_ratio);
            }
        }
        expiries.push(expiry);
    }
    expiries.extend(intermediate_expiry(own_chain));
    Some(expiries)
}

/// All of the mesh's traffic depends on the workload's certificate and on the CAs above it.
pub(super) fn priority(secret: &str) -> Priority {
    if is_workload_secret(secret) || is_mesh_trust_bundle(secret) || secret == INTERMEDIATE {
        Priority::OwnIdentity
    } else {
        Priority::Ordinary
    }
}

/// The expiries at the moment of a judgement, under the filter's settings.
pub(super) fn expiries_while<'a>(judging: &Judging<'a>) -> Vec<Expiry<'a>> {
    let ratio = judging.settings.rotation_overdue_ratio;
    expiries(judging.snapshot, judging.now.unix / 1_000, ratio).unwrap_or_default()
}

/// The leaf keeps being renewed until its issuer expires, so its own age gives no warning.
fn intermediate_expiry(chain: &[Certificate]) -> Option<Expiry<'static>> {
    let issuers = chain.iter().skip(1).filter(|issuer| !issuer.is_self_issued());
    let lasting = issuers.filter(|ca| ca.not_after.saturating_sub(ca.not_before) > AUTOMATIC_LIFE);
    let expires = Some(lasting.map(|ca| ca.not_after).min()?);
    Some(Expiry { secret: INTERMEDIATE, is_workload: false, expires, rotation_overdue: false })
}

/// For each trust domain in a bundle, the roots whose dates matter: those that the workload's
/// chain ends in, or else all of them.
pub(super) fn deciding_roots<'a>(
    roots: &'a [Certificate],
    own_chain: &[Certificate],
) -> Vec<Vec<&'a Certificate>> {
    let is_in_use = |root: &Certificate| own_chain.last().is_some_and(|top| top.is_issued_by(root));
    let domains = roots.chunk_by(|a, b| a.trust_domain == b.trust_domain).map(|domain| {
        let any_in_use = domain.iter().any(is_in_use);
        domain.iter().filter(|root| is_in_use(root) || !any_in_use).collect()
    });
    domains.collect()
}

/// A trust domain lasts as long as its last deciding root, and a bundle as its first domain to end.
fn root_expiry(roots: &[Certificate], own_chain: &[Certificate]) -> Option<u64> {
    let domains = deciding_roots(roots, own_chain).into_iter();
    domains.filter_map(|roots| roots.iter().map(|root| root.not_after).max()).min()
}

fn life_used(leaf: &Certificate, secret: &Secret, now: u64) -> f64 {
    // A fresh short-lived certificate would otherwise look mostly spent on arrival.
    let age_on_arrival = secret.updated.map(|at| (at / 1_000).saturating_sub(leaf.not_before));
    let backdated = age_on_arrival.is_some_and(|age| age.abs_diff(BACKDATING) <= 10);
    let start = leaf.not_before.saturating_add(if backdated { BACKDATING } else { 0 });
    now.saturating_sub(start) as f64 / leaf.not_after.saturating_sub(start).max(1) as f64
}
