//! The page for a service whose traffic fails. Each case has a cluster of its own, so that many fit
//! in one timeline.

use anyhow::Result;

use crate::promtool::{Firing, HEARTBEAT, ONE, SCRAPES, Timeline, firing};

const PAY: &str = "outbound|80||pay.bank.svc.cluster.local";
const END: i64 = 16;
/// Every failure begins after this minute, when Prometheus has known the proxy for a whole window.
const ONSET: i64 = 6;

/// A counter that rises by this much each minute from the start.
pub fn steadily(each_minute: i64) -> impl Fn(i64) -> Option<i64> {
    move |minute| Some(minute * each_minute)
}

/// A counter that is born after the onset.
pub fn from_onset(each_minute: i64) -> impl Fn(i64) -> Option<i64> {
    move |minute| (minute > ONSET).then_some((minute - ONSET) * each_minute)
}

fn failures(cluster: &str, reason: &str) -> String {
    format!("xdscope_failures_total{{direction=outbound,cluster_name={cluster},reason={reason}}}")
}

fn requests(cluster: &str, outcome: &str) -> String {
    format!("xdscope_requests_total{{cluster_name={cluster},outcome={outcome}}}")
}

fn caller(timeline: &mut Timeline, case: &str, pod: &str, successes_counted: i64) -> String {
    let target = timeline.proxy_at(format!("cluster={case},namespace=shop,pod={pod}"));
    timeline.add(&target, "xdscope_successes_counted", |_| Some(successes_counted));
    target
}

fn pay_page(name: &str, case: &str, reason: &str) -> Firing {
    let labels =
        format!("cluster={case},namespace=bank,service=pay.bank.svc.cluster.local,reason={reason}");
    firing(name, "critical", &labels)
}

#[test]
fn failing_traffic_pages_once_for_its_service_with_no_known_cause() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, END);
        for pod in ["web-0", "cart-0"] {
            let target = caller(&mut timeline, "east", pod, 1);
            let until_mended = |each| move |minute: i64| from_onset(each)(minute.min(10));
            timeline.add(&target, &failures(PAY, "tls"), until_mended(60));
            timeline.add(&target, &failures(&PAY.replace("80", "90"), "reset"), until_mended(20));
            timeline.add(&target, &requests(PAY, "upstream_failure"), until_mended(60));
            timeline.add(&target, &requests(PAY, "routed"), steadily(60));
        }
        let summary = "Envoy keeps failing traffic to pay.bank.svc.cluster.local, mostly with tls";
        let page = pay_page("ServiceFailingTraffic", "east", "tls").saying(summary.into());
        let callers = "cluster=east,namespace=shop,service=pay.bank.svc.cluster.local";
        timeline.expect(8, &[]);
        timeline.expect(10, &[page, firing("NamespaceFailingTraffic", "warning", callers)]);
        timeline.expect(END, &[]);
        timeline.check("")
    })
}

#[test]
fn rare_failures_denials_and_clients_mistakes_page_nobody() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], END);
    let target = caller(&mut timeline, "one-in-a-thousand", "web", 1);
    timeline.add(&target, &failures(PAY, "reset"), from_onset(60));
    timeline.add(&target, &requests(PAY, "routed"), steadily(60_000));

    let target = caller(&mut timeline, "one-request", "web", 1);
    timeline.add(&target, &format!("xdscope_cluster_lost_endpoints{{cluster_name={PAY}}}"), ONE);
    timeline.add(&target, &failures(PAY, "no_healthy_upstream"), |at| (at > ONSET).then_some(1));

    let target = caller(&mut timeline, "first-burst", "web", 1);
    timeline.add(&target, &failures(PAY, "reset"), |at| (at > ONSET).then_some(5));
    timeline.add(&target, &requests(PAY, "routed"), |at| (at > ONSET).then_some(5_000));

    // The few proxies with a failure send little, and those that send much have none.
    for number in 0..6 {
        let target = caller(&mut timeline, "spread-thin", &format!("web-{number}"), 1);
        let is_unlucky = number < 5;
        timeline
            .add(&target, &failures(PAY, "reset"), |at| Some((is_unlucky && at > ONSET).into()));
        timeline.add(&target, &requests(PAY, "routed"), steadily(if is_unlucky { 1 } else { 999 }));
    }

    let target = caller(&mut timeline, "not-ours", "web", 1);
    for reason in
        ["denied_rbac", "denied_jwt", "rate_limited", "bad_request", "fault_injected", "no_answer"]
    {
        timeline.add(&target, &failures(PAY, reason), from_onset(600));
    }
    timeline.add(&target, &requests(PAY, "upstream_failure"), from_onset(600));
    for cluster in ["PassthroughCluster", "InboundPassthroughClusterIpv4"] {
        timeline.add(&target, &failures(cluster, "connect_failed"), from_onset(600));
        timeline.expect_any(END, &["NamespaceFailingTraffic"], &format!("service={cluster}"));
    }
    timeline.expect_pages(0..=END, &[]);
    timeline.check("")
}

