//! Counts of what is active, and the `*_info` series that `inventory` selects.

use super::report::Report;
use super::selection::Selection;
use crate::checks::inventory;
use crate::collections::{Map, Set};
use crate::coverage::Document;
use crate::istio::{self, ClusterName};
use crate::label_values::{ListenerKind, ResourceState, ResourceType};
use crate::metrics::LabelSet as _;
use crate::metrics::catalog::series::*;
use crate::metrics::catalog::{CLUSTER_INFO, CLUSTERS, LISTENER_INFO, ROUTE_INFO};
use crate::plugin::is_own_resource;
use crate::snapshot::{Cluster, RouteConfig, Snapshot};

pub fn report(report: &mut Report<'_>, snapshot: &Snapshot) {
    let selection = Selection::new(&report.settings.inventory, snapshot);
    report_clusters(report, snapshot, &selection);
    let tables = report_routes(report, snapshot, &selection);
    report_listeners(report, snapshot, &selection, tables.as_ref());
    report.known(inventory::CHECK.id.known_as, inventory::CHECK.coverage(snapshot).is_whole());
}

/// A count from part of a document would read as a loss.
fn is_whole(snapshot: &Snapshot, document: Document) -> bool {
    snapshot.coverage(document).is_whole()
}

fn report_clusters(
    report: &mut Report<'_>,
    snapshot: &Snapshot,
    selection: &Selection<'_>,
) -> Option<()> {
    let clusters = snapshot.active_clusters().filter(|_| is_whole(snapshot, Document::Clusters))?;
    let mut by_discovery: Map<&str, u64> = Map::new();
    let mut info = report.family(&CLUSTER_INFO);
    for cluster in clusters {
        let count = by_discovery.entry(&cluster.discovery).or_default();
        *count = count.saturating_add(1);
        if selection.has_cluster(&cluster.name, &cluster.namespace)
            && !is_own_resource(&cluster.name)
        {
            let subset = ClusterName::parse(&cluster.name).map_or("", |name| name.subset);
            let Cluster { name: cluster_name, discovery, destination_rule, .. } = cluster;
            info.add(
                &ClusterInfo { cluster_name, discovery, subset, destination_rule }.values(),
                1,
            );
        }
    }
    info.finish();
    let mut counts = report.family(&CLUSTERS);
    for (discovery, count) in by_discovery {
        counts.add(&Clusters { discovery }.values(), count);
    }
    counts.finish();
    Some(())
}

/// Returns the names of the tables that have a selected route.
fn report_routes<'a>(
    report: &mut Report<'_>,
    snapshot: &'a Snapshot,
    selection: &Selection<'_>,
) -> Option<Set<&'a str>> {
    let has_all = is_whole(snapshot, Document::Listeners) && is_whole(snapshot, Document::Routes);
    let tables: Vec<&RouteConfig> = snapshot.active_route_configs().filter(|_| has_all)?.collect();
    let hosts = || {
        tables.iter().flat_map(|table| table.virtual_hosts.iter().map(move |host| (*table, host)))
    };
    let routes = || {
        hosts().flat_map(|(table, host)| host.routes.iter().map(move |route| (table, host, route)))
    };
    let counts = [
        (ResourceType::RouteConfig, tables.len()),
        (ResourceType::VirtualHost, hosts().count()),
        (ResourceType::Route, routes().count()),
    ];
    for (resources, count) in counts {
        report.count(resources, ResourceState::Active, Some(count as u64));
    }
    let mut selected = Set::new();
    let mut info = report.family(&ROUTE_INFO);
    for (table, host, route) in routes().filter(|(table, host, route)| {
        selection.has_route(table, host, route) && !is_own_resource(&table.name)
    }) {
        selected.insert(table.name.as_str());
        let labels = RouteInfo {
            route_config: &table.name,
            virtual_host: &host.name,
            route: &route.name,
            virtual_service: &route.virtual_service,
            route_object: &istio::route_object(&route.virtual_service, &route.name),
        };
        info.add(&labels.values(), 1);
    }
    info.finish();
    Some(selected)
}

fn report_listeners(
    report: &mut Report<'_>,
    snapshot: &Snapshot,
    selection: &Selection<'_>,
    selected_tables: Option<&Set<&str>>,
) -> Option<()> {
    let node = snapshot.node_id();
    let active = snapshot.active_listeners().filter(|_| is_whole(snapshot, Document::Listeners))?;
    let all: Vec<_> = active.map(|l| (l, l.kind(node))).collect();
    for kind in ListenerKind::ALL {
        let count = all.iter().filter(|(_, of)| *of == kind).count();
        report.set(Listeners { kind: kind.name() }, Some(count as u64));
    }
    let tables = selected_tables?;
    let mut info = report.family(&LISTENER_INFO);
    for (listener, kind) in all {
        if selection.has_listener(listener, kind, tables) && !is_own_resource(&listener.name) {
            info.add(&ListenerInfo { listener: &listener.name, kind: kind.name() }.values(), 1);
        }
    }
    info.finish();
    Some(())
}
