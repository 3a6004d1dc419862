//! How a condition becomes rules.

use heck::ToSnakeCase as _;
use serde_json::{Value, json};
use xdscope_core::metrics::catalog::LAST_POLL;
use xdscope_inspect::alerts::{Fleet, Notice, Subject};

use crate::promql::{self, Seconds, Selection};
use crate::settings::AlertSettings;

/// Proxies whose heartbeat has stopped.
pub const STALE: &str = "xdscope:stale";
/// Checks that cannot see, by proxy.
pub const CHECK_UNKNOWN: &str = "xdscope:check_unknown";

/// Something wrong with one proxy. In summaries, `<label>` stands for that label's value.
#[derive(Default)]
pub struct Condition<'a> {
    /// The alerts are `Xdscope<name>` and `XdscopeFleet<name>`.
    pub name: &'a str,
    pub record: String,
    /// One series for each proxy and resource that is in the condition.
    pub series: String,
    /// The labels by which the fleet's proxies are counted.
    pub counted_by: Vec<&'a str>,
    /// Follows the proxy's name.
    pub summary: &'a str,
    /// Follows the number of proxies.
    pub fleet_summary: &'a str,
    pub fleet_pages: bool,
    /// The rest of an `unless` clause that holds the fleet alert back.
    pub fleet_unless: Option<String>,
    /// In place of the `for` setting.
    pub hold: Option<Seconds>,
}

impl Condition<'_> {
    pub fn of(notice: &Notice) -> Self {
        Self {
            name: notice.name,
            record: format!("xdscope:{}", notice.name.to_snake_case()),
            counted_by: match notice.subject {
                Subject::Proxy => Vec::new(),
                Subject::Labels(labels) => labels.iter().map(|label| label.name()).collect(),
                Subject::Service => vec!["service"],
                Subject::Foreign(label) => vec![label],
            },
            summary: notice.summary,
            fleet_summary: notice.fleet_summary,
            fleet_pages: notice.fleet != Fleet::Warns,
            ..Self::default()
        }
    }
}

pub struct Group<'a> {
    pub settings: &'a AlertSettings,
    rules: Vec<Value>,
}

impl<'a> Group<'a> {
    pub fn new(settings: &'a AlertSettings) -> Self {
        Self { settings, rules: Vec::new() }
    }

    pub fn into_rules(self) -> Vec<Value> {
        self.rules
    }

    /// Leaves out the proxies whose gauges are frozen.
    pub fn while_fresh(&self, series: &str) -> String {
        format!("({series}) unless on ({}) {STALE}", self.settings.proxy())
    }

    /// Also leaves out those where this check cannot see.
    pub fn while_known(&self, check: &str, series: &str) -> String {
        let (fresh, proxy) = (self.while_fresh(series), &self.settings.proxy());
        format!(r#"{fresh} unless on ({proxy}) {CHECK_UNKNOWN}{{check="{check}"}}"#)
    }

    /// How much one of xdscope's counters rose in the failure window.
    pub fn risen(&self, counter: &Selection) -> String {
        let (window, heartbeat) = (self.settings.failure_window, LAST_POLL.name);
        let unwatched = format!("{heartbeat} unless {heartbeat} offset {window}");
        counter.map(|counter| promql::risen(counter, window, &self.settings.proxy(), &unwatched))
    }

    /// The same for a counter of the agent's, which is there without xdscope.
    pub fn risen_in_agent(&self, counter: &str) -> String {
        let (window, uptime) = (self.settings.failure_window, "envoy_server_uptime");
        let unwatched = format!("{uptime} > {} unless {uptime} offset {window}", window.0);
        promql::risen(counter, window, &self.settings.proxy(), &unwatched)
    }

    /// The number of proxies in `series`, for each value of `labels`.
    pub fn count_proxies(&self, labels: &[&str], series: &str) -> String {
        let each = self.settings.proxy().and(labels);
        format!("count by ({}) (group by ({each}) ({series}))", labels.join(", "))
    }

    /// The same, where they are enough for a fleet alert.
    pub fn fleet(&self, labels: &[&str], series: &str) -> String {
        format!("{} >= {}", self.count_proxies(labels, series), self.settings.fleet_proxies)
    }

    pub fn record(&mut self, name: &str, series: &str) {
        self.rules.push(json!({"record": name, "expr": series}));
    }

    pub fn add(&mut self, condition: Condition<'_>) {
        let Condition { name, record, counted_by, summary, fleet_summary, .. } = condition;
        let (record, counted_by) = (&record, &counted_by);
        let hold = condition.hold.unwrap_or(self.settings.r#for);
        self.record(record, &condition.series);

        let fleet = self.fleet(counted_by, record);
        let few = format!("{record} unless on ({}) ({fleet})", counted_by.join(", "));
        let proxy = &self.settings.proxy();
        let summary = format!("<{}>/<{}> {summary}", proxy.namespace, proxy.pod);
        self.alert(name, &few, hold, "warning", &summary);

        let many = match condition.fleet_unless {
            Some(clause) => format!("{fleet} unless {clause}"),
            None => fleet,
        };
        let severity = if condition.fleet_pages { "critical" } else { "warning" };
        let summary = format!("{{{{ $value }}}} proxies {fleet_summary}");
        self.alert(&format!("Fleet{name}"), &many, hold, severity, &summary);
    }

    /// `series` must not be by proxy, or one cause would page once for each.
    pub fn page(&mut self, name: &str, series: &str, summary: &str) {
        self.alert(name, series, self.settings.r#for, "critical", summary);
    }

    fn alert(&mut self, name: &str, series: &str, hold: Seconds, severity: &str, summary: &str) {
        let name = format!("Xdscope{name}");
        self.rules.push(json!({
            "alert": name,
            "expr": series,
            "for": hold.to_string(),
            "labels": {"severity": severity},
            "annotations": {
                "summary": summary.replace('<', "{{ $labels.").replace('>', " }}"),
                "runbook_url": format!("{}#{}", self.settings.runbook_url, name.to_lowercase()),
            },
        }));
    }
}
