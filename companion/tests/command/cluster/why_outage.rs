//! The shop that `why` is asked about: `web-1` calls `cart`, through a route and a subset.

use std::sync::mpsc::Receiver;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_test_support::report::Report;

use super::api_server::{ApiServer, ago};
use super::stand_in::Cluster;
use crate::run::repository;

pub const CART: &str = "outbound|80|v1|cart.shop.svc.cluster.local";
pub const DAY: u64 = 86_400;
/// How many seconds ago the first request failed.
pub const ONSET: u64 = 30;
pub const JUST_BEFORE: Option<u64> = Some(ONSET + 2);

pub struct Shop {
    pub cluster: Cluster,
    pub api: ApiServer,
}

fn saved(file: &str) -> String {
    let folder = repository().join("companion/inspect/tests/saved/admin/web-1");
    std::fs::read_to_string(folder.join(file)).expect("the saved sidecar")
}

pub fn pod(app: &str, ip: &str) -> Value {
    json!({
        "metadata": {"labels": {"app": app, "version": "v1"}},
        "spec": {"serviceAccountName": app, "containers": [{"name": "app"}, {"name": "istio-proxy"}]},
        "status": {"phase": "Running", "podIP": ip, "conditions": [{"type": "Ready", "status": "True"}]},
    })
}

impl Shop {
    /// Healthy, and unchanged for a day.
    pub fn open() -> Result<Self> {
        let mut api = ApiServer::default();
        api.create("pods", "web-1.shop", DAY, pod("web", "10.0.0.1"));
        api.create("pods", "cart-1.shop", DAY, pod("cart", "10.0.0.2"));
        for app in ["cart", "search"] {
            let service =
                json!({"selector": {"app": app}, "ports": [{"port": 80, "targetPort": 8080}]});
            let route =
                json!({"route": [{"destination": {"host": app, "subset": "v1"}}], "timeout": "5s"});
            let subset = json!({"name": "v1", "labels": {"version": "v1"}});
            for (plural, spec) in [
                ("services", service),
                ("virtualservices", json!({"hosts": [app], "http": [route]})),
                ("destinationrules", json!({"host": app, "subsets": [subset]})),
            ] {
                api.create(plural, &format!("{app}.shop"), DAY, json!({"spec": spec}));
            }
        }
        let shop = Self { cluster: Cluster::with_sidecars(&[])?, api };
        for pod in ["web-1", "cart-1"] {
            shop.run_proxy(pod)?;
        }
        let busy = saved("clusters.txt").replace("rq_total::0", "rq_total::90");
        shop.cluster.write("web-1/clusters", &busy)?;
        Ok(shop)
    }

    pub fn run_proxy(&self, pod: &str) -> Result<()> {
        let dump = saved("dump.json").replace("web-1", pod);
        self.cluster.write(&format!("{pod}/config_dump?include_eds"), &dump)?;
        for (path, file) in
            [("stats", "stats.txt"), ("clusters", "clusters.txt"), ("certs", "certs.json")]
        {
            self.cluster.write(&format!("{pod}/{path}"), &saved(file))?;
        }
        self.cluster.write(&format!("{pod}/server_info"), &saved("server_info.json"))?;
        self.cluster.write(&format!("{pod}/listeners"), &saved("listeners.txt"))?;
        self.cluster.write(&format!("{pod}/log"), "")
    }

