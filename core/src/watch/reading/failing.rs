//! Clusters to which requests are failing. Their endpoints are read at once, one cluster at a time,
//! instead of waiting for the turn of their slice.
//!
//! Whoever counts traffic adds names to a list in shared data, and the poller empties it. The list is text in which
//! a NUL ends each name. The empty name stands for requests whose cluster does not exist.

use crate::snapshot::Snapshot;
use crate::time::{Millis, Now};
use crate::traffic::failure::Reason;
use crate::traffic::tally::Tally;
use crate::watch::documents::name_range::NameRange;
use crate::watch::documents::resources::endpoints_name;

/// An outage of more clusters than this is found by the ordinary reading of the slices.
const MAX_CLUSTERS: usize = 32;
const MAX_NAME_BYTES: usize = 512;
/// Workers report once a second, so after this long a cluster's failures have stopped.
const STILL_FAILING: Millis = 3_000;
/// A cluster is followed for this long after its last failure.
const FOLLOWED_FOR: Millis = 60_000;
/// The least time between two looks at one cluster. It is doubled once its outage is shown.
const EACH_PERIOD: Millis = 4_000;
/// The least time between two requests for any clusters.
const ANY_PERIOD: Millis = 500;

/// The clusters of recent exchanges whose failure a missing cluster or lost endpoints would explain.
/// Envoy tries unhealthy hosts when it has no others, so a failed connection is among them.
pub fn clusters_to_report(tally: &Tally) -> Vec<&str> {
    let reasons = [Reason::NoCluster, Reason::NoHealthyUpstream, Reason::ConnectFailed];
    let failed = tally.recent().filter(|it| it.reason.is_some_and(|it| reasons.contains(&it)));
    failed.map(|exchange| exchange.cluster.as_str()).collect()
}

/// The list with `names` added, or `None` if it stays as it is.
pub fn listed_with(list: &[u8], names: &[&str]) -> Option<Vec<u8>> {
    let mut longer = list.to_vec();
    for name in names {
        let is_usable = name.len() <= MAX_NAME_BYTES && !name.contains('\0');
        let is_new = !entries(&longer).any(|entry| entry == name.as_bytes());
        if is_usable && is_new && entries(&longer).count() < MAX_CLUSTERS {
            longer.extend_from_slice(name.as_bytes());
            longer.push(0);
        }
    }
    (longer.len() > list.len()).then_some(longer)
}

fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split_inclusive(|byte| *byte == 0).filter_map(|entry| entry.strip_suffix(&[0]))
}

#[derive(Debug)]
struct Followed {
    name: String,
    last_failure: Millis,
    next_look: Millis,
}

#[derive(Debug, Default)]
pub struct FailingClusters {
    followed: Vec<Followed>,
    not_before: Millis,
}

impl FailingClusters {
    /// Takes the list that the workers have written since the last call. Returns whether that, or
    /// the passing of time, has changed which clusters are followed.
    pub fn note(&mut self, list: &[u8], now: Now) -> bool {
        let before = self.followed.len();
        self.followed.retain(|cluster| now.since(cluster.last_failure) < FOLLOWED_FOR);
        let kept = self.followed.len();
        for name in entries(list) {
            let name = String::from_utf8_lossy(name).into_owned();
            if let Some(known) = self.followed.iter_mut().find(|known| known.name == name) {
                known.last_failure = now.steady;
            } else if self.followed.len() < MAX_CLUSTERS {
                self.followed.push(Followed { name, last_failure: now.steady, next_look: 0 });
            }
        }
        kept != before || kept != self.followed.len()
    }

    /// Keeps these requests to a twentieth of the main thread's time. They go before the slices,
    /// which they would otherwise starve on a slow proxy.
    pub fn pause_after(&mut self, took: Millis, now: Now) {
        self.not_before = self.not_before.max(now.after(took.saturating_mul(20).min(FOLLOWED_FOR)));
    }

    pub fn names(&self) -> Vec<String> {
        self.followed.iter().map(|cluster| cluster.name.clone()).collect()
    }

    /// The endpoints to read now, if any cluster's traffic casts doubt on what is held: its requests
    /// fail although it has endpoints, or have stopped failing although it has none. New endpoints
    /// may fail too, so one that has none is also read while `hosts_have_changed` somewhere.
    pub fn next(
        &mut self,
        snapshot: &Snapshot,
        hosts_have_changed: bool,
        now: Now,
    ) -> Option<NameRange> {
        while now.steady >= self.not_before {
            let cluster = self.followed.iter_mut().min_by_key(|cluster| cluster.next_look)?;
            let is_first_look = cluster.next_look == 0;
            if now.steady < cluster.next_look {
                break;
            }
            cluster.next_look = now.after(EACH_PERIOD);
            let is_failing = is_first_look || now.since(cluster.last_failure) < STILL_FAILING;
            let Some((name, has_endpoints)) = held_endpoints(snapshot, &cluster.name) else {
                continue;
            };
            let is_shown = is_failing && !has_endpoints;
            if is_shown {
                cluster.next_look = cluster.next_look.saturating_add(EACH_PERIOD);
            }
            if has_endpoints == is_failing || (is_shown && hosts_have_changed) {
                self.not_before = now.after(ANY_PERIOD);
                return Some(NameRange::only(name));
            }
        }
        None
    }
}

/// The name under which a cluster's endpoints are listed, and whether any was healthy when read.
fn held_endpoints<'a>(snapshot: &'a Snapshot, cluster: &str) -> Option<(&'a str, bool)> {
    let cluster = snapshot.active_clusters()?.find(|held| held.name == cluster)?;
    let name = endpoints_name(cluster);
    // Passthrough and inbound clusters make a host for each destination, and so cannot lose theirs.
    if cluster.discovery == "ORIGINAL_DST" || !name.is_ascii() || name.len() > MAX_NAME_BYTES {
        return None;
    }
    let (_, hosts) = snapshot.endpoint_configs.as_ref()?.iter().find(|(held, _)| held == name)?;
    Some((name, hosts.healthy > 0))
}
