//! How something that is wrong with a proxy becomes rules.
//!
//! The aim is that once a fault has lasted for its time, some alert about it fires at every
//! evaluation. Two things ensure it. An alert is left out only while the one that replaces it is
//! firing. And a proxy's own alert is timed by a recorded series, not by `for`, so that its timer
//! runs on while it is left out and it fires the moment that the replacement ends.

use heck::ToSnakeCase as _;
use xdscope_core::checks::Check;
use xdscope_core::metrics::Label;

use super::book::{Advice, Entry, RuleBook, Severity, firing};
use super::fleet::GONE;
use super::problem::{Problem, Rank};
use crate::alerts::{Fleet, Notice, Subject};
use crate::promql::{SERVICE, Seconds};

/// The proxies that an alert reports as having no heartbeat. Their gauges are frozen.
pub const REPORTED_STALE: &str = "xdscope:stale:reported";
/// The checks, by proxy, that an alert reports as unable to see.
pub const REPORTED_UNKNOWN: &str = "xdscope:check_unknown:reported";

/// The recorded series that lists the proxies with this fault.
pub fn record_of(notice: &Notice) -> String {
    format!("xdscope:{}", notice.name.to_snake_case())
}

/// The recorded series that holds the time at which each of them got it.
pub fn since_of(notice: &Notice) -> String {
    format!("{}:since", record_of(notice))
}

pub fn fleet_name(notice: &Notice) -> String {
    format!("Fleet{}", notice.name)
}

pub fn namespace_name(notice: &Notice) -> String {
    format!("Namespace{}", notice.name)
}

/// The labels by which the proxies of a fleet are counted.
pub fn subject_of(notice: &Notice) -> Vec<&'static str> {
    match notice.subject {
        Subject::Proxy => Vec::new(),
        Subject::Labels(labels) => labels.iter().map(|label| label.name()).collect(),
        Subject::Service => vec![SERVICE],
        Subject::Foreign(label) => vec![label],
    }
}

/// The series with this fault that have had it for `wait`.
pub fn lasting(notice: &Notice, wait: Seconds) -> String {
    format!("({} and {} <= time() - {})", record_of(notice), since_of(notice), wait.0)
}

pub struct Condition {
    pub notice: &'static Notice,
    /// One series for each proxy and resource that has the fault.
    pub series: String,
    pub wait: Seconds,
    pub rank: Rank,
    /// Operands such as `on (pod) other`, which match the series that cannot be trusted.
    pub blinded_by: Vec<String>,
    /// An operand of the same kind, which matches the series that another alert speaks for.
    pub replaced_by: Option<String>,
    /// The recorded series whose proxies make up a fleet.
    pub fleet_members: String,
    /// For a fault that pages once, the recorded series whose proxies count towards the page.
    pub page_members: String,
}

impl Condition {
    pub fn new(book: &RuleBook<'_>, notice: &'static Notice, series: String) -> Self {
        Self {
            notice,
            series,
            wait: book.settings.r#for,
            rank: if notice.fleet == Fleet::Warns { Rank::Warning } else { Rank::Fault },
            blinded_by: Vec::new(),
            replaced_by: None,
            fleet_members: record_of(notice),
            page_members: record_of(notice),
        }
    }

    /// For a fault that shows in the watcher's gauges.
    pub fn while_fresh(mut self, book: &RuleBook<'_>) -> Self {
        self.blinded_by.push(format!("on ({}) {REPORTED_STALE}", book.proxy));
        self
    }

