//! A proxy that has reached a cap on its series.

use xdscope_core::metrics::catalog::SERIES_DROPPED;

use super::book::RuleBook;
use super::condition::Condition;
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::promql::Selection;

pub static NOTICE: Notice = Notice {
    name: "SeriesDropped",
    subject: Subject::Proxy,
    summary: "has reached max_series, and folds further series into __overflow__",
    fleet_summary: "have reached max_series, and fold further series into __overflow__",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "The series for traffic, findings or certificates have reached `max_series`. \
            Further series are folded into \
            `__overflow__`, where they lose their names. Failing traffic that has lost its name \
            still pages, for the service `unnamed:<workload>.<namespace>`.",
        commands: &["kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET \
             'stats?filter=__overflow__'"],
        fixes: &["Raise `--max-series`.", "Use `--traffic failures`."],
    },
    fleet_advice: "The cap is too low for this mesh.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let dropping = book.proxy.each(&[], &book.risen(&Selection::of(&SERIES_DROPPED)));
    Condition::new(book, &NOTICE, dropping).while_fresh(book).add(book);
}
