//! The Alertmanager grouping and inhibition that go with the rules.

use serde_json::{Value, json};

use crate::promql::{ProxyLabels, SERVICE};
use crate::rules::{Inhibition, Severity, alert_name, inhibitions};

pub const EXPLANATION: &str = "\
Copy the three routes under each of your routes that receives xdscope's alerts, and add the
inhibit_rules to yours. The routes inherit your receiver; the one below sends nothing.";

pub fn build(proxy: &ProxyLabels) -> Value {
    let ours = any_of(&[".+".to_owned()]);
    let pages = format!(r#"severity="{}""#, Severity::Critical.name());
    let cluster = &proxy.cluster;
    let warnings = routed_by(proxy, Some("alertname"));
    let routes = json!([
        // A service's page changes its name when the cause is found, and stays one incident.
        {"matchers": [ours, pages, format!(r#"{SERVICE}!="""#)], "group_by": distinct([cluster, SERVICE])},
        // A bad mesh-wide resource pages in every namespace, and is one notification.
        {"matchers": [ours, pages], "group_by": distinct([cluster, "alertname"])},
        {"matchers": [ours], "group_by": warnings},
    ]);
    // The two alerts must be routed alike, or a team could lose its only one to another team's.
    let inhibit = |Inhibition { source, targets, about }| {
        json!({
            "source_matchers": [any_of(&[source])],
            "target_matchers": [any_of(&targets)],
            "equal": routed_by(proxy, about),
        })
    };
    json!({
        "route": {"receiver": "default", "routes": routes},
        "receivers": [{"name": "default"}],
        "inhibit_rules": inhibitions().into_iter().map(inhibit).collect::<Vec<_>>(),
    })
}

fn any_of(names: &[String]) -> String {
    let names: Vec<String> = names.iter().map(|name| alert_name(name)).collect();
    format!(r#"alertname=~"{}""#, names.join("|"))
}

fn routed_by<'a>(proxy: &'a ProxyLabels, more: Option<&'a str>) -> Vec<&'a str> {
    let labels = [&proxy.cluster, &proxy.namespace].into_iter().chain(&proxy.kept);
    distinct(labels.map(String::as_str).chain(more))
}

/// Alertmanager refuses a label that is listed twice.
fn distinct<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let labels: std::collections::BTreeSet<&str> = labels.into_iter().collect();
    labels.into_iter().collect()
}
