//! Collects the rules, and the docs that go with them.

use serde_json::{Value, json};

use super::problem::Problem;
use crate::alerts::{Page, Runbook};
use crate::promql::{ProxyLabels, Seconds};
use crate::settings::AlertSettings;

/// Mimir refuses a larger group unless it is configured otherwise.
const MAX_GROUP_RULES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

/// What people read about one alert.
#[derive(Clone)]
pub struct Entry {
    /// The name without its `Xdscope` prefix.
    pub name: String,
    pub severity: Severity,
    /// What there is one alert for, such as "namespace, type".
    pub one_for_each: String,
    /// `<label>` stands for that label's value.
    pub summary: String,
    pub advice: Advice,
}

#[derive(Clone)]
pub enum Advice {
    /// A section of the runbook.
    Section(&'static Runbook),
    /// A paragraph under the section before it.
    Paragraph(String),
}

impl Entry {
    pub fn of_page(page: &Page, one_for_each: &str) -> Self {
        Self {
            name: page.name.to_owned(),
            severity: Severity::Critical,
            one_for_each: one_for_each.to_owned(),
            summary: page.summary.to_owned(),
            advice: Advice::Paragraph(page.advice.to_owned()),
        }
    }
}

pub fn alert_name(name: &str) -> String {
    format!("Xdscope{name}")
}

/// The series of an alert, while it fires. A rule that comes later in the same group sees this
/// evaluation's, and any other sees the last one's.
pub fn firing(name: &str) -> String {
    format!(r#"ALERTS{{alertname="{}", alertstate="firing"}}"#, alert_name(name))
}

pub struct RuleBook<'a> {
    pub settings: &'a AlertSettings,
    pub proxy: &'a ProxyLabels,
    /// In the order in which they were added.
    pub entries: Vec<Entry>,
    /// What the roll-up shows of each proxy.
    pub problems: Vec<Problem>,
    groups: Vec<Vec<Value>>,
    block: Vec<Value>,
}

impl<'a> RuleBook<'a> {
    pub fn new(settings: &'a AlertSettings, proxy: &'a ProxyLabels) -> Self {
        let (entries, problems, groups, block) = Default::default();
        Self { settings, proxy, entries, problems, groups, block }
    }

    /// Puts the rules that `add` writes into one group, so that each sees what those before it
    /// have just recorded. What it reads from another block may be one evaluation old.
    pub fn block(&mut self, add: impl FnOnce(&mut Self)) {
        add(self);
        let block = std::mem::take(&mut self.block);
        match self.groups.last_mut() {
            Some(group) if group.len() + block.len() <= MAX_GROUP_RULES => group.extend(block),
            _ => self.groups.push(block),
        }
    }

    pub fn record(&mut self, name: &str, series: &str) {
        self.block.push(json!({"record": name, "expr": series}));
    }

    /// Adds an alert that fires once `series` has been there for `wait`.
    pub fn alert(&mut self, entry: Entry, series: &str, wait: Seconds) {
        let name = alert_name(&entry.name);
        self.block.push(json!({
            "alert": name,
            "expr": series,
            "for": wait.to_string(),
            "labels": {"severity": entry.severity.name()},
            "annotations": {
                "summary": entry.summary.replace('<', "{{ $labels.").replace('>', " }}"),
                "runbook_url": format!("{}#{}", self.settings.runbook_url, name.to_lowercase()),
            },
        }));
        self.entries.push(entry);
    }

    pub fn into_file(self) -> Value {
        let group = |(index, rules): (usize, Vec<Value>)| {
            let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            json!({"name": format!("xdscope{suffix}"), "rules": rules})
        };
        json!({"groups": self.groups.into_iter().enumerate().map(group).collect::<Vec<_>>()})
    }
}
