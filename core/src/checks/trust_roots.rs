//! The roots that a proxy trusts, and the one that its own certificate comes from. Each proxy is
//! sound on its own when these differ across a mesh, so the alert compares them between proxies.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use super::{secret_expiry, secrets};
use crate::certificate::Certificate;
use crate::coverage::Document;
use crate::istio;
use crate::metrics::catalog::{ISSUING_ROOT_INFO, TRUST_ROOT_INFO, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::{SecretContent, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId { name: "trust_roots", known_as: secret_expiry::CHECK.id.known_as },
    needs: &[Document::Secrets],
    searches: &[],
    export: Some(Export {
        metrics: &[&TRUST_ROOT_INFO, &ISSUING_ROOT_INFO],
        judge: Judge::EachPoll(judge),
    }),
};

/// The roots by which the proxy judges other workloads. A bundle for a gateway's clients or for
/// an outside service says nothing about the mesh, and is left out.
pub fn trusted(snapshot: &Snapshot) -> Vec<&Certificate> {
    let mut trusted = Vec::new();
    for secret in snapshot.active_secrets().into_iter().flatten() {
        if let SecretContent::Roots(roots) = &secret.content
            && istio::is_mesh_trust_bundle(&secret.name)
        {
            trusted.extend(roots);
        }
    }
    trusted
}

/// The fingerprint of the root that the workload's own chain ends in, where that can be told.
pub fn issuing(snapshot: &Snapshot) -> Option<String> {
    let (chain, trusted) = (secrets::own_chain(snapshot)?, trusted(snapshot));
    let from_bundle = chain.iter().rev().find_map(|link| {
        let mut issuers = trusted.iter().filter(|root| link.is_issued_by(root));
        let first = issuers.next()?.fingerprint();
        // Without key ids, two roots of one name cannot be told apart.
        issuers.all(|other| other.fingerprint() == first).then_some(first)
    });
    from_bundle.or_else(|| chain.last()?.issuer_fingerprint())
}

fn judge(judging: &mut Judging<'_>) {
    if let Some(root) = &issuing(judging.snapshot) {
        judging.report(series::IssuingRootInfo { root }, 1, Priority::OwnIdentity);
    }
    for root in trusted(judging.snapshot) {
        let root = &root.fingerprint();
        judging.report(series::TrustRootInfo { root }, 1, Priority::OwnIdentity);
    }
}
