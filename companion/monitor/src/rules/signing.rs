//! An agent that cannot have its certificate signed.

use super::book::RuleBook;
use super::condition::Condition;
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::promql::{Selection, equals};

pub static NOTICE: Notice = Notice {
    name: "CsrFailing",
    subject: Subject::Proxy,
    summary: "cannot get its certificate signed by the CA",
    fleet_summary: "cannot get their certificates signed by the CA",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "The agent failed to have a certificate signed within `failure_window`. The old \
            one works until it expires.",
        commands: &[
            "kubectl logs NAME -n NS -c istio-proxy | grep -iE 'csr|failed to sign'",
            "xdscope diagnose pod/NAME -n NS",
        ],
        fixes: &[
            "Restore the way to istiod or the external CA.",
            "If the CA refuses the caller, check the pod's token, its service account and the \
             node's clock.",
        ],
    },
    fleet_advice: "The CA is down or refuses everyone. `XdscopeFleetRotationOverdue` pages if \
        that lasts.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let failures = Selection::foreign("istio_agent_num_failed_outgoing_requests")
        .on(&[equals("request_type", "csr")]);
    let failing = book.proxy.each(&[], &book.risen_in_agent(&failures));
    Condition::new(book, &NOTICE, failing).add(book);
}
