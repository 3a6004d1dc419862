//! Config that is rejected, stuck or replaced too often.

use xdscope_core::metrics::catalog::*;

use super::group::{CHECK_UNKNOWN, Condition, Group};
use super::watcher::with_rejection_check;
use crate::promql::Selection;

const REJECTED: &str = "xdscope:config_rejected";

pub fn add(group: &mut Group<'_>) {
    rejections(group);
    let settings = group.settings;
    let proxy = &settings.proxy();

    let long = Selection::of(&WARMING_SECONDS).that_are(&format!(">= {}", settings.warming.0));
    group.add(Condition {
        series: group.while_known("warming_seconds", &proxy.each(&["type", "name"], &long)),
        ..Condition::of(&xdscope_inspect::alerts::warming::ALERTS[0].notice)
    });

    // One push can change hundreds of listeners, so this counts the scrapes that saw any.
    let (window, least) = (settings.churn_window, settings.churn_changes);
    let often = format!("changes({}[{window}]) >= {least}", LISTENER_UPDATES.name);
    group.add(Condition {
        name: "ListenerChurn",
        record: "xdscope:listener_churn".into(),
        series: group.while_fresh(&proxy.each(&[], &often)),
        summary: "keeps having listeners replaced, which drains their connections",
        fleet_summary: "keep having listeners replaced, which drains their connections",
        ..Condition::default()
    });
}

fn rejections(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let each_type = proxy.and(&["type"]);
    let held = proxy.each(&["type"], &Selection::of(&CONFIG_REJECTED).that_are("> 0"));
    let known = format!(
        "max by ({each_type}) ({} unless on ({}) {CHECK_UNKNOWN})",
        with_rejection_check(&held),
        proxy.and(&["check"])
    );
    group.add(Condition {
        series: group.while_fresh(&known),
        ..Condition::of(&xdscope_inspect::alerts::config_rejected::ALERTS[0].notice)
    });

    // istiod sends clusters and endpoints a few at a time, so a later ACK of those proves nothing.
    let memory = group.settings.rejection_memory.0;
    let recent = (Selection::of(&CONFIG_LAST_REJECTED).with("type", "cds|eds"))
        .map(|at| format!("time() - ({at} > 0) < {memory}"));
    let recent = proxy.each(&["type"], &recent);
    group.add(Condition {
        series: group.while_fresh(&format!("{recent} unless on ({each_type}) {REJECTED}")),
        ..Condition::of(&xdscope_inspect::alerts::config_rejected::ALERTS[1].notice)
    });

    let refused = Selection::of(&LISTENER_REJECTED).that_are("> 0");
    let refused = proxy.each(&["listener", "reason"], &refused);
    group.add(Condition {
        series: group.while_known("listener_rejected", &refused),
        ..Condition::of(&xdscope_inspect::alerts::listener_rejected::ALERTS[0].notice)
    });
}
