//! A Wasm module that the agent could not fetch.

use super::absence;
use super::book::RuleBook;
use super::condition::{Condition, record_of};
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::promql::Selection;

/// The agent's label for how a fetch ended.
const RESULT: &str = "result";

pub static NOTICE: Notice = Notice {
    name: "ModuleDownloadFailed",
    subject: Subject::Foreign(RESULT),
    summary: "could not fetch a Wasm module: <result>",
    fleet_summary: "could not fetch a Wasm module: <result>",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "The agent could not fetch a Wasm module, within `failure_window` or on a proxy \
            that still lacks xdscope. Its counter does not say which module, so it may be \
            another team's.",
        commands: &["kubectl logs NAME -n NS -c istio-proxy | grep -i wasm"],
        fixes: &[
            "`download_failure`, `manifest_failure`, `fetch_failure`: check the URL, the way to \
             it from the pod, and the registry's credentials.",
            "`checksum_mismatched`: publish the module and generate the manifest with the same \
             `xdscope` binary.",
            "The agent tries again only at the next push of the extension. Change it, or restart \
             the pod.",
        ],
    },
    fleet_advice: "The registry is down, or the manifest is wrong.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let failures = Selection::foreign("istio_agent_wasm_remote_fetch_count")
        .on(&[format!(r#"{RESULT}!="success""#)]);
    // The agent tries again only at the next push, so one old failure can be the standing cause.
    let absent = record_of(&absence::NOTICE);
    let standing = format!("{} > 0 and on ({proxy}) {absent}", book.latest(&failures));
    let recent = book.risen_in_agent(&failures);
    let series = format!("max by ({}) ({recent} or {standing})", proxy.keeping(&[RESULT]));
    Condition::new(book, &NOTICE, series).add(book);
}
