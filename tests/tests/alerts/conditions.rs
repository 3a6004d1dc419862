//! What holds for every condition, at the default settings.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::faults::*;
use crate::promtool::{BEATING, HEARTBEAT, ONE, SCRAPES, Samples, Timeline, alerts, firing};

/// The faults whose cause is shared, so that their page names no namespace.
const PAGE_ONCE: [&str; 2] = ["ChannelDown", "RotationOverdue"];
/// The alerts that follow from no single proxy's fault. Each has its tests in another file.
const TESTED_ELSEWHERE: [&str; 11] = [
    "ConfigDrift",
    "FleetConfigDrift",
    "ServiceFailingTraffic",
    "LostEndpointsFailingTraffic",
    "MissingClusterFailingTraffic",
    "NamespaceFailingTraffic",
    "LostRoutesFailingTraffic",
    "ShrunkRoutesFailingTraffic",
    "NamespaceLostRoutes",
    "CertificateExpiryImminent",
    "IstiodConfigRejected",
];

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
fn a_fault_on_one_proxy_is_a_warning_that_names_it_until_it_is_mended() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, AFTER);
        let warning = |fault: &Fault| {
            let target = afflict(&mut timeline, fault, fault.name, BEATING);
            let (labels, summary) = fault.proxy;
            let warning = firing(fault.name, "warning", &format!("{target},{labels}"));
            warning.saying(format!("shop/{} {summary}", fault.name))
        };
        let warnings: Vec<_> = FAULTS.iter().map(warning).collect();
        timeline.expect(BEFORE, &[]);
        timeline.expect(FIRING, &warnings);
        timeline.expect(AFTER, &[]);
        timeline.check("")
    })
}

#[test]
fn a_fault_on_enough_proxies_is_one_fleet_alert_and_none_of_theirs() -> Result<()> {
    // An outage holds other pages back, so it has a run of its own.
    let runs = SCRAPES.into_iter().flat_map(|forms| [(forms, true), (forms, false)]);
    runs.into_iter().try_for_each(|(forms, outage)| {
        let mut timeline = Timeline::new(forms, FIRING);
        let alert = |fault: &Fault| {
            for number in 0..5 {
                afflict(&mut timeline, fault, &format!("{}-{number}", fault.name), BEATING);
            }
            let (severity, labels, summary) = fault.fleet;
            let (name, in_shop) =
                (format!("Fleet{}", fault.name), format!("namespace=shop,{labels}"));
            let summary = format!("5 proxies {summary}");
            let for_shop = |name: &str, severity| {
                firing(name, severity, &in_shop).saying(format!("{summary}, in namespace shop"))
            };
            if !PAGE_ONCE.contains(&fault.name) {
                return vec![for_shop(&name, severity)];
            }
            let warning = for_shop(&format!("Namespace{}", fault.name), "warning");
            vec![firing(&name, severity, labels).saying(summary), warning]
        };
        let faults = FAULTS.iter().filter(|fault| (fault.name == "ChannelDown") == outage);
        let alerts: Vec<_> = faults.flat_map(alert).collect();
        timeline.expect(BEFORE, &[]);
        timeline.expect(FIRING, &alerts);
        timeline.check("")
    })
}

#[test]
fn a_stale_heartbeat_silences_what_rests_on_the_gauges() -> Result<()> {
    SCRAPES.into_iter().try_for_each(|forms| {
        let mut timeline = Timeline::new(forms, FIRING);
        for fault in FAULTS.iter().filter(|fault| !NEVER_SILENCED.contains(&fault.name)) {
            afflict(&mut timeline, fault, fault.name, |minute| Some(minute.min(15) * 60 + 1));
        }
        timeline.expect(FIRING, &[firing("FleetStale", "warning", "namespace=shop")]);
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
            Some(firing("CheckUnknown", "warning", &format!("{target},check={check}")))
        };
        let warnings: Vec<_> = FAULTS.iter().filter_map(blind).collect();
        timeline.expect(FIRING, &warnings);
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
        ("xdscope_requests_total{cluster_name=PassthroughCluster,outcome=passthrough}", Some),
        ("xdscope_requests_total{listener=0.0.0.0_80,outcome=no_route}", Some),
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
fn only_alerts_that_name_no_proxy_page_and_none_is_left_untested() -> Result<()> {
    let mut tested: BTreeSet<String> = TESTED_ELSEWHERE.map(|name| format!("Xdscope{name}")).into();
    tested.extend(PAGE_ONCE.map(|name| format!("XdscopeNamespace{name}")));
    for Fault { name, .. } in FAULTS {
        tested.extend([format!("Xdscope{name}"), format!("XdscopeFleet{name}")]);
    }
    for alert in alerts()? {
        assert!(tested.remove(alert["alert"].as_str().unwrap()), "{alert} has no test");
        let names_a_pod = alert["annotations"]["summary"].to_string().contains("$labels.pod");
        assert!(!names_a_pod || alert["labels"]["severity"] == "warning", "{alert}");
    }
    assert_eq!(tested, BTreeSet::new());
    Ok(())
}
