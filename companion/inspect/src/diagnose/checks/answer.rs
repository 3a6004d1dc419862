//! What one check found on one proxy.

use std::collections::HashSet;

use serde::Serialize;

use crate::wording::verdict::Verdict;

/// How many findings a check's one-line message holds. JSON's `findings` has them all.
const FINDINGS_IN_MESSAGE: usize = 5;

/// Where a failure of the check points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    ControlPlane,
    Config,
    Proxy,
    /// A symptom, whose cause may be outside the proxy.
    Traffic,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// The channel, cluster, listener or other thing that it is about.
    pub subject: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// It starts as the check's usual one, and the findings may point elsewhere.
    pub blame: Blame,
    /// The worst of the findings.
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// The command to run, or the change to make.
    pub next: Option<String>,
    /// What a check that passes has set aside, which even the short report mentions.
    pub aside: Option<String>,
    /// Whether the question does not arise for this source, so that reports leave it out.
    pub is_withdrawn: bool,
}

impl Answer {
    pub(super) fn new(blame: Blame) -> Self {
        Self {
            blame,
            verdict: Verdict::Pass,
            findings: Vec::new(),
            next: None,
            aside: None,
            is_withdrawn: false,
        }
    }

    pub fn withdraw(&mut self) {
        self.is_withdrawn = true;
    }

    pub fn add(&mut self, verdict: Verdict, subject: &str, message: impl Into<String>) {
        self.verdict = self.verdict.max(verdict);
        let subject = Some(subject.to_owned()).filter(|subject| !subject.is_empty());
        self.findings.push(Finding { verdict, subject, message: message.into() });
    }

    pub fn pass(&mut self, message: impl Into<String>) {
        self.add(Verdict::Pass, "", message);
    }

    /// Says that the check lacks `missing`, which `command` would supply.
    pub fn unseen(&mut self, missing: &str, command: String) {
        self.add(Verdict::Unknown, "", format!("not seen: {missing}"));
        self.advise(command);
    }

    /// Gives a next step that fits the findings better than the check's usual one. The first
    /// that is given stands.
    pub fn advise(&mut self, next: String) {
        self.next.get_or_insert(next);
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
