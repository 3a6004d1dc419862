//! Every service that a proxy fails to call. A rule can join only one of them to each proxy.

use anyhow::Result;

use super::report::Row;
use crate::api::Prometheus;
use crate::promql::{ProxyLabels, workload_of};

const PROBLEM: &str = "ServiceFailingTraffic";

pub fn add_the_others(
    rows: &mut Vec<Row>,
    prometheus: &Prometheus,
    labels: &ProxyLabels,
    now: f64,
) -> Result<()> {
    let failing: Vec<Row> = rows.extract_if(.., |row| row.problem == PROBLEM).collect();
    if failing.is_empty() {
        return Ok(());
    }
    let query = format!(
        r#"xdscope:calls:failing:since{{workload!=""}} and on ({}, service) (xdscope:paging or xdscope:could_page)"#,
        labels.cluster
    );
    let flows = prometheus.query(&query, now)?;
    for row in failing {
        let own = flows.iter().filter(|flow| {
            let caller = flow.proxy(labels);
            (&caller.cluster, &caller.namespace) == (&row.proxy.cluster, &row.proxy.namespace)
                && flow.label("workload") == workload_of(&row.proxy.pod)
        });
        let each = own.map(|flow| Row {
            resource: flow.label("service").to_owned(),
            since: flow.value,
            ..row.clone()
        });
        let each: Vec<Row> = each.collect();
        rows.extend(if each.is_empty() { vec![row] } else { each });
    }
    Ok(())
}
