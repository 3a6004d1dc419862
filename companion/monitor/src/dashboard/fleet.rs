//! Panels over every proxy.

use xdscope_core::metrics::catalog::*;
use xdscope_core::metrics::{Label, Metric};

use super::panel::Grid;
use super::queries::{
    BAD_CERTIFICATES, BROKEN_ROUTES, FAILURE_LABELS, ROOTS, failures, rate_by, together,
};
use crate::promql::Selection;
use crate::rules::{WORKLOAD_SECRETS, opt_in_checks};
use crate::settings::AlertSettings;

fn above_zero(metric: &Metric) -> String {
    Selection::of(metric).that_are("> 0")
}

pub fn add(grid: &mut Grid, settings: &AlertSettings) {
    let proxy = &settings.proxy();
    let count = |series: &str| format!("count({})", proxy.each(&[], series));
    let proxies = count(BUILD_INFO.name);
    let heartbeat = LAST_POLL.name;
    let fresh = format!("timestamp({heartbeat}) - {heartbeat} <= {}", settings.stale_after.0);
    let stale = format!("{} unless on ({proxy}) ({fresh})", BUILD_INFO.name);
    let blind =
        Selection::of(&CHECK_KNOWN).without(Label::Check, &opt_in_checks()).that_are("== 0");
    grid.stat("Proxies reporting", "none", None, &proxies);
    for (title, series) in [
        ("Stale or partly blind", format!("({stale}) or {blind}")),
        ("With a channel down", above_zero(&CHANNEL_DOWN_SECONDS)),
        ("Rejecting config", above_zero(&CONFIG_REJECTED)),
        ("Stuck warming", above_zero(&WARMING_SECONDS)),
        ("Overdue for a certificate", above_zero(&SECRET_ROTATION_OVERDUE)),
    ] {
        // Zero only while some proxy reports: with none, the answer is unknown.
        grid.stat(title, "none", Some(1), &format!("{} or 0 * {proxies}", count(&series)));
    }

    let count_by = |labels: &[&str], series: &str| {
        format!("count by ({}) ({})", labels.join(", "), proxy.each(labels, series))
    };
    for (title, label, metric) in [
        ("Proxies with a channel down", Label::Channel.name(), &CHANNEL_DOWN_SECONDS),
        ("Proxies rejecting config", Label::Type.name(), &CONFIG_REJECTED),
    ] {
        let each = proxy.each(&[label], metric.name);
        grid.graph(title, "none", &[label], &format!("sum by ({label}) ({each} > bool 0)"));
    }
    let requests = rate_by(proxy, &[Label::Outcome.name()], &Selection::of(&REQUESTS));
    grid.graph("Requests by outcome", "reqps", &[Label::Outcome.name()], &requests);
    grid.graph("Failures", "ops", FAILURE_LABELS, &failures(proxy, Selection::of));

    let firing = r#"ALERTS{alertname=~"Xdscope.*", alertstate="firing"}"#;
    let firing = format!(
        "count by (alertname, severity, problem, {}, service) ({firing})",
        proxy.in_cluster(&[&proxy.namespace])
    );
    grid.table("Firing alerts", Some(("Alerts", "none")), &firing);
    let outages = proxy.each(&[Label::Channel.name()], &above_zero(&CHANNEL_DOWN_SECONDS));
    grid.table("Longest outages", Some(("Down for", "s")), &format!("topk(50, {outages})"));
    let proxies_with = |metric: &Metric| count_by(metric.labels, &above_zero(metric));
    for (title, metric) in [
        ("Rejected listeners", &LISTENER_REJECTED),
        ("Resources stuck warming", &WARMING_SECONDS),
        ("Clusters that lost their endpoints", &CLUSTER_LOST_ENDPOINTS),
    ] {
        grid.table(title, Some(("Proxies", "none")), &proxies_with(metric));
    }
    for (title, kinds) in [
        ("Routes that lead nowhere", BROKEN_ROUTES),
        ("Certificates in trouble", BAD_CERTIFICATES),
        ("Roots", ROOTS),
    ] {
        grid.table(title, Some(("Proxies", "none")), &together(kinds, proxies_with));
    }
    let expiries = Selection::of(&SECRET_EXPIRY).without(Label::Secret, WORKLOAD_SECRETS);
    let left =
        proxy.each(&[Label::Secret.name()], &expiries.map(|at| format!("({at} > 0) - time()")));
    let soonest = format!("bottomk(50, min by (secret) ({left}))");
    grid.table("Roots and server certificates", Some(("Time left", "s")), &soonest);
    let versions = count_by(
        &[Label::NodeType.name(), Label::IstioVersion.name(), Label::EnvoyVersion.name()],
        PROXY_INFO.name,
    );
    grid.table("Versions", Some(("Proxies", "none")), &versions);
    grid.table("Installs", Some(("Proxies", "none")), &proxies_with(&INSTALL_INFO));
}
