//! A proxy that should run xdscope, and does not.

use xdscope_console::scope::Scope;
use xdscope_core::metrics::catalog::{BUILD_INFO, LAST_POLL};

use super::book::RuleBook;
use super::condition::Condition;
use super::problem::Rank;
use crate::alerts::{Fleet, Notice, Runbook, Subject};
use crate::targets;

pub static NOTICE: Notice = Notice {
    name: "Absent",
    subject: Subject::Proxy,
    summary: "should be running xdscope, and reports none of its metrics",
    fleet_summary: "should be running xdscope, and report none of its metrics",
    fleet: Fleet::Warns,
    runbook: Runbook {
        meaning: "A proxy in [the scope](prometheus.md#where-xdscope-is-expected) is scraped and \
            shows no xdscope metric. Its traffic is unaffected, and nothing watches it.",
        commands: &[
            "kubectl logs NAME -n NS -c istio-proxy | grep -i wasm",
            "istioctl proxy-config listeners NAME.NS -o json | grep -c xdscope # 0 if no install reaches it",
            "kubectl get envoyfilters,wasmplugins -A -l app.kubernetes.io/name=xdscope",
        ],
        fixes: &[
            "The download failed: see `XdscopeModuleDownloadFailed`.",
            "The proxy is older than Istio 1.30 and has not opted in: add the annotation that \
             `xdscope manifest` prints, and restart it.",
            "The scrape drops `xdscope_` series: see [scraping](prometheus.md#scraping).",
            "The rules' scope is wider than the install's: generate them again.",
        ],
    },
    fleet_advice: "The install is missing or its module cannot be fetched.",
};

/// The proxies in the scope that are being scraped, with xdscope or without.
const EXPECTED: &str = "xdscope:expected";

pub fn add(book: &mut RuleBook<'_>, scope: Option<&Scope>) {
    let (proxy, grace) = (book.proxy, book.settings.stale_after);
    let witnesses = targets::live_witnesses(scope, proxy);
    book.record(EXPECTED, &format!("group by ({}) ({witnesses})", proxy.keeping(&[])));

    // A new pod is given time to load the module, or a busy fleet would always have some without.
    let settled = format!(
        "{} and ({EXPECTED} offset {grace} or last_over_time({EXPECTED}[{grace}] offset {grace}))",
        book.latest_of(EXPECTED)
    );
    let (loaded, heartbeat) = (BUILD_INFO.name, LAST_POLL.name);
    let reporting = format!("({} or {})", book.latest_of(loaded), book.latest_of(heartbeat));
    // xdscope's series may come by a scrape of their own, which does not name the cluster.
    let unplaced = book.latest_of(&format!(r#"{heartbeat}{{{}=""}}"#, proxy.cluster));
    let mut series = format!(
        "{settled} unless on ({proxy}) {reporting} unless on ({}, {}) {unplaced}",
        proxy.namespace, proxy.pod
    );
    if scope.is_none() {
        let namespace = proxy.in_cluster(&[&proxy.namespace]);
        series += &format!(" and on ({namespace}) (max_over_time({loaded}[1h]) or {heartbeat})");
    }
    Condition { rank: Rank::Unseen, ..Condition::new(book, &NOTICE, series) }.add(book);
}