    /// `web-1` took a push just before the onset, and has had no cluster for its route since.
    pub fn lose_subset(&self) -> Result<()> {
        let dump =
            saved("dump.json").replace(&format!(r#""name": "{CART}""#), r#""name": "other""#);
        let dump = dump.replace("2026-12-26T11:11:59.648Z", &ago(ONSET + 1));
        self.cluster.write("web-1/config_dump?include_eds", &dump)?;
        self.cluster.write("web-1/clusters", &saved("clusters.txt").replace(CART, "other"))?;
        self.log(
            "web-1",
            ONSET,
            "reason=no_cluster count=9 direction=outbound host=cart method=GET path=/ \
             destination=10.96.0.1:80 route=cart-v1 virtual_service=cart.shop status=503 flags=NC",
        )
    }

    /// `cart-1` admits this service account alone.
    pub fn admit_only(&self, admitted: &str) -> Result<()> {
        let name = json!({"exact": format!("spiffe://cluster.local/ns/shop/sa/{admitted}")});
        let principals = json!([{"authenticated": {"principal_name": name}}]);
        let rule = json!({"permissions": [{"any": true}], "principals": principals});
        let rules = json!({"policies": {"ns[shop]-policy[cart]-rule[0]": rule}});
        self.guard_with("envoy.filters.network.rbac", rules)
    }

    /// `cart-1` takes TCP connections on its port, through an RBAC filter with this name.
    pub fn guard_with(&self, filter: &str, rules: Value) -> Result<()> {
        let mut dump: Value = serde_json::from_str(&saved("dump.json").replace("web-1", "cart-1"))?;
        let listeners = dump["configs"][3]["dynamic_listeners"].as_array_mut().expect("a list");
        let position = |name| listeners.iter().position(|one| one["name"] == name).expect("saved");
        let (mutual, inbound) = (position("mtls"), position("virtualInbound"));
        let mut chains = listeners[mutual]["active_state"]["listener"]["filter_chains"].clone();
        // The saved secrets have expired, and files are not judged.
        let file = json!({"filename": "/etc/certs/all.pem"});
        chains[0]["transport_socket"]["typed_config"]["common_tls_context"] = json!({
            "tls_certificates": [{"certificate_chain": file, "private_key": file}],
            "validation_context": {"trusted_ca": file},
        });
        let policy = json!({"name": filter, "typed_config": {
            "@type": "type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC",
            "rules": rules,
        }});
        chains[0]["filters"].as_array_mut().expect("a list").insert(0, policy);
        let listener = &mut listeners[inbound]["active_state"]["listener"];
        listener["address"] =
            json!({"socket_address": {"address": "0.0.0.0", "port_value": 15006}});
        listener["listener_filters"] = json!([{"name": "envoy.filters.listener.original_dst"}]);
        listener["filter_chains"] = chains;
        self.cluster.write("cart-1/config_dump?include_eds", &dump.to_string())
    }

    /// `web-1` runs the Gateway `edge`, and an HTTPRoute leads from `NAME.example.com` to each Service.
    pub fn serve_as_gateway(&mut self) -> Result<()> {
        let dump = saved("dump.json").replace("sidecar~", "router~");
        let dump = dump.replace("2026-12-26T11:11:59.648Z", &ago(ONSET + 1));
        self.cluster.write("web-1/config_dump?include_eds", &dump)?;
        self.api.edit("pods", "web-1.shop", None, |pod| {
            pod["metadata"]["labels"]["gateway.networking.k8s.io/gateway-name"] = "edge".into()
        });
        self.api.create("gateways", "edge.shop", DAY, json!({"spec": {}}));
        for name in ["cart", "search"] {
            let rules = json!([{"backendRefs": [{"name": name}]}]);
            let spec = json!({"parentRefs": [{"name": "edge"}], "hostnames": [format!("{name}.example.com")], "rules": rules});
            self.api.create("httproutes", &format!("{name}.shop"), DAY, json!({"spec": spec}));
        }
        Ok(())
    }

    /// Between the next two readings, so many of `web-1`'s calls succeed, and so many get an error.
    pub fn call_cart(&self, successes: u32, errors: u32) -> Result<()> {
        for (file, [ok, failed]) in [("stats", [0, 0]), ("stats.later", [successes, errors])] {
            let line = |(outcome, count)| {
                let labels = format!("name=cart.shop.svc.cluster.local,outcome={outcome}");
                format!("wasmcustom.tag.{labels};.xdscope_service_calls_total: {count}\n")
            };
            let lines = [("ok", 90 + ok), ("error_answer", 10 + failed)].map(line).concat();
            self.cluster.write(&format!("web-1/{file}"), &(saved("stats.txt") + &lines))?;
        }
        Ok(())
    }

    /// The words of one failure sample.
    pub fn log(&self, pod: &str, age: u64, words: &str) -> Result<()> {
        let file = format!("{pod}/log");
        let earlier = std::fs::read_to_string(self.cluster.path(&file))?;
        let line = format!(
            "{}\twarning\tenvoy wasm\twasm log xdscope: xdscope: failure {words}\n",
            ago(age)
        );
        self.cluster.write(&file, &(earlier + &line))
    }

    pub fn serve(&self) -> Result<Receiver<String>> {
        self.api.clone().serve(&self.cluster.path("api"))
    }

    pub fn why(&self, arguments: &str) -> Result<Report> {
        self.serve()?;
        Report::from(&mut self.cluster.xdscope(&format!("why -o json -n shop {arguments}")))
    }

    pub fn text(&self, arguments: &str) -> Result<String> {
        self.serve()?;
        let output = self.cluster.xdscope(&format!("why -n shop {arguments}")).output()?;
        Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
    }
}

/// Each as `ACTION KIND NAME`.
pub fn changes(report: &Report) -> Vec<String> {
    let words = |change: &Value| {
        ["action", "kind", "name"].map(|key| change[key].as_str().unwrap()).join(" ")
    };
    report.json["changes"].as_array().into_iter().flatten().map(words).collect()
}

pub fn rename_subset(rule: &mut Value) {
    rule["spec"]["subsets"][0]["name"] = "v11".into();
}

/// Edits that cannot have caused it, each later than the one that did.
pub fn add_decoys(shop: &mut Shop) {
    let (api, age) = (&mut shop.api, Some(ONSET + 1));
    api.edit("destinationrules", "search.shop", age, rename_subset);
    api.edit("virtualservices", "cart.shop", age, |route| {
        route["spec"]["http"][0]["timeout"] = "9s".into()
    });
    api.edit("services", "cart.shop", age, |service| {
        service["metadata"]["annotations"] = json!({"team": "a"})
    });
}

/// The words of `cart-1`'s sample of a refused connection. Only mutual TLS gives it an `account`.
pub fn denial_of(source: &str, account: Option<&str>) -> String {
    let peer = account.map(|name| format!(" peer=spiffe://cluster.local/ns/shop/sa/{name}"));
    let words = "reason=denied_rbac count=9 direction=inbound destination=10.0.0.2:8080";
    format!("{words} source={source}:40000{}", peer.unwrap_or_default())
}

pub fn narrow_match(route: &mut Value) {
    route["spec"]["rules"][0]["matches"] = json!([{"path": {"value": "/v2"}}]);
}
