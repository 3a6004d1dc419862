//! While a hot restart's parent lives, Envoy shows the sum of both processes' gauges.

use anyhow::Result;

use crate::promtool::{BEATING, HEARTBEAT, SCRAPES, Samples, Timeline};

const END: i64 = 24;
const HOSTS: &str = "xdscope_resources{type=virtual_host,state=active}";

/// The parent lives from minute 5 to minute 19.
fn summed(parent: Samples, child: Samples) -> impl Fn(i64) -> Option<i64> {
    move |minute| match minute {
        ..5 => parent(minute),
        5..20 => Some(parent(minute)? + child(minute)?),
        _ => child(minute),
    }
}

fn restarting(timeline: &mut Timeline, pod: &str) -> String {
    let target = format!("namespace=shop,pod={pod}");
    timeline.add(&target, HEARTBEAT, summed(BEATING, BEATING));
    target
}

#[test]
fn doubled_gauges_neither_hide_a_fault_nor_invent_one() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], END);
    let ten_days: Samples = |_| Some(10 * 86_400);
    let faults: [(&str, &str, Samples, Samples, i64); 5] = [
        (
            "CertificateExpiring",
            "xdscope_secret_expiry_timestamp_seconds{secret=ROOTCA}",
            ten_days,
            ten_days,
            3,
        ),
        ("ConfigRejected", "xdscope_config_rejected{type=lds}", |_| Some(1), |_| Some(1), 3),
        ("CheckUnknown", "xdscope_check_known{check=inventory}", |_| Some(1), |_| Some(0), 16),
        ("SettingsInvalid", "xdscope_settings_valid", |_| Some(1), |_| Some(0), 8),
        ("RoutesShrunk", HOSTS, |at| Some(if at < 8 { 100 } else { 30 }), |_| Some(30), 11),
    ];
    for (alert, series, parent, child, from) in faults {
        let target = restarting(&mut timeline, alert);
        timeline.add(&target, series, summed(parent, child));
        (from..=END).for_each(|at| timeline.expect_any(at, &[alert], &format!("pod={alert}")));
    }
    // A real heartbeat is so large that its double stays in the future for good.
    let stopped = |minute: i64| Some(3_600_000_000 + minute.min(9) * 120);
    timeline.add("namespace=shop,pod=dead", HEARTBEAT, stopped);
    (14..=END).for_each(|minute| timeline.expect_any(minute, &["Stale"], "pod=dead"));

    let healthy = restarting(&mut timeline, "healthy");
    timeline.add(&healthy, HOSTS, summed(|_| Some(100), |_| Some(95)));
    timeline.add(&healthy, "xdscope_settings_valid", summed(|_| Some(1), |_| Some(1)));
    let names = ["Stale", "RoutesShrunk", "SettingsInvalid"];
    (0..=END).for_each(|minute| timeline.expect_none(minute, &names, "pod=healthy"));
    timeline.check("")
}
