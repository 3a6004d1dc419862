//! An active listener with no route table. Envoy stops waiting for a table that never comes or is
//! rejected, and the listener then answers every request with 404.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use crate::collections::Set;
use crate::coverage::Document;
use crate::metrics::catalog::{ROUTE_CONFIG_MISSING, series};
use crate::metrics::ledger::Priority;
use crate::snapshot::Snapshot;

pub static CHECK: Check = Check {
    id: CheckId::new("route_config_missing"),
    needs: &[Document::Routes],
    searches: &[Document::Listeners],
    export: Some(Export { metrics: &[&ROUTE_CONFIG_MISSING], judge: Judge::Confirmed(judge) }),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingRouteConfig<'a> {
    pub listener: &'a str,
    pub route_config: &'a str,
}

pub fn find(snapshot: &Snapshot) -> Vec<MissingRouteConfig<'_>> {
    let mut present = Set::new();
    present.extend(snapshot.route_configs.iter().flatten().map(|table| table.name.as_str()));
    let mut missing = Vec::new();
    for listener in snapshot.static_listeners.iter().chain(&snapshot.listeners).flatten() {
        for route_config in listener.rds_names.iter().filter(|n| !present.contains(n.as_str())) {
            missing.push(MissingRouteConfig { listener: &listener.name, route_config });
        }
    }
    missing
}

fn judge(judging: &mut Judging<'_>) {
    for MissingRouteConfig { route_config, .. } in find(judging.snapshot) {
        judging.report(series::RouteConfigMissing { route_config }, 1, Priority::FailsTraffic);
    }
}
