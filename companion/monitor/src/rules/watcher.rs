//! Whether xdscope itself is there and can see. These come first: they silence the rest.

use xdscope_console::scope::Scope;
use xdscope_core::metrics::catalog::*;

use super::group::{CHECK_UNKNOWN, Condition, Group, STALE};
use crate::promql::Selection;
use crate::targets;

const ABSENT: &str = "xdscope:absent";
/// Unknown for good under Istio's stock stats matcher.
pub const OPT_IN_CHECKS: &str = "config_rejected_(rds|eds|sds|ecds)";

pub fn add(group: &mut Group<'_>, scope: Option<&Scope>) {
    stale(group);
    unknown_checks(group);
    absent(group, scope);
    failed_downloads(group);
    limits(group);
}

fn stale(group: &mut Group<'_>) {
    let (proxy, heartbeat) = (&group.settings.proxy(), LAST_POLL.name);
    // Timed from the scrape, so that a long scrape interval adds no age.
    let age = format!("min by ({proxy}) (timestamp({heartbeat}) - ({heartbeat} > 0))");
    let loaded = proxy.each(&[], BUILD_INFO.name);
    let never_polled = format!("{loaded} unless on ({proxy}) {heartbeat} > 0");
    group.add(Condition {
        name: "Stale",
        record: STALE.into(),
        series: format!("{age} > {} or ({never_polled})", group.settings.stale_after.0),
        summary: "has no recent xdscope heartbeat, so its other alerts are silent",
        fleet_summary: "have no recent xdscope heartbeat, so their other alerts are silent",
        ..Condition::default()
    });
}

/// Adds `check` to a series that has a config `type`.
pub fn with_rejection_check(series: &str) -> String {
    format!(r#"label_replace({series}, "check", "config_rejected_$1", "type", "(.+)")"#)
}

fn unknown_checks(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let unknown = |checks: Selection| proxy.each(&["check"], &checks.that_are("== 0"));
    let always = unknown(Selection::of(&CHECK_KNOWN).without("check", OPT_IN_CHECKS));
    let opt_in = unknown(Selection::of(&CHECK_KNOWN).with("check", OPT_IN_CHECKS));
    // This counter exists only for the types that the stats matcher admits.
    let admitted = with_rejection_check(&proxy.each(&["type"], CONFIG_REJECTIONS.name));
    let each = proxy.and(&["check"]);
    group.add(Condition {
        name: "CheckUnknown",
        record: CHECK_UNKNOWN.into(),
        series: group.while_fresh(&format!("{always} or ({opt_in} and on ({each}) {admitted})")),
        counted_by: vec!["check"],
        summary: "cannot run the check <check>, so its alert is silent",
        fleet_summary: "cannot run the check <check>, so its alert is silent",
        hold: Some(group.settings.unknown_for),
        ..Condition::default()
    });
}

fn absent(group: &mut Group<'_>, scope: Option<&Scope>) {
    let (proxy, grace) = (&group.settings.proxy(), group.settings.stale_after);
    // A new pod is given time to load the module, or a busy fleet would always have some without.
    let settled = |witness: &String| format!("({witness} > 0 and {witness} offset {grace} > 0)");
    let witnesses: Vec<String> = targets::witnesses(scope, proxy).iter().map(settled).collect();
    let reporting = format!("{} or {}", BUILD_INFO.name, LAST_POLL.name);
    let mut series = format!(
        "group by ({proxy}) ({}) unless on ({proxy}) ({reporting})",
        witnesses.join(" or ")
    );
    if scope.is_none() {
        let lately = format!("max_over_time({}[1h]) or {}", BUILD_INFO.name, LAST_POLL.name);
        series = format!("{series} and on ({}) ({lately})", proxy.namespace);
    }
    group.add(Condition {
        name: "Absent",
        record: ABSENT.into(),
        series,
        summary: "should be running xdscope, and reports none of its metrics",
        fleet_summary: "should be running xdscope, and report none of its metrics",
        ..Condition::default()
    });
}

fn failed_downloads(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let failures = r#"istio_agent_wasm_remote_fetch_count{result!="success"}"#;
    // The agent tries again only at the next push, so one old failure can be the standing cause.
    let still_absent = format!("{failures} > 0 and on ({proxy}) {ABSENT}");
    let recent = group.risen_in_agent(failures);
    group.add(Condition {
        name: "ModuleDownloadFailed",
        record: "xdscope:module_download_failed".into(),
        series: format!("max by ({}) ({recent} or ({still_absent}))", proxy.and(&["result"])),
        counted_by: vec!["result"],
        summary: "could not fetch a Wasm module: <result>",
        fleet_summary: "could not fetch a Wasm module: <result>",
        ..Condition::default()
    });
}

fn limits(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let invalid = Selection::of(&SETTINGS_VALID).that_are("== 0");
    group.add(Condition {
        name: "SettingsInvalid",
        record: "xdscope:settings_invalid".into(),
        series: group.while_fresh(&proxy.each(&[], &invalid)),
        summary: "was given a broken xdscope setting, and uses its default",
        fleet_summary: "were given a broken xdscope setting, and use its default",
        ..Condition::default()
    });
    group.add(Condition {
        name: "SeriesDropped",
        record: "xdscope:series_dropped".into(),
        series: group.while_fresh(&proxy.each(&[], &group.risen(&Selection::of(&SERIES_DROPPED)))),
        summary: "has reached max_series, and folds further series into __overflow__",
        fleet_summary: "have reached max_series, and fold further series into __overflow__",
        ..Condition::default()
    });
}
