//! Waypoints that an install leaves out. Istio applies nothing to one unless it names the waypoint.

use anyhow::Result;

use super::report::Row;
use crate::api::Prometheus;
use crate::promql::{ProxyLabels, workload_of};
use crate::rules::rollup::ABSENT;

/// The pod's label, where the scrape copies it, or else Istio's own metrics.
const SIGNS: [&str; 3] = [
    r#"up{gateway_istio_io_managed="istio.io-mesh-controller"}"#,
    r#"istio_requests_total{reporter="waypoint"}"#,
    r#"istio_tcp_connections_opened_total{reporter="waypoint"}"#,
];

pub fn advise(
    rows: &mut [Row],
    prometheus: &Prometheus,
    labels: &ProxyLabels,
    now: f64,
) -> Result<()> {
    if rows.iter().all(|row| row.problem != ABSENT) {
        return Ok(());
    }
    let query = format!("group by ({}) ({})", labels.and(&[]), SIGNS.join(" or "));
    let waypoints: Vec<_> =
        prometheus.query(&query, now)?.iter().map(|one| one.proxy(labels)).collect();
    for row in rows.iter_mut().filter(|row| row.problem == ABSENT && waypoints.contains(&row.proxy))
    {
        // istiod names a waypoint's Deployment after its Gateway.
        row.resource = format!("Gateway/{}", workload_of(&row.proxy.pod));
        row.next = Some(
            "xdscope manifest -n NS --target-ref RESOURCE --kind trafficextension --module-url URL",
        );
    }
    Ok(())
}
