//! A replica that runs other config than its siblings, whatever the cause.
//!
//! Only pods that istiod should treat alike are compared: those from one pod template, with the same
//! releases of Istio, Envoy and xdscope. That keeps rollouts, canaries and upgrades quiet.

use xdscope_core::checks::fingerprints::CHECK;
use xdscope_core::metrics::catalog::{BUILD_INFO, CHECK_KNOWN, CONFIG_FINGERPRINT, PROXY_INFO};
use xdscope_core::metrics::{Label, Metric};

use crate::alerts::Alert;
use crate::promql::{REPLICA_NAME, Seconds, Selection, extract, unpack};
use crate::rules::book::RuleBook;
use crate::rules::condition::{Condition, record_of};
use crate::rules::fleet::GONE;
use crate::rules::heartbeat;

/// The pod label that tells a StatefulSet's or DaemonSet's templates apart, as a scrape spells it.
pub const REVISION_HASH: &str = "controller_revision_hash";
/// Pod labels in which replicas agree, where the scrape copies them.
const TEMPLATE_LABELS: [&str; 3] = [REVISION_HASH, "pod_template_hash", "istio_io_rev"];

const TYPE: &str = Label::Type.name();
/// The label that holds all that replicas have in common.
const REPLICAS: &str = "replicas";
/// Each fingerprint that can be trusted, with that label.
const CONFIG: &str = "xdscope:replica_config";
/// Those that are not the majority's, and since when.
const ODD: &str = "xdscope:replica_config:odd";
const ODD_SINCE: &str = "xdscope:replica_config:odd:since";

pub fn add(book: &mut RuleBook<'_>, alert: &'static Alert) {
    book.record(CONFIG, &with_replicas(book, &trusted_fingerprints(book)));
    book.record(ODD, &outside_majority(book));
    book.record(ODD_SINCE, &format!("{ODD_SINCE} and {ODD} or {ODD} * time()"));

    // While config changes faster than it is scraped, healthy replicas never look alike. They would
    // all be changing, so the alert starts only once one of them has stood still.
    let (proxy, wait) = (book.proxy, book.settings.drift_for);
    let half = Seconds(wait.0.div_ceil(2));
    let still = format!("{CONFIG} == {CONFIG} offset {half} and changes({CONFIG}[{half}]) == 0");
    let confirmed = format!(
        "{ODD} and on ({}) ({still}) or {ODD} and on ({}) {}",
        siblings(book),
        proxy.and(&[TYPE]),
        record_of(&alert.notice)
    );
    let series = format!(
        "group by ({}) (({confirmed}) and {ODD_SINCE} <= time() - {})",
        proxy.keeping(&[TYPE]),
        wait.0
    );
    Condition { wait: Seconds(0), ..Condition::new(book, &alert.notice, series) }.add(book);
}

/// The labels that the series of one comparison share.
fn siblings(book: &RuleBook<'_>) -> String {
    book.proxy.in_cluster(&[&book.proxy.namespace, REPLICAS, TYPE])
}

/// Leaves out fingerprints that are frozen, and those that a hot restart has added together.
fn trusted_fingerprints(book: &RuleBook<'_>) -> String {
    let proxy = book.proxy;
    let known = book.latest(&Selection::of(&CHECK_KNOWN).with(Label::Check, CHECK.id.known_as));
    let fingerprints = format!("{} > 0", book.latest_of(CONFIG_FINGERPRINT.name));
    format!(
        "max by ({}, {}) ({}) unless on ({proxy}) ({GONE} or {} or {known} == 0 or {} > 1)",
        proxy.keeping(&[TYPE]),
        TEMPLATE_LABELS.join(", "),
        unpack(&fingerprints, &[TYPE]),
        record_of(&heartbeat::NOTICE),
        book.processes()
    )
}

fn with_replicas(book: &RuleBook<'_>, fingerprints: &str) -> String {
    let proxy = book.proxy;
    let releases = [Label::IstioVersion.name(), Label::EnvoyVersion.name(), Label::Version.name()];
    let series = with_info(book, fingerprints, &PROXY_INFO, &releases[..2]);
    let series = with_info(book, &series, &BUILD_INFO, &releases[2..]);
    let named = extract(
        &extract(&series, REPLICAS, &proxy.pod, "(.*)"),
        REPLICAS,
        &proxy.pod,
        REPLICA_NAME,
    );
    let shared = [&[REPLICAS], releases.as_slice(), &TEMPLATE_LABELS].concat().join(r#"", ""#);
    format!(
        r#"max by ({}) (label_join({named}, "{REPLICAS}", "/", "{shared}"))"#,
        proxy.keeping(&[REPLICAS, TYPE])
    )
}

/// Copies labels from an `*_info` series. Some scrapes drop those, and the series then stays as it is.
fn with_info(book: &RuleBook<'_>, series: &str, info: &Metric, labels: &[&str]) -> String {
    let proxy = book.proxy;
    let named = proxy.each(labels, &format!("{} > 0", book.latest_of(info.name)));
    let any = format!("group by ({proxy}) ({})", book.latest_of(CONFIG_FINGERPRINT.name));
    format!(
        "(({series}) * on ({proxy}) group_left ({}) (topk by ({proxy}) (1, {named}) ^ 0 or on ({proxy}) {any}))",
        labels.join(", ")
    )
}

/// The replicas that are not in the one largest group with equal fingerprints.
fn outside_majority(book: &RuleBook<'_>) -> String {
    let (siblings, each) = (siblings(book), book.proxy.keeping(&[REPLICAS, TYPE]));
    let labelled = format!(r#"count_values by ({each}) ("fingerprint", {CONFIG})"#);
    let sizes = format!("count by ({siblings}, fingerprint) ({labelled})");
    // The largest group has no equal if it is more than half of the two largest together.
    let majority = format!(
        "2 * topk by ({siblings}) (1, {sizes}) \
         > on ({siblings}) group_left () sum by ({siblings}) (topk by ({siblings}) (2, {sizes}))"
    );
    format!("group by ({each}) ({labelled} unless on ({siblings}, fingerprint) ({majority}))")
}
