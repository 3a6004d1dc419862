//! Adds up the digests of resources into fingerprints, and notes when an object's changes.

use super::report::Report;
use super::selection::Selection;
use crate::checks::fingerprints::CHECK;
use crate::collections::{Map, Set};
use crate::label_values::{ConfigType, ObjectKind};
use crate::metrics::LabelSet as _;
use crate::metrics::catalog::series::{ConfigFingerprint, ObjectChanged, ObjectFingerprint};
use crate::metrics::catalog::{OBJECT_CHANGED, OBJECT_FINGERPRINT};
use crate::plugin::is_own_resource;
use crate::snapshot::{RouteConfig, Snapshot};
use crate::time::Millis;
use crate::{hash, istio};

/// Prometheus keeps a number exactly only up to 2^53, and a hot restart doubles each gauge.
/// Zero is left to mean that an object is gone.
fn as_value(sum: u64) -> u64 {
    (sum >> 16).max(1)
}

/// A route, TCP filter chain or cluster that came from an Istio object.
struct Part<'a> {
    labels: [&'a str; 2],
    /// A hash of the names of what holds it. The order of the parts in one place counts.
    place: u64,
    digest: u64,
    /// The `last_updated` of the resource that holds it.
    updated: Option<Millis>,
    is_selected: &'a dyn Fn() -> bool,
}

/// A waypoint has its route tables inside a listener, which also dates them.
fn waypoint_tables(snapshot: &Snapshot) -> impl Iterator<Item = (&RouteConfig, Option<Millis>)> {
    snapshot.listeners.iter().flatten().flat_map(|listener| {
        let tables = listener.inline_route_configs.iter();
        tables
            .filter(|table| table.name.starts_with(istio::WAYPOINT_CLUSTER))
            .map(|table| (table, listener.updated))
    })
}

fn for_each_part(snapshot: &Snapshot, selection: &Selection<'_>, visit: &mut dyn FnMut(Part<'_>)) {
    let mut visit = |kind, name: &str, place, digest, updated, is_selected: &dyn Fn() -> bool| {
        if !name.is_empty() {
            visit(Part {
                labels: [ObjectKind::name(kind), name],
                place,
                digest,
                updated,
                is_selected,
            });
        }
    };
    let dynamic = snapshot.route_configs.iter().flatten().map(|table| (table, table.updated));
    for (table, updated) in dynamic.chain(waypoint_tables(snapshot)) {
        for host in &table.virtual_hosts {
            let place = hash::of_parts(&[&table.name, &host.name]);
            for route in &host.routes {
                let is_selected = &|| selection.has_route(table, host, route);
                visit(
                    ObjectKind::VirtualService,
                    &route.virtual_service,
                    place,
                    route.digest,
                    updated,
                    is_selected,
                );
            }
        }
    }
    for listener in snapshot.listeners.as_deref().unwrap_or_default() {
        let place = hash::stable(listener.name.as_bytes());
        for route in &listener.tcp_routes {
            let is_selected = &|| selection.leads_to_cluster(route);
            visit(
                ObjectKind::VirtualService,
                &route.virtual_service,
                place,
                route.digest,
                listener.updated,
                is_selected,
            );
        }
    }
    for cluster in snapshot.clusters.as_deref().unwrap_or_default() {
        let is_selected = &|| selection.has_cluster(&cluster.name, &cluster.namespace);
        let place = hash::stable(cluster.name.as_bytes());
        visit(
            ObjectKind::DestinationRule,
            &cluster.destination_rule,
            place,
            cluster.digest,
            cluster.updated,
            is_selected,
        );
    }
}

/// An object's parts in one reading of the config, added up.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    digest: u64,
    parts: u64,
    newest: Millis,
    /// The place of the last part, and how many parts came before it there.
    position: (u64, u64),
}

impl Sum {
    fn add(&mut self, part: &Part<'_>) {
        let (place, index) = self.position;
        let index = if place == part.place { index.wrapping_add(1) } else { 0 };
        self.position = (part.place, index);
        self.digest =
            self.digest.wrapping_add(hash::pair(hash::pair(part.place, index), part.digest));
        self.parts = self.parts.wrapping_add(1);
        self.newest = self.newest.max(part.updated.unwrap_or_default());
    }
}

