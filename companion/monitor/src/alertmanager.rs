//! The Alertmanager grouping and inhibition that go with the rules.

use serde_json::{Value, json};

use crate::promql::{ProxyLabels, SERVICE};
use crate::rules::{Inhibition, Severity, alert_name, inhibitions};

pub const EXPLANATION: &str = "\
Copy the three routes under each of your routes that receives xdscope's alerts, and add the
inhibit_rules to yours. The routes inherit your receiver; the one below sends nothing.";

/// Alertmanager's own config and the operator's AlertmanagerConfig say the same in other words.
#[derive(Clone, Copy)]
pub enum Spelling {
    Alertmanager,
    Operator,
}

impl Spelling {
    fn pick<'a>(self, alertmanager: &'a str, operator: &'a str) -> &'a str {
        match self {
            Self::Alertmanager => alertmanager,
            Self::Operator => operator,
        }
    }

    fn matcher(self, label: &str, relation: &str, value: &str) -> Value {
        match self {
            Self::Alertmanager => format!(r#"{label}{relation}"{value}""#).into(),
            Self::Operator => json!({"name": label, "matchType": relation, "value": value}),
        }
    }

    fn any_of(self, names: &[String]) -> Value {
        let names: Vec<String> = names.iter().map(|name| alert_name(name)).collect();
        self.matcher("alertname", "=~", &names.join("|"))
    }

    /// Matches all of xdscope's alerts.
    pub fn ours(self) -> Value {
        self.any_of(&[".+".to_owned()])
    }
}

pub fn build(proxy: &ProxyLabels) -> Value {
    json!({
        "route": {"receiver": "default", "routes": routes(proxy, Spelling::Alertmanager)},
        "receivers": [{"name": "default"}],
        "inhibit_rules": inhibit_rules(proxy, Spelling::Alertmanager),
    })
}

pub fn routes(proxy: &ProxyLabels, spelling: Spelling) -> Value {
    let (ours, group_by) = (spelling.ours(), spelling.pick("group_by", "groupBy"));
    let pages = spelling.matcher("severity", "=", Severity::Critical.name());
    let of_a_service = spelling.matcher(SERVICE, "!=", "");
    let cluster = &proxy.cluster;
    json!([
        // A service's page changes its name when the cause is found, and stays one incident.
        {"matchers": [ours, pages, of_a_service], group_by: distinct([cluster, SERVICE])},
        // A bad mesh-wide resource pages in every namespace, and is one notification.
        {"matchers": [ours, pages], group_by: distinct([cluster, "alertname"])},
        {"matchers": [ours], group_by: routed_by(proxy, Some("alertname"))},
    ])
}

pub fn inhibit_rules(proxy: &ProxyLabels, spelling: Spelling) -> Vec<Value> {
    // The two alerts must be routed alike, or a team could lose its only one to another team's.
    let inhibit = |Inhibition { source, targets, about }| {
        json!({
            spelling.pick("source_matchers", "sourceMatch"): [spelling.any_of(&[source])],
            spelling.pick("target_matchers", "targetMatch"): [spelling.any_of(&targets)],
            "equal": routed_by(proxy, about),
        })
    };
    inhibitions().into_iter().map(inhibit).collect()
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
