//! Turns the roll-up's rows into problems, worst first, and a count of proxies by state.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xdscope_core::metrics::encoding::unescape;

use crate::api::{ProxyName, Sample};
use crate::promql::ProxyLabels;
use crate::rules::rollup::{HEALTHY, PROBLEM, RANK, RESOURCE};
use crate::rules::{self, ABSENT, Rank, STALE};

pub const DIAGNOSE: &str = "xdscope diagnose pod/NAME -n NS";

pub struct Report {
    /// Unix seconds, by Prometheus's clock.
    pub time: f64,
    pub problems: Vec<Finding>,
    pub counts: Counts,
}

/// One problem of one proxy, or the word that it has none.
pub struct Row {
    pub proxy: ProxyName,
    pub problem: String,
    pub resource: String,
    pub rank: Rank,
    /// Unix seconds.
    pub since: f64,
    /// The next step, where it is not the first of the problem's runbook entry.
    pub next: Option<&'static str>,
}

/// One problem with one resource, and the proxies that have it.
pub struct Finding {
    pub problem: String,
    pub rank: Rank,
    pub resource: String,
    pub proxies: BTreeSet<ProxyName>,
    /// When the first of them got it, in Unix seconds.
    pub since: f64,
    /// A command that shows more about the first of them.
    pub next: String,
}

/// Each proxy is counted once.
#[derive(Default, Serialize)]
pub struct Counts {
    pub total: usize,
    pub healthy: usize,
    pub sick: usize,
    pub absent: usize,
    pub stale: usize,
    pub unknown: usize,
}

/// A proxy with several problems is in the last of these states that applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Healthy,
    Unknown,
    Sick,
    Stale,
    Absent,
}

impl Row {
    pub fn of_rollup(sample: &Sample, labels: &ProxyLabels) -> Self {
        let rank = Rank::ALL.into_iter().find(|rank| rank.label() == sample.label(RANK));
        Self {
            proxy: sample.proxy(labels),
            problem: sample.label(PROBLEM).to_owned(),
            resource: unescape(sample.label(RESOURCE).trim()),
            rank: rank.unwrap_or(Rank::Warning),
            since: sample.value,
            next: None,
        }
    }

    fn state(&self) -> State {
        match self.problem.as_str() {
            HEALTHY => State::Healthy,
            problem if problem == ABSENT.name => State::Absent,
            problem if problem == STALE.name => State::Stale,
            _ if self.rank == Rank::Unseen => State::Unknown,
            _ => State::Sick,
        }
    }
}

impl Report {
    pub fn new(rows: &[Row], time: f64) -> Self {
        Self { time, problems: findings(rows), counts: count(rows) }
    }
}

fn findings(rows: &[Row]) -> Vec<Finding> {
    let mut alike: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.problem != HEALTHY) {
        alike.entry((row.rank, &row.problem, &row.resource)).or_default().push(row);
    }
    let known = rules::problems();
    let finding = |rows: Vec<&Row>| {
        let Row { problem, resource, rank, next, .. } = rows[0];
        let proxies: BTreeSet<_> = rows.iter().map(|row| row.proxy.clone()).collect();
        let usual = known.iter().find(|known| known.name == problem).map(|known| known.next);
        let next = proxies.first().map(|proxy| fill_in(next.or(usual).unwrap_or(DIAGNOSE), proxy));
        let since = rows.iter().map(|row| row.since).fold(f64::INFINITY, f64::min);
        let (problem, resource) = (problem.clone(), resource.clone());
        Finding { problem, rank: *rank, resource, proxies, since, next: next.unwrap_or_default() }
    };
    let mut findings: Vec<Finding> = alike.into_values().map(finding).collect();
    findings.sort_by_key(|finding| (finding.rank, Reverse(finding.proxies.len())));
    findings
}

/// Puts the proxy into a runbook's command. Labels can hold anything, so they are quoted for a shell.
fn fill_in(command: &str, proxy: &ProxyName) -> String {
    let quoted = |name| shlex::try_quote(name).unwrap_or_default().into_owned();
    let between_names =
        command.split("NAME").map(|part| part.replace("NS", &quoted(&proxy.namespace)));
    between_names.collect::<Vec<_>>().join(&quoted(&proxy.pod))
}

fn count(rows: &[Row]) -> Counts {
    let mut states = BTreeMap::new();
    for row in rows {
        let state = states.entry(&row.proxy).or_insert(State::Healthy);
        *state = row.state().max(*state);
    }
    let that_are = |state| states.values().filter(|other| **other == state).count();
    Counts {
        total: states.len(),
        healthy: that_are(State::Healthy),
        sick: that_are(State::Sick),
        absent: that_are(State::Absent),
        stale: that_are(State::Stale),
        unknown: that_are(State::Unknown),
    }
}
