//! What pages: one cause does so once at most, and what may be meant does not at all.

use anyhow::Result;

use crate::faults::{ELAPSED, FINDING, FIRING, RISING, SHRINKING};
use crate::promtool::{Form, HEARTBEAT, SCRAPES, Timeline, firing};

/// promtool holds 10,000 samples at most in one query. The `rules` benchmark has 2,000 proxies.
const PROXIES: i64 = 200;

/// Every other proxy is scraped in the other form.
fn fleet(minutes: i64, mut afflict: impl FnMut(&mut Timeline, &str, i64)) -> Timeline {
    let mut timeline = Timeline::new(&[], minutes);
    for number in 0..PROXIES {
        timeline.forms = if number % 2 == 0 { &[Form::Packed] } else { &[Form::Unpacked] };
        let target = timeline.proxy(&format!("web-{number}"));
        afflict(&mut timeline, &target, number);
    }
    timeline
}

#[test]
fn an_istiod_outage_with_all_that_follows_is_one_page_for_the_whole_fleet() -> Result<()> {
    let mut timeline = fleet(20, |timeline, target, number| {
        // They notice and recover a minute apart, and the certificates come last.
        let lag = number % 2;
        let down = move |from: i64| {
            move |minute: i64| {
                Some(if minute < 11 + lag { (minute - from - lag).max(0) * 60 } else { 0 })
            }
        };
        timeline.add(target, "xdscope_channel_down_seconds{channel=xds-grpc}", down(0));
        if number % 10 < 2 {
            timeline.add(target, "xdscope_channel_down_seconds{channel=sds-grpc}", down(3));
            let failed = "istio_agent_num_failed_outgoing_requests{request_type=csr}";
            timeline.add(target, failed, |minute| (minute >= 3).then_some(minute.min(11)));
            let overdue = "xdscope_secret_rotation_overdue{secret=default}";
            timeline.add(target, overdue, |minute| (minute >= 5).then_some((minute < 15).into()));
        }
    });
    let page = firing("FleetChannelDown", "critical", "channel=xds-grpc");
    let xds = firing("NamespaceChannelDown", "warning", "namespace=shop,channel=xds-grpc");
    let counted = page.clone().saying("200 proxies have xds-grpc down or flapping".into());
    timeline.expect(2, &[]);
    timeline.expect(3, &[counted, xds]);
    timeline.expect_pages(4..12, &[page]);
    timeline.expect_pages(12..17, &[]);
    (5..15).for_each(|minute| timeline.expect_any(minute, &["FleetCsrFailing"], "namespace=shop"));
    (7..15).for_each(|minute| timeline.expect_any(minute, &["NamespaceRotationOverdue"], ""));
    (17..=20).for_each(|minute| timeline.expect(minute, &[]));
    timeline.check("")
}

#[test]
fn a_service_scaled_to_zero_is_one_page_for_all_its_ports_and_subsets() -> Result<()> {
    let mut timeline = fleet(9, |timeline, target, number| {
        for part in ["80|", "80|v1", "9090|"] {
            let cluster = format!("outbound|{part}|redis-cache.shop");
            let lost = format!("xdscope_cluster_lost_endpoints{{cluster_name={cluster}}}");
            timeline.add(target, &lost, |minute| (minute >= 1).then_some((minute < 9).into()));
            if number < 50 {
                let failed = format!(
                    "xdscope_requests_total{{cluster_name={cluster},outcome=no_healthy_upstream}}"
                );
                timeline.add(target, &failed, |minute| (minute >= 5).then_some(minute));
            }
        }
    });
    let service = "service=redis-cache.shop";
    let warning = firing("FleetEndpointsLost", "warning", &format!("namespace=shop,{service}"));
    let summary = "Traffic to redis-cache.shop fails, as it has no healthy endpoint left";
    timeline.expect(4, std::slice::from_ref(&warning));
    let page = format!("{service},reason=no_healthy_upstream");
    let page = firing("LostEndpointsFailingTraffic", "critical", &page).saying(summary.into());
    let callers =
        firing("NamespaceFailingTraffic", "warning", &format!("namespace=shop,{service}"));
    timeline.expect(8, &[warning, page, callers]);
    timeline.check("")
}

#[test]
fn sds_down_on_the_fleet_pages_by_itself_and_leaves_other_channels_their_warnings() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let mut expected = vec![
            firing("FleetChannelDown", "critical", "channel=sds-grpc"),
            firing("NamespaceChannelDown", "warning", "namespace=shop,channel=sds-grpc"),
        ];
        for number in 0..5 {
            let target = timeline.proxy(&format!("web-{number}"));
            timeline.add(&target, "xdscope_channel_down_seconds{channel=sds-grpc}", ELAPSED);
            if number < 4 {
                timeline.add(&target, "xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED);
                expected.push(firing(
                    "ChannelDown",
                    "warning",
                    &format!("{target},channel=xds-grpc"),
                ));
            }
        }
        timeline.expect(FIRING, &expected);
        timeline.check("")
    })
}

