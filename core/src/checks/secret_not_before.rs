//! A certificate that is not valid yet. Envoy loads and presents it, and every peer refuses it.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use super::{secret_expiry, secrets};
use crate::coverage::Document;
use crate::metrics::catalog::{SECRET_NOT_BEFORE, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::{SecretContent, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId {
        name: "secret_not_before_timestamp_seconds",
        known_as: secret_expiry::CHECK.id.known_as,
    },
    needs: &[Document::Secrets],
    searches: &[],
    export: Some(Export { metrics: &[&SECRET_NOT_BEFORE], judge: Judge::EachPoll(judge) }),
};

/// Each secret that is not valid at `now`, with the time at which it will be, in Unix seconds.
/// A bundle may hold a future root beside the one in use, as it does before a rotation.
pub fn find(snapshot: &Snapshot, now: u64) -> Vec<(&str, u64)> {
    let own_chain = secrets::own_chain(snapshot).unwrap_or_default();
    let mut early = Vec::new();
    for secret in snapshot.active_secrets().into_iter().flatten() {
        let start = match &secret.content {
            SecretContent::Chain(chain) => chain.iter().map(|one| one.not_before).max(),
            SecretContent::Roots(roots) => {
                let domains = secrets::deciding_roots(roots, own_chain).into_iter();
                domains.filter_map(|roots| roots.iter().map(|root| root.not_before).min()).max()
            }
            _ => None,
        };
        early.extend(start.filter(|start| *start > now).map(|start| (secret.name.as_str(), start)));
    }
    early
}

fn judge(judging: &mut Judging<'_>) {
    for (secret, start) in find(judging.snapshot, judging.now.unix / 1_000) {
        judging.report(series::SecretNotBefore { secret }, start, Priority::FailsTraffic);
    }
}
