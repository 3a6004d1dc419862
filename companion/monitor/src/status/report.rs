//! Turns the roll-up's rows into problems, worst first, and a count of proxies by state.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xdscope_core::metrics::encoding::unescape;

use crate::api::{ProxyName, Sample};
use crate::promql::ProxyLabels;
use crate::rules::rollup::{ABSENT, HEALTHY, PROBLEM, RANK, RESOURCE, Rank, STALE};

pub const DIAGNOSE: &str = "xdscope diagnose pod/NAME -n NS";

pub struct Report {
    /// Unix seconds, by Prometheus's clock.
    pub time: f64,
    pub problems: Vec<Finding>,
    pub counts: Counts,
}

/// One problem of one proxy, or the word that it has none.
#[derive(Clone)]
pub struct Row {
    pub proxy: ProxyName,
    pub problem: String,
    pub resource: String,
    pub rank: Rank,
    /// Unix seconds.
    pub since: f64,
    /// The next step, where it is not the usual one for the problem.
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
            ABSENT => State::Absent,
            STALE => State::Stale,
            _ if self.rank == Rank::Notice => State::Healthy,
            _ if self.rank == Rank::Unseen => State::Unknown,
            _ => State::Sick,
        }
    }
}

impl Report {
    pub fn new(rows: &[Row], time: f64) -> Self {
        Self { time, problems: findings(rows), counts: count(rows) }
    }

    pub fn is_all_well(&self) -> bool {
        self.problems.iter().all(|finding| finding.rank == Rank::Notice)
    }
}

fn findings(rows: &[Row]) -> Vec<Finding> {
    let mut alike: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.problem != HEALTHY) {
        alike.entry((row.rank, &row.problem, &row.resource)).or_default().push(row);
    }
    let finding = |rows: Vec<&Row>| {
        let Row { problem, resource, rank, next, .. } = rows[0];
        let proxies: BTreeSet<_> = rows.iter().map(|row| row.proxy.clone()).collect();
        let usual = usual_next_step(rows[0]);
        let next = proxies.first().map(|proxy| fill_in(next.unwrap_or(usual), proxy, resource));
        let since = rows.iter().map(|row| row.since).fold(f64::INFINITY, f64::min);
        let (problem, resource) = (problem.clone(), resource.clone());
        Finding { problem, rank: *rank, resource, proxies, since, next: next.unwrap_or_default() }
    };
    let mut findings: Vec<Finding> = alike.into_values().map(finding).collect();
    findings.sort_by_key(|finding| (finding.rank, Reverse(finding.proxies.len())));
    findings
}

fn usual_next_step(row: &Row) -> &'static str {
    match row.problem.as_str() {
        "ServiceFailingTraffic" => "xdscope why RESOURCE -n NS",
        _ if row.rank == Rank::Outage => "xdscope why pod/NAME -n NS",
        ABSENT | "ModuleDownloadFailed" => "kubectl logs NAME -n NS -c istio-proxy | grep -i wasm",
        "SettingsInvalid" => "kubectl logs NAME -n NS -c istio-proxy | grep -i xdscope",
        "ScrapeFailing" => "kubectl describe pod NAME -n NS",
        _ => DIAGNOSE,
    }
}

/// Puts the proxy into a command. Labels can hold anything, so they are quoted for a shell.
fn fill_in(command: &str, proxy: &ProxyName, resource: &str) -> String {
    let quoted = |name| shlex::try_quote(name).unwrap_or_default().into_owned();
    let word = |word: &str| match word {
        "NS" => quoted(&proxy.namespace),
        "RESOURCE" => quoted(resource),
        other => other.replace("NAME", &quoted(&proxy.pod)),
    };
    command.split(' ').map(word).collect::<Vec<_>>().join(" ")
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
