//! The metrics, labels and label values that an assertion may name.

use anyhow::{Context as _, Result, ensure};
use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::metrics::{Metric, catalog};
use xdscope_core::traffic::calls;
use xdscope_core::traffic::failure::Reason;
use xdscope_core::traffic::outcome::Outcome;
use xdscope_sandbox::scrape::Selector;

/// Istio's metrics that a scenario expects not to see, as they are spelt in Istio's source.
const ISTIO_METRICS: [&str; 4] = [
    "istio_agent_wasm_config_conversion_count",
    "istio_agent_wasm_remote_fetch_count",
    "pilot_duplicate_envoy_clusters",
    "pilot_total_xds_rejects",
];
/// Prometheus adds the first four to every series, and `tag` holds the others until it is unpacked.
pub const TARGET_LABELS: [&str; 5] = ["instance", "job", "namespace", "pod", "tag"];

fn in_catalog(selector: &Selector<'_>) -> Option<&'static Metric> {
    catalog::ALL.iter().copied().find(|metric| selector.names(metric.name))
}

pub fn is_ours(selector: &Selector<'_>) -> bool {
    in_catalog(selector).is_some()
}

pub fn ensure_metric(selector: &Selector<'_>) -> Result<()> {
    let name = selector.name;
    if ISTIO_METRICS.contains(&name) {
        ensure!(selector.labels.is_empty(), "the labels of {name} are unknown; leave them out");
        return Ok(());
    }
    let metric = in_catalog(selector)
        .with_context(|| format!("there is no metric {name} in the catalog or in ISTIO_METRICS"))?;
    for (label, value) in &selector.labels {
        ensure!(
            metric.labels.contains(label) || TARGET_LABELS.contains(label),
            "{name} has no label {label}, only {:?}",
            metric.labels
        );
        ensure!(can_have(metric, label, value), "{name} never has the {label} {value:?}");
    }
    Ok(())
}

/// Whether a label whose values are a closed set has this one. Any other label can have any value.
fn can_have(metric: &Metric, label: &str, value: &str) -> bool {
    match label {
        "direction" => ["inbound", "outbound", "unspecified"].contains(&value),
        "outcome" if metric.name == SERVICE_CALLS.name => {
            Reason::named(value).is_some()
                || [
                    calls::OK,
                    calls::ERROR_ANSWER,
                    calls::DIRECT_RESPONSE,
                    calls::REDIRECTED,
                    calls::PASSTHROUGH,
                ]
                .contains(&value)
        }
        "outcome" => Outcome::ALL.iter().any(|(outcome, _)| outcome.name() == value),
        "reason" if metric.name == "xdscope_failures_total" => Reason::named(value).is_some(),
        _ => true,
    }
}
