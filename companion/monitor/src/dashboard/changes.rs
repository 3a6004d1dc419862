//! When each VirtualService and DestinationRule changed, as marks on every graph and as a table.

use serde_json::{Value, json};
use xdscope_core::metrics::catalog::{CONFIG_FINGERPRINT, OBJECT_CHANGED, OBJECT_FINGERPRINT};
use xdscope_core::metrics::{Label, OVERFLOW};

use super::panel::{Grid, datasource};
use crate::promql::{ProxyLabels, Selection, unpack};

const OBJECT: [&str; 2] = [Label::Kind.name(), Label::Name.name()];
/// The least step of the marks' query. Grafana widens it for a long range.
const LEAST_STEP: &str = "1m";
/// Grafana's name for the step that it has chosen.
const STEP: &str = "$__interval";

pub fn add(grid: &mut Grid, proxy: &ProxyLabels) {
    // The median, because a pod that has just started dates every object by its own start.
    let times = Selection::of(&OBJECT_CHANGED).without(Label::Name, OVERFLOW).that_are("> 0");
    let changed =
        format!("quantile by ({}) (0.5, {})", OBJECT.join(", "), proxy.each(&OBJECT, &times));
    grid.table("Latest changes", Some(("Age", "s")), &format!("bottomk(50, time() - {changed})"));
    grid.sort_by("Age", false);
}

/// Marks each change that a running proxy has seen. A pod's start changes no object, so a series
/// counts only on a proxy that already had its fingerprints a step earlier.
pub fn marks(proxy: &ProxyLabels) -> Value {
    let prints = Selection::of(&OBJECT_FINGERPRINT).without(Label::Name, OVERFLOW).all();
    let moved = format!(
        "({prints} unless {prints} == {prints} offset {STEP}) and on ({proxy}) {} offset {STEP}",
        CONFIG_FINGERPRINT.name
    );
    let each = proxy.and(&OBJECT);
    let changed_at =
        proxy.each(&OBJECT, &format!("{} > 0 and on ({proxy}) ({moved})", OBJECT_CHANGED.name));
    // An object that has gone has no time of its own, so the step's stands in.
    let moved = format!("group by ({each}) ({})", unpack(&moved, &OBJECT));
    let times = format!("{changed_at} and on ({each}) {moved} or on ({each}) {moved} * time()");
    json!({
        "name": "Config changes",
        "datasource": datasource(),
        "enable": true,
        "iconColor": "purple",
        "expr": format!("1000 * min by ({}) ({times})", OBJECT.join(", ")),
        "step": LEAST_STEP,
        "useValueForTime": true,
        "titleFormat": "{{kind}} {{name}} changed",
        "tagKeys": OBJECT.join(","),
    })
}
