//! Timelines in which an alert could be hidden by another, lost, or sent to nobody.

use anyhow::Result;

use crate::promtool::{BEATING, HEARTBEAT, ONE, SCRAPES, Samples, Timeline, firing};

const XDS_DOWN: &str = "xdscope_channel_down_seconds{channel=xds-grpc}";
const SDS_DOWN: &str = "xdscope_channel_down_seconds{channel=sds-grpc}";
const LDS_REJECTED: &str = "xdscope_config_rejected{type=lds}";
const GATEWAY: &str = "xdscope_proxy_info{node_type=router}";
const DOWN_FOR_GOOD: Samples = |_| Some(600);

/// A timeline with a scrape every 30 seconds.
fn half_minutes(end: i64) -> Timeline {
    let mut timeline = Timeline::new(SCRAPES[0], end);
    timeline.step = 30;
    timeline
}

#[test]
fn sds_that_is_down_for_good_pages_though_istiod_keeps_flapping() -> Result<()> {
    let mut timeline = half_minutes(40);
    for number in 0..6 {
        let target = timeline.proxy(&format!("web-{number}"));
        timeline.add(&target, SDS_DOWN, |time| Some(time * 30));
        timeline
            .add(&target, XDS_DOWN, |time| Some(if time % 10 <= 3 { time % 10 * 30 } else { 0 }));
    }
    timeline.expect_pages(9..=40, &[firing("FleetChannelDown", "critical", "channel=sds-grpc")]);
    timeline.check("")
}

#[test]
fn a_page_that_an_outage_held_back_fires_if_its_fault_outlasts_the_outage() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 22);
    for number in 0..5 {
        let target = timeline.proxy(&format!("web-{number}"));
        timeline.add(&target, SDS_DOWN, DOWN_FOR_GOOD);
        timeline.add(&target, XDS_DOWN, |minute| Some(if minute % 8 < 4 { 600 } else { 0 }));
    }
    timeline.expect_pages(3..5, &[firing("FleetChannelDown", "critical", "channel=xds-grpc")]);
    (3..=22).for_each(|at| timeline.expect_any(at, &["ChannelDown"], "resource=sds-grpc"));
    (12..=22).for_each(|at| timeline.expect_any(at, &["FleetChannelDown"], "channel=sds-grpc"));
    timeline.check("")
}

#[test]
fn an_expired_certificate_goes_on_paging_through_a_restart_of_istiod() -> Result<()> {
    let mut timeline = half_minutes(24);
    for number in 0..5 {
        let target = timeline.proxy(&format!("web-{number}"));
        timeline.add(&target, "xdscope_secret_expiry_timestamp_seconds{secret=ROOTCA}", ONE);
        let down = |time| Some(if (10..=13).contains(&time) { (time - 10) * 30 } else { 0 });
        timeline.add(&target, XDS_DOWN, down);
    }
    let page = firing("CertificateExpiryImminent", "critical", "secret=ROOTCA");
    timeline.expect_pages(5..=24, &[page]);
    timeline.check("")
}

#[test]
fn an_outage_pages_though_one_of_its_five_pods_keeps_missing_scrapes() -> Result<()> {
    let mut timeline = half_minutes(20);
    for number in 0..5 {
        let target = format!("namespace=shop,pod=web-{number}");
        let is_scraped = move |time: i64| number > 0 || time % 4 != 3;
        timeline.add(&target, HEARTBEAT, |time| is_scraped(time).then_some(time * 30 + 1));
        timeline.add(&target, XDS_DOWN, |time| is_scraped(time).then_some(600));
    }
    timeline.expect_pages(5..=20, &[firing("FleetChannelDown", "critical", "channel=xds-grpc")]);
    timeline.check("")
}

#[test]
fn a_pod_that_is_deleted_with_a_brief_fault_raises_nothing() -> Result<()> {
    let mut timeline = half_minutes(10);
    let target = "namespace=shop,pod=web";
    timeline.add(target, HEARTBEAT, |time| (time < 5).then_some(time * 30 + 1));
    timeline.add(target, "up", |time| (time < 5).then_some(1));
    timeline.add(target, LDS_REJECTED, |time| (time < 5).then_some((time >= 2).into()));
    (0..=10).for_each(|time| timeline.expect(time, &[]));
    timeline.check("")
}

#[test]
fn pods_of_one_name_in_two_clusters_are_two_proxies() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 8);
    let [east, west] =
        ["east", "west"].map(|at| format!("cluster={at},namespace=data,pod=kafka-0"));
    timeline.add(&east, HEARTBEAT, BEATING);
    timeline.add(&west, HEARTBEAT, ONE);
    timeline.expect(8, &[firing("Stale", "warning", &west)]);
    timeline.check("")
}

