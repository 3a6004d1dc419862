//! What a sidecar, its istiod and the API server would answer, made from one saved sidecar.

use serde_json::{Value, json};

use crate::run::repository;

pub const PAY: &str = "outbound|80||pay.shop.svc.cluster.local";
pub const CLUSTER: &str = "cluster.v3.Cluster";
pub const ROUTES: &str = "route.v3.RouteConfiguration";

/// A file of the saved sidecar `web-1.shop`.
pub fn saved(file: &str) -> String {
    let folder = repository().join("companion/inspect/tests/saved/sidecar");
    std::fs::read_to_string(folder.join(file)).expect("the saved sidecar")
}

/// The dump of that sidecar under another name.
pub fn dump(pod: &str) -> String {
    saved("dump.json").replace("web-1", pod)
}

/// The same dump after a DestinationRule has changed the cluster [`PAY`].
pub fn with_rule(dump: &str) -> String {
    let path = "/apis/networking.istio.io/v1/namespaces/shop/destination-rule/pay";
    let metadata = json!({"filter_metadata": {"istio": {"config": path}}});
    dump.replace(r#""LEAST_REQUEST""#, &format!(r#""RING_HASH","metadata":{metadata}"#))
}

/// The dump as istiod would write it, with no bootstrap, static resources or dates.
pub fn as_istiods(dump: &str) -> String {
    fn strip(value: &mut Value) {
        if let Some(members) = value.as_object_mut() {
            members.retain(|key, _| {
                !["bootstrap", "static_clusters", "last_updated"].contains(&&**key)
            });
            members.values_mut().for_each(strip);
        }
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let mut dump = serde_json::from_str(dump).expect("a dump");
    strip(&mut dump);
    dump.to_string()
}

pub enum Push<'a> {
    Accepted,
    InFlight,
    Rejected(&'a str),
}

/// `/debug/syncz` for these pods of `shop`, whose latest push of `config_type` went this way.
pub fn syncz(pods: &[&str], config_type: &str, push: Push<'_>) -> String {
    let push = match push {
        Push::Accepted => json!({"sent": "2", "acked": "2"}),
        Push::InFlight => json!({"sent": "2", "acked": "1"}),
        Push::Rejected(error) => json!({"sent": "2", "acked": "1", "lastError": error}),
    };
    let resources = json!({format!("type.googleapis.com/envoy.config.{config_type}"): push});
    let entry = |pod| json!({"proxy": format!("{pod}.shop"), "resources": resources});
    pods.iter().map(entry).collect::<Value>().to_string()
}

/// A running pod with one container.
pub fn pod(name: &str, namespace: &str, container: &str) -> Value {
    json!({
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"containers": [{"name": container}]},
        "status": {"phase": "Running"},
    })
}

pub fn pod_list(pods: &[Value]) -> String {
    json!({"items": pods}).to_string()
}
