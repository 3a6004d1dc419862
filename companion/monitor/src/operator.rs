//! The Kubernetes objects that the Prometheus operator and Grafana's sidecar read.

use serde_json::{Map, Value, json};
use xdscope_console::names;
use xdscope_console::scope::Scope;

use crate::alertmanager::{self, Spelling};
use crate::promql::ProxyLabels;
use crate::rules::REVISION_HASH;
use crate::{labels, targets};

/// Grafana's sidecar loads the ConfigMaps that have this label, unless it was told another.
const GRAFANA_LABEL: &str = "grafana_dashboard";

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Kubernetes object")]
pub struct ObjectArgs {
    /// Where to put the object [default: the scope's namespace]
    #[arg(long, value_name = "NS", value_parser = names::namespace)]
    object_namespace: Option<String>,
    /// A label by which your Prometheus selects such objects; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = names::label)]
    object_label: Vec<(String, String)>,
}

impl ObjectArgs {
    pub fn is_given(&self) -> bool {
        self.object_namespace.is_some() || self.has_labels()
    }

    pub fn has_labels(&self) -> bool {
        !self.object_label.is_empty()
    }

    fn object(&self, version: &str, kind: &str, scope: Option<&Scope>, spec: Value) -> Value {
        let api_version = format!("monitoring.coreos.com/{version}");
        json!({"apiVersion": api_version, "kind": kind, "metadata": self.metadata(scope), "spec": spec})
    }

    fn metadata(&self, scope: Option<&Scope>) -> Value {
        let unscoped = json!({"name": "xdscope", "labels": {"app.kubernetes.io/name": "xdscope"}});
        let mut metadata = scope.map_or(unscoped, |scope| scope.metadata(""));
        if let Some(namespace) = &self.object_namespace {
            // Objects of several scopes can now meet in one namespace.
            if let Some(scope) = scope {
                metadata["name"] = format!("xdscope-{}", scope.install().scope).into();
            }
            metadata["namespace"] = namespace.as_str().into();
        }
        for (key, value) in &self.object_label {
            metadata["labels"][key] = value.as_str().into();
        }
        metadata
    }
}

pub fn prometheus_rule(rule_file: Value, scope: Option<&Scope>, object: &ObjectArgs) -> Value {
    object.object("v1", "PrometheusRule", scope, rule_file)
}

/// Without a receiver it has only the inhibit rules. The operator puts an AlertmanagerConfig's route
/// before all others, so one that led nowhere would take the alerts from the default receiver.
pub fn alertmanager_config(proxy: &ProxyLabels, object: &ObjectArgs) -> Value {
    let spec = json!({"inhibitRules": alertmanager::inhibit_rules(proxy, Spelling::Operator)});
    object.object("v1alpha1", "AlertmanagerConfig", None, spec)
}

pub fn dashboard_config_map(dashboard: &Value, object: &ObjectArgs) -> Value {
    let mut metadata = object.metadata(None);
    metadata["name"] = "xdscope-dashboard".into();
    if metadata["labels"].get(GRAFANA_LABEL).is_none() {
        metadata["labels"][GRAFANA_LABEL] = "1".into();
    }
    let data = json!({"xdscope.json": dashboard.to_string()});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
}

pub fn pod_monitor(scope: Option<&Scope>, proxy: &ProxyLabels, object: &ObjectArgs) -> Value {
    let namespaces = match scope.filter(|scope| !scope.mesh_wide) {
        Some(scope) => json!({"matchNames": [scope.namespace]}),
        None => json!({"any": true}),
    };
    let selector = match scope.filter(|scope| !scope.labels.is_empty()) {
        Some(scope) => json!({"matchLabels": scope.labels}),
        None => json!({}),
    };
    let copy = |from: &str, to: &str| json!({"action": "replace", "sourceLabels": [from], "targetLabel": to});
    let mut relabelings = vec![
        json!({"action": "replace", "targetLabel": "job", "replacement": targets::job(scope)}),
        copy("__meta_kubernetes_namespace", &proxy.namespace),
        copy("__meta_kubernetes_pod_name", &proxy.pod),
    ];
    relabelings.extend(proxy.kept.iter().map(|label| {
        let mut rule = copy(&format!("__meta_kubernetes_pod_label_{label}"), label);
        // Without this, a pod that lacks the label would lose one that the operator has set.
        rule["regex"] = "(.+)".into();
        rule
    }));
    // The drift alert needs it to tell a StatefulSet's old pods from its new ones.
    relabelings.push(copy(&format!("__meta_kubernetes_pod_label_{REVISION_HASH}"), REVISION_HASH));
    let keep_ours = json!({"action": "keep", "source_labels": ["__name__"], "regex": "xdscope_.*"});
    let metric_relabelings = [keep_ours].into_iter().chain(labels::relabel_rules(proxy));
    let endpoint = json!({
        // Envoy's own port, 15090. Unlike the agent's, it passes the filter on to admin.
        "port": "http-envoy-prom",
        "path": "/stats/prometheus",
        "params": {"filter": ["xdscope_"]},
        "relabelings": relabelings,
        "metricRelabelings": metric_relabelings.map(in_operator_spelling).collect::<Vec<_>>(),
    });
    let spec = json!({"namespaceSelector": namespaces, "selector": selector, "podMetricsEndpoints": [endpoint]});
    object.object("v1", "PodMonitor", scope, spec)
}

fn in_operator_spelling(rule: Value) -> Map<String, Value> {
    let fields = rule.as_object().into_iter().flatten();
    fields.map(|(key, value)| (key.replace("_label", "Label"), value.clone())).collect()
}
