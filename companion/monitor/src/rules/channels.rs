//! The two control channels.

use xdscope_core::metrics::catalog::{CHANNEL_DOWN_SECONDS, CHANNEL_RETRY_OVERFLOW};

use super::group::{Condition, Group};
use crate::promql::Selection;

const CHANNEL_DOWN: &str = "xdscope:channel_down";
/// Channels that are down on enough proxies to page.
const OUTAGE: &str = "xdscope:fleet_channel_down";

/// Leaves out the proxies in an outage that has paged, as what follows takes a while to mend.
pub fn outside_outage(group: &Group<'_>, series: &str) -> String {
    let (proxy, window) = (&group.settings.proxy(), group.settings.failure_window);
    format!(
        "({series}) unless on ({proxy}) \
         (max_over_time({CHANNEL_DOWN}[{window}]) and on () max_over_time({OUTAGE}[{window}]))"
    )
}

pub fn add(group: &mut Group<'_>) {
    let (proxy, window) = (&group.settings.proxy(), group.settings.failure_window);
    // Each proxy's own outage must be long: in a big fleet some are always reconnecting.
    let long = format!(">= {}", group.settings.channel_down.0);
    let down = proxy.each(&["channel"], &Selection::of(&CHANNEL_DOWN_SECONDS).that_are(&long));
    // istiod is also the CA, so its outage can fail the SDS streams too.
    let xds = format!(r#"{CHANNEL_DOWN}{{channel!~"sds.*"}}"#);
    let xds_outage = format!(
        r#"{} or max_over_time({OUTAGE}{{channel!~"sds.*"}}[{window}])"#,
        group.fleet(&["channel"], &xds)
    );
    group.add(Condition {
        series: group.while_known("channel_up", &down),
        fleet_unless: Some(format!(
            r#"on (channel) ({CHANNEL_DOWN}{{channel=~"sds.*"}} and on () ({xds_outage}))"#
        )),
        ..Condition::of(&xdscope_inspect::alerts::channel_up::ALERTS[0].notice)
    });
    group.record(OUTAGE, &group.fleet(&["channel"], CHANNEL_DOWN));

    let overflows = group.risen(&Selection::of(&CHANNEL_RETRY_OVERFLOW));
    group.add(Condition {
        series: group.while_known("channel_up", &proxy.each(&["channel"], &overflows)),
        ..Condition::of(&xdscope_inspect::alerts::channel_up::ALERTS[1].notice)
    });
}
