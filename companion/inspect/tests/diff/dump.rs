//! A saved dump that a test may alter, and its comparison with another.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use xdscope_inspect::diff::{self, Comparison, report};
use xdscope_inspect::fetch;
use xdscope_inspect::wording::style::Style;

pub const PAY: &str = "outbound|80||pay.shop.svc.cluster.local";
pub const OWN_IP: &str = "10.244.1.5";
pub const HOSTS: &str = include_str!("../saved/sidecar/clusters.txt");

#[derive(Clone)]
pub struct Dump(pub Value);

impl Dump {
    pub fn sidecar() -> Self {
        Self(serde_json::from_str(include_str!("../saved/sidecar/dump.json")).unwrap())
    }

    /// The same config in the pod `web-2`, whose address is `ip`.
    pub fn replica(&self, ip: &str) -> Self {
        let id = format!("sidecar~{ip}~web-2.shop~shop.svc.cluster.local");
        self.clone().with(|dump| dump.bootstrap()["node"]["id"] = id.into())
    }

    pub fn with(mut self, alter: impl FnOnce(&mut Self)) -> Self {
        alter(&mut self);
        self
    }

    pub fn bootstrap(&mut self) -> &mut Value {
        &mut self.0["configs"][0]["bootstrap"]
    }

    /// A list in the section whose type ends in `section` and `ConfigDump`.
    pub fn list(&mut self, section: &str, name: &str) -> &mut Vec<Value> {
        let ending = format!(".{section}ConfigDump");
        let mut sections = self.0["configs"].as_array_mut().unwrap().iter_mut();
        let section = sections.find(|s| s["@type"].as_str().unwrap().ends_with(&ending)).unwrap();
        section.as_object_mut().unwrap().entry(name).or_insert(json!([])).as_array_mut().unwrap()
    }

    pub fn clusters(&mut self) -> &mut Vec<Value> {
        self.list("Clusters", "dynamic_active_clusters")
    }

    pub fn pay(&mut self) -> &mut Value {
        let mut clusters = self.clusters().iter_mut().map(|entry| &mut entry["cluster"]);
        clusters.find(|cluster| cluster["name"] == PAY).unwrap()
    }

    pub fn virtual_hosts(&mut self) -> &mut Vec<Value> {
        let table = &mut self.list("Routes", "dynamic_route_configs")[0]["route_config"];
        table["virtual_hosts"].as_array_mut().unwrap()
    }

    /// Those of the service `pay`.
    pub fn routes(&mut self) -> &mut Vec<Value> {
        self.virtual_hosts()[0]["routes"].as_array_mut().unwrap()
    }

    pub fn with_listener(self, ip: &str) -> Self {
        let name = format!("{ip}_5432");
        let address = json!({"socket_address": {"address": ip, "port_value": 5432}});
        let listener = json!({"name": name, "address": address});
        let entry = json!({"name": name, "active_state": {"listener": listener}});
        self.with(|dump| dump.list("Listeners", "dynamic_listeners").push(entry))
    }

    /// Adds a secret that holds a new certificate.
    pub fn with_certificate(self, name: &str) -> Self {
        let pem = rcgen::generate_simple_self_signed(["web".to_owned()]).unwrap().cert.pem();
        let chain = json!({"certificate_chain": {"inline_bytes": STANDARD.encode(pem)}});
        let entry = json!({"name": name, "secret": {"name": name, "tls_certificate": chain}});
        self.with(|dump| dump.list("Secrets", "dynamic_active_secrets").push(entry))
    }

    pub fn against(&self, other: &Self) -> Comparison {
        compare(&self.0.to_string(), &format!("{:#}", other.0))
    }
}

pub fn compare(a: &str, b: &str) -> Comparison {
    let [a, b] = [a, b].map(|text| fetch::from_bytes(text.as_bytes()));
    assert!(a.errors.is_empty() && b.errors.is_empty(), "{:?} {:?}", a.errors, b.errors);
    diff::compare(&a.proxies[0], &b.proxies[0])
}

pub fn text(comparison: &Comparison) -> String {
    report::text(comparison, Style::default())
}

#[track_caller]
pub fn assert_same(comparison: &Comparison) {
    assert!(comparison.has_judged() && comparison.changes.is_empty(), "{}", text(comparison));
}

/// Each changed field as `path: A -> B`.
pub fn fields(comparison: &Comparison) -> Vec<String> {
    let all = comparison.changes.iter().flat_map(|change| &change.edit.fields);
    all.map(|field| {
        let [a, b] = [&field.a, &field.b].map(|value| value.as_deref().unwrap_or("none"));
        format!("{}: {a} -> {b}", field.path)
    })
    .collect()
}

pub fn objects(comparison: &Comparison) -> Vec<String> {
    let all = comparison.changes.iter().flat_map(|change| &change.edit.objects);
    all.map(ToString::to_string).collect()
}

/// The metadata with which istiod names an object in `shop`.
pub fn made_from(kind: &str, name: &str) -> Value {
    let path = format!("/apis/networking.istio.io/v1/namespaces/shop/{kind}/{name}");
    json!({"filter_metadata": {"istio": {"config": path}}})
}

pub fn route(prefix: &str, virtual_service: &str) -> Value {
    let metadata = made_from("virtual-service", virtual_service);
    json!({"match": {"prefix": prefix}, "route": {"cluster": PAY}, "metadata": metadata})
}