#[derive(Debug, Default)]
struct Object {
    before: Sum,
    sum: Sum,
    /// Unix time.
    changed: Millis,
    /// Whether it has changed or appeared while the watcher ran.
    has_moved: bool,
}

/// Every object that the proxy runs, so that one that is not selected gets series when it changes.
#[derive(Debug, Default)]
pub struct Fingerprints {
    objects: Map<u64, Object>,
    /// The Unix time of the first reading after Envoy had started. What came before that is the
    /// config that the pod started with, and no change.
    watching_since: Option<Millis>,
}

impl Fingerprints {
    pub fn report(&mut self, report: &mut Report<'_>, snapshot: &Snapshot) {
        let is_whole = CHECK.coverage(snapshot).is_whole();
        report.known(CHECK.id.known_as, is_whole);
        if is_whole {
            report_config(report, snapshot);
            let selection = Selection::new(&report.settings.inventory, snapshot);
            self.add_up(snapshot, &selection, report.now.unix);
            self.report_objects(report, snapshot, &selection);
        }
    }

    fn add_up(&mut self, snapshot: &Snapshot, selection: &Selection<'_>, now: Millis) {
        for_each_part(snapshot, selection, &mut |part| {
            self.objects.entry(hash::of_parts(&part.labels)).or_default().sum.add(&part);
        });
        let watching_since = self.watching_since;
        let stats = snapshot.stats.as_ref();
        if stats.is_some_and(|stats| stats.count("listener_manager.workers_started") > 0) {
            self.watching_since.get_or_insert(now);
        }
        self.objects.retain(|_, object| {
            let (before, sum) = (object.before, std::mem::take(&mut object.sum));
            if sum.digest != before.digest {
                // When a part only goes, the resources that are left have not been updated.
                object.changed = if sum.newest > before.newest { sum.newest } else { now };
                object.has_moved |= watching_since.is_some_and(|since| object.changed >= since);
            }
            object.before = sum;
            sum.parts > 0
        });
    }

    fn report_objects(
        &self,
        report: &mut Report<'_>,
        snapshot: &Snapshot,
        selection: &Selection<'_>,
    ) {
        let mut family = report.family(&OBJECT_FINGERPRINT);
        // The times follow in the same order, so that the same objects fit under the cap.
        let (mut seen, mut shown) = (Set::new(), Vec::new());
        for_each_part(snapshot, selection, &mut |part| {
            let key = hash::of_parts(&part.labels);
            let Some(object) = self.objects.get(&key).filter(|_| !seen.contains(&key)) else {
                return;
            };
            let [kind, name] = part.labels;
            let labels = ObjectFingerprint { kind, name }.values();
            // A series that an earlier poller made goes on, as a zero would say that it is gone.
            if object.has_moved || (part.is_selected)() || family.has(&labels) {
                family.add(&labels, as_value(object.before.digest));
                seen.insert(key);
                shown.push((kind.to_owned(), name.to_owned(), object.changed));
            }
        });
        family.finish();
        let mut times = report.family(&OBJECT_CHANGED);
        for (kind, name, changed) in &shown {
            times.add(&ObjectChanged { kind, name }.values(), changed / 1_000);
        }
        times.finish();
    }
}

fn report_config(report: &mut Report<'_>, snapshot: &Snapshot) {
    let mut sums = [0_u64; 2];
    let [routes, clusters] = &mut sums;
    for table in snapshot.route_configs.as_deref().unwrap_or_default() {
        *routes = routes.wrapping_add(hash::pair(0, table.digest));
    }
    for (table, _) in waypoint_tables(snapshot) {
        let all = table.virtual_hosts.iter().flat_map(|host| &host.routes);
        *routes = routes.wrapping_add(all.fold(0, |sum, route| hash::pair(sum, route.digest)));
    }
    // Replicas differ in xdscope's own cluster while it is being installed or removed. A
    // sidecar's inbound clusters follow the Services that select it, as one does only a primary.
    let is_shared = |name: &str| !is_own_resource(name) && !name.starts_with("inbound|");
    for cluster in snapshot.clusters.iter().flatten().filter(|it| is_shared(&it.name)) {
        *clusters = clusters.wrapping_add(hash::pair(0, cluster.digest));
    }
    for (r#type, sum) in [ConfigType::Rds.name(), ConfigType::Cds.name()].into_iter().zip(sums) {
        report.set(ConfigFingerprint { r#type }, Some(as_value(sum)));
    }
}
