//! Which secrets the proxy has.

use xdscope_core::coverage::Document;
use xdscope_core::snapshot::{SecretContent, Snapshot};

/// Envoy leaves the secrets out of a dump in which nothing asks for one.
pub fn are_all_seen(snapshot: &Snapshot) -> bool {
    let is_whole = |document| snapshot.coverage(document).is_whole();
    is_whole(Document::Secrets)
        || (is_whole(Document::Listeners)
            && is_whole(Document::Clusters)
            && snapshot.secret_references().next().is_none())
}

/// The names of the secrets from SDS that hold a certificate to present.
pub fn with_a_chain(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    let all = snapshot.secrets.iter().flatten();
    all.filter(|secret| matches!(secret.content, SecretContent::Chain(_))).map(|s| s.name.as_str())
}
