//! What holds for every condition, at the default settings.

use std::collections::BTreeMap;

use anyhow::Result;
use xdscope_scenarios::command::repository;

use crate::faults::*;
use crate::promtool::{BEATING, HEARTBEAT, ONE, SCRAPES, Samples, Timeline, alerts, firing};

/// Adds a proxy with this fault, and returns its target labels.
fn afflict(timeline: &mut Timeline, fault: &Fault, pod: &str, heartbeat: Samples) -> String {
    let target = format!("namespace=shop,pod={pod}");
    if fault.series.iter().all(|(series, _)| *series != HEARTBEAT) {
        timeline.add(&target, HEARTBEAT, heartbeat);
    }
    fault.series.iter().for_each(|(series, samples)| timeline.add(&target, series, samples));
    target
}

#[test]
fn a_fault_on_one_proxy_is_warned_of_until_it_is_mended() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, AFTER);
        let warning = |fault: &Fault| {
            let target = afflict(&mut timeline, fault, fault.name, BEATING);
            firing(fault.name, "warning", &format!("{target},resource={}", fault.resource))
        };
        let warnings: Vec<_> = FAULTS.iter().map(warning).collect();
        timeline.expect(BEFORE, &[]);
        timeline.expect(FIRING, &warnings);
        timeline.expect(AFTER, &[]);
        timeline.check("")
    })
}

#[test]
fn a_fault_on_a_fleet_is_one_warning_and_at_most_one_page() -> Result<()> {
    // An outage holds other pages back, so it has a run of its own.
    let runs = SCRAPES.into_iter().flat_map(|forms| [(forms, true), (forms, false)]);
    runs.into_iter().try_for_each(|(forms, outage)| {
        let (mut timeline, mut pages) = (Timeline::new(forms, FIRING), Vec::new());
        for fault in FAULTS.iter().filter(|fault| (fault.name == "ChannelDown") == outage) {
            for number in 0..5 {
                afflict(&mut timeline, fault, &format!("{}-{number}", fault.name), BEATING);
            }
            let warnings =
                format!(r#"count(ALERTS{{severity="warning", problem="{}"}})"#, fault.name);
            timeline.expect_series(FIRING, &warnings, &[("", 1)]);
            pages.extend(
                fault
                    .page
                    .map(|labels| firing(&format!("Fleet{}", fault.name), "critical", labels)),
            );
        }
        timeline.expect(BEFORE, &[]);
        timeline.expect_pages([FIRING], &pages);
        timeline.check("")
    })
}

#[test]
fn an_alert_gives_a_count_an_example_and_the_command_to_run() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], FIRING);
    for pod in ["web-0", "web-1"] {
        let target = timeline.proxy(pod);
        timeline.add(&target, "xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED);
    }
    let example =
        || "For example web-0, with xds-grpc. Run: xdscope diagnose pod/web-0 -n shop".to_owned();
    let summary =
        "ChannelDown: 2 proxies in shop have trouble reaching istiod, the CA or their SDS server";
    let alerts = [
        firing("ChannelDown", "warning", "namespace=shop").saying(summary.into(), example()),
        firing("FleetChannelDown", "critical", "channel=xds-grpc")
            .saying("2 proxies have xds-grpc down or flapping".into(), example()),
    ];
    timeline.expect_among("group without (alertstate, problem) (ALERTS)", FIRING, &alerts);
    timeline.check("--fleet-proxies 2")
}

#[test]
fn a_stale_heartbeat_silences_what_rests_on_the_gauges() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let stall = |fault: &Fault| {
            let target =
                afflict(&mut timeline, fault, fault.name, |minute| Some(minute.min(15) * 60 + 1));
            firing("Stale", "warning", &target)
        };
        let faults = FAULTS.iter().filter(|fault| !NEVER_SILENCED.contains(&fault.name));
        let warnings: Vec<_> = faults.map(stall).collect();
        timeline.expect(FIRING, &warnings);
        timeline.check("")
    })
}

#[test]
fn a_check_that_cannot_see_silences_its_alert_and_raises_another() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let blind = |fault: &Fault| {
            let check = fault.check?;
            let target = afflict(&mut timeline, fault, fault.name, BEATING);
            timeline.add(&target, &format!("xdscope_check_known{{check={check}}}"), ZERO_DURING);
            Some(firing("CheckUnknown", "warning", &format!("{target},resource={check}")))
        };
        let warnings: Vec<_> = FAULTS.iter().filter_map(blind).collect();
        timeline.expect(FIRING, &warnings);
        timeline.check("")
    })
}

