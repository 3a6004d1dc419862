//! One page for a gateway or workload that has lost its routes.
//!
//! A scanner's requests find no route either, so these failures page only together with a sign
//! that the proxy's routes have changed for the worse.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SUCCESSES_COUNTED;
use xdscope_core::traffic::failure::{Class, Reason};

use super::counts::{FAILURES_BY_REASON, PROXY_SUCCESSES, REASON};
use crate::alerts::routing::{ROUTE_CONFIG_MISSING, ROUTES_SHRUNK};
use crate::alerts::{Page, Runbook};
use crate::promql::{Seconds, WORKLOAD};
use crate::rules::book::{Advice, Entry, RuleBook, Severity, firing};
use crate::rules::condition::record_of;
use crate::rules::problem::{Problem, Rank};
use crate::rules::signals::ROUTING_SIZE;

const LOST: &str = "LostRoutesFailingTraffic";

static RUNBOOK: Runbook = Runbook {
    meaning: "Requests find no route on this workload. Either a listener \
        [has no route table](#xdscoperouteconfigmissing), or routes were removed within \
        `shrink_window` and most requests have failed since. When `fleet_proxies` workloads or more \
        are affected, one page with no `workload` stands for them all.",
    commands: &[
        "xdscope diagnose pod/NAME -n NS",
        "xdscope trace pod/NAME -n NS http://HOST:PORT/PATH",
        "istioctl proxy-config routes NAME.NS",
    ],
    fixes: &[
        "Correct the VirtualService or EnvoyFilter for which Envoy refuses the route table.",
        "Restore a Gateway or VirtualService that was deleted, or the hosts of a Sidecar.",
    ],
};

static SHRUNK: Page = Page {
    name: "ShrunkRoutesFailingTraffic",
    summary: "Requests find no route on proxies that have lost much of their route tables",
    advice: "The same page, where [the route tables have shrunk](#xdscoperoutesshrunk). Revert the \
        change that removed the routes.",
};

/// Traffic that found no route, and traffic that succeeded, by proxy and workload.
const UNROUTED: &str = "xdscope:unrouted";
const ROUTED: &str = "xdscope:routed";
/// The workloads that have lost their routes, since when, and the pages for them.
const FAILING: &str = "xdscope:routes_failing";
const FAILING_SINCE: &str = "xdscope:routes_failing:since";
const PAGING: &str = "xdscope:routes_failing:paging";