#[test]
fn successes_count_when_callers_differ_in_a_pod_label_with_a_name_of_ours() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, END);
        for label in ["tag", "cluster_name"] {
            for version in ["v1", "v2"] {
                let pod = format!("web-{version},{label}={version}");
                let target = caller(&mut timeline, label, &pod, 1);
                timeline.add(&target, &failures(PAY, "reset"), from_onset(60));
                timeline.add(&target, &requests(PAY, "routed"), steadily(60_000));
            }
        }
        timeline.expect(END, &[]);
        timeline.check("")
    })
}

#[test]
fn one_failing_proxy_pages_and_so_do_many_that_each_send_little() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 10);
    let sick = caller(&mut timeline, "one", "web-0", 1);
    timeline.add(&sick, &failures(PAY, "connect_failed"), from_onset(6));
    let healthy = caller(&mut timeline, "one", "web-1", 1);
    timeline.add(&healthy, &requests(PAY, "routed"), steadily(60_000));
    for number in 0..5 {
        let target = caller(&mut timeline, "many", &format!("web-{number}"), 1);
        timeline.add(&target, &failures(PAY, "connect_failed"), |at| Some((at > ONSET).into()));
    }
    let pages =
        ["one", "many"].map(|case| pay_page("ServiceFailingTraffic", case, "connect_failed"));
    timeline.expect_pages([10], &pages);
    timeline.check("")
}

#[test]
fn with_no_share_a_sustained_rate_pages_and_a_burst_or_a_trickle_does_not() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], END);
    let series = failures(PAY, "timeout");
    let target = caller(&mut timeline, "sustained", "web", 0);
    timeline.add(&target, &series, from_onset(60));
    let target = caller(&mut timeline, "trickle", "web", 0);
    timeline.add(&target, &series, from_onset(3));
    let target = caller(&mut timeline, "burst", "web", 0);
    timeline.add(&target, &series, |minute| Some(minute + if minute > ONSET { 9_000 } else { 0 }));
    timeline.expect_pages(13..=END, &[pay_page("ServiceFailingTraffic", "sustained", "timeout")]);
    (0..13).for_each(|at| timeline.expect_none(at, &["ServiceFailingTraffic"], "cluster=burst"));
    timeline.check("")
}

#[test]
fn a_page_keeps_its_name_and_reason_when_the_calling_pod_is_replaced() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 18);
    for (case, counted) in [("all", 1), ("failures", 0)] {
        for (pod, life) in [("web-old", 0..9), ("web-new", 10..19)] {
            let target = format!("cluster={case},namespace=shop,pod={pod}");
            let living =
                |value: &dyn Fn(i64) -> i64, minute| life.contains(&minute).then(|| value(minute));
            timeline.add(&target, HEARTBEAT, |at| living(&|at| at * 60 + 1, at));
            timeline.add(&target, "up", |at| living(&|_| 1, at));
            timeline.add(&target, "xdscope_successes_counted", |at| living(&|_| counted, at));
            let failed = failures(PAY, "no_healthy_upstream");
            timeline.add(&target, &failed, |at| living(&|at| (at - life.start) * 60, at));
            // Only the old pod ever saw the endpoints.
            let lost = format!("xdscope_cluster_lost_endpoints{{cluster_name={PAY}}}");
            timeline.add(&target, &lost, |at| living(&|_| (life.start == 0).into(), at));
        }
    }
    let pages = ["all", "failures"]
        .map(|case| pay_page("LostEndpointsFailingTraffic", case, "no_healthy_upstream"));
    timeline.expect_pages(7..=18, &pages);
    timeline.check("")
}

