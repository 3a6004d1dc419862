//! The resources in the documents that are read in slices: their names, whether they have
//! changed, and how a slice takes its place among the others.

use super::name_range::NameRange;
use super::source::{Extras, Source};
use crate::collections::Set;
use crate::hash;
use crate::snapshot::{Cluster, Snapshot};

/// Gives the name of each resource that is held, with a number that differs whenever anything that
/// a check reads of it does. The number is `None` where the dump has no `last_updated`.
fn for_each_resource<'a>(
    source: Source,
    snapshot: &'a Snapshot,
    visit: &mut dyn FnMut(&'a str, Option<u64>),
) {
    match source {
        Source::Listeners => {
            for listener in snapshot.listeners.as_deref().unwrap_or_default() {
                visit(&listener.name, listener.updated);
            }
        }
        Source::Routes => {
            for table in snapshot.route_configs.as_deref().unwrap_or_default() {
                visit(&table.name, table.updated);
            }
        }
        Source::Clusters => {
            for cluster in snapshot.clusters.as_deref().unwrap_or_default() {
                visit(&cluster.name, cluster.updated);
            }
        }
        Source::Endpoints => {
            for (name, hosts) in snapshot.endpoint_configs.as_deref().unwrap_or_default() {
                visit(name, Some(u64::from(hosts.healthy > 0)));
            }
        }
        _ => {}
    }
}

/// A number that differs whenever the resources in `range` do, whatever their order. It is `None`
/// when that cannot be told.
pub fn fingerprint(source: Source, snapshot: &Snapshot, range: &NameRange) -> Option<u64> {
    let mut sum = Some(0_u64);
    for_each_resource(source, snapshot, &mut |name, version| {
        if range.contains(name) {
            // The other documents are compared with lists of `last_updated`, which have no names.
            let name = if source == Source::Endpoints { name } else { "" };
            let own = version.map(|version| version ^ hash::stable(name.as_bytes()));
            let own = own.map(|own| hash::stable(&own.to_le_bytes()));
            sum = sum.zip(own).map(|(sum, own)| sum.wrapping_add(own));
        }
    });
    sum
}

pub fn count(source: Source, snapshot: &Snapshot) -> u64 {
    let mut count = 0_u64;
    for_each_resource(source, snapshot, &mut |_, _| count = count.saturating_add(1));
    count
}

/// The name under which the config dump lists a cluster's endpoints.
pub fn endpoints_name(cluster: &Cluster) -> &str {
    let service = cluster.transport.as_ref().map(|transport| transport.eds_service_name.as_str());
    service.filter(|name| !name.is_empty()).unwrap_or(&cluster.name)
}

/// The sorted names in `range` that a document is expected to hold, from itself and from the
/// document that refers to it. They only guide where slices are cut, so they need not be complete.
pub fn expected_names<'a>(
    source: Source,
    snapshot: &'a Snapshot,
    extras: &'a Extras,
    range: &NameRange,
) -> Vec<&'a str> {
    let mut names = Set::new();
    let mut add = |name: &'a str| {
        if range.contains(name) && name.is_ascii() {
            names.insert(name);
        }
    };
    for_each_resource(source, snapshot, &mut |name, _| add(name));
    match source {
        Source::Listeners => {
            for (name, _) in extras.listener_addresses.as_deref().unwrap_or_default() {
                add(name);
            }
        }
        Source::Routes => for_each_route_name(snapshot, &mut add),
        Source::Endpoints => {
            for cluster in snapshot.clusters.as_deref().unwrap_or_default() {
                add(endpoints_name(cluster));
            }
        }
        _ => {}
    }
    names.into_iter().collect()
}

/// Whether the name of a route table that a listener uses has a `|` in it.
pub fn routes_have_bars(snapshot: &Snapshot) -> bool {
    let mut any = false;
    for_each_route_name(snapshot, &mut |name| any |= name.contains('|'));
    any
}

fn for_each_route_name<'a>(snapshot: &'a Snapshot, visit: &mut dyn FnMut(&'a str)) {
    for listeners in [&snapshot.static_listeners, &snapshot.listeners] {
        for listener in listeners.as_deref().unwrap_or_default() {
            listener.rds_names.iter().for_each(|name| visit(name));
        }
    }
}

/// Replaces the resources in `range` with those of `answer`.
pub fn replace(source: Source, held: &mut Snapshot, answer: &mut Snapshot, range: &NameRange) {
    match source {
        Source::Listeners => {
            replace_in(&mut held.listeners, &mut answer.listeners, range, |l| &l.name)
        }
        Source::Routes => {
            replace_in(&mut held.route_configs, &mut answer.route_configs, range, |table| {
                &table.name
            })
        }
        Source::Clusters => {
            replace_in(&mut held.clusters, &mut answer.clusters, range, |c| &c.name)
        }
        Source::Endpoints => {
            replace_in(&mut held.endpoint_configs, &mut answer.endpoint_configs, range, |entry| {
                &entry.0
            })
        }
        _ => {}
    }
}

fn replace_in<T>(
    held: &mut Option<Vec<T>>,
    answer: &mut Option<Vec<T>>,
    range: &NameRange,
    name: fn(&T) -> &str,
) {
    let (held, mut answer) = (held.get_or_insert_default(), answer.take().unwrap_or_default());
    held.retain(|resource| !range.contains(name(resource)));
    held.append(&mut answer);
}