    /// For a fault that one check finds.
    pub fn while_known(mut self, book: &RuleBook<'_>, check: &Check) -> Self {
        let (label, id) = (Label::Check, check.id.known_as);
        self.blinded_by
            .push(format!(r#"on ({}) {REPORTED_UNKNOWN}{{{label}="{id}"}}"#, book.proxy));
        self.while_fresh(book)
    }

    pub fn add(&self, book: &mut RuleBook<'_>) {
        self.record(book);
        self.alert(book);
    }

    /// Adds a condition whose alerts silence others, through the series `reported`.
    ///
    /// The rules that it silences are in other groups, and may notice its end an evaluation late.
    /// Its own series therefore stays for one evaluation more, with the value -1.
    pub fn add_reported_as(mut self, book: &mut RuleBook<'_>, reported: &str) {
        self.series = format!("{} or {reported} * 0 - 1", self.series);
        self.add(book);
        book.record(reported, &format!("{} >= 0", lasting(self.notice, self.wait)));
    }

    /// Records which proxies have the fault, and since when.
    pub fn record(&self, book: &mut RuleBook<'_>) {
        let (record, since) = (record_of(self.notice), since_of(self.notice));
        let mut series = format!("({}) unless on ({}) {GONE}", self.series, book.proxy);
        let mut timer = format!("{since} and {record}");
        for blinded in &self.blinded_by {
            series += &format!(" unless {blinded}");
            timer += &format!(" or {since} and {blinded}");
        }
        book.record(&record, &series);
        book.record(&since, &format!("{timer} or {record} * 0 + time()"));
        self.add_to_rollup(book);
    }

    fn add_to_rollup(&self, book: &mut RuleBook<'_>) {
        let notice = self.notice;
        let series = match &self.replaced_by {
            Some(other) => format!("{} unless {other}", record_of(notice)),
            None => record_of(notice),
        };
        // One proxy's fault is with a cluster, even where a fleet's is with the service.
        let resource = match notice.subject {
            Subject::Service => vec![Label::ClusterName.name()],
            _ => subject_of(notice),
        };
        let next = notice.runbook.commands[0];
        book.problems.push(Problem { name: notice.name, rank: self.rank, series, resource, next });
    }

    pub fn alert(&self, book: &mut RuleBook<'_>) {
        let (notice, proxy, subject) = (self.notice, book.proxy, subject_of(self.notice));
        let first_entry = book.entries.len();
        let by_namespace = self.alert_on_fleets(book);

        // A small gateway keeps its proxies' alerts, which say more than the fleet's.
        let mut few = format!(
            "{} unless on ({}) ({} and on ({}) {})",
            lasting(notice, self.wait),
            proxy.in_namespace(&subject),
            firing(&by_namespace),
            proxy.in_cluster(&subject),
            book.many(&subject, &self.fleet_members)
        );
        few.extend(self.replaced_by.iter().map(|other| format!(" unless {other}")));
        let entry = Entry {
            name: notice.name.to_owned(),
            severity: Severity::Warning,
            one_for_each: [&["proxy"], subject.as_slice()].concat().join(", "),
            summary: format!("<{}>/<{}> {}", proxy.namespace, proxy.pod, notice.summary),
            advice: Advice::Section(&notice.runbook),
        };
        book.alert(entry, &few, Seconds(0));
        // This rule must run after the fleet's, but its entry heads their section of the runbook.
        book.entries[first_entry..].rotate_right(1);
    }

    /// Returns the name of the alert that each affected namespace gets.
    fn alert_on_fleets(&self, book: &mut RuleBook<'_>) -> String {
        let (notice, proxy, subject) = (self.notice, book.proxy, subject_of(self.notice));
        let advice = format!("{} Proxies: `{}`.", notice.fleet_advice, self.fleet_members);
        let counted = format!("{{{{ $value }}}} proxies {}", notice.fleet_summary);
        let mut entry = Entry {
            name: fleet_name(notice),
            severity: if notice.fleet == Fleet::Pages {
                Severity::Critical
            } else {
                Severity::Warning
            },
            one_for_each: [&["namespace"], subject.as_slice()].concat().join(", "),
            summary: format!("{counted}, in namespace <{}>", proxy.namespace),
            advice: Advice::Paragraph(advice),
        };
        if matches!(notice.fleet, Fleet::PagesOnce | Fleet::PagesOnceOutsideOutage) {
            let page = Entry {
                severity: Severity::Critical,
                one_for_each: [&["cluster"], subject.as_slice()].concat().join(", "),
                summary: counted,
                ..entry.clone()
            };
            let fleets = book.fleets(&subject, &self.page_members);
            book.alert(
                page,
                &format!("sum by ({}) ({fleets})", proxy.in_cluster(&subject)),
                self.wait,
            );
            entry.name = namespace_name(notice);
            entry.advice = Advice::Paragraph(
                "This namespace has proxies in that fleet. The warning carries the namespace for \
                 routing, and fires even while the page is held back."
                    .to_owned(),
            );
        }
        let name = entry.name.clone();
        book.alert(entry, &book.fleets(&subject, &self.fleet_members), self.wait);
        name
    }
}