pub fn add(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let by_proxy =
        |series: &str| proxy.with_workload(&format!("sum by ({}) ({series})", proxy.keeping(&[])));
    let reasons: Vec<&str> = Reason::of_class(Class::Unrouted).map(Reason::name).collect();
    let unrouted = format!(r#"{FAILURES_BY_REASON}{{{REASON}=~"{}"}}"#, reasons.join("|"));
    book.record(UNROUTED, &by_proxy(&unrouted));
    book.record(ROUTED, &by_proxy(&format!("{PROXY_SUCCESSES} and on ({proxy}) {UNROUTED}")));
    book.record(FAILING, &failing(book));
    book.record(FAILING_SINCE, &format!("{FAILING_SINCE} and {FAILING} or {FAILING} * 0 + time()"));

    let cluster = proxy.in_cluster(&[]);
    let many =
        format!("count by ({cluster}) ({}) >= {}", overdue(book), book.settings.fleet_proxies);
    book.record(PAGING, &format!("{many} or on ({cluster}) {}", overdue(book)));
    alert(book);
    book.problems.push(Problem {
        name: LOST,
        rank: Rank::Outage,
        series: format!("{UNROUTED} and on ({}) {FAILING}", proxy.in_namespace(&[WORKLOAD])),
        resource: vec![WORKLOAD],
        next: RUNBOOK.commands[0],
    });
}

fn overdue(book: &RuleBook<'_>) -> String {
    format!("({FAILING} and {FAILING_SINCE} <= time() - {})", book.settings.r#for.0)
}

/// The workloads that had this finding within the failure window, so that it outlasts a restart.
fn found_on(book: &RuleBook<'_>, record: &str) -> String {
    let findings = format!("last_over_time({record}[{}])", book.settings.failure_window);
    book.proxy.with_workload(&findings)
}

fn failing(book: &RuleBook<'_>) -> String {
    let (proxy, settings) = (book.proxy, book.settings);
    let workload = proxy.in_namespace(&[WORKLOAD]);
    let counted = book.latest_of(SUCCESSES_COUNTED.name);
    let reaching =
        |share: f64| format!("{UNROUTED} unless {UNROUTED} < {share} * ({UNROUTED} + {ROUTED})");

    let slow = format!(
        "sum by ({workload}) ({UNROUTED}) < {} * {}",
        settings.failure_rate, settings.failure_window.0
    );
    let findings = [&ROUTES_SHRUNK, &ROUTE_CONFIG_MISSING]
        .map(|alert| found_on(book, &record_of(&alert.notice)));
    let with_finding = format!(
        "{} unless ({UNROUTED} and on ({proxy}) {counted} == 0 and on ({workload}) {slow}) and on ({workload}) ({})",
        reaching(settings.failed_share),
        findings.join(" or ")
    );

    // A small table has no finding, and removing a route is routine. So most traffic must fail,
    // and what used to succeed must have stopped, which a scanner does not bring about.
    let (window, routes) =
        (settings.shrink_window, format!(r#"{ROUTING_SIZE}{{{}="route"}}"#, Label::Type));
    let after_removal = format!(
        "{} and on ({proxy}) {routes} < max_over_time({routes}[{window}]) \
         unless {ROUTED} > max_over_time({ROUTED}[{window}]) / 2",
        reaching(0.5)
    );
    // A new pod never had the routes, and an old one forgets them. The page goes on regardless
    // for as long as nothing succeeds.
    let still_dead =
        format!("{UNROUTED} and on ({workload}) {} unless {ROUTED} > 0", overdue(book));
    format!(
        "sum by ({workload}) ({with_finding} or ({after_removal} or {still_dead}) and on ({proxy}) ({counted} > 0 or {ROUTED})) >= {}",
        settings.failed_requests
    )
}

fn alert(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    let (workload, cluster) = (proxy.in_namespace(&[WORKLOAD]), proxy.in_cluster(&[]));
    let first_entry = book.entries.len();
    let shrunk = found_on(book, &record_of(&ROUTES_SHRUNK.notice));
    let series = format!(
        r#"{PAGING} and on ({workload}) ({shrunk} or {}) or {PAGING}{{{WORKLOAD}=""}} and on ({cluster}) {shrunk}"#,
        firing(SHRUNK.name)
    );
    book.alert(Entry::of_page(&SHRUNK, WORKLOAD), &series, Seconds(0));

    let namespace = &proxy.namespace;
    let page = Entry {
        name: LOST.to_owned(),
        severity: Severity::Critical,
        one_for_each: WORKLOAD.to_owned(),
        summary: format!(
            "Requests find no route on {{{{ if $labels.{WORKLOAD} }}}}<{namespace}>/<{WORKLOAD}>, which has \
             lost its{{{{ else }}}}{{{{ $value }}}} workloads, which have lost their{{{{ end }}}} routes"
        ),
        advice: Advice::Section(&RUNBOOK),
    };
    let series = format!("{PAGING} unless on ({workload}) {}", firing(SHRUNK.name));
    book.alert(page, &series, Seconds(0));
    // This rule must run after the other, but its entry heads their section of the runbook.
    book.entries[first_entry..].rotate_right(1);

    let warning = Entry {
        name: "NamespaceLostRoutes".to_owned(),
        severity: Severity::Warning,
        one_for_each: "namespace".to_owned(),
        summary: format!(
            "{{{{ $value }}}} workloads have lost their routes, in namespace <{namespace}>"
        ),
        advice: Advice::Paragraph(format!(
            "One page stands for many workloads, and some of them are in this namespace. \
             Workloads: `{FAILING}`."
        )),
    };
    let series =
        format!("count by ({}) ({} unless {PAGING})", proxy.in_namespace(&[]), overdue(book));
    book.alert(warning, &series, Seconds(0));
}
