//! The two ways to unpack the `tag` label, both generated from the catalog.

use serde_json::{Value, json};
use xdscope_core::metrics::catalog;

use crate::promql::{PACKED, ProxyLabels, exported};

/// Dots escaped to get past Istio's other extractors. Each rule restores one in a series.
const DOTS_RESTORED: usize = 6;

/// `metric_relabel_configs`. Each rule matches on the metric's name first, because Istio's own
/// `istio_build` has a `tag` label too.
pub fn relabel_rules(proxy: &ProxyLabels) -> Vec<Value> {
    let rule = |source: &str, value: &str, target: &str, replacement: &str| {
        json!({
            "source_labels": ["__name__", source],
            "separator": ";",
            "regex": format!("xdscope_[^;]*;{value}"),
            "target_label": target,
            "replacement": replacement,
            "action": "replace",
        })
    };
    // If the pod has a label named `tag`, Prometheus has renamed ours.
    let renamed = exported(PACKED);
    let mut rules = vec![rule(&renamed, "(.+)", PACKED, "${1}")];
    rules.extend(vec![rule(PACKED, "(.*)%2E(.*)", PACKED, "${1}.${2}"); DOTS_RESTORED]);
    let unpack = |label: &str| {
        let target = if proxy.has(label) { exported(label) } else { label.to_owned() };
        rule(PACKED, &format!("(?:.*,)?{label}=([^,]*).*"), &target, "${1}")
    };
    rules.extend(catalog::labels().into_iter().map(unpack));
    // An empty `replacement` is dropped by the Prometheus operator; an empty group is not.
    rules.extend([PACKED, &renamed].map(|label| rule(label, "().*", label, "${1}")));
    rules
}

/// `stats_tags` for a plain Envoy. Each cuts the whole packed part from the name.
pub fn stats_tags() -> Vec<Value> {
    let tag = |label: &str| {
        let regex = format!(r"^wasmcustom\.(tag\.(?:[^;]*,)?{label}=([^,;]*)[^;]*;\.)xdscope_");
        json!({"tag_name": label, "regex": regex})
    };
    catalog::labels().into_iter().map(tag).collect()
}
