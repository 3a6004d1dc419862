//! The page for a workload that has lost its routes, and the 404s that must not raise it.

use anyhow::Result;

use crate::promtool::{ONE, SCRAPES, Timeline, firing};
use crate::services::{from_onset, steadily};

const NO_ROUTE: &str = "xdscope_failures_total{direction=unspecified,reason=no_route}";
const ROUTED: &str = "xdscope_requests_total{cluster_name=web,outcome=routed}";
const ROUTES: &str = "xdscope_resources{type=route,state=active}";
const TABLE_MISSING: &str = "xdscope_route_config_missing{route_config=http.80}";

fn gateway(timeline: &mut Timeline, namespace: &str, successes_counted: i64) -> String {
    let target = timeline.proxy_at(format!("namespace={namespace},pod=edge-0"));
    timeline.add(&target, "xdscope_successes_counted", |_| Some(successes_counted));
    target
}

#[test]
fn requests_that_find_no_route_page_only_where_routes_were_lost() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 14);
    let one_route_fewer = |minute| Some(if minute < 6 { 4 } else { 3 });
    let until_onset = |minute: i64| steadily(60)(minute.min(6));

    let target = gateway(&mut timeline, "rejected", 1);
    timeline.add(&target, TABLE_MISSING, ONE);
    timeline.add(&target, NO_ROUTE, from_onset(6));
    let target = gateway(&mut timeline, "deleted", 1);
    timeline.add(&target, ROUTES, one_route_fewer);
    timeline.add(&target, ROUTED, until_onset);
    timeline.add(&target, NO_ROUTE, from_onset(60));

    let target = gateway(&mut timeline, "scanned-while-idle", 1);
    timeline.add(&target, ROUTES, |_| Some(4));
    timeline.add(&target, ROUTED, until_onset);
    timeline.add(&target, NO_ROUTE, from_onset(600));
    let target = gateway(&mut timeline, "scanned-after-an-edit", 1);
    timeline.add(&target, ROUTES, one_route_fewer);
    timeline.add(&target, ROUTED, steadily(60));
    timeline.add(&target, NO_ROUTE, from_onset(600));
    let target = gateway(&mut timeline, "trickle-with-no-share", 0);
    timeline.add(&target, TABLE_MISSING, ONE);
    timeline.add(&target, NO_ROUTE, from_onset(3));

    let pages = ["rejected", "deleted"].map(|namespace| {
        let summary =
            format!("Requests find no route on {namespace}/edge, which has lost its routes");
        let labels = format!("namespace={namespace},workload=edge");
        firing("LostRoutesFailingTraffic", "critical", &labels).saying(summary)
    });
    timeline.expect_pages(12..=14, &pages);
    let quiet = "namespace=(scanned|trickle).*";
    (0..12).for_each(|minute| timeline.expect_none(minute, &["LostRoutesFailingTraffic"], quiet));
    timeline.check("")
}

#[test]
fn many_workloads_that_lose_their_routes_are_one_page_and_a_warning_for_each_namespace()
-> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 10);
    for number in 0..5 {
        let target = gateway(&mut timeline, &format!("team-{number}"), 1);
        let hosts = "xdscope_resources{type=virtual_host,state=active}";
        timeline.add(&target, hosts, |minute| Some(if minute < 6 { 100 } else { 0 }));
        timeline.add(&target, NO_ROUTE, from_onset(60));
        timeline.expect_any(10, &["NamespaceLostRoutes"], &format!("namespace=team-{number}"));
    }
    timeline.expect_pages([10], &[firing("ShrunkRoutesFailingTraffic", "critical", "")]);
    timeline.check("")
}
