//! Traffic for destinations that the mesh does not know. That can be meant, so it only warns.

use xdscope_core::metrics::Label;
use xdscope_core::traffic::failure::Reason;

use super::counts::FAILURES_BY_REASON;
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::rules::book::RuleBook;
use crate::rules::condition::Condition;

pub static NOTICE: Notice = Notice {
    name: "TrafficBlackholed",
    subject: Subject::Proxy,
    summary: "drops traffic for destinations that the mesh does not know",
    fleet_summary: "drop traffic for destinations that the mesh does not know",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "Under `REGISTRY_ONLY`, the workload called a destination that the mesh does \
            not know, and the proxy dropped it. Passthrough traffic raises no alert.",
        commands: &[
            "kubectl logs NAME -n NS -c istio-proxy | grep 'xdscope: failure reason=blackhole'",
            "xdscope trace pod/NAME -n NS http://HOST:PORT/",
        ],
        fixes: &[
            "Add a ServiceEntry for the destination, or add it to the Sidecar's `egress` hosts.",
            "If it is meant to be blocked, stop the caller.",
        ],
    },
    fleet_advice: "A shared ServiceEntry has gone, or the outbound policy has changed.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let dropped =
        format!(r#"{FAILURES_BY_REASON}{{{}="{}"}}"#, Label::Reason, Reason::Blackhole.name());
    let dropped = format!("sum by ({}) ({dropped})", book.proxy.keeping(&[]));
    Condition::new(book, &NOTICE, dropped).while_fresh(book).add(book);
}
