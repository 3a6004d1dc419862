//! When certificates expire, and whether the workload's own is being renewed.

use super::judging::Judging;
use crate::certificate::Certificate;
use crate::istio::is_workload_secret;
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

/// One entry for each secret that holds certificates. `now` is in Unix seconds.
pub fn expiries(snapshot: &Snapshot, now: u64, overdue_ratio: f64) -> Option<Vec<Expiry<'_>>> {
    let own_chain = snapshot.active_secrets()?.find_map(|secret| match &secret.content {
        SecretContent::Chain(chain) if is_workload_secret(&secret.name) => Some(chain),
        _ => None,
    });
    let own_top = own_chain.and_then(|chain| chain.last());
    let expiries = snapshot.active_secrets()?.filter_map(|secret| {
        let (expires, leaf) = match &secret.content {
            SecretContent::NoCertificate => return None,
            SecretContent::Unreadable => (None, None),
            SecretContent::Roots(roots) => (root_expiry(roots, own_top), None),
            SecretContent::Chain(chain) => (
                chain.iter().map(|certificate| certificate.not_after).min(),
                chain.first().filter(|_| is_workload_secret(&secret.name)),
            ),
        };
        let rotation_overdue =
            leaf.is_some_and(|leaf| life_used(leaf, secret, now) > overdue_ratio);
        Some(Expiry {
            secret: &secret.name,
            is_workload: leaf.is_some(),
            expires,
            rotation_overdue,
        })
    });
    let intermediate = own_chain.and_then(|chain| intermediate_expiry(chain));
    Some(expiries.chain(intermediate).collect())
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

/// The root that the workload's chain ends in, else the one that lasts longest.
fn root_expiry(roots: &[Certificate], own_top: Option<&Certificate>) -> Option<u64> {
    let in_use = roots.iter().filter(|root| own_top.is_some_and(|top| top.is_issued_by(root)));
    let expiry = |root: &Certificate| root.not_after;
    in_use.map(expiry).max().or_else(|| roots.iter().map(expiry).max())
}

fn life_used(leaf: &Certificate, secret: &Secret, now: u64) -> f64 {
    // A fresh short-lived certificate would otherwise look mostly spent on arrival.
    let age_on_arrival = secret.updated.map(|at| (at / 1_000).saturating_sub(leaf.not_before));
    let backdated = age_on_arrival.is_some_and(|age| age.abs_diff(BACKDATING) <= 10);
    let start = leaf.not_before.saturating_add(if backdated { BACKDATING } else { 0 });
    now.saturating_sub(start) as f64 / leaf.not_after.saturating_sub(start).max(1) as f64
}
