//! A certificate that Envoy was sent and is not using, as when its key does not match.
//!
//! No stat shows this under Istio's stats matcher, and the config dump lists the refused
//! certificate as active. Only `/certs` tells, by lacking it.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use crate::certificate::Certificate;
use crate::coverage::Document;
use crate::hash;
use crate::metrics::catalog::{SECRET_REJECTED, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::{Secret, SecretContent, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId::new("secret_rejected"),
    needs: &[Document::ServedCertificates, Document::WarmingSecrets],
    searches: &[Document::Secrets],
    export: Some(Export { metrics: &[&SECRET_REJECTED], judge: Judge::ConfirmedEachPoll(judge) }),
};

#[derive(Clone, Copy, Debug)]
pub struct Refused<'a> {
    pub secret: &'a str,
    pub sent: &'a Certificate,
    /// The certificate for the same name that Envoy still presents, if there is one.
    pub served: Option<&'a Certificate>,
}

pub fn find(snapshot: &Snapshot) -> Vec<Refused<'_>> {
    let in_use = snapshot.served_certificates.as_ref();
    let Some(in_use) =
        in_use.filter(|_| snapshot.coverage(Document::ServedCertificates).is_whole())
    else {
        return Vec::new();
    };
    let is_in_no_secret =
        |served: &&Certificate| !leaves(snapshot).any(|(_, leaf)| leaf.is_same_as(served));
    let mut refused = Vec::new();
    for (secret, sent) in leaves(snapshot) {
        if in_use.iter().any(|served| served.is_same_as(sent)) {
            continue;
        }
        let served = in_use.iter().filter(|served| served.has_name_of(sent)).find(is_in_no_secret);
        if served.is_some() || !may_await_its_roots(&secret.name, snapshot) {
            refused.push(Refused { secret: &secret.name, sent, served });
        }
    }
    refused
}

/// A number that changes whenever `/certs` has to be read again, which is costly in a large mesh.
/// `None` while no secret holds a certificate, so that there is nothing to look for.
pub fn stamp(snapshot: &Snapshot) -> Option<u64> {
    leaves(snapshot).next()?;
    let mut parts = Vec::new();
    for secret in snapshot.secrets.iter().flatten() {
        parts.extend([hash::stable(secret.name.as_bytes()), secret.updated.unwrap_or_default()]);
    }
    parts.extend(leaves(snapshot).map(|(_, leaf)| leaf.identity()));
    // A certificate comes into use, with no change of its own, once nothing waits for its roots.
    let warming = snapshot.warming_secrets.iter().flatten();
    parts.extend(warming.map(|secret| !hash::stable(secret.name.as_bytes())));
    // A sum, because the order of the dump must not count.
    Some(parts.into_iter().fold(0, |sum, part| sum.wrapping_add(hash::pair(0, part))))
}

/// Static secrets are left out, because Envoy keeps those even when nothing uses them.
fn leaves(snapshot: &Snapshot) -> impl Iterator<Item = (&Secret, &Certificate)> {
    snapshot.secrets.iter().flatten().filter_map(|secret| match &secret.content {
        SecretContent::Chain(chain) => Some((secret, chain.first()?)),
        _ => None,
    })
}

/// Envoy builds a TLS context only once it has both the certificate and the roots, so a good
/// certificate is also unused while its roots are warming. The warming check reports that.
fn may_await_its_roots(secret: &str, snapshot: &Snapshot) -> bool {
    // Istio names the roots of a gateway's Secret after it, and other Secrets are independent.
    let is_from_kubernetes = |name: &str| name.starts_with("kubernetes");
    snapshot.warming_secrets.iter().flatten().any(|warming| {
        !is_from_kubernetes(&warming.name) || warming.name.strip_suffix("-cacert") == Some(secret)
    })
}

fn judge(judging: &mut Judging<'_>) {
    for Refused { secret, .. } in find(judging.snapshot) {
        judging.report(series::SecretRejected { secret }, 1, Priority::FailsTraffic);
    }
}
