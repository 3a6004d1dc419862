//! Rejections as istiod counts them. A stock proxy keeps no count of rejected route tables.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::LAST_POLL;

use super::book::{Advice, Entry, RuleBook, Severity};
use super::problem::{Problem, Rank};
use crate::alerts::Runbook;
use crate::promql::{extract, with_label};

pub const NAME: &str = "IstiodConfigRejected";

static RUNBOOK: Runbook = Runbook {
    meaning: "A proxy refused an update from istiod within `rejection_memory`. On a stock sidecar \
        this is the only sign of a rejected route table. istiod's counters never fall, so the \
        warning ends with time, not with a repair. It needs istiod's port 15014 to be scraped.",
    commands: &[
        "kubectl logs -n istio-system -l app=istiod --tail 2000 | grep 'ACK ERROR'",
        "istioctl proxy-status",
        "istioctl analyze -n NS",
    ],
    fixes: &[
        "Correct or revert the resource that the log names. The `node` and `err` labels of \
         `pilot_xds_rds_reject` and its like name the proxy and the kind of error.",
        "Until then avoid restarting those pods, because a new one has no older config to run.",
    ],
};

/// The types for which istiod also says which proxy refused.
const TYPES_BY_PROXY: [&str; 4] = ["cds", "eds", "lds", "rds"];

pub fn add(book: &mut RuleBook<'_>) {
    let (proxy, memory, r#type) = (book.proxy, book.settings.rejection_memory, Label::Type.name());
    // A series is born at its first rejection, which `increase` cannot see.
    let risen = |counter: &str| {
        format!(
            "last_over_time({counter}[{memory}]) > 0 unless last_over_time({counter}[{memory}] offset {memory}) \
             or increase({counter}[{memory}]) > 0"
        )
    };
    let by_proxy = TYPES_BY_PROXY
        .map(|name| with_label(&risen(&format!("pilot_xds_{name}_reject")), r#type, name));
    add_to_rollup(book, &by_proxy.join(" or "));
    // The node is `pod.namespace`. The series' own namespace is istiod's.
    let by_proxy = extract(&by_proxy.join(" or "), &proxy.namespace, "node", ".*[.]([^.]+)|.*");
    let of_type = proxy.in_cluster(&[r#type]);
    let series = format!(
        "group by ({}, {of_type}) ({by_proxy}) or on ({of_type}) group by ({of_type}) ({})",
        proxy.namespace,
        risen("pilot_total_xds_rejects")
    );
    let entry = Entry {
        name: NAME.to_owned(),
        severity: Severity::Warning,
        one_for_each: "type, and namespace where istiod names the proxy".to_owned(),
        summary: "istiod has seen a proxy reject <type> config, and the rejection may still stand"
            .to_owned(),
        advice: Advice::Section(&RUNBOOK),
    };
    book.alert(entry, &series, book.settings.r#for);
}

/// istiod's counters outlive the pods that they name, so only proxies that still report are shown.
fn add_to_rollup(book: &mut RuleBook<'_>, rejections: &str) {
    let (proxy, resource) = (book.proxy, vec![Label::Type.name()]);
    let series = format!(
        "{} * on ({proxy}) group_left ({}) topk by ({proxy}) (1, {})",
        proxy.of_istiod_node(rejections, &resource),
        proxy.kept.join(", "),
        proxy.each(&[], LAST_POLL.name)
    );
    let next = RUNBOOK.commands[0];
    book.problems.push(Problem { name: NAME, rank: Rank::Warning, series, resource, next });
}
