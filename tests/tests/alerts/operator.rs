//! The PodMonitor, turned into a scrape job as the operator would.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::install::Watched;

fn in_prometheus_spelling(rules: &Value) -> Result<Value> {
    let text = rules.to_string();
    let has_snake_case = text.contains(r#"_label":"#) || text.contains(r#"_labels":"#);
    assert!(!has_snake_case, "the operator would drop a field of {text}");
    Ok(serde_json::from_str(&text.replace("Label", "_label"))?)
}

#[test]
fn the_pod_monitor_keeps_only_our_series_and_unpacks_them() -> Result<()> {
    let monitor = xdscope_yaml(
        "prometheus podmonitor -n shop -l app=web --pod-label pod_name --keep-labels team",
    )?;
    assert_eq!(monitor["spec"]["selector"], json!({"matchLabels": {"app": "web"}}));
    assert_eq!(monitor["spec"]["namespaceSelector"], json!({"matchNames": ["shop"]}));

    let sidecar = Watched::start("")?;
    let endpoint = &monitor["spec"]["podMetricsEndpoints"][0];
    let target = sidecar.stats_address()?;
    let job = |pod: &str, params: &Value| -> Result<Value> {
        let mut discovered = json!({"__meta_kubernetes_namespace": "shop", "__meta_kubernetes_pod_name": pod, "__meta_kubernetes_pod_label_team": "data"});
        // The second pod has a label named `tag`, so Prometheus renames ours.
        if pod == "unfiltered" {
            discovered["tag"] = "v1".into();
        }
        Ok(json!({
            "job_name": pod,
            "metrics_path": endpoint["path"],
            "params": params,
            "static_configs": [{"targets": [target], "labels": discovered}],
            "relabel_configs": in_prometheus_spelling(&endpoint["relabelings"])?,
            "metric_relabel_configs": in_prometheus_spelling(&endpoint["metricRelabelings"])?,
        }))
    };
    let prometheus =
        Prometheus::start(&[job("web", &endpoint["params"])?, job("unfiltered", &json!({}))?], "")?;
    let unpacked = r#"namespace="shop", team="data", tag="", exported_tag="""#;
    for pod in ["web", "unfiltered"] {
        for (metric, label) in
            [("channel_up", r#"channel="xds-grpc""#), ("trust_root_info", r#"root!="""#)]
        {
            let query =
                format!(r#"xdscope_{metric}{{{label}, pod_name="{pod}", {unpacked}}} == 1"#);
            wait::until(60, || {
                ensure!(prometheus.query(&query)?.0.len() == 1, "expected one series for {query}");
                Ok(())
            })?;
        }
    }
    let others = prometheus.query(r#"{pod_name!="", __name__!~"xdscope_.*|up|scrape_.*"}"#)?;
    assert!(others.0.is_empty(), "{others}");
    let dropped =
        prometheus.query("scrape_samples_scraped - scrape_samples_post_metric_relabeling")?;
    assert_eq!(dropped.sum("{pod_name=web}"), Some(0.0), "Envoy rendered more than is kept");
    assert!(dropped.sum("{pod_name=unfiltered}") > Some(0.0));
    Ok(())
}
