//! Panels for the proxy that the dashboard's variables name.

use xdscope_core::metrics::catalog::*;
use xdscope_core::metrics::{Label, Metric};

use super::panel::Grid;
use super::queries::{
    BAD_CERTIFICATES, BROKEN_ROUTES, FAILURE_LABELS, ROOTS, failures, rate_by, together,
};
use crate::promql::{ProxyLabels, Selection, equals, unpack};

pub fn add(grid: &mut Grid, proxy: &ProxyLabels) {
    let chosen = [equals(&proxy.namespace, "$namespace"), equals(&proxy.pod, "$pod")];
    let of = |metric: &Metric| Selection::of(metric).on(&chosen);
    let by = |metric: &Metric, series: &str| {
        format!("max by ({}) ({})", metric.labels.join(", "), unpack(series, metric.labels))
    };

    let age = of(&LAST_POLL).map(|at| format!("min(timestamp({at}) - ({at} > 0))"));
    grid.stat("Heartbeat age", "s", None, &age);
    for (title, resource, state) in [
        ("Listeners", "listener", "active"),
        ("Clusters", "cluster", "active"),
        ("Virtual hosts", "virtual_host", "active"),
        ("Secrets", "secret", "active"),
        ("Draining listeners", "listener", "draining"),
    ] {
        let count = of(&RESOURCES).with(Label::Type, resource).with(Label::State, state).all();
        grid.stat(title, "none", None, &format!("max({count})"));
    }

    for (title, unit, metric) in [
        ("Channel up", "none", &CHANNEL_UP),
        ("First hop up", "none", &CHANNEL_SOCKET_UP),
        ("Length of outage", "s", &CHANNEL_DOWN_SECONDS),
        ("Latest update rejected", "none", &CONFIG_REJECTED),
        ("Resources", "none", &RESOURCES),
        ("Warming", "s", &WARMING_SECONDS),
    ] {
        grid.graph(title, unit, metric.labels, &by(metric, &of(metric).all()));
    }
    for (title, unit, label, counter) in [
        ("Reconnects", "ops", Label::Channel.name(), &CHANNEL_RECONNECTS),
        ("Requests", "reqps", Label::Outcome.name(), &REQUESTS),
        ("Connections", "ops", Label::Outcome.name(), &CONNECTIONS),
    ] {
        grid.graph(title, unit, &[label], &rate_by(proxy, &[label], &of(counter)));
    }
    grid.graph("Failures here", "ops", FAILURE_LABELS, &failures(proxy, of));

    let left = of(&SECRET_EXPIRY).map(|at| format!("({at} > 0) - time()"));
    grid.table("Certificates", Some(("Time left", "s")), &by(&SECRET_EXPIRY, &left));
    let since = of(&CONFIG_LAST_UPDATE).map(|at| format!("time() - ({at} > 0)"));
    grid.table("Last accepted update", Some(("Age", "s")), &by(&CONFIG_LAST_UPDATE, &since));
    let labels = [
        Label::Route.name(),
        Label::ClusterName.name(),
        Label::VirtualService.name(),
        Label::Outcome.name(),
    ];
    let routes = format!("topk(50, {})", rate_by(proxy, &labels, &of(&REQUESTS)));
    grid.table("Busiest routes", Some(("Rate", "reqps")), &routes);
    for (title, kinds) in [
        ("Routes that lead nowhere here", BROKEN_ROUTES),
        ("Certificates in trouble here", BAD_CERTIFICATES),
        ("Roots here", ROOTS),
    ] {
        grid.table(title, None, &together(kinds, |metric| by(metric, &of(metric).that_are("> 0"))));
    }
    for (title, metric, comparison) in [
        ("Checks that cannot see", &CHECK_KNOWN, "== 0"),
        ("Admin documents that cannot be read", &SOURCE_UP, "== 0"),
        ("Listeners rejected here", &LISTENER_REJECTED, "> 0"),
        ("Endpoints lost here", &CLUSTER_LOST_ENDPOINTS, "> 0"),
        ("Channels", &CHANNEL_INFO, "> 0"),
        ("Listener inventory", &LISTENER_INFO, "> 0"),
        ("Route inventory", &ROUTE_INFO, "> 0"),
        ("Cluster inventory", &CLUSTER_INFO, "> 0"),
    ] {
        grid.table(title, None, &by(metric, &of(metric).that_are(comparison)));
    }
}
