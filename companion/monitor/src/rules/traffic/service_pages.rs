//! One page for each service whose traffic Envoy keeps failing.
//!
//! The service is timed once, whatever the reason and the cause. The three alerts then divide the
//! overdue services between them, so finding or losing a cause never interrupts the page.

use xdscope_core::traffic::failure::Reason;

use super::counts::REASON;
use super::service_failures::{FAILING, FAILING_SINCE, INBOUND, UNNAMED, VIRTUAL_SERVICE, overdue};
use crate::alerts::routing::{ENDPOINTS_LOST, ROUTE_MISSING_CLUSTER};
use crate::alerts::{Page, Runbook};
use crate::promql::{SERVICE, Seconds, WORKLOAD, extract};
use crate::rules::book::{Advice, Entry, RuleBook, Severity, firing};
use crate::rules::condition::record_of;
use crate::rules::problem::{Problem, Rank};

const UNEXPLAINED: &str = "ServiceFailingTraffic";
const IN_NAMESPACE: &str = "NamespaceFailingTraffic";

static RUNBOOK: Runbook = Runbook {
    meaning: "Envoy itself keeps failing requests or connections to this service, and no check has \
        found why. The application's own errors, denials and clients' mistakes are not counted. \
        `reason` is the most frequent one, and `xdscope:service_failures:enough` lists the proxies. \
        [The thresholds](prometheus.md#failing-traffic) say what is enough, and what a `service` \
        such as `inbound:web.shop` means. The page ends up to `failure_window` after the failures.",
    commands: &[
        "xdscope diagnose pod/NAME -n NS",
        "kubectl logs NAME -n NS -c istio-proxy | grep 'xdscope: failure'",
        "xdscope trace pod/NAME -n NS http://HOST:PORT/PATH",
        "istioctl proxy-config endpoints NAME.NS --cluster 'CLUSTER'",
    ],
    fixes: &[
        "`connect_failed`: nothing listens on the endpoint's port, or a NetworkPolicy is in the way.",
        "`tls`, `reset`: the two sides disagree about TLS. Compare the DestinationRule with the \
         PeerAuthentication, and look for an alert on certificates or roots. A server that crashes \
         also gives `reset`.",
        "`timeout`: the service is slower than the route's timeout.",
        "`overflow`: raise the DestinationRule's `connectionPool`, or scale up the service.",
        "`no_healthy_upstream`: the service has no ready pod, or the subset's labels match none.",
        "`no_cluster`: a route names a subset or host that this proxy does not have.",
        "[The metrics page](metrics.md) explains the other reasons.",
    ],
};

pub static LOST_ENDPOINTS: Page = Page {
    name: "LostEndpointsFailingTraffic",
    summary: "Traffic to <service> fails, as it has no healthy endpoint left",
    advice: "The same page, where the cause is known to be [lost endpoints](#xdscopeendpointslost). \
        Restore the service, or route away from it.",
};

pub static MISSING_CLUSTER: Page = Page {
    name: "MissingClusterFailingTraffic",
    summary: "Traffic fails on routes to a cluster of <service> that does not exist",
    advice: "The same page, where the cause is known to be \
        [a route to an absent cluster](#xdscoperoutemissingcluster). Revert that VirtualService, or \
        restore the subset.",
};

/// Each failing service, with its main reason.
const MAIN_REASON: &str = "xdscope:service_failing";
/// Those that page, with the service's own namespace.
const PAGING: &str = "xdscope:service_failing:paging";
/// Clients choose where these lead, so their failures are not those of one service.
const PASSTHROUGH: &str = "(Inbound)?PassthroughCluster.*";