#[test]
fn a_missing_cluster_and_shrunken_routes_page_only_with_their_own_failures() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let (web, other) = (timeline.proxy("web"), timeline.proxy("other"));
        let missing = "route_config=80,cluster_name=outbound|80|v2|pay.shop,virtual_service=pay";
        timeline.add(&web, &format!("xdscope_route_missing_cluster{{{missing}}}"), FINDING);
        timeline.add(&web, "xdscope_resources{type=virtual_host,state=active}", SHRINKING);
        timeline.add(
            &web,
            "xdscope_requests_total{virtual_service=cart,outcome=no_cluster}",
            RISING,
        );
        for failure in ["virtual_service=pay,outcome=no_cluster", "outcome=no_route"] {
            let failure = format!("xdscope_requests_total{{{failure}}}");
            timeline.add(&other, &failure, RISING);
            // Born at 3, and never higher.
            timeline.add(&web, &failure, |minute| (minute >= 15).then_some(3));
        }
        let warnings = [
            firing("RouteMissingCluster", "warning", &format!("{web},{missing},service=pay.shop")),
            firing("RoutesShrunk", "warning", &web),
        ];
        let pages = [
            firing(
                "MissingClusterFailingTraffic",
                "critical",
                "service=pay.shop,reason=no_cluster",
            ),
            firing("ShrunkRoutesFailingTraffic", "critical", "namespace=shop,workload=web"),
        ];
        timeline.expect(14, &warnings);
        timeline.expect_pages([18], &pages);
        timeline.expect(FIRING, &warnings);
        timeline.check("")
    })
}

#[test]
fn old_failures_that_are_new_only_to_prometheus_do_not_count() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let target = "namespace=shop,pod=web";
        let scraped = |value: fn(i64) -> i64| {
            move |minute| (!(8..16).contains(&minute)).then(|| value(minute))
        };
        timeline.add(target, HEARTBEAT, scraped(|minute| minute * 60 + 1));
        timeline.add(target, "envoy_server_uptime", scraped(|minute| 9_000 + minute * 60));
        for old in [
            "xdscope_cluster_lost_endpoints{cluster_name=idle}",
            "xdscope_requests_total{cluster_name=idle,outcome=no_healthy_upstream}",
            "istio_agent_num_failed_outgoing_requests{request_type=csr}",
        ] {
            timeline.add(target, old, scraped(|_| 9));
        }
        let lost = [firing(
            "EndpointsLost",
            "warning",
            &format!("{target},cluster_name=idle,service=idle"),
        )];
        (2..8).chain(18..FIRING).for_each(|minute| timeline.expect(minute, &lost));
        timeline.check("")
    })
}

#[test]
fn a_certificate_in_its_last_hours_pages_unless_it_is_short_lived_and_renewed() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, 130);
        let target = timeline.proxy("gateway");
        let expiry =
            |secret: &str| format!("xdscope_secret_expiry_timestamp_seconds{{secret={secret}}}");
        timeline.add(&target, &expiry("ROOTCA"), |_| Some(4 * 3_600));
        timeline.add(&target, &expiry("hourly"), |minute| Some(minute / 30 * 1_800 + 3_600));
        let warnings = ["ROOTCA", "hourly"].map(|secret| {
            firing("CertificateExpiring", "warning", &format!("{target},secret={secret}"))
        });
        let summary = "Certificate ROOTCA has 1h 50m 0s left, and is not being renewed";
        let page =
            firing("CertificateExpiryImminent", "critical", "secret=ROOTCA").saying(summary.into());
        timeline.expect(119, &warnings);
        timeline.expect(130, &[&warnings[..], &[page]].concat());
        timeline.check("")
    })
}

#[test]
fn a_certificate_pages_through_a_restart_and_an_outage_on_other_proxies() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 130);
    let expiry = "xdscope_secret_expiry_timestamp_seconds{secret=site}";
    let (old, new) = (timeline.proxy("old"), timeline.proxy("new"));
    timeline.add(&old, expiry, |minute| (minute < 100).then_some(4 * 3_600));
    timeline.add(&new, expiry, |minute| (minute >= 100).then_some(4 * 3_600));
    let expired = "xdscope_secret_expiry_timestamp_seconds{secret=expired}";
    timeline.add(&new, expired, |minute| (minute >= 100).then_some(60));
    for number in 0..5 {
        let cut_off = timeline.proxy(&format!("cut-off-{number}"));
        timeline.add(&cut_off, "xdscope_channel_down_seconds{channel=xds-grpc}", |_| Some(600));
        let connected = timeline.proxy(&format!("connected-{number}"));
        timeline.add(&connected, "xdscope_secret_rotation_overdue{secret=default}", |_| Some(1));
    }
    let mut expected = vec![
        firing("FleetChannelDown", "critical", "channel=xds-grpc"),
        firing("NamespaceChannelDown", "warning", "namespace=shop,channel=xds-grpc"),
        firing("FleetRotationOverdue", "critical", ""),
        firing("NamespaceRotationOverdue", "warning", "namespace=shop"),
    ];
    for secret in ["secret=site", "secret=expired"] {
        expected.push(firing("CertificateExpiring", "warning", &format!("{new},{secret}")));
        expected.push(firing("CertificateExpiryImminent", "critical", secret));
    }
    timeline.expect(130, &expected);
    timeline.check("")
}
