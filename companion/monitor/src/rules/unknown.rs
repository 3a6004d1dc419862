//! A check that cannot see.

use xdscope_core::checks::config_rejected::known_as;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHECK_KNOWN, CONFIG_REJECTIONS};

use super::book::RuleBook;
use super::condition::{Condition, REPORTED_UNKNOWN, record_of};
use super::fleet::UNSCRAPED;
use super::problem::Rank;
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::promql::Selection;

pub static NOTICE: Notice = Notice {
    name: "CheckUnknown",
    subject: Subject::Labels(&[Label::Check]),
    summary: "cannot run the check <check>, so its alert is silent",
    fleet_summary: "cannot run the check <check>, so its alert is silent",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "One check has been unable to see for `unknown_for`. Until then its alert went \
            by the last known state, and from then on this one replaces it. A fault that it had \
            found may still stand.",
        commands: &[
            "xdscope diagnose pod/NAME -n NS",
            "kubectl logs NAME -n NS -c istio-proxy | grep 'is unknown'",
        ],
        fixes: &[
            "`channel_up`: before Envoy 1.38, a proxy with over about 400 clusters cannot afford to \
             look at its SDS streams. Use Istio 1.30 or later, or \
             [the stats matcher](prometheus.md#stats-matcher).",
            "An admin document is too big: narrow the proxy's config with a Sidecar resource, or \
             raise `max_fetch_kib`. `xdscope_source_up` names it.",
            "`config_rejected_*`: one update was accepted and one refused, in an order that \
             cannot be told. The proxy's log tells, and the next update settles it.",
        ],
    },
    fleet_advice: "The proxies' config has probably outgrown `max_fetch_kib`.",
};

/// The config types whose counters Istio's stock stats matcher hides.
const OPT_IN_TYPES: &str = "(rds|eds|sds|ecds)";

/// A regex for the checks that are unknown for good on a stock sidecar.
pub fn opt_in_checks() -> String {
    known_as(OPT_IN_TYPES)
}

pub fn add(book: &mut RuleBook<'_>) {
    let (proxy, check, r#type) = (book.proxy, Label::Check.name(), Label::Type.name());
    let blind = |known: String| {
        proxy
            .each(&[check], &format!("({known}) < on ({proxy}) group_left () {}", book.processes()))
    };
    let always = blind(Selection::of(&CHECK_KNOWN).without(Label::Check, &opt_in_checks()).all());

    // This counter exists only for the types that the stats matcher admits.
    let admitted = Selection::of(&CONFIG_REJECTIONS).with(Label::Type, OPT_IN_TYPES).all();
    let admitted = format!(
        r#"label_replace({}, "{check}", "{}", "{type}", "(.+)")"#,
        proxy.each(&[r#type], &admitted),
        known_as("$1")
    );
    let opt_in = Selection::of(&CHECK_KNOWN).with(Label::Check, &opt_in_checks()).all();
    let opt_in = blind(format!("({opt_in}) and on ({proxy}) {admitted}"));
    let opt_in = format!("{opt_in} and on ({}) {admitted}", proxy.and(&[check]));

    // These series are too many to read twice, so a missed scrape repeats the last result.
    let missed_scrape = format!("{} >= 0 and on ({proxy}) {UNSCRAPED}", record_of(&NOTICE));
    let series = format!("{always} or {opt_in} or {missed_scrape}");
    let condition = Condition::new(book, &NOTICE, series).while_fresh(book);
    Condition { wait: book.settings.unknown_for, rank: Rank::Unseen, ..condition }
        .add_reported_as(book, REPORTED_UNKNOWN);
}
