//! How many requests and connections failed and succeeded in the failure window.

use xdscope_core::metrics::catalog::{CONNECTIONS, FAILURES, REQUESTS};
use xdscope_core::metrics::{Label, Metric, OVERFLOW};
use xdscope_core::traffic::failure::{Class, Reason};
use xdscope_core::traffic::outcome::Outcome;

use crate::promql::{Seconds, Selection, exported, extract, holders, unpack_into, with_label};
use crate::rules::book::RuleBook;

/// Traffic that had nowhere to go, by proxy, outcome, cluster and VirtualService.
pub const FAILED_TRAFFIC: &str = "xdscope:failed_traffic";
/// All failures, by proxy, cluster and reason.
pub const FAILURES_BY_REASON: &str = "xdscope:failures";
/// The same for the later half of the window.
pub const RECENT_FAILURES: &str = "xdscope:failures:recent";
/// Successes over all the proxies of a job, by the labels that they were scraped with. Unpacking
/// the cluster's name from every proxy's series would cost too much. So it is unpacked only from
/// these sums, and the other rules find a series' name by joining it with them.
const JOB_SUCCESSES: &str = "xdscope:successes:job";
/// The label that holds the unpacked cluster name, beside the scraped labels that a join needs.
const UNPACKED: &str = "unpacked_name";
/// Successes by proxy and cluster, recorded only for the proxies whose failures could page. The
/// clusters that fail on no proxy are added up into one series, which has no cluster's name.
const ALL_SUCCESSES: &str = "xdscope:successes";
/// Those in a cluster that also has failures, or that a cap has left unnamed.
pub const SUCCESSES: &str = "xdscope:successes:beside_failures";
/// Their sum for each proxy.
pub const PROXY_SUCCESSES: &str = "xdscope:successes:proxy";
/// Successes by cluster over all proxies, recorded only for the clusters that also have failures.
pub const FLEET_SUCCESSES: &str = "xdscope:successes:fleet";

pub const CLUSTER_NAME: &str = Label::ClusterName.name();
pub const REASON: &str = Label::Reason.name();
const OUTCOME: &str = Label::Outcome.name();
const PROTOCOL: &str = Label::Protocol.name();

const NOWHERE_TO_GO: &[Outcome] =
    &[Outcome::NoRoute, Outcome::NoCluster, Outcome::NoHealthyUpstream, Outcome::Blackhole];
const SUCCEEDED: &[Outcome] = &[Outcome::Routed, Outcome::Passthrough, Outcome::DirectResponse];

pub fn half_window(book: &RuleBook<'_>) -> Seconds {
    Seconds(book.settings.failure_window.0.div_ceil(2))
}

pub fn add(book: &mut RuleBook<'_>) {
    add_failures(book);
    add_successes(book);
}