/// A rule that meets two series with the same labels fails for the whole fleet.
#[test]
fn a_proxy_with_every_fault_and_no_sight_silences_no_other() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        let worst = timeline.proxy("worst");
        let series = FAULTS.iter().flat_map(|fault| fault.series.iter().copied());
        let mut series: BTreeMap<String, Samples> =
            series.map(|(name, samples)| (name.to_owned(), samples)).collect();
        for check in FAULTS.iter().filter_map(|fault| fault.check) {
            series.insert(format!("xdscope_check_known{{check={check}}}"), ZERO_DURING);
        }
        for (name, samples) in series.iter().filter(|(name, _)| *name != HEARTBEAT) {
            timeline.add(&worst, name, samples);
        }
        let other = timeline.proxy("other");
        timeline.add(&other, "xdscope_config_rejected{type=lds}", FINDING);
        // A second job copies a pod label that has the name of one of xdscope's.
        let relabelled = format!("{other},job=second,type=web");
        timeline.add(&relabelled, "xdscope_config_rejected{type=lds}", FINDING);
        timeline.expect_any(FIRING, &["CheckUnknown"], "pod=worst");
        timeline.expect_any(FIRING, &["ConfigRejected"], "pod=other");
        timeline.check("")
    })
}

#[test]
fn a_watcher_that_has_never_reached_admin_is_stale() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 5);
    let target = "namespace=shop,pod=web";
    timeline.add(target, "xdscope_build_info{version=1}", ONE);
    timeline.add(target, "envoy_server_live", ONE);
    timeline.expect(5, &[firing("Stale", "warning", target)]);
    timeline.check("")
}

#[test]
fn a_healthy_stock_sidecar_with_no_push_for_hours_fires_nothing() -> Result<()> {
    let healthy: &[(&str, Samples)] = &[
        ("envoy_server_live", ONE),
        ("xdscope_check_known{check=config_rejected_rds}", |_| Some(0)),
        ("xdscope_check_known{check=config_rejected_eds}", |_| Some(0)),
        ("xdscope_check_known{check=config_rejected_sds}", |_| Some(0)),
        ("xdscope_check_known{check=config_rejected_ecds}", |_| Some(0)),
        ("xdscope_config_rejections_total{type=cds}", |_| Some(0)),
        ("xdscope_config_last_update_timestamp_seconds{type=cds}", ONE),
        ("xdscope_channel_reconnects_total{channel=xds-grpc}", |minute| Some(minute / 30)),
        ("xdscope_channel_down_seconds{channel=xds-grpc}", |minute| Some(minute % 3 * 5)),
        ("xdscope_secret_expiry_timestamp_seconds{secret=default}", |_| Some(86_400)),
        ("xdscope_secret_expiry_timestamp_seconds{secret=spiffe://shop/web}", |_| Some(9_000)),
        ("xdscope_secret_expiry_timestamp_seconds{secret=kubernetes://gone}", |_| Some(0)),
        // A rotation of the root in which both are trusted, and a start date that has passed.
        ("xdscope_trust_root_info{root=old}", ONE),
        ("xdscope_trust_root_info{root=new}", ONE),
        ("xdscope_issuing_root_info{root=old}", |minute| Some((minute < 60).into())),
        ("xdscope_issuing_root_info{root=new}", |minute| (minute >= 60).then_some(1)),
        ("xdscope_secret_not_before_timestamp_seconds{secret=default}", |_| Some(30)),
        // One push that changes hundreds of listeners, and a small table that shrinks.
        ("xdscope_listener_updates_total", |minute| Some(if minute < 10 { 0 } else { 400 })),
        ("xdscope_resources{type=virtual_host,state=active}", |minute| {
            Some(if minute < 10 { 9 } else { 1 })
        }),
        ("xdscope_successes_counted", ONE),
        ("xdscope_service_calls_total{name=__unrouted__,outcome=no_route}", Some),
        // A canary that was scaled to zero, and that nobody calls.
        ("xdscope_cluster_lost_endpoints{cluster_name=outbound|80|canary|pay.shop}", ONE),
    ];
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, 120);
        let target = timeline.proxy("web");
        healthy.iter().for_each(|(series, samples)| timeline.add(&target, series, samples));
        (0..=120).for_each(|minute| timeline.expect(minute, &[]));
        timeline.check("")
    })
}

#[test]
fn the_runbook_has_a_section_for_each_alert_and_each_problem() -> Result<()> {
    let runbook = std::fs::read_to_string(repository().join("docs/runbook.md"))?;
    let alerts = alerts()?;
    let names = alerts.iter().filter_map(|alert| alert["alert"].as_str());
    for name in names.chain(FAULTS.iter().map(|fault| fault.name)) {
        let headings = [format!("# {name}\n"), format!("# Xdscope{name}\n")];
        assert!(headings.iter().any(|heading| runbook.contains(heading)), "{name}");
    }
    Ok(())
}
