//! A module that was given a broken setting.

use xdscope_core::metrics::catalog::SETTINGS_VALID;

use super::book::RuleBook;
use super::condition::Condition;
use crate::alerts::{Fleet, Notice, Runbook, Subject};

pub static NOTICE: Notice = Notice {
    name: "SettingsInvalid",
    subject: Subject::Proxy,
    summary: "was given a broken xdscope setting, and uses its default",
    fleet_summary: "were given a broken xdscope setting, and use its default",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "The module was given a setting that is broken or that it does not know, and \
            uses the default.",
        commands: &[
            "kubectl logs NAME -n NS -c istio-proxy | grep -i xdscope",
            "xdscope manifest -n NS --inline --config FILE > /dev/null # says what is wrong",
        ],
        fixes: &[
            "Generate the manifest again with the binary whose module is deployed, and do not \
             edit its settings by hand.",
        ],
    },
    fleet_advice: "The same for a wide install.",
};

pub fn add(book: &mut RuleBook<'_>) {
    let in_some_process = format!("< on ({}) group_left () {}", book.proxy, book.processes());
    let invalid = book.gauge(&SETTINGS_VALID, &in_some_process);
    Condition::new(book, &NOTICE, invalid).while_fresh(book).add(book);
}
