//! `xdscope status`: which proxies are sick, and of what. It reads the roll-up that the rules record.

mod hidden_rejections;
mod loaded_rules;
mod render;
mod report;
mod services;
mod waypoints;

use anyhow::{Result, ensure};

pub use self::hidden_rejections::IstiodPlace;
pub use self::render::{json, text};
pub use self::report::Report;
use self::report::Row;
use crate::api::Prometheus;
use crate::promql::{ProxyLabels, equals};
use crate::rules::rollup::{PROBLEM, RANK, RESOURCE, SERIES};

/// Which proxies to ask about. The default is all of them.
#[derive(Default)]
pub struct Filter<'a> {
    pub namespace: Option<&'a str>,
    pub cluster: Option<&'a str>,
}

/// istiod is asked only about proxies of which Prometheus cannot tell.
pub fn ask(
    prometheus: &Prometheus,
    labels: &ProxyLabels,
    filter: &Filter<'_>,
    istiod: Option<IstiodPlace<'_>>,
) -> Result<Report> {
    let now = prometheus.now()?;
    loaded_rules::ensure_working(prometheus, now)?;

    let wanted = [(&labels.namespace, filter.namespace), (&labels.cluster, filter.cluster)];
    let matchers = wanted.iter().filter_map(|(label, value)| Some(equals(label, (*value)?)));
    let matchers = matchers.collect::<Vec<_>>().join(", ");
    let each = labels.and(&[PROBLEM, RESOURCE, RANK]);
    let rows = prometheus.query(&format!("min by ({each}) ({SERIES}{{{matchers}}})"), now)?;

    let url = prometheus.url();
    ensure!(
        !rows.is_empty() || matchers.is_empty(),
        "{url} knows no proxy with {matchers}; check the spelling, that xdscope is installed \
         there, and that --namespace-label and --cluster-label are those of the rules"
    );
    ensure!(
        !rows.is_empty(),
        "{url} has xdscope's rules and knows no proxy; check that xdscope is installed and that \
         the proxies are scraped"
    );
    ensure!(
        rows.iter().any(|row| !row.label(&labels.pod).is_empty()),
        "no proxy at {url} has the label {:?}; give --pod-label, or the --config that the rules \
         were generated with",
        labels.pod
    );
    let mut rows: Vec<Row> = rows.iter().map(|row| Row::of_rollup(row, labels)).collect();
    hidden_rejections::correct(&mut rows, prometheus, labels, now, istiod)?;
    services::add_the_others(&mut rows, prometheus, labels, now)?;
    waypoints::advise(&mut rows, prometheus, labels, now)?;
    Ok(Report::new(&rows, now))
}
