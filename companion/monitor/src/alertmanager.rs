//! The Alertmanager grouping and inhibition that go with the rules.

use serde_json::{Value, json};

use crate::promql::ProxyLabels;
use crate::rules::rollup::PROBLEM;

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

    /// Matches all of xdscope's alerts.
    pub fn ours(self) -> Value {
        self.matcher("alertname", "=~", "Xdscope.+")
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
    let pages = spelling.matcher("severity", "=", "critical");
    let of_a_service = spelling.matcher("service", "!=", "");
    let cluster = &proxy.cluster;
    json!([
        // An edit that breaks several services of a namespace is one notification.
        {"matchers": [ours, pages, of_a_service], group_by: distinct([cluster.as_str(), &proxy.namespace])},
        // A bad mesh-wide resource pages in every namespace, and is one notification.
        {"matchers": [ours, pages], group_by: distinct([cluster, "alertname"])},
        {"matchers": [ours], group_by: routed_by(proxy, "alertname")},
    ])
}

/// A page stands for the warning about the same problem. The two must be routed alike, or a team
/// could lose its only alert to another team's.
pub fn inhibit_rules(proxy: &ProxyLabels, spelling: Spelling) -> Vec<Value> {
    let of = |severity| json!([spelling.ours(), spelling.matcher("severity", "=", severity)]);
    vec![json!({
        spelling.pick("source_matchers", "sourceMatch"): of("critical"),
        spelling.pick("target_matchers", "targetMatch"): of("warning"),
        "equal": routed_by(proxy, PROBLEM),
    })]
}

fn routed_by<'a>(proxy: &'a ProxyLabels, more: &'a str) -> Vec<&'a str> {
    let labels = [&proxy.cluster, &proxy.namespace].into_iter().chain(&proxy.kept);
    distinct(labels.map(String::as_str).chain([more]))
}

/// Alertmanager refuses a label that is listed twice.
fn distinct<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let labels: std::collections::BTreeSet<&str> = labels.into_iter().collect();
    labels.into_iter().collect()
}