#[test]
fn two_reasons_that_take_turns_and_both_ends_of_a_failure_are_one_page() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], END);
    let target = caller(&mut timeline, "east", "web", 1);
    timeline.add(&target, &failures(PAY, "reset"), |at| Some((at + 1) / 2 * 100));
    timeline.add(&target, &failures(PAY, "timeout"), |at| Some(at / 2 * 100));
    let other_domain = PAY.replace("cluster.local", "clusterset.local");
    timeline.add(&target, &failures(&other_domain, "reset"), steadily(60));
    let inbound = failures("inbound|8080||", "connect_failed");
    for server in ["pay-7c9d5b8f44-x2k9z", "ledger-0"] {
        let target = timeline.proxy_at(format!("cluster=east,namespace=bank,pod={server}"));
        timeline.add(&target, "xdscope_successes_counted", ONE);
        timeline.add(&target, &inbound, steadily(60));
    }
    // Callers see only the ledger's own 503, so its sidecar is the one that must page.
    let ledger = "cluster=east,namespace=bank,service=inbound:ledger.bank,reason=connect_failed";
    let pages = [
        pay_page("ServiceFailingTraffic", "east", "reset"),
        firing("ServiceFailingTraffic", "critical", ledger),
        firing(
            "ServiceFailingTraffic",
            "critical",
            &ledger.replace(
                "inbound:ledger.bank,reason=connect_failed",
                "pay.bank.svc.clusterset.local,reason=reset",
            ),
        ),
    ];
    timeline.expect_pages(3..=END, &pages);
    timeline.check("")
}

#[test]
fn a_module_with_no_heartbeat_still_pages() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 13);
    let stale = "cluster=stale,namespace=shop,pod=web";
    timeline.add(stale, HEARTBEAT, ONE);
    timeline.add(stale, "xdscope_successes_counted", ONE);
    timeline.add(stale, &failures(PAY, "overflow"), from_onset(3));
    timeline.expect_pages([13], &[pay_page("ServiceFailingTraffic", "stale", "overflow")]);
    timeline.check("")
}

#[test]
fn what_a_cap_has_left_unnamed_is_never_joined_and_pages_only_at_a_sustained_rate() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], END);
    let unnamed = failures("__overflow__", "no_healthy_upstream");
    let lost = "xdscope_cluster_lost_endpoints{cluster_name=__overflow__}";
    let target = caller(&mut timeline, "burst", "web", 1);
    timeline.add(&target, lost, ONE);
    timeline.add(&target, &unnamed, |minute| (minute > ONSET).then_some(500));

    // The cluster's successes have lost their name, so its few failures only seem to be all.
    let target = caller(&mut timeline, "successes", "web", 1);
    timeline.add(&target, &failures(PAY, "reset"), from_onset(3));
    timeline.add(&target, &requests("__overflow__", "routed"), steadily(3_000));

    let target = caller(&mut timeline, "named", "web", 1);
    timeline.add(&target, lost, ONE);
    timeline.add(&target, &failures(PAY, "no_healthy_upstream"), from_onset(3));
    let target = caller(&mut timeline, "sustained", "web", 1);
    timeline.add(&target, &unnamed, from_onset(60));
    let target = caller(&mut timeline, "route", "web", 1);
    timeline.add(&target, &failures("", "no_cluster"), from_onset(60));
    let by_route = "xdscope_requests_total{virtual_service=pay.bank,outcome=no_cluster}";
    timeline.add(&target, by_route, from_onset(60));

    let pages = [
        "cluster=named,namespace=bank,service=pay.bank.svc.cluster.local,reason=no_healthy_upstream",
        "cluster=sustained,namespace=shop,service=unnamed:web.shop,reason=no_healthy_upstream",
        "cluster=route,namespace=bank,service=virtualservice:pay.bank,reason=no_cluster",
    ];
    timeline.expect_pages(
        13..=END,
        &pages.map(|labels| firing("ServiceFailingTraffic", "critical", labels)),
    );
    let names = ["ServiceFailingTraffic", "LostEndpointsFailingTraffic"];
    (0..13).for_each(|minute| timeline.expect_none(minute, &names, "cluster=burst|successes"));
    timeline.check("")
}

#[test]
fn a_slow_caller_whose_failures_lost_their_name_pages_by_the_watchers_share() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, END);
        for (case, cluster, permille) in
            [("dead", "__overflow__", 1_000), ("named", PAY, 1_000), ("rare", "__overflow__", 9)]
        {
            let target = caller(&mut timeline, case, "web-0", 1);
            timeline.add(&target, &failures(cluster, "connect_failed"), from_onset(8));
            timeline.add(&target, &requests("__overflow__", "routed"), steadily(60_000));
            let share = format!("xdscope_failing_permille{{cluster_name={cluster}}}");
            timeline.add(&target, &share, |minute| (minute > ONSET).then_some(permille));
        }
        let unnamed = "cluster=dead,namespace=shop,service=unnamed:web.shop,reason=connect_failed";
        let pages = [
            firing("ServiceFailingTraffic", "critical", unnamed),
            pay_page("ServiceFailingTraffic", "named", "connect_failed"),
        ];
        timeline.expect_pages(12..=END, &pages);
        timeline.check("")
    })
}
