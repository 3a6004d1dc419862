//! A listener, cluster or secret that is stuck warming.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use super::secrets;
use crate::collections::Map;
use crate::coverage::Document;
use crate::hash;
use crate::label_values::ResourceType;
use crate::metrics::catalog::{WARMING_SECONDS, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::{Snapshot, Warming};
use crate::time::Millis;

pub static CHECK: Check = Check {
    id: CheckId::new("warming_seconds"),
    needs: &[],
    searches: &[Document::ListenerStates, Document::WarmingClusters, Document::WarmingSecrets],
    export: Some(Export { metrics: &[&WARMING_SECONDS], judge: Judge::EachPoll(judge) }),
};

/// Every new resource warms for a moment, so only a wait this long counts as stuck.
pub const STUCK_AFTER: Millis = 5_000;
const MAX_TRACKED: usize = 1_000;

/// Each type of resource that can warm, with its document and the list, if that was seen.
pub fn find(snapshot: &Snapshot) -> [(ResourceType, Document, Option<&Vec<Warming>>); 3] {
    let listeners = snapshot.listener_states.as_ref().map(|states| &states.warming);
    [
        (ResourceType::Listener, Document::ListenerStates, listeners),
        (ResourceType::Cluster, Document::WarmingClusters, snapshot.warming_clusters.as_ref()),
        (ResourceType::Secret, Document::WarmingSecrets, snapshot.warming_secrets.as_ref()),
    ]
}

pub fn is_stuck(warming_for: Millis) -> bool {
    warming_for >= STUCK_AFTER
}

fn judge(judging: &mut Judging<'_>) {
    let snapshot = judging.snapshot;
    let before = std::mem::take(judging.remembered.warming_since);
    // A resource may be forgotten only when every list could have named it.
    let is_whole = CHECK.coverage(snapshot).is_whole();
    let mut since = if is_whole { Map::new() } else { before.clone() };
    for (resources, document, list) in find(snapshot) {
        let r#type = resources.name();
        let coverage = snapshot.coverage(document);
        let as_of = coverage.as_of.unwrap_or(judging.now);
        judging.whole_scopes.extend(coverage.is_whole().then_some(r#type));
        for Warming { name, since: dated, .. } in list.into_iter().flatten() {
            // Envoy restarts its own clock whenever a warming resource is pushed again, so its
            // date counts only the first time that the resource is seen.
            let age = dated.map_or(0, |unix| as_of.unix.saturating_sub(unix));
            let key = hash::of_parts(&[r#type, name]);
            let began = before.get(&key).copied().unwrap_or(as_of.steady.saturating_sub(age));
            if since.len() < MAX_TRACKED {
                since.insert(key, began);
            }
            let duration = as_of.since(began);
            if is_stuck(duration) {
                let priority = if resources == ResourceType::Secret {
                    secrets::priority(name)
                } else {
                    Priority::Ordinary
                };
                judging.report(series::WarmingSeconds { r#type, name }, duration / 1_000, priority);
            }
        }
    }
    *judging.remembered.warming_since = since;
}