fn add_failures(book: &mut RuleBook<'_>) {
    let (proxy, window, half) = (book.proxy, book.settings.failure_window, half_window(book));
    let labels = [OUTCOME, CLUSTER_NAME, Label::VirtualService.name()];
    let failed =
        |counter| proxy.total(counter, &labels, &book.risen(&select(counter, NOWHERE_TO_GO)));
    book.record(FAILED_TRAFFIC, &requests_and_connections(&proxy.keeping(&labels), failed));

    // A share must compare like with like, and successes are too many to look for each series'
    // first count, which `increase` misses. So that count is used only where traffic had nowhere to
    // go, and nothing can have succeeded.
    let increases = by_reason(book, &|counter| format!("{} > 0", book.increase(counter)));
    let nowhere_to_go = format!(r#"{FAILED_TRAFFIC}{{{CLUSTER_NAME}!="{OVERFLOW}"}}"#);
    let nowhere_to_go =
        format!("sum by ({}) ({nowhere_to_go})", proxy.keeping(&[CLUSTER_NAME, OUTCOME]));
    let either = format!("{increases} or {}", extract(&nowhere_to_go, REASON, OUTCOME, "(.*)"));
    book.record(
        FAILURES_BY_REASON,
        &format!("max by ({}) ({either})", proxy.keeping(&[CLUSTER_NAME, REASON])),
    );

    // Unlike `increase`, a difference needs no second sample inside the shorter window.
    let recent = |counter: &Selection| {
        counter.map(|series| {
            format!("last_over_time({series}[{window}]) - last_over_time({series}[{window}] offset {half}) > 0")
        })
    };
    book.record(RECENT_FAILURES, &by_reason(book, &recent));
}

fn add_successes(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    book.record(JOB_SUCCESSES, &job_successes(book));
    book.record(FLEET_SUCCESSES, &fleet_successes(book));
    book.record(ALL_SUCCESSES, &all_successes(book));
    let beside_failures = format!(
        r#"{ALL_SUCCESSES}{{{CLUSTER_NAME}!=""}} and on ({}) {FAILURES_BY_REASON}"#,
        proxy.and(&[CLUSTER_NAME])
    );
    let unnamed = format!(r#"{ALL_SUCCESSES}{{{CLUSTER_NAME}="{OVERFLOW}"}}"#);
    book.record(SUCCESSES, &format!("{beside_failures} or {unnamed}"));
    book.record(PROXY_SUCCESSES, &format!("sum by ({}) ({ALL_SUCCESSES})", proxy.keeping(&[])));
}

fn job_successes(book: &RuleBook<'_>) -> String {
    let window = book.settings.failure_window;
    let scraped = book.proxy.in_cluster(&["job", &holders(CLUSTER_NAME)]);
    // A series can match the selectors of two forms. Each sum keeps the labels that were matched, so
    // that `or` sees the same series twice and keeps one.
    let selected = format!("{scraped}, {OUTCOME}, {}", exported(OUTCOME));
    let sums = |counter| {
        select(counter, SUCCEEDED)
            .map(|series| format!("sum by ({selected}) (increase({series}[{window}]))"))
    };
    let both = format!("{} or {}", sums(&REQUESTS), as_connections(&sums(&CONNECTIONS)));
    let named = unpack_into(&both, CLUSTER_NAME, UNPACKED);
    format!("sum by ({scraped}, {PROTOCOL}, {UNPACKED}) ({named})")
}

/// The largest job's count is taken, so that proxies that are scraped twice count once.
fn fleet_successes(book: &RuleBook<'_>) -> String {
    let [unpacked, cluster] = [UNPACKED, CLUSTER_NAME].map(|name| book.proxy.in_cluster(&[name]));
    let by_job = format!("sum by (job, {PROTOCOL}, {unpacked}) ({JOB_SUCCESSES})");
    let largest = format!("max by ({PROTOCOL}, {unpacked}) ({by_job})");
    let named = extract(&largest, CLUSTER_NAME, UNPACKED, "(.*)");
    format!("sum by ({cluster}) ({named}) and on ({cluster}) {FAILURES_BY_REASON}")
}

fn all_successes(book: &RuleBook<'_>) -> String {
    let proxy = book.proxy;
    let harmless =
        [Class::Unanswered, Class::Denial, Class::Other].into_iter().flat_map(Reason::of_class);
    let harmless = harmless.map(Reason::name).collect::<Vec<_>>().join("|");
    let could_page = format!(r#"{FAILURES_BY_REASON}{{{REASON}!~"{harmless}"}}"#);

    let scraped = proxy.in_cluster(&[&holders(CLUSTER_NAME)]);
    let worth_naming = format!(
        r#"{JOB_SUCCESSES} and on ({}) {} or {JOB_SUCCESSES}{{{UNPACKED}="{OVERFLOW}"}}"#,
        proxy.in_cluster(&[UNPACKED]),
        extract(FLEET_SUCCESSES, UNPACKED, CLUSTER_NAME, "(.*)")
    );
    // The other clusters get no name, so the join below keeps their successes and adds them up.
    let names = format!(
        "group by ({scraped}, {UNPACKED}) ({worth_naming}) or on ({scraped}) group by ({scraped}) ({JOB_SUCCESSES})"
    );
    let total = |counter| {
        let rises = book.increase(&select(counter, SUCCEEDED));
        let named = format!(
            "({rises} and on ({proxy}) {could_page}) * on ({scraped}) group_left ({UNPACKED}) ({names})"
        );
        let totals = proxy.total_of_unpacked(counter, &[UNPACKED], &named);
        extract(&totals, CLUSTER_NAME, UNPACKED, "(.*)")
    };
    requests_and_connections(&proxy.keeping(&[CLUSTER_NAME]), total)
}

fn by_reason(book: &RuleBook<'_>, count: &dyn Fn(&Selection) -> String) -> String {
    book.proxy.total(&FAILURES, &[CLUSTER_NAME, REASON], &count(&Selection::of(&FAILURES)))
}

fn select(counter: &Metric, outcomes: &[Outcome]) -> Selection {
    let names: Vec<&str> = outcomes.iter().map(|outcome| outcome.name()).collect();
    Selection::of(counter).with(Label::Outcome, &names.join("|"))
}

fn requests_and_connections(labels: &str, total: impl Fn(&'static Metric) -> String) -> String {
    format!("sum by ({labels}) ({} or {})", total(&REQUESTS), as_connections(&total(&CONNECTIONS)))
}

/// `or` keeps only one of two series with the same labels, so the connections get one more.
fn as_connections(series: &str) -> String {
    with_label(series, PROTOCOL, "tcp")
}