pub fn add(book: &mut RuleBook<'_>) {
    record(book);
    let first_entry = book.entries.len();
    let (proxy, window) = (book.proxy, book.settings.failure_window);
    let service = proxy.in_cluster(&[SERVICE]);
    for (page, reason, cause) in [
        (&LOST_ENDPOINTS, Reason::NoHealthyUpstream, &ENDPOINTS_LOST),
        (&MISSING_CLUSTER, Reason::NoCluster, &ROUTE_MISSING_CLUSTER),
    ] {
        // A restarted caller never saw the endpoints, so the page keeps the name that it has.
        let known = format!(
            "last_over_time({}[{window}]) or {}",
            record_of(&cause.notice),
            firing(page.name)
        );
        let series =
            format!(r#"{PAGING}{{{REASON}="{}"}} and on ({service}) ({known})"#, reason.name());
        book.alert(Entry::of_page(page, SERVICE), &series, Seconds(0));
    }
    let explained = format!("{} or {}", firing(LOST_ENDPOINTS.name), firing(MISSING_CLUSTER.name));
    let entry = Entry {
        name: UNEXPLAINED.to_owned(),
        severity: Severity::Critical,
        one_for_each: SERVICE.to_owned(),
        summary: "Envoy keeps failing traffic to <service>, mostly with <reason>".to_owned(),
        advice: Advice::Section(&RUNBOOK),
    };
    book.alert(entry, &format!("{PAGING} unless on ({service}) ({explained})"), Seconds(0));
    // This rule must run after the other two, but its entry heads their section of the runbook.
    book.entries[first_entry..].rotate_right(1);
    warn_callers(book);
    add_to_rollup(book);
}

/// A known cause has a line of its own there, so the failures go by one name.
fn add_to_rollup(book: &mut RuleBook<'_>) {
    for (name, rank, matches) in
        [(UNEXPLAINED, Rank::Outage, "!~"), (IN_NAMESPACE, Rank::Warning, "=~")]
    {
        let series = format!(r#"{FAILING}{{{SERVICE}{matches}"{PASSTHROUGH}"}}"#);
        let (resource, next) = (vec![SERVICE, REASON], RUNBOOK.commands[0]);
        book.problems.push(Problem { name, rank, series, resource, next });
    }
}

fn record(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let service = proxy.in_cluster(&[SERVICE]);
    // A new reason is a new alert to Alertmanager, so it must be twice as frequent to take over.
    let counts = format!("sum by ({service}, {REASON}) ({FAILING})");
    let favouring_last = format!("2 * ({counts} and {MAIN_REASON}) or {counts}");
    book.record(MAIN_REASON, &format!("{counts} and topk by ({service}) (1, {favouring_last})"));
    let failing = format!("group by ({service}) ({MAIN_REASON})");
    book.record(FAILING_SINCE, &format!("{FAILING_SINCE} and {failing} or {failing} * time()"));

    // Both ends see some failures. If the callers page for a workload's service, it does not.
    let overdue = overdue(book);
    // The name is made in two steps, because hosts in several domains can share it.
    let hosts = format!(r#"{FAILING_SINCE}{{{SERVICE}=~".+[.]svc[.].+"}} and {overdue}"#);
    let workloads = extract(&hosts, WORKLOAD, SERVICE, "(.+)[.]svc[.].+");
    let seen_by_callers = format!(
        r#"label_replace(group by ({}) ({workloads}), "{SERVICE}", "{INBOUND}$1", "{WORKLOAD}", "(.+)")"#,
        proxy.in_cluster(&[WORKLOAD])
    );
    let paging = format!(
        r#"{MAIN_REASON}{{{SERVICE}!~"{PASSTHROUGH}"}} and on ({service}) {overdue} unless on ({service}) {seen_by_callers}"#
    );
    let paging = extract(&paging, &proxy.namespace, SERVICE, ".+[.]([^.]+)[.]svc[.].+");
    let after_workload = format!("(?:{INBOUND}|{UNNAMED}|{VIRTUAL_SERVICE}).*[.]([^.]+)");
    book.record(PAGING, &extract(&paging, &proxy.namespace, SERVICE, &after_workload));
}

fn warn_callers(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let callers = proxy.in_namespace(&[SERVICE]);
    let series = format!(
        "sum by ({callers}) ({FAILING}) and on ({}) {} unless on ({callers}) {PAGING}",
        proxy.in_cluster(&[SERVICE]),
        overdue(book)
    );
    let entry = Entry {
        name: IN_NAMESPACE.to_owned(),
        severity: Severity::Warning,
        one_for_each: format!("namespace, {SERVICE}"),
        summary: format!("Envoy keeps failing traffic from namespace <{}> to <service>", proxy.namespace),
        advice: Advice::Paragraph(
            "Proxies in this namespace call a failing service whose page does not carry their \
             labels. For a passthrough cluster there is only this warning, because the client chose \
             the address: the proxy's [failure samples](metrics.md#failure-samples) have it."
                .to_owned(),
        ),
    };
    book.alert(entry, &series, Seconds(0));
}
