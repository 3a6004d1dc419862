//! One version of a Kubernetes object.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use xdscope_inspect::formats::json::tree::{items, text};
use xdscope_inspect::formats::parse_timestamp;

use super::kinds::{Kind, Role};
use crate::promql::workload_of;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Debug)]
pub struct Object {
    pub kind: &'static Kind,
    pub json: Arc<Value>,
}

/// Every value that has this key, at any depth.
pub fn values_at<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(all) => all.iter().flat_map(|item| values_at(item, key)).collect(),
        Value::Object(members) => {
            let within = |(name, member): (&String, &'a Value)| match member {
                Value::Array(all) if name == key => all.iter().collect(),
                _ if name == key => vec![member],
                _ => values_at(member, key),
            };
            members.iter().flat_map(within).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether `labels` has each of the selector's. An absent selector selects everything.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    selector.as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
}

fn seconds(timestamp: &Value) -> Option<f64> {
    parse_timestamp(text(timestamp)).map(|millis| millis as f64 / 1_000.0)
}

impl Object {
    pub fn new(kind: &'static Kind, json: Value) -> Self {
        Self { kind, json: Arc::new(json) }
    }

    /// One of which nothing is known but its name.
    pub fn named(kind: &'static Kind, name: &str, namespace: &str) -> Self {
        Self::new(kind, json!({"metadata": {"name": name, "namespace": namespace}}))
    }

    pub fn metadata(&self) -> &Value {
        &self.json["metadata"]
    }

    pub fn spec(&self) -> &Value {
        &self.json["spec"]
    }

    pub fn name(&self) -> &str {
        text(&self.metadata()["name"])
    }

    /// A Namespace is in itself.
    pub fn namespace(&self) -> &str {
        text(&self.metadata()[if self.kind.title == "Namespace" { "name" } else { "namespace" }])
    }

    /// `NAME.NAMESPACE`
    pub fn id(&self) -> String {
        format!("{}.{}", self.name(), self.namespace())
    }

    /// Those of a pod, or of the pods that the object stands for.
    pub fn labels(&self) -> &Value {
        match self.kind.title {
            _ if self.kind.role == Role::Workload => &self.spec()["template"]["metadata"]["labels"],
            "WorkloadEntry" if self.spec()["labels"].is_object() => &self.spec()["labels"],
            _ => &self.metadata()["labels"],
        }
    }

    /// The labels by which it picks pods, in whichever place its kind has them.
    pub fn selector(&self) -> &Value {
        let spec = self.spec();
        let mut holders = ["selector", "workloadSelector", "podSelector"].map(|key| &spec[key]);
        holders.sort_by_key(|holder| holder.is_null());
        let holder = holders[0];
        let mut inner = ["matchLabels", "labels"].into_iter().map(|key| &holder[key]);
        let plain = if holder.get("matchExpressions").is_some() { &Value::Null } else { holder };
        inner.find(|labels| labels.is_object()).unwrap_or(plain)
    }

    /// For a Service or a ServiceEntry, to which an absent selector means no pods.
    pub fn is_served_by(&self, pod: &Self) -> bool {
        self.selector().as_object().is_some_and(|labels| !labels.is_empty())
            && self.namespace() == pod.namespace()
            && selects(self.selector(), pod.labels())
    }

    /// All kinds draw these from one counter, so they give the order of any two writes.
    pub fn version(&self) -> u64 {
        text(&self.metadata()["resourceVersion"]).parse().unwrap_or_default()
    }

    /// What can change traffic: the spec, and the labels and annotations that Istio reads.
    pub fn content(&self) -> Value {
        if self.kind.is_only_labelled() {
            return json!({"labels": self.labels()});
        }
        let mut content = Map::new();
        for key in ["spec", "data"] {
            content.extend(self.json.get(key).map(|part| (key.to_owned(), part.clone())));
        }
        for key in ["labels", "annotations"] {
            let is_selected = key == "labels" && self.kind.title == "WorkloadEntry";
            let mut read = self.metadata()[key].as_object().cloned().unwrap_or_default();
            read.retain(|name, _| is_selected || name.contains("istio.io/"));
            content.extend((!read.is_empty()).then(|| (key.to_owned(), read.into())));
        }
        content.into()
    }

