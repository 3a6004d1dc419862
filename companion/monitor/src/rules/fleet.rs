//! Which proxies there are, and what counts as a fleet of them: many in one cluster, or all the
//! replicas of one gateway.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{LAST_POLL, LISTENERS, PROXY_INFO};

use super::book::RuleBook;
use crate::promql::{Selection, WORKLOAD};

/// Pods that Prometheus has just stopped scraping. Unlike a pod that missed a scrape, they have no
/// `up` series, and their last values must not go on counting.
pub const GONE: &str = "xdscope:gone";
/// Proxies that were scraped within `stale_after`, but not the last time.
pub const UNSCRAPED: &str = "xdscope:unscraped";
/// The proxies that are gateways, each with the `workload` that it is a replica of.
const GATEWAYS: &str = "xdscope:gateways";

pub fn add(book: &mut RuleBook<'_>) {
    let (proxy, gap) = (book.proxy, book.settings.stale_after);
    let up = format!(r#"up{{{}!=""}}"#, proxy.pod);
    book.record(
        GONE,
        &format!("group by ({proxy}) (last_over_time({up}[{gap}]) unless on ({proxy}) {up})"),
    );

    let heartbeat = LAST_POLL.name;
    let unscraped = format!("last_over_time({heartbeat}[{gap}]) unless on ({proxy}) {heartbeat}");
    book.record(UNSCRAPED, &format!("group by ({proxy}) ({unscraped})"));

    // Either series is enough, because some scrapes drop every `*_info` series.
    let named = Selection::of(&PROXY_INFO).with(Label::NodeType, "router|ingress|egress|waypoint");
    let listening = Selection::of(&LISTENERS).with(Label::Kind, "gateway");
    let (named, listening) = (book.latest(&named), book.latest(&listening));
    let gateways =
        format!("group by ({proxy}) ({named} > 0 or {listening} > 0) unless on ({proxy}) {GONE}");
    book.record(GATEWAYS, &proxy.with_workload(&gateways));
}

impl RuleBook<'_> {
    /// The values of `subject` that `fleet_proxies` or more of these proxies share in one cluster.
    pub fn many(&self, subject: &[&str], proxies: &str) -> String {
        let (cluster, each) = (self.proxy.in_cluster(subject), self.proxy.and(subject));
        let enough = self.settings.fleet_proxies;
        format!("count by ({cluster}) (group by ({each}) ({proxies})) >= {enough}")
    }

    /// Counts those of the proxies that are part of a fleet, for each namespace and value of
    /// `subject`. A gateway is counted on its own, under its `workload`.
    pub fn fleets(&self, subject: &[&str], proxies: &str) -> String {
        let proxy = self.proxy;
        let with_workload = [subject, &[WORKLOAD]].concat();
        let replicas = format!("{proxies} * on ({proxy}) group_left ({WORKLOAD}) {GATEWAYS}");
        let in_many = format!(
            "({replicas} or on ({proxy}) {proxies}) and on ({}) {}",
            proxy.in_cluster(subject),
            self.many(subject, proxies)
        );

        let gateway = proxy.in_cluster(&[&proxy.namespace, WORKLOAD]);
        let its_fault = [&[gateway.as_str()], subject].concat().join(", ");
        let whole = format!(
            "count by ({its_fault}) (group by ({}) ({replicas})) \
             >= on ({gateway}) group_left () count by ({gateway}) ({GATEWAYS})",
            proxy.and(&with_workload)
        );
        format!(
            "count by ({}) (group by ({}) ({in_many} or {replicas} and on ({its_fault}) {whole}))",
            proxy.in_namespace(&with_workload),
            proxy.keeping(&with_workload)
        )
    }
}
