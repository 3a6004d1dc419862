//! Runs the checks, and reports what is wrong by name.

use std::collections::{BTreeMap, BTreeSet};

use super::documents::Documents;
use super::report::Report;
use super::source::Source;
use crate::checks::{clusters, listeners, routes, secrets};
use crate::hash;
use crate::metrics::catalog::{
    CLUSTER_LOST_ENDPOINTS, LISTENER_REJECTED, ROUTE_MISSING_CLUSTER, SECRET_EXPIRY,
    SECRET_ROTATION_OVERDUE, WARMING_SECONDS,
};
use crate::snapshot::Snapshot;
use crate::time::Millis;

/// Every new resource warms for a moment.
const WARMING_THRESHOLD: Millis = 5_000;
const MAX_WARMING_TRACKED: usize = 1_000;

fn key(parts: &[&str]) -> u64 {
    hash::stable(parts.join("\0").as_bytes())
}

pub fn warming(report: &mut Report<'_>, documents: &Documents, since: &mut BTreeMap<u64, Millis>) {
    let snapshot = &documents.snapshot;
    let lists = [
        ("listener", Source::ListenerStates, snapshot.listener_states.as_ref().map(|s| &s.warming)),
        ("cluster", Source::WarmingClusters, snapshot.warming_clusters.as_ref()),
        ("secret", Source::WarmingSecrets, snapshot.warming_secrets.as_ref()),
    ];
    let all_known = lists.iter().all(|(_, _, list)| list.is_some());
    // Forgetting is safe only when every list could have named the resource.
    let mut still_warming = if all_known { BTreeMap::new() } else { since.clone() };
    for (resource, source, list) in lists {
        let Some((list, held)) = list.zip(documents.freshness(source)) else { continue };
        let mut family = report.family(&WARMING_SECONDS, &[resource]);
        for warming in list {
            // Envoy restarts its own clock whenever a warming resource is pushed again.
            let age = warming.since.map_or(0, |unix| held.fetched.unix.saturating_sub(unix));
            let key = key(&[resource, &warming.name]);
            let began = since.get(&key).copied().unwrap_or(held.fetched.steady.saturating_sub(age));
            if still_warming.len() < MAX_WARMING_TRACKED {
                still_warming.insert(key, began);
            }
            let duration = held.as_of.since(began);
            if duration >= WARMING_THRESHOLD {
                family.add(&[resource, &warming.name], duration / 1_000);
            }
        }
        family.finish();
    }
    *since = still_warming;
    report.known("warming_seconds", all_known);
}

pub fn rejected_listeners(
    report: &mut Report<'_>,
    snapshot: &Snapshot,
    logged: &mut BTreeSet<u64>,
) {
    let rejected = listeners::rejected(snapshot);
    report.known("listener_rejected", rejected.is_some());
    let Some(rejected) = rejected else { return };
    let before = std::mem::take(logged);
    for listener in rejected.iter().take(report.settings.max_series) {
        let key = key(&[&listener.name, &listener.details]);
        if logged.insert(key) && !before.contains(&key) {
            let (name, details) =
                (listener.name.escape_default(), listener.details.escape_default());
            report.warnings.push(format!("listener {name} was rejected: {details}"));
        }
    }
    let mut family = report.family(&LISTENER_REJECTED, &[]);
    for listener in rejected {
        family.add(&[&listener.name, listeners::reason(&listener.details)], 1);
    }
    family.finish();
}

pub fn certificates(report: &mut Report<'_>, snapshot: &Snapshot) {
    let ratio = report.settings.rotation_overdue_ratio;
    let expiries = secrets::expiries(snapshot, report.now.unix / 1_000, ratio);
    report.known("secret_expiry", expiries.is_some());
    let Some(expiries) = expiries else { return };
    let mut family = report.family(&SECRET_EXPIRY, &[]);
    for expiry in &expiries {
        expiry.expires.into_iter().for_each(|expires| family.add(&[expiry.secret], expires));
    }
    family.finish();
    let mut family = report.family(&SECRET_ROTATION_OVERDUE, &[]);
    for expiry in expiries.iter().filter(|expiry| expiry.rotation_overdue) {
        family.add(&[expiry.secret], 1);
    }
    family.finish();
}

/// Routes and clusters are read at different moments, so a push between them can show a route
/// without its cluster. A suspect is reported only once every document has been confirmed or
/// read again since.
#[derive(Debug, Default)]
pub struct Suspects {
    first_seen: BTreeMap<u64, Millis>,
    /// Whether any is still waiting, so that the check must run again.
    pub pending: bool,
}

impl Suspects {
    pub fn missing_clusters(&mut self, report: &mut Report<'_>, documents: &Documents) {
        let missing = routes::missing_clusters(&documents.snapshot);
        report.known("route_missing_cluster", missing.is_some());
        self.pending = false;
        let Some(missing) = missing else { return };
        let sources =
            [Source::Listeners, Source::Routes, Source::Clusters, Source::WarmingClusters];
        let oldest = sources
            .iter()
            .filter_map(|source| documents.freshness(*source))
            .map(|held| held.as_of.steady)
            .min();
        let now = report.now.steady;
        let before = std::mem::take(&mut self.first_seen);
        let mut family = report.family(&ROUTE_MISSING_CLUSTER, &[]);
        for route in missing {
            let labels = [route.route_config, route.cluster, route.virtual_service];
            let first_seen = before.get(&key(&labels)).copied().unwrap_or(now);
            self.first_seen.insert(key(&labels), first_seen);
            if oldest > Some(first_seen) {
                family.add(&labels, 1);
            } else {
                family.keep(&labels);
                self.pending = true;
            }
        }
        family.finish();
    }
}

/// Returns whether any cluster has lost its endpoints.
pub fn lost_endpoints(
    report: &mut Report<'_>,
    snapshot: &Snapshot,
    had: &mut BTreeSet<u64>,
) -> bool {
    let clusters = clusters::with_endpoints(snapshot);
    report.known("cluster_lost_endpoints", clusters.is_some());
    let Some(clusters) = clusters else { return false };
    let before = std::mem::take(had);
    let mut any_lost = false;
    let mut family = report.family(&CLUSTER_LOST_ENDPOINTS, &[]);
    for (cluster, hosts) in clusters {
        let key = hash::stable(cluster.name.as_bytes());
        let lost = hosts.healthy == 0 && before.contains(&key);
        if lost {
            family.add(&[&cluster.name], 1);
        }
        if lost || hosts.healthy > 0 {
            had.insert(key);
        }
        any_lost |= lost;
    }
    family.finish();
    any_lost
}
