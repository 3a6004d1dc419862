//! Runs the pods that a namespace's Deployments make.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use xdscope_inspect::formats::json::tree::text;
use xdscope_sandbox::http;

use super::Stage;
use super::api::Api;
use super::application::{Protocol, Server};
use super::callers::Flow;
use crate::mesh::proxy::Proxy;
use crate::mesh::workload::{Kind, Workload};

pub const NODE: &str = "node";
pub const GATEWAY: &str = "edge";
pub const WAYPOINT: &str = "waypoint";

pub struct Pod {
    /// The name of its Deployment.
    pub workload: String,
    pub proxy: Proxy,
    pub server: Server,
    pub is_ready: bool,
    deleted: Option<Instant>,
    callers: JoinSet<()>,
}

pub struct Kubelet {
    namespace: String,
    pub pods: BTreeMap<String, Pod>,
    /// The address of a ready gateway pod, as a load balancer would know it.
    pub gateway: Arc<Mutex<Ipv4Addr>>,
}

impl Kubelet {
    pub fn new(namespace: &str) -> Self {
        let gateway = Arc::new(Mutex::new(Ipv4Addr::LOCALHOST));
        Self { namespace: namespace.to_owned(), pods: BTreeMap::new(), gateway }
    }

    /// Starts, readies and ends pods, to match the API server's list.
    pub fn reconcile(&mut self, stage: &Stage, api: &Api, flows: &[Flow]) -> Result<()> {
        let path = format!("/api/v1/namespaces/{}/pods", self.namespace);
        let before: Vec<String> = self.pods.keys().cloned().collect();
        for object in api.get(&path)?["items"].as_array().into_iter().flatten() {
            let name = text(&object["metadata"]["name"]);
            let path = format!("{path}/{name}");
            if object["metadata"]["deletionTimestamp"].is_string() {
                let pod = self.pods.get_mut(name);
                if pod.is_none_or(|pod| pod.has_drained(stage)) {
                    self.pods.remove(name);
                    _ = api.call("DELETE", &path, &json!({"gracePeriodSeconds": 0}));
                }
            } else if let Some(pod) = self.pods.get_mut(name) {
                pod.become_ready(stage, api, &path, flows)?;
            } else if let Some(token) = self.token(api, object) {
                self.pods.insert(name.to_owned(), self.start(stage, api, &path, object, &token)?);
            }
        }
        let gateway = self.ready(GATEWAY).next().map(|pod| pod.proxy.host.ip);
        *self.gateway.lock().expect("no holder panics") = gateway.unwrap_or(Ipv4Addr::LOCALHOST);
        if self.pods.keys().ne(&before) {
            self.list_targets(stage)?;
        }
        Ok(())
    }

    pub fn ready<'a>(&'a self, workload: &'a str) -> impl Iterator<Item = &'a Pod> {
        self.pods.values().filter(move |pod| pod.workload == workload && pod.is_ready)
    }

    /// A pod whose service account does not exist gets none, and never starts.
    fn token(&self, api: &Api, pod: &Value) -> Option<String> {
        let account = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
        let bound = json!({"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"]});
        let request = json!({"spec": {"audiences": ["istio-ca"], "expirationSeconds": 86_400, "boundObjectRef": bound}});
        let path = format!("/api/v1/namespaces/{}/serviceaccounts/{account}/token", self.namespace);
        Some(text(&api.call("POST", &path, &request).ok()?["status"]["token"]).to_owned())
    }

    fn start(&self, stage: &Stage, api: &Api, path: &str, pod: &Value, token: &str) -> Result<Pod> {
        let name = text(&pod["metadata"]["name"]);
        let deployment = name.split('-').next().unwrap_or_default();
        let account = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
        let mut workload = Workload::named(name)
            .namespace(&self.namespace)
            .kind(if deployment == GATEWAY { Kind::Gateway } else { Kind::Sidecar })
            .variable("SERVICE_ACCOUNT", account)
            // An RSA key takes a second to make, and slows every handshake.
            .variable("ECC_SIGNATURE_ALGORITHM", "ECDSA");
        workload = match deployment {
            WAYPOINT => workload.as_waypoint(),
            "web" => workload.lending_its_identity(),
            _ => workload,
        };
        workload.labels = serde_json::from_value(pod["metadata"]["labels"].clone())?;
        workload.drain_seconds = stage.pace.seconds(45).as_secs();
        workload.workers = 1;
        let host = stage.bridge.add_pod(workload.kind == Kind::Sidecar)?;
        let status = json!({"phase": "Running", "podIP": host.ip, "podIPs": [{"ip": host.ip}]});
        api.call("PATCH", &format!("{path}/status"), &json!({"status": status}))?;
        let ports: &[_] = match deployment {
            "api" | "cart" => &[(8080, Protocol::Http)],
            "store" => &[(9090, Protocol::Grpc), (5432, Protocol::Tcp)],
            _ => &[],
        };
        let server = Server::start(stage.runtime.handle(), &host, host.ip, ports);
        let folder = stage.mesh.folder.join(workload.id());
        let mut proxy = Proxy::with_credentials(host, folder, workload, token, &stage.root)?;
        proxy.launch()?;
        let (workload, callers) = (deployment.to_owned(), JoinSet::new());
        Ok(Pod { workload, proxy, server, is_ready: false, deleted: None, callers })
    }

    /// Writes the file from which Prometheus learns what to scrape.
    fn list_targets(&self, stage: &Stage) -> Result<()> {
        let target = |(name, pod): (&String, &Pod)| {
            let address = SocketAddr::from((pod.proxy.host.ip, 15090));
            json!({"targets": [address], "labels": {"namespace": self.namespace, "pod": name}})
        };
        let targets: Value = self.pods.iter().map(target).collect();
        let file = stage.mesh.folder.join(format!("{}.targets.json", self.namespace));
        xdscope_console::output::write_file(&file, targets.to_string().as_bytes())
    }
}

impl Pod {
    fn become_ready(&mut self, stage: &Stage, api: &Api, path: &str, flows: &[Flow]) -> Result<()> {
        let host = &self.proxy.host;
        if self.is_ready || http::get(&format!("http://{}:15021/healthz/ready", host.ip)).is_err() {
            return Ok(());
        }
        let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        api.call("PATCH", &format!("{path}/status"), &ready)?;
        self.is_ready = true;
        for flow in flows.iter().filter(|flow| flow.caller == self.workload) {
            let (from, address) = ((host.clone(), host.application_address()), flow.address);
            let calls = flow.clone().call(from, move || address, stage.pace);
            self.callers.spawn_on(calls, stage.runtime.handle());
        }
        Ok(())
    }

    /// A deleted pod stops calling at once, and serves on until its callers have heard of it.
    fn has_drained(&mut self, stage: &Stage) -> bool {
        self.callers.abort_all();
        self.deleted.get_or_insert_with(Instant::now).elapsed() >= stage.pace.seconds(30)
    }
}
