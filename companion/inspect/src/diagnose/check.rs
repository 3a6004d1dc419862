//! One question about a proxy, and its answer.

use std::collections::HashSet;

use serde::Serialize;

use crate::verdict::Verdict;

/// Findings in a check's one-line message. JSON's `findings` has them all.
const FINDINGS_IN_MESSAGE: usize = 5;

/// Where a failure of the check points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    ControlPlane,
    Config,
    Proxy,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// The channel, cluster, listener, ... that it is about.
    pub subject: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Check {
    /// The metric's name without `xdscope_`, where there is one.
    pub id: &'static str,
    /// The healthy condition.
    pub title: &'static str,
    pub blame: Blame,
    /// The worst of the findings.
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub next: Option<String>,
}

impl Check {
    pub fn new(id: &'static str, title: &'static str, blame: Blame) -> Self {
        Self { id, title, blame, verdict: Verdict::Pass, findings: Vec::new(), next: None }
    }

    pub fn add(&mut self, verdict: Verdict, subject: &str, message: impl Into<String>) {
        self.verdict = self.verdict.max(verdict);
        let subject = Some(subject.to_owned()).filter(|subject| !subject.is_empty());
        self.findings.push(Finding { verdict, subject, message: message.into() });
    }

    pub fn pass(mut self, message: impl Into<String>) -> Self {
        self.add(Verdict::Pass, "", message);
        self
    }

    /// For a check that lacks `missing`, which `command` would supply.
    pub fn unknown(mut self, missing: &str, command: String) -> Self {
        self.add(Verdict::Unknown, "", format!("not seen: {missing}"));
        self.next.get_or_insert(command);
        self
    }

    /// Ends a check: `healthy` is its message if nothing was found, `next` its advice otherwise.
    pub fn conclude(mut self, healthy: impl Into<String>, next: impl FnOnce() -> String) -> Self {
        if self.verdict != Verdict::Pass {
            self.next.get_or_insert_with(next);
        }
        if self.findings.is_empty() { self.pass(healthy) } else { self }
    }

    /// The findings that gave the check its verdict.
    fn deciding(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.verdict == self.verdict)
    }

    pub fn subjects(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let subjects = self.deciding().filter_map(|finding| finding.subject.as_deref());
        subjects.filter(|subject| seen.insert(*subject)).collect()
    }

    pub fn message(&self) -> String {
        let mut messages = self.deciding().map(|finding| finding.message.as_str());
        let shown = messages.by_ref().take(FINDINGS_IN_MESSAGE).collect::<Vec<_>>().join("; ");
        match messages.count() {
            0 => shown,
            more => format!("{shown}; and {more} more"),
        }
    }
}
