//! The Grafana dashboard: who is sick, the fleet, then one proxy. Only its lists of problems and of
//! alerts need the rules.

mod changes;
mod fleet;
mod panel;
mod proxy;
mod queries;
mod status;

use serde_json::{Value, json};
use xdscope_core::metrics::catalog::BUILD_INFO;

use self::panel::{Grid, datasource};
use super::settings::AlertSettings;

pub fn build(settings: &AlertSettings) -> Value {
    let mut grid = Grid::default();
    grid.row("Who is sick?");
    status::add(&mut grid, &settings.proxy());
    grid.row("Fleet");
    fleet::add(&mut grid, settings);
    changes::add(&mut grid, &settings.proxy());
    grid.row("Proxy $namespace/$pod");
    proxy::add(&mut grid, &settings.proxy());

    let (namespace, pod, loaded) =
        (&settings.namespace_label, &settings.pod_label, BUILD_INFO.name);
    let variable = |name: &str, query: String| json!({"name": name, "type": "query", "datasource": datasource(), "query": query, "refresh": 2, "sort": 1});
    json!({
        "uid": "xdscope",
        "title": "xdscope",
        "tags": ["envoy", "istio"],
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-1h", "to": "now"},
        "templating": {"list": [
            {"name": "datasource", "type": "datasource", "query": "prometheus"},
            variable("namespace", format!("label_values({loaded}, {namespace})")),
            variable("pod", format!(r#"label_values({loaded}{{{namespace}="$namespace"}}, {pod})"#)),
        ]},
        "annotations": {"list": [changes::marks(&settings.proxy())]},
        "panels": grid.into_panels(),
    })
}
