//! Routes and clusters that lead nowhere. Each can be meant, so it pages only once traffic fails.

use xdscope_core::metrics::OVERFLOW;
use xdscope_core::metrics::catalog::*;

use super::group::{Condition, Group};
use crate::promql::{Selection, unpack, with_service};

/// Requests and connections that had nowhere to go, in the failure window.
const FAILED: &str = "xdscope:failed_traffic";

pub fn add(group: &mut Group<'_>) {
    failed_traffic(group);
    missing_clusters(group);
    lost_endpoints(group);
    shrunken_routes(group);
}

fn failed_traffic(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let outcomes = "no_route|no_cluster|no_healthy_upstream|blackhole";
    let risen = [&REQUESTS, &CONNECTIONS]
        .map(|counter| group.risen(&Selection::of(counter).with("outcome", outcomes)));
    let labels = ["outcome", "cluster_name", "virtual_service"];
    let risen = unpack(&risen.join(" or "), &labels);
    group.record(FAILED, &format!("sum by ({}) ({risen})", proxy.and(&labels)));
    group.add(Condition {
        name: "TrafficBlackholed",
        record: "xdscope:traffic_blackholed".into(),
        series: group
            .while_fresh(&format!(r#"sum by ({proxy}) ({FAILED}{{outcome="blackhole"}})"#)),
        summary: "drops traffic for destinations that the mesh does not know",
        fleet_summary: "drop traffic for destinations that the mesh does not know",
        ..Condition::default()
    });
}

/// The failures with this outcome on the proxies in `condition`, summed for each value of
/// `counted_by`, where they are enough to page. A failure and its cause share `joined_by`.
fn failing(
    group: &Group<'_>,
    condition: &str,
    outcome: &str,
    joined_by: &[&str],
    counted_by: &[&str],
) -> String {
    let proxy = &group.settings.proxy();
    let joined = proxy.and(joined_by);
    let causes =
        format!("group by ({}) ({condition})", proxy.and(&[joined_by, counted_by].concat()));
    let failures = format!(r#"sum by ({joined}) ({FAILED}{{outcome="{outcome}"}})"#);
    let enough = group.settings.failed_requests;
    let named = format!(
        "sum by ({}) ({causes} * on ({joined}) group_left () {failures}) >= {enough}",
        counted_by.join(", "),
    );
    let ([name], [counted]) = (joined_by, counted_by) else { return named };
    // Past a cap one side has lost its name, and only the proxy ties the two together.
    let folded = format!(r#"{name}="{OVERFLOW}""#);
    let unnamed = format!(
        r#"sum({FAILED}{{outcome="{outcome}", {folded}}} and on ({proxy}) {condition} or {FAILED}{{outcome="{outcome}"}} and on ({proxy}) {condition}{{{folded}}}) >= {enough}"#
    );
    format!(r#"{named} or on () label_replace({unnamed}, "{counted}", "{OVERFLOW}", "", "")"#)
}

fn missing_clusters(group: &mut Group<'_>) {
    const MISSING: &str = "xdscope:route_missing_cluster";
    let missing = Selection::of(&ROUTE_MISSING_CLUSTER).that_are("> 0");
    let missing = group.settings.proxy().each(ROUTE_MISSING_CLUSTER.labels, &missing);
    group.add(Condition {
        series: group.while_known("route_missing_cluster", &with_service(&missing)),
        ..Condition::of(&xdscope_inspect::alerts::route_missing_cluster::ALERTS[0].notice)
    });
    // Envoy does not say which absent cluster a request was for, only by which route it came.
    group.page(
        "MissingClusterFailingTraffic",
        &failing(group, MISSING, "no_cluster", &["virtual_service"], &["service"]),
        "Traffic fails on routes to a cluster of <service> that does not exist",
    );
}

fn lost_endpoints(group: &mut Group<'_>) {
    const LOST: &str = "xdscope:endpoints_lost";
    let lost = Selection::of(&CLUSTER_LOST_ENDPOINTS).that_are("> 0");
    let lost = group.settings.proxy().each(&["cluster_name"], &lost);
    group.add(Condition {
        series: group.while_known("cluster_lost_endpoints", &with_service(&lost)),
        ..Condition::of(&xdscope_inspect::alerts::cluster_lost_endpoints::ALERTS[0].notice)
    });
    group.page(
        "LostEndpointsFailingTraffic",
        &failing(group, LOST, "no_healthy_upstream", &["cluster_name"], &["service"]),
        "Traffic to <service> fails, as it has no healthy endpoint left",
    );
}

fn shrunken_routes(group: &mut Group<'_>) {
    const SHRUNK: &str = "xdscope:routes_shrunk";
    let settings = group.settings;
    let (ratio, least) = (settings.shrink_ratio, settings.shrink_minimum);
    let shrunk = Selection::of(&RESOURCES).with("type", "virtual_host").map(|hosts| {
        format!(
            "{hosts} < {ratio} * (max_over_time({hosts}[{}]) >= {least})",
            settings.shrink_window
        )
    });
    group.add(Condition {
        series: group.while_known("inventory", &settings.proxy().each(&[], &shrunk)),
        ..Condition::of(&xdscope_inspect::alerts::inventory::ALERTS[0].notice)
    });
    group.page(
        "ShrunkRoutesFailingTraffic",
        &failing(group, SHRUNK, "no_route", &[], &[]),
        "Requests find no route on proxies that have lost much of their route tables",
    );
}
