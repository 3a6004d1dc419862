//! The pods that `kubectl get pods` lists.

use anyhow::{Result, ensure};

use super::kubectl::{Kubectl, is_kubernetes_name};
use crate::formats::json::{Json, Object};

pub struct ListedPod {
    pub name: String,
    pub namespace: String,
    /// Its init containers too, since a native sidecar is one of those.
    pub containers: Vec<String>,
    /// Those that have never run.
    pub unstarted: Vec<String>,
    /// Whether it has finished, or is being deleted.
    pub is_ending: bool,
    /// Its label `app`, by which Istio's own pods are known.
    pub app: String,
    /// Equal for pods that istiod cannot tell apart but by their addresses and places.
    pub likeness: String,
}

/// `flags` choose the pods.
pub fn list(kubectl: &Kubectl<'_>, flags: &[&str]) -> Result<Vec<ListedPod>> {
    if let Some(namespace) = kubectl.namespace {
        ensure!(
            is_kubernetes_name(namespace),
            "{namespace:?} is not a Kubernetes name; give one that `kubectl get namespaces` shows"
        );
    }
    parse(&kubectl.run(&[&["get", "pods", "-o", "json"], flags].concat())?)
}

pub fn parse(answer: &[u8]) -> Result<Vec<ListedPod>> {
    let answer = String::from_utf8_lossy(answer);
    let items = Json::new(&answer).get("items");
    ensure!(items.is_array(), "kubectl printed no list; check that `kubectl get pods` works");
    let pods = items.items().map(|pod| read(&pod.object()));
    Ok(pods
        .filter(|pod| is_kubernetes_name(&pod.name) && is_kubernetes_name(&pod.namespace))
        .collect())
}

fn read(pod: &Object<'_>) -> ListedPod {
    let [metadata, spec, status] = ["metadata", "spec", "status"].map(|key| pod.get(key).object());
    let name = |item: Json<'_>| item.get("name").text().into_owned();
    let containers = spec.get("containers").items().chain(spec.get("init_containers").items());
    let containers: Vec<Json<'_>> = containers.collect();
    let traits =
        [metadata.get("namespace"), metadata.get("labels"), spec.get("service_account_name")];
    let traits =
        traits.into_iter().chain(containers.iter().map(|container| container.get("ports")));
    let likeness = traits.map(Json::source).collect();
    let containers: Vec<String> = containers.into_iter().map(name).collect();
    let states = ["container_statuses", "init_container_statuses"].map(|key| status.get(key));
    let has_run = |container: &String| {
        let mut own =
            states.iter().flat_map(|list| list.items()).filter(|s| name(*s) == *container);
        own.any(|own| {
            !own.get("state").get("waiting").exists() || own.get("restart_count").number() > Some(0)
        })
    };
    let phase = status.get("phase").text();
    let unstarted = containers.iter().filter(|name| phase == "Pending" && !has_run(name));
    ListedPod {
        name: metadata.get("name").text().into(),
        namespace: metadata.get("namespace").text().into(),
        unstarted: unstarted.cloned().collect(),
        containers,
        is_ending: metadata.has("deletion_timestamp") || phase == "Succeeded" || phase == "Failed",
        app: metadata.get("labels").get("app").text().into(),
        likeness,
    }
}
