//! What each change did, and the score of them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::explanations::Explanations;
use super::style::Style;

const PAGE_WITHIN: f64 = 300.0;
const END_WITHIN: f64 = 180.0;

/// What the real requests did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Truth {
    /// Half or more of some workload's requests to a service failed.
    Outage,
    /// Fewer did, so a page is neither owed nor false.
    Partial,
    /// It was undone within a minute.
    Brief,
    Harmless,
}

/// Times are in seconds on the rules' default timers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub labels: BTreeMap<String, String>,
    pub began_after: f64,
    pub ended_after_repair: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub seed: u64,
    pub kind: String,
    pub change: String,
    pub culprit: String,
    pub namespace: String,
    pub truth: Truth,
    /// Each failing flow, and its service.
    pub failing: Vec<(String, String)>,
    /// The share of each flow's requests that failed.
    pub shares: BTreeMap<String, f64>,
    pub pages: Vec<Page>,
    pub explanations: Option<Explanations>,
}

/// A question about a record, which is `None` where it does not apply.
type Measure = (&'static str, fn(&Record) -> Option<bool>);

/// Those that are xdscope's to pass come first.
pub const MEASURES: [Measure; 9] = [
    ("outages that paged within 5 minutes", |it| {
        it.is_outage().then(|| it.pages.iter().any(|page| page.began_after <= PAGE_WITHIN))
    }),
    ("harmless or brief changes with no page", |it| {
        matches!(it.truth, Truth::Harmless | Truth::Brief).then_some(it.pages.is_empty())
    }),
    ("paged outages with at most one page for each failing service", |it| {
        let services: BTreeSet<_> = it.failing.iter().map(|(_, service)| service).collect();
        it.has_paged().then_some(it.pages.len() <= services.len())
    }),
    ("paged outages whose pages ended within 3 minutes of the repair", |it| {
        it.has_paged().then(|| it.pages.iter().all(|page| page.ended_after_repair <= END_WITHIN))
    }),
    ("outages where `why` names the culprit first", |it| {
        Some(it.explained_outage()?.why_names(&it.culprit))
    }),
    ("requests where `trace` agrees", |it| Some(it.explanations.as_ref()?.trace_agrees())),
    ("requests that config fails, and that `trace` does not call whole", |it| {
        let explained = it.explained_outage().filter(|_| it.culprit.contains('/'));
        Some(!explained?.trace_calls_a_failure_whole())
    }),
    ("outages where `istioctl analyze` names the culprit", |it| {
        Some(it.explained_outage()?.analyzed().any(|object| object == it.culprit))
    }),
    ("paged outages with exactly one page", |it| it.has_paged().then_some(it.pages.len() == 1)),
];
const LISTED_MISSES: usize = 7;

impl Record {
    fn is_outage(&self) -> bool {
        self.truth == Truth::Outage
    }

    fn has_paged(&self) -> bool {
        self.is_outage() && !self.pages.is_empty()
    }

    fn explained_outage(&self) -> Option<&Explanations> {
        self.explanations.as_ref().filter(|_| self.is_outage())
    }
}

pub fn report(records: &[Record]) -> Result<String> {
    let count = |truth| records.iter().filter(|record| record.truth == truth).count();
    let mut text = format!("{} changes:", records.len());
    for truth in [Truth::Outage, Truth::Partial, Truth::Brief, Truth::Harmless] {
        write!(text, " {} {truth:?}", count(truth))?;
    }
    for (index, (name, measure)) in MEASURES.into_iter().enumerate() {
        let asked: Vec<_> = records.iter().filter_map(|it| Some((it, measure(it)?))).collect();
        if asked.is_empty() {
            continue;
        }
        let passed = asked.iter().filter(|(_, passed)| *passed).count();
        write!(text, "\n\n{passed} of {} {name}", asked.len())?;
        let mut by_kind = BTreeMap::<&str, (usize, usize)>::new();
        for (record, passed) in &asked {
            let counts = by_kind.entry(&record.kind).or_default();
            *counts = (counts.0 + usize::from(*passed), counts.1 + 1);
        }
        let ambient =
            asked.iter().filter(|(record, _)| Style::of_seed(record.seed) == Style::Ambient);
        let of_ambient = (ambient.clone().filter(|(_, passed)| *passed).count(), ambient.count());
        let styles = [("all of those with the Gateway API and a waypoint", of_ambient)];
        for (kind, (passed, all)) in by_kind.into_iter().chain(styles) {
            write!(text, "\n  {passed:3} of {all:3}  {kind}")?;
        }
        for (record, _) in asked.iter().filter(|(_, passed)| !passed && index < LISTED_MISSES) {
            write!(text, "\n  missed seed {}, {}: {}", record.seed, record.kind, record.change)?;
        }
    }
    Ok(text + "\n")
}
