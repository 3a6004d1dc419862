//! A listener that Envoy refused in the latest LDS update.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use crate::coverage::Document;
use crate::hash;
use crate::metrics::catalog::{LISTENER_REJECTED, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::{RejectedListener, Snapshot};

pub static CHECK: Check = Check {
    id: CheckId::new("listener_rejected"),
    needs: &[Document::ListenerStates],
    searches: &[],
    export: Some(Export { metrics: &[&LISTENER_REJECTED], judge: Judge::EachPoll(judge) }),
};

/// The listeners refused in the latest LDS update, without Envoy's nameless repeats.
pub fn find(snapshot: &Snapshot) -> Option<Vec<&RejectedListener>> {
    let all = &snapshot.listener_states.as_ref()?.rejected;
    let any_named = all.iter().any(|listener| !listener.name.is_empty());
    Some(all.iter().filter(|listener| !listener.name.is_empty() || !any_named).collect())
}

/// Each reason, with the phrases of Envoy's that show it. The first match wins.
pub const REASONS: [(&str, &[&str]); 7] = [
    ("duplicate_listener", &["duplicate listener"]),
    (
        "address_conflict",
        &["duplicate address", "cannot bind", "already in use", "different address"],
    ),
    (
        "filter_chain_conflict",
        &["same matching rules", "overlapping matching rules", "duplicate matcher"],
    ),
    (
        "invalid_field",
        &["constraint validation failed", "unknown field", "unable to parse", "deprecated"],
    ),
    ("unknown_extension", &["registered implementation", "didn't find a registered"]),
    ("invalid_tls", &["certificate", "private key", "cipher", "trusted ca"]),
    ("invalid_route", &["domain", "unknown cluster", "regex"]),
];

/// A label for a rejection: one of [`REASONS`], or `other`.
pub fn reason(details: &str) -> &'static str {
    let details = details.to_ascii_lowercase();
    let found = REASONS.iter().find(|(_, phrases)| phrases.iter().any(|p| details.contains(p)));
    found.map_or("other", |(reason, _)| reason)
}

/// A label cannot hold Envoy's full text, so that is logged, once for each rejection.
fn judge(judging: &mut Judging<'_>) {
    let logged = std::mem::take(judging.remembered.logged);
    for RejectedListener { name, details, .. } in find(judging.snapshot).unwrap_or_default() {
        let key = hash::of_parts(&[name, details]);
        let standing = &mut judging.remembered.logged;
        if standing.len() < judging.settings.max_series
            && standing.insert(key)
            && !logged.contains(&key)
        {
            let (name, details) = (name.escape_default(), details.escape_default());
            judging.warnings.push(format!("listener {name} was rejected: {details}"));
        }
        judging.report(
            series::ListenerRejected { listener: name, reason: reason(details) },
            1,
            Priority::Ordinary,
        );
    }
}
