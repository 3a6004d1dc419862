//! What pages: one cause does so once at most, and what may be meant does not at all.

use anyhow::Result;

use crate::faults::{ELAPSED, FIRING};
use crate::promtool::{Form, HEARTBEAT, ONE, SCRAPES, Timeline, firing};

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
    timeline.expect(2, &[]);
    timeline.expect_pages(4..13, &[page]);
    timeline.expect_pages(13..18, &[]);
    (7..15).for_each(|minute| timeline.expect_any(minute, &["CsrFailing"], "namespace=shop"));
    (8..15).for_each(|minute| timeline.expect_any(minute, &["RotationOverdue"], ""));
    (18..=20).for_each(|minute| timeline.expect(minute, &[]));
    timeline.check("")
}

#[test]
fn lost_endpoints_warn_only_the_namespaces_that_call_the_service() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 12);
    let cluster = "outbound|80|v1|redis-cache.shop";
    let [caller, _] = ["shop", "bank"].map(|namespace| {
        let target = timeline.proxy_at(format!("namespace={namespace},pod=web"));
        timeline.add(&target, "xdscope_successes_counted", ONE);
        timeline.add(
            &target,
            &format!("xdscope_cluster_lost_endpoints{{cluster_name={cluster}}}"),
            ONE,
        );
        target
    });
    let failed = "xdscope_service_calls_total{name=redis-cache.shop,outcome=no_healthy_upstream}";
    timeline.add(&caller, failed, |minute| Some(minute.min(2)));
    timeline
        .expect(5, &[firing("EndpointsLost", "warning", &format!("{caller},resource={cluster}"))]);
    timeline.expect(12, &[]);
    timeline.check("")
}

#[test]
fn sds_down_on_the_fleet_pages_by_itself_and_leaves_other_channels_their_warnings() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let mut expected = vec![firing("FleetChannelDown", "critical", "channel=sds-grpc")];
        for number in 0..5 {
            let target = timeline.proxy(&format!("web-{number}"));
            timeline.add(&target, "xdscope_channel_down_seconds{channel=sds-grpc}", ELAPSED);
            expected.push(firing("ChannelDown", "warning", &format!("{target},resource=sds-grpc")));
            if number < 4 {
                timeline.add(&target, "xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED);
                expected.push(firing(
                    "ChannelDown",
                    "warning",
                    &format!("{target},resource=xds-grpc"),
                ));
            }
        }
        timeline.expect(FIRING, &expected);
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
        timeline.add(target, "xdscope_successes_counted", scraped(|_| 1));
        for old in [
            "xdscope_service_calls_total{name=idle,outcome=no_healthy_upstream}",
            "istio_agent_num_failed_outgoing_requests{request_type=csr}",
            "istio_agent_wasm_remote_fetch_count{result=download_failure}",
        ] {
            timeline.add(target, old, scraped(|_| 9));
        }
        (0..FIRING).for_each(|minute| timeline.expect(minute, &[]));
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
            firing("CertificateExpiring", "warning", &format!("{target},resource={secret}"))
        });
        let page = firing("CertificateExpiryImminent", "critical", "secret=ROOTCA");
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
        firing("FleetRotationOverdue", "critical", ""),
    ];
    for secret in ["secret=site", "secret=expired"] {
        expected.push(firing("CertificateExpiryImminent", "critical", secret));
    }
    timeline.expect_pages([130], &expected);
    timeline.check("")
}
