//! Turns the roll-up's rows into problems, worst first, and a count of proxies by state.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xdscope_core::metrics::encoding::unescape;

use crate::api::{ProxyName, Sample};
use crate::promql::ProxyLabels;
use crate::rules::rollup::{HEALTHY, PROBLEM, RANK, RESOURCE};
use crate::rules::{self, ABSENT, Rank, STALE};

/// For a problem that only the rules of another release know.
const DIAGNOSE: &str = "xdscope diagnose pod/NAME -n NS";

pub struct Report {
    /// Unix seconds, by Prometheus's clock.
    pub time: f64,
    pub problems: Vec<Finding>,
    pub counts: Counts,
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

fn rank_of(row: &Sample) -> Rank {
    Rank::ALL.into_iter().find(|rank| rank.label() == row.label(RANK)).unwrap_or(Rank::Warning)
}

fn state_of(row: &Sample) -> State {
    match row.label(PROBLEM) {
        HEALTHY => State::Healthy,
        problem if problem == ABSENT.name => State::Absent,
        problem if problem == STALE.name => State::Stale,
        _ if rank_of(row) == Rank::Unseen => State::Unknown,
        _ => State::Sick,
    }
}

impl Report {
    pub fn new(rows: &[Sample], labels: &ProxyLabels, time: f64) -> Self {
        Self { time, problems: findings(rows, labels), counts: count(rows, labels) }
    }
}

fn findings(rows: &[Sample], labels: &ProxyLabels) -> Vec<Finding> {
    let mut alike: BTreeMap<_, Vec<&Sample>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.label(PROBLEM) != HEALTHY) {
        let key = (rank_of(row), row.label(PROBLEM), unescape(row.label(RESOURCE).trim()));
        alike.entry(key).or_default().push(row);
    }
    let known = rules::problems();
    let finding = |((rank, problem, resource), rows): ((Rank, &str, String), Vec<&Sample>)| {
        let proxies: BTreeSet<_> = rows.iter().map(|row| row.proxy(labels)).collect();
        let command = known.iter().find(|known| known.name == problem).map(|known| known.next);
        let next = proxies.first().map(|proxy| fill_in(command.unwrap_or(DIAGNOSE), proxy));
        let since = rows.iter().map(|row| row.value).fold(f64::INFINITY, f64::min);
        let (problem, next) = (problem.to_owned(), next.unwrap_or_default());
        Finding { problem, rank, resource, proxies, since, next }
    };
    let mut findings: Vec<Finding> = alike.into_iter().map(finding).collect();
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

fn count(rows: &[Sample], labels: &ProxyLabels) -> Counts {
    let mut states = BTreeMap::new();
    for row in rows {
        let state = states.entry(row.proxy(labels)).or_insert(State::Healthy);
        *state = state_of(row).max(*state);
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
