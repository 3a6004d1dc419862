//! A check that cannot see.

use xdscope_core::checks::config_rejected::known_as;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHECK_KNOWN, CONFIG_REJECTIONS};
use xdscope_inspect::alerts::{Fleet, Notice, Runbook, Subject};

use super::book::RuleBook;
use super::condition::{Condition, REPORTED_UNKNOWN};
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
    let blind = |known: &str| {
        proxy.each(&[check], &format!("{known} < on ({proxy}) group_left () {}", book.processes()))
    };
    let always = book.latest(&Selection::of(&CHECK_KNOWN).without(Label::Check, &opt_in_checks()));

    // The counter of rejections exists only for the types that the stats matcher admits.
    let admitted = book.latest(&Selection::of(&CONFIG_REJECTIONS).with(Label::Type, OPT_IN_TYPES));
    let admitted = format!(
        r#"label_replace({}, "{check}", "{}", "{type}", "(.+)")"#,
        proxy.each(&[r#type], &admitted),
        known_as("$1")
    );
    let opt_in = book.latest(&Selection::of(&CHECK_KNOWN).with(Label::Check, &opt_in_checks()));
    let opt_in = blind(&format!("({opt_in} and on ({proxy}) {admitted})"));

    let series =
        format!("{} or {opt_in} and on ({}) {admitted}", blind(&always), proxy.and(&[check]));
    let condition = Condition::new(book, &NOTICE, series).while_fresh(book);
    Condition { wait: book.settings.unknown_for, ..condition }
        .add_reported_as(book, REPORTED_UNKNOWN);
}
