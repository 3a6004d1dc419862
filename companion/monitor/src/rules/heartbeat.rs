//! A watcher that has stopped. A dead VM leaves gauges that look healthy.

use xdscope_core::metrics::catalog::{BUILD_INFO, LAST_POLL};

use super::book::RuleBook;
use super::condition::{Condition, REPORTED_STALE, record_of};
use super::fleet::UNSCRAPED;
use super::problem::Rank;
use crate::alerts::{Fleet, Notice, Runbook, Subject};

pub static NOTICE: Notice = Notice {
    name: "Stale",
    subject: Subject::Proxy,
    summary: "has no recent xdscope heartbeat, so its other alerts are silent",
    fleet_summary: "have no recent xdscope heartbeat, so their other alerts are silent",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "xdscope is loaded, and has not read Envoy's admin for `stale_after`. Its \
            gauges are frozen, so this alert replaces those that rest on them. Failing traffic \
            still pages.",
        commands: &[
            "xdscope diagnose pod/NAME -n NS",
            "kubectl logs NAME -n NS -c istio-proxy | grep -iE 'xdscope|wasm'",
            "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET ready",
        ],
        fixes: &[
            "The log says that admin did not answer: set `admin_cluster` to the cluster that \
             leads to it.",
            "Admin is slow: the proxy is short of CPU, or busy applying config.",
            "Every VM has failed: restart the pod, and report the log.",
            "`poll_interval` is longer than the rules expect, or the node's clock is behind \
             Prometheus's: raise `stale_after` or set the clock.",
        ],
    },
    fleet_advice: "Suspect the latest change of xdscope's settings or version.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let (proxy, limit, heartbeat) = (book.proxy, book.settings.stale_after, LAST_POLL.name);
    // The age is taken at the scrape, so that a long scrape interval adds nothing to it.
    let age = format!("timestamp({heartbeat}) - ({heartbeat} > 0)");
    let old = format!("min by ({}) ({age}) > {}", proxy.keeping(&[]), limit.0);

    let last = format!("last_over_time({heartbeat}[{limit}])");
    let missed_scrape = format!("{} >= 0 and on ({proxy}) {UNSCRAPED}", record_of(&NOTICE));
    // In a hot restart, or with a clock that is ahead, the heartbeat lies in the future and its
    // age says nothing. It must still move.
    let unmoving = proxy.each(
        &[],
        &format!(
            "({last} > time() + {}) == last_over_time({heartbeat}[{limit}] offset {limit})",
            limit.0
        ),
    );
    let never_polled = format!(
        "{} unless on ({proxy}) {heartbeat} > 0 unless on ({proxy}) {UNSCRAPED}",
        proxy.each(&[], &book.latest_of(BUILD_INFO.name))
    );
    let series = format!("{old} or {missed_scrape} or {unmoving} or {never_polled}");
    Condition { rank: Rank::Unseen, ..Condition::new(book, &NOTICE, series) }
        .add_reported_as(book, REPORTED_STALE);
}
