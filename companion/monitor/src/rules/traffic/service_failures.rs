//! Which service each failure belongs to, and whether there are enough of them to page.

use xdscope_core::metrics::catalog::{FAILING_PERMILLE, SUCCESSES_COUNTED};
use xdscope_core::metrics::{Label, OVERFLOW};
use xdscope_core::traffic::failure::{Class, Reason};

use super::counts::{
    CLUSTER_NAME, FAILED_TRAFFIC, FAILURES_BY_REASON, FLEET_SUCCESSES, REASON, RECENT_FAILURES,
    SUCCESSES, half_window,
};
use crate::alerts::routing::{ENDPOINTS_LOST, ROUTE_MISSING_CLUSTER};
use crate::promql::{SERVICE, WORKLOAD, with_label, with_service};
use crate::rules::book::RuleBook;
use crate::rules::condition::record_of;

/// Failures for want of a cluster, by proxy and VirtualService.
const WITHOUT_CLUSTER: &str = "xdscope:failures:no_cluster";
/// Failures that can page, by proxy, cluster, service and reason.
const SERVICE_FAILURES: &str = "xdscope:service_failures";
/// Those whose share of the cluster's traffic can be told.
const WITH_SHARE: &str = "xdscope:service_failures:with_share";
/// Those that are enough to page.
pub const FAILING: &str = "xdscope:service_failures:enough";
/// When each service began to have enough.
pub const FAILING_SINCE: &str = "xdscope:service_failing:since";

/// What `service` starts with when the failure has no host to be named after.
pub const INBOUND: &str = "inbound:";
pub const UNNAMED: &str = "unnamed:";
pub const VIRTUAL_SERVICE: &str = "virtualservice:";

/// Istio's names for the clusters that lead to the proxy's own application.
const INBOUND_CLUSTERS: &str = "inbound[|].*[|]|in[.][0-9]+";