#[test]
fn a_whole_gateway_gets_a_page_of_its_own_while_another_namespace_is_paged() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 9);
    for number in 0..5 {
        let target = timeline.proxy_at(format!("namespace=dev,pod=web-{number}"));
        timeline.add(&target, LDS_REJECTED, ONE);
    }
    for replica in ["b7x2k", "m4zq9", "t8wn5"] {
        let target = timeline.proxy_at(format!("namespace=prod,pod=edge-5d8f7c9b64-{replica}"));
        timeline.add(&target, GATEWAY, ONE);
        timeline.add(&target, LDS_REJECTED, |minute| Some((minute >= 5).into()));
    }
    let dev = firing("FleetConfigRejected", "critical", "namespace=dev,type=lds");
    let prod = firing("FleetConfigRejected", "critical", "namespace=prod,workload=edge,type=lds");
    timeline.expect_pages(3..8, std::slice::from_ref(&dev));
    timeline.expect_pages(8..=9, &[dev, prod]);
    timeline.check("")
}

#[test]
fn all_the_replicas_of_a_gateway_are_a_fleet_and_some_of_them_are_not() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[2], 4);
    for (cluster, sign, rejecting) in [
        ("all", GATEWAY, 3),
        ("all-without-info", "xdscope_listeners{kind=gateway}", 3),
        ("some", GATEWAY, 2),
        ("sidecars", "xdscope_proxy_info{node_type=sidecar}", 3),
    ] {
        for number in 0..3 {
            let target =
                timeline.proxy_at(format!("cluster={cluster},namespace=prod,pod=edge-{number}"));
            timeline.add(&target, sign, ONE);
            timeline.add(&target, LDS_REJECTED, |_| Some((number < rejecting).into()));
        }
        // Another gateway in the namespace is healthy.
        let other = timeline.proxy_at(format!("cluster={cluster},namespace=prod,pod=egress-0"));
        timeline.add(&other, sign, ONE);
        timeline.expect_any(4, &["ConfigRejected"], &format!("cluster={cluster},pod=edge-0"));
    }
    let pages = ["all", "all-without-info"].map(|cluster| {
        let labels = format!("cluster={cluster},namespace=prod,workload=edge,type=lds");
        firing("FleetConfigRejected", "critical", &labels)
    });
    timeline.expect_pages([4], &pages);
    timeline.check("")
}

#[test]
fn one_outage_is_one_page_and_a_warning_for_each_namespace_and_team() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 4);
    let mut expected =
        vec![firing("FleetChannelDown", "critical", "cluster_name=east,channel=xds-grpc")];
    for (owner, pods) in [("shop,team=web", 3), ("shop,team=data", 1), ("bank,team=web", 1)] {
        let place = format!("cluster_name=east,namespace={owner}");
        for number in 0..pods {
            let target = timeline.proxy_at(format!("{place},pod=app-{}-{number}", expected.len()));
            timeline.add(&target, XDS_DOWN, DOWN_FOR_GOOD);
        }
        expected.push(firing("ChannelDown", "warning", &place));
    }
    timeline.expect_among("group without (alertstate, problem) (ALERTS)", 4, &expected);
    timeline.check("--keep-labels team --cluster-label cluster_name")
}

#[test]
fn a_pod_label_with_the_name_of_one_of_ours_is_not_taken_for_the_resource() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, 4);
        let target = timeline
            .proxy_at("namespace=shop,pod=web,tag=v1,name=web,type=app,cluster_name=east".into());
        timeline.add(&target, LDS_REJECTED, ONE);
        timeline.add(
            &target,
            "xdscope_route_missing_cluster{route_config=80,cluster_name=pay}",
            ONE,
        );
        let resources = "group by (resource) (xdscope:fault:due)";
        timeline.expect_series(4, resources, &[("resource=lds", 1), ("resource=pay", 1)]);
        timeline.check("--cluster-label cluster_name")
    })
}

#[test]
fn pods_that_a_rolling_restart_has_deleted_are_never_a_problem() -> Result<()> {
    let mut timeline = half_minutes(24);
    for (pod, life) in [("old", 0..10), ("new", 9..25)] {
        let target = format!("namespace=shop,pod={pod}");
        timeline.add(&target, "up", |time| life.contains(&time).then_some(1));
        timeline.add(&target, "envoy_server_live", |time| life.contains(&time).then_some(1));
        let has_loaded = |time| life.contains(&time) && time > life.start;
        timeline.add(&target, HEARTBEAT, |time| has_loaded(time).then_some(time * 30 + 1));
    }
    (0..=24).for_each(|time| {
        timeline.expect_series(time, r#"xdscope:proxy_status{problem!="None"}"#, &[])
    });
    timeline.check("-n shop")
}

#[test]
fn a_channel_is_known_as_sds_by_what_it_carries() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 4);
    for number in 0..5 {
        let target = timeline.proxy(&format!("web-{number}"));
        for (channel, secrets) in [("sds_and_config", 0), ("xds_certificates", 1)] {
            let series = |name: &str| format!("xdscope_channel_{name}{{channel={channel}}}");
            timeline.add(&target, &series("carries_secrets"), |_| Some(secrets));
            timeline.add(&target, &series("down_seconds"), DOWN_FOR_GOOD);
        }
    }
    timeline
        .expect_pages(3..=4, &[firing("FleetChannelDown", "critical", "channel=sds_and_config")]);
    timeline.check("")
}
