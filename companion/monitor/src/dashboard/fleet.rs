//! Panels over every proxy.

use xdscope_core::metrics::Metric;
use xdscope_core::metrics::catalog::*;

use super::panel::Grid;
use crate::promql::{ProxyLabels, Selection, unpack};
use crate::rules::{OPT_IN_CHECKS, WORKLOAD_SECRETS};
use crate::settings::AlertSettings;

fn above_zero(metric: &Metric) -> String {
    Selection::of(metric).that_are("> 0")
}

/// A counter's rate for each value of `labels`, counting a proxy that is scraped twice once.
pub fn rate_by(proxy: &ProxyLabels, labels: &[&str], counter: &Selection) -> String {
    let rates = counter.map(|counter| format!("rate({counter}[$__rate_interval])"));
    let rates = unpack(&rates, labels);
    let scrapes = format!("sum by ({}, job, instance) ({rates})", proxy.and(labels));
    format!("sum by ({}) (max by ({}) ({scrapes}))", labels.join(", "), proxy.and(labels))
}

pub fn add(grid: &mut Grid, settings: &AlertSettings) {
    let proxy = &settings.proxy();
    let count = |series: &str| format!("count({})", proxy.each(&[], series));
    let proxies = count(BUILD_INFO.name);
    let heartbeat = LAST_POLL.name;
    let fresh = format!("timestamp({heartbeat}) - {heartbeat} <= {}", settings.stale_after.0);
    let stale = format!("{} unless on ({proxy}) ({fresh})", BUILD_INFO.name);
    let blind = Selection::of(&CHECK_KNOWN).without("check", OPT_IN_CHECKS).that_are("== 0");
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
        ("Proxies with a channel down", "channel", &CHANNEL_DOWN_SECONDS),
        ("Proxies rejecting config", "type", &CONFIG_REJECTED),
    ] {
        let each = proxy.each(&[label], metric.name);
        grid.graph(title, "none", &[label], &format!("sum by ({label}) ({each} > bool 0)"));
    }
    let requests = rate_by(proxy, &["outcome"], &Selection::of(&REQUESTS));
    grid.graph("Requests by outcome", "reqps", &["outcome"], &requests);

    let firing = r#"ALERTS{alertname=~"Xdscope.*", alertstate="firing"}"#;
    let firing = format!("count by (alertname, severity, {proxy}) ({firing})");
    grid.table("Firing alerts", Some(("Resources", "none")), &firing);
    let outages = proxy.each(&["channel"], &above_zero(&CHANNEL_DOWN_SECONDS));
    grid.table("Longest outages", Some(("Down for", "s")), &format!("topk(50, {outages})"));
    for (title, metric) in [
        ("Rejected listeners", &LISTENER_REJECTED),
        ("Resources stuck warming", &WARMING_SECONDS),
        ("Routes to missing clusters", &ROUTE_MISSING_CLUSTER),
        ("Clusters that lost their endpoints", &CLUSTER_LOST_ENDPOINTS),
    ] {
        grid.table(title, Some(("Proxies", "none")), &count_by(metric.labels, &above_zero(metric)));
    }
    let expiries = Selection::of(&SECRET_EXPIRY).without("secret", WORKLOAD_SECRETS);
    let left = proxy.each(&["secret"], &expiries.map(|at| format!("({at} > 0) - time()")));
    let soonest = format!("bottomk(50, min by (secret) ({left}))");
    grid.table("Roots and server certificates", Some(("Time left", "s")), &soonest);
    let versions = count_by(&["node_type", "istio_version", "envoy_version"], PROXY_INFO.name);
    grid.table("Versions", Some(("Proxies", "none")), &versions);
}