    /// As `kubectl apply` left it, if something else has edited it since. The API server adds
    /// defaults to its own kinds, which would pass for edits.
    pub fn as_applied(&self) -> Option<Self> {
        let applied = text(&self.metadata()["annotations"][LAST_APPLIED]);
        let applied: Value = serde_json::from_str(applied).ok()?;
        let mut json = Value::clone(&self.json);
        *json.get_mut("spec")? = applied.get("spec")?.clone();
        (self.kind.group.ends_with("istio.io") && json != *self.json)
            .then(|| Self::new(self.kind, json))
    }

    pub fn created(&self) -> Option<f64> {
        seconds(&self.metadata()["creationTimestamp"])
    }

    /// The latest time in its metadata. This version was written then or later.
    pub fn written(&self) -> Option<f64> {
        let times = items(&self.metadata()["managedFields"]).map(|entry| seconds(&entry["time"]));
        times.chain([self.created()]).flatten().reduce(f64::max)
    }

    /// The latest write by a manager that owns some of its content, and that manager. With
    /// `earlier`, only one that has been recorded since that version.
    pub fn content_write(&self, earlier: Option<&Self>) -> Option<(f64, &str)> {
        let is_new = |entry: &Value| {
            let mut known = earlier.iter().flat_map(|one| items(&one.metadata()["managedFields"]));
            !known.any(|old| old["manager"] == entry["manager"] && old["time"] == entry["time"])
        };
        let owns_content = |entry: &Value| {
            let fields = &entry["fieldsV1"];
            match self.kind.is_only_labelled() {
                true => fields["f:metadata"].get("f:labels").is_some(),
                false => {
                    fields.get("f:spec").or(fields.get("f:data")).is_some()
                        || fields["f:metadata"].to_string().contains("istio.io/")
                }
            }
        };
        items(&self.metadata()["managedFields"])
            .filter(|entry| is_new(entry) && owns_content(entry))
            .filter_map(|entry| Some((seconds(&entry["time"])?, text(&entry["manager"]))))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Whether this pod has the name, or belongs to a workload that has it.
    pub fn belongs_to(&self, workload: &str) -> bool {
        let hash = format!("-{}", text(&self.labels()["pod-template-hash"]));
        let mut owners = items(&self.metadata()["ownerReferences"]).map(|one| text(&one["name"]));
        [self.name(), workload_of(self.name())].contains(&workload)
            || owners.any(|owner| owner.strip_suffix(&hash).unwrap_or(owner) == workload)
    }

    /// Whether this pod has the address, which may come with a port.
    pub fn is_at(&self, address: &str) -> bool {
        let ip = address.parse::<std::net::SocketAddr>().map(|socket| socket.ip().to_string());
        let (ip, status) = (ip.as_deref().unwrap_or(address), &self.json["status"]);
        status["podIP"] == ip || items(&status["podIPs"]).any(|own| own["ip"] == ip)
    }

    pub fn is_ready(&self) -> bool {
        let mut conditions = items(&self.json["status"]["conditions"]);
        conditions.any(|one| one["type"] == "Ready" && one["status"] == "True") && !self.is_ending()
    }

    pub fn is_ending(&self) -> bool {
        self.metadata().get("deletionTimestamp").is_some()
            || matches!(text(&self.json["status"]["phase"]), "Succeeded" | "Failed")
    }

    /// A pod's containers. A native sidecar is among the init containers, which come last.
    pub fn containers(&self) -> impl Iterator<Item = &str> {
        let all = items(&self.spec()["containers"]).chain(items(&self.spec()["initContainers"]));
        all.map(|container| text(&container["name"]))
    }
}
