//! Listeners that are replaced again and again.

use xdscope_core::metrics::catalog::LISTENER_UPDATES;

use super::book::RuleBook;
use super::condition::Condition;
use crate::alerts::{Fleet, Notice, Runbook, Subject};

pub static NOTICE: Notice = Notice {
    name: "ListenerChurn",
    subject: Subject::Proxy,
    summary: "keeps having listeners replaced, which drains their connections",
    fleet_summary: "keep having listeners replaced, which drains their connections",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "Listeners keep being replaced: `churn_changes` scrapes within `churn_window` \
            saw it. Each time, connections on the changed filter chains are closed after the \
            drain time.",
        commands: &[
            "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET \
             'stats?filter=listener_manager'",
            "istioctl proxy-config listeners NAME.NS -o json > before.json # again a minute \
             later, then diff",
        ],
        fixes: &[
            "Stop the controller that keeps rewriting an EnvoyFilter, AuthorizationPolicy or \
             Telemetry.",
            "If the config flips between two versions, check that all istiod replicas run the \
             same release and mesh config.",
            "Narrow what the proxy is sent with a Sidecar resource.",
        ],
    },
    fleet_advice: "The changing resource is namespace-wide or mesh-wide.",
};

pub fn add(book: &mut RuleBook<'_>) {
    // One push can change hundreds of listeners, so this counts the scrapes that saw any change.
    let (window, least) = (book.settings.churn_window, book.settings.churn_changes);
    let often = format!("changes({}[{window}]) >= {least}", LISTENER_UPDATES.name);
    Condition::new(book, &NOTICE, book.proxy.each(&[], &often)).while_fresh(book).add(book);
}
