//! The answer. Its fields are those of the JSON, and the text is made from them alone.

mod callers;
mod calm;
mod cause;
mod next;
mod text;

use serde::Serialize;
use xdscope_console::output::json_text;
use xdscope_inspect::redact;

use self::callers::Caller;
use self::cause::Cause;
use super::changes::{self, Action, Change, LOOKS_BACK_SECONDS, Onset};
use super::evidence::Evidence;
use super::finding::Finding;
use super::objects::{Object, complaint};
use super::traffic::{Failure, Scope, name_of};
use crate::wording::moment;

const MAX_CHANGES: usize = 10;
const MAX_STATUSES: usize = 10;
const FOLLOW_ONE: &str = "if calls are being made, follow one of their URLs with xdscope trace";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Failing,
    Fine,
    Unknown,
}

#[derive(Serialize)]
pub struct Report {
    version: u8,
    target: String,
    pub verdict: Verdict,
    summary: String,
    since: Option<String>,
    callers: Vec<Caller>,
    cause: Option<Cause>,
    changes: Vec<Changed>,
    /// Stands in for `changes` where that is empty.
    no_change: Option<String>,
    statuses: Vec<Status>,
    next: Option<String>,
    /// The proxies that were read.
    read: Vec<String>,
    unseen: Vec<String>,
}

#[derive(Serialize)]
struct Changed {
    kind: &'static str,
    name: String,
    namespace: String,
    action: Action,
    /// `None` where only a span is known.
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    between: Option<[String; 2]>,
    /// Negative if it came after the first failure.
    seconds_before: Option<i64>,
    by: Option<String>,
    fields: Vec<String>,
    likely: bool,
}

#[derive(Serialize)]
struct Status {
    kind: &'static str,
    name: String,
    namespace: String,
    message: String,
}

impl Report {
    pub(super) fn new(
        scope: &Scope,
        failures: &[Failure],
        findings: &[Finding],
        evidence: &Evidence<'_>,
        now: f64,
    ) -> Self {
        let errors = evidence.errors.iter().map(|error| redact::own_error(&format!("{error:#}")));
        let read = evidence.proxies.iter().map(name_of).map(|(pod, home)| format!("{pod}.{home}"));
        let mut report = Self {
            version: 1,
            target: scope.target.to_string(),
            verdict: Verdict::Failing,
            summary: String::new(),
            since: None,
            callers: callers::of(scope, failures, evidence),
            cause: None,
            changes: Vec::new(),
            no_change: None,
            statuses: Vec::new(),
            next: None,
            read: read.map(|id| id.trim_end_matches('.').to_owned()).collect(),
            unseen: errors.chain(evidence.store.unseen()).collect(),
        };
        match findings.first().zip(findings.last()) {
            Some((first, last)) => report.explain(first, last, scope, evidence, now),
            None => report.find_nothing(scope, failures, evidence),
        }
        report
    }

    /// `first` is the target's own failure, and `last` the one that it comes from.
    fn explain(
        &mut self,
        first: &Finding,
        last: &Finding,
        scope: &Scope,
        evidence: &Evidence<'_>,
        now: f64,
    ) {
        let flows = evidence.flows.all.iter().filter(|flow| scope.has_flow(flow));
        let own = flows.clone().filter(|flow| first.failure.is_in(flow));
        let recorded = own.clone().find_map(|flow| flow.since);
        let logged =
            [&last.failure, last.deciding()].into_iter().filter_map(|one| one.seen.first).max();
        let times = Onset {
            recorded: recorded.or_else(|| flows.filter_map(|flow| flow.since).reduce(f64::max)),
            logged: logged.map(|millis| millis as f64 / 1_000.0),
            last_success: evidence.flows.last_success,
            is_total: own.clone().any(|flow| flow.is_all_failing()),
            follows_another: own.clone().any(|flow| flow.failing.len() > 1),
        };
        let mut ranked = changes::rank(last, &evidence.proxies, &evidence.store, &times, now);
        let follows_cause = |first: &f64| {
            let cause = ranked.first().filter(|change| change.is_likely);
            cause.is_none_or(|change| change.when.earliest <= first + 2.0)
        };
        let known = times.exact().into_iter().chain(times.stopped()).find(follows_cause);
        let onset = known.or(times.noticed()).or(times.logged);

        let anew = ranked.first().filter(|change| change.is_likely && change.began_anew);
        let onset = anew.map(|change| change.when.earliest).or(onset);

        // A server that answers with errors may only be getting the wrong requests.
        let server = last.server().filter(|_| !last.deciding().is_error_answer());
        // Beside a server that is down, or an edit that explains it all, other edits are noise.
        let is_explained =
            server.is_some() || ranked.first().is_some_and(|change| change.is_likely);
        ranked.retain(|change| change.is_likely || !is_explained);
        ranked.truncate(MAX_CHANGES);
        self.since = onset.map(moment);
        self.summary =
            callers::summary(scope, &self.callers, &first.failure, self.since.as_deref());
        if scope.target.is_workload() {
            self.summary.extend(callers::unexplained(&self.callers, &first.path.hosts));
        }
        if first.failure.has_paused {
            self.summary += " None failed in the last few seconds.";
        }
        self.cause = Some(Cause::of(first, last, ranked.first(), evidence));
        self.next = Some(next::after(last, ranked.first(), evidence));
        self.changes = ranked.iter().map(|change| Changed::of(change, onset)).collect();
        self.no_change = self.changes.is_empty().then(|| match evidence.store.has_all() {
            true => format!(
                "nothing that would explain it, in the {} minutes before",
                LOOKS_BACK_SECONDS / 60.0
            ),
            false if evidence.store.shelves.is_empty() => {
                "not known, as no API server was read".to_owned()
            }
            false => {
                "nothing that would explain it, among the objects that could be read".to_owned()
            }
        });

        let is_likely = ranked.first().is_some_and(|change| change.is_likely);
        let has_only_stopped = evidence.flows.has_mere_stops && first.failure.result().is_empty();
        if has_only_stopped && last.broken.is_none() && !is_likely {
            (self.verdict, self.cause) = (Verdict::Unknown, None);
            self.next = Some(FOLLOW_ONE.to_owned());
        }

        let objects = last.path.objects(&evidence.store);
        let pods = last.path.servers.iter().filter(|pod| !pod.is_ending());
        self.statuses =
            pods.take(1).chain(objects).filter_map(Status::of).take(MAX_STATUSES).collect();
    }

    pub fn json(&self) -> String {
        json_text(&serde_json::json!(self))
    }
}

impl Changed {
    fn of(change: &Change, onset: Option<f64>) -> Self {
        let Change { object, when, .. } = change;
        let time = when.is_exact().then_some(when.earliest);
        Self {
            kind: object.kind.title,
            name: object.name().to_owned(),
            namespace: object.metadata()["namespace"].as_str().unwrap_or_default().to_owned(),
            action: change.action,
            time: time.map(moment),
            between: (time.is_none() && when.earliest > 0.0)
                .then(|| [when.earliest, when.latest].map(moment)),
            seconds_before: onset.zip(time).map(|(onset, time)| onset as i64 - time as i64),
            by: when.by.as_deref().map(redact::own_error),
            fields: change.fields.clone(),
            likely: change.is_likely,
        }
    }
}

impl Status {
    fn of(object: &Object) -> Option<Self> {
        let (name, namespace) = (object.name().to_owned(), object.namespace().to_owned());
        Some(Self { kind: object.kind.title, name, namespace, message: complaint(object)? })
    }
}