/// The services that have had enough failures for the time that `for` asks.
pub fn overdue(book: &RuleBook<'_>) -> String {
    format!("{FAILING_SINCE} <= time() - {}", book.settings.r#for.0)
}

pub fn add(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let by_route = proxy.keeping(&[Label::VirtualService.name()]);
    let (outcome, no_cluster) = (Label::Outcome, Reason::NoCluster.name());
    book.record(
        WITHOUT_CLUSTER,
        &format!(
            r#"sum by ({by_route}) ({FAILED_TRAFFIC}{{{outcome}="{no_cluster}"}} or on ({proxy}) {FAILURES_BY_REASON}{{{REASON}="{no_cluster}"}})"#
        ),
    );
    let each = proxy.keeping(&[CLUSTER_NAME, SERVICE, REASON]);
    let named = format!("{} or {}", of_clusters(book), of_missing_clusters(book));
    book.record(SERVICE_FAILURES, &format!("sum by ({each}) ({named})"));
    book.record(WITH_SHARE, &with_share(book));
    book.record(
        FAILING,
        &format!("{} or {} or {}", by_share(book), by_watchers_share(book), by_rate(book)),
    );
}

/// Names the service of each failure that happened in a cluster.
fn of_clusters(book: &RuleBook<'_>) -> String {
    let reasons = Reason::of_class(Class::Outage).filter(|reason| *reason != Reason::NoCluster);
    let reasons: Vec<&str> = reasons.map(Reason::name).collect();
    let of = |clusters: &str| {
        format!(
            r#"{FAILURES_BY_REASON}{{{REASON}=~"{}", {CLUSTER_NAME}{clusters}}}"#,
            reasons.join("|")
        )
    };
    [
        with_service(&of(&format!(r#"!~"|{OVERFLOW}|{INBOUND_CLUSTERS}""#))),
        after_workload(book, INBOUND, &of(&format!(r#"=~"{INBOUND_CLUSTERS}""#))),
        after_workload(book, UNNAMED, &of(&format!(r#"=~"|{OVERFLOW}""#))),
    ]
    .join(" or ")
}

/// Envoy does not say which absent cluster a request was for, only by which VirtualService it came.
/// The watcher's finding supplies the cluster, unless a cap has taken the name that joins the two.
fn of_missing_clusters(book: &RuleBook<'_>) -> String {
    let (proxy, route) = (book.proxy, Label::VirtualService.name());
    let findings = format!(
        r#"group by ({}) (last_over_time({}{{{route}!="{OVERFLOW}"}}[{}]))"#,
        proxy.keeping(&[route, CLUSTER_NAME, SERVICE]),
        record_of(&ROUTE_MISSING_CLUSTER.notice),
        book.settings.failure_window
    );
    let joined = proxy.keeping(&[route]);
    let explained = format!("{findings} * on ({joined}) group_left () {WITHOUT_CLUSTER}");
    let rest = format!("{WITHOUT_CLUSTER} unless on ({joined}) {findings}");
    let rest = format!(
        r#"label_replace({}, "{SERVICE}", "{VIRTUAL_SERVICE}$1", "{route}", "(.+[.].+)")"#,
        after_workload(book, UNNAMED, &rest)
    );
    with_label(&format!("{explained} or {rest}"), REASON, Reason::NoCluster.name())
}

/// Sets `service` to the prefix, the proxy's own workload and its namespace.
fn after_workload(book: &RuleBook<'_>, prefix: &str, series: &str) -> String {
    let (series, namespace) = (book.proxy.with_workload(series), &book.proxy.namespace);
    let name = format!(r#"label_join({series}, "{SERVICE}", ".", "{WORKLOAD}", "{namespace}")"#);
    format!(r#"label_replace({name}, "{SERVICE}", "{prefix}$1", "{SERVICE}", "(.*)")"#)
}

/// A share needs the cluster's name and its successes. Those are not counted under
/// `--traffic failures`, and a cap may have taken their name.
fn with_share(book: &RuleBook<'_>) -> String {
    let (proxy, cluster) = (book.proxy, book.proxy.and(&[CLUSTER_NAME]));
    let named = format!(r#"{SERVICE_FAILURES}{{{CLUSTER_NAME}!~"|{OVERFLOW}"}}"#);
    let counted = book.latest_of(SUCCESSES_COUNTED.name);
    let comparable = format!(
        r#"{named} and on ({proxy}) {counted} unless on ({proxy}) {SUCCESSES}{{{CLUSTER_NAME}="{OVERFLOW}"}} > 0 or {named} and on ({cluster}) {SUCCESSES} > 0"#
    );
    // A cluster that is known to be absent or empty fails all its traffic, whatever was counted.
    let lost = record_of(&ENDPOINTS_LOST.notice);
    let missing = record_of(&ROUTE_MISSING_CLUSTER.notice);
    let dead = format!("{named} and on ({cluster}) ({lost} or {missing})");
    format!("({comparable} or {dead}) unless on ({proxy}) {counted} == 0")
}

/// One proxy is enough. So are all together, when each of them sends too little to tell.
fn by_share(book: &RuleBook<'_>) -> String {
    let (count, share) = (book.settings.failed_requests, book.settings.failed_share);
    let enough = |labels: String, successes: &str| {
        let [failed, succeeded] =
            [WITH_SHARE, successes].map(|of| format!("sum by ({labels}) ({of})"));
        let too_few = format!("{failed} < {share} * ({failed} + {succeeded})");
        format!("{WITH_SHARE} and on ({labels}) ({failed} >= {count} unless {too_few})")
    };
    let on_one = enough(book.proxy.and(&[CLUSTER_NAME]), SUCCESSES);
    format!("{on_one} or {}", enough(book.proxy.in_cluster(&[CLUSTER_NAME]), FLEET_SUCCESSES))
}

/// Where a cap has taken the names that a share needs, the watcher has worked the share out.
fn by_watchers_share(book: &RuleBook<'_>) -> String {
    let (settings, cluster) = (book.settings, book.proxy.and(&[CLUSTER_NAME]));
    let enough = format!("sum by ({cluster}) ({SERVICE_FAILURES}) >= {}", settings.failed_requests);
    let share = book.gauge(&FAILING_PERMILLE, &format!(">= 1000 * {}", settings.failed_share));
    format!(
        "({SERVICE_FAILURES} unless {WITH_SHARE}) and on ({cluster}) ({enough}) and on ({cluster}) {share}"
    )
}

/// Without a share, the rate must be reached in both halves of the window, so that one burst does
/// not page. A page that is firing needs only the average, which outlasts a restart of the caller.
fn by_rate(book: &RuleBook<'_>) -> String {
    let (proxy, settings, half) = (book.proxy, book.settings, half_window(book));
    let service = proxy.in_cluster(&[SERVICE]);
    let reaches = |failures: &str, seconds: u64| {
        format!("sum by ({service}) ({failures}) >= {} * {seconds}", settings.failure_rate)
    };
    let without_share = format!("({SERVICE_FAILURES} unless {WITH_SHARE})");
    let recent = format!(
        r#"0 * {without_share} + on ({}) group_left () {RECENT_FAILURES} or 0 * {without_share} + on ({}) group_left () sum by ({1}) ({RECENT_FAILURES}{{{REASON}="{}"}})"#,
        proxy.keeping(&[CLUSTER_NAME, REASON]),
        proxy.keeping(&[REASON]),
        Reason::NoCluster.name()
    );
    format!(
        "{without_share} and on ({service}) ({} and {} or {} and {})",
        reaches(&recent, half.0),
        reaches(&format!("{SERVICE_FAILURES} offset {half}"), half.0),
        reaches(&without_share, settings.failure_window.0),
        overdue(book)
    )
}
