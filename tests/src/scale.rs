//! Large meshes, and a record of what the watcher asks admin for.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::ROUTES;
use xdscope_sandbox::resources::{eds_cluster, endpoints, route, virtual_host};
use xdscope_sandbox::sidecar::Control;
use xdscope_sandbox::{http, upstream};
use xdscope_xds::address::Address;
use xdscope_xds::config::static_cluster;
use xdscope_xds::resources::Kind;

pub fn service_cluster(index: usize) -> String {
    format!("outbound|80||svc-{index}.team-{}.svc.cluster.local", index % 50)
}

/// Addresses that nothing connects to.
pub fn service_endpoints(index: usize, count: usize) -> Vec<SocketAddr> {
    (0..count)
        .map(|n| ([127, 200, (index / 250) as u8, (index % 250) as u8], 10_000 + n as u16).into())
        .collect()
}

/// Adds services of other namespaces, each with a cluster, its endpoints and a virtual host.
pub fn add_services(control: &mut Control, services: usize, endpoints_each: usize) {
    for index in 0..services {
        let name = service_cluster(index);
        let host = name.rsplit('|').next().unwrap_or_default().to_owned();
        let service = json!({"host": host, "name": format!("svc-{index}"), "namespace": format!("team-{}", index % 50)});
        control.mesh.add_cluster(&name, &service_endpoints(index, endpoints_each))["metadata"] =
            json!({"filter_metadata": {"istio": {"services": [service]}}});
        let mut virtual_host =
            virtual_host(&format!("svc-{index}"), vec![route("default", "/", &name)]);
        virtual_host["name"] = format!("{host}:80").into();
        if let Some(hosts) =
            control.mesh.routes.get_mut(ROUTES).and_then(|t| t["virtual_hosts"].as_array_mut())
        {
            hosts.push(virtual_host);
        }
    }
}

/// Pushes only the endpoints of one service, which costs the control plane next to nothing.
pub fn push_endpoints(control: &Control, index: usize, addresses: &[SocketAddr]) -> Result<()> {
    let assignment = endpoints(&service_cluster(index), addresses);
    control.ads.update(|resources| resources.put(Kind::Endpoints, &assignment))
}

/// One second's push in a busy mesh. It changes the endpoints of the first service, and every
/// tenth second its cluster as well.
pub fn push_churn(control: &Control, second: usize, endpoints_each: usize) -> Result<()> {
    if second.is_multiple_of(10) {
        let mut cluster = eds_cluster(&service_cluster(0));
        cluster["connect_timeout"] = format!("{}s", second + 1).into();
        control.ads.update(|resources| resources.put(Kind::Cluster, &cluster))?;
    }
    push_endpoints(control, 0, &service_endpoints(0, endpoints_each + second % 2))
}

/// Given a request's path and a way to get admin's true answer, gives the bytes to reply with.
/// An error closes the connection.
pub type Tamper = dyn Fn(&str, &dyn Fn() -> Result<String>) -> Result<Vec<u8>> + Send + Sync;

/// Sits between the watcher and admin.
#[derive(Clone, Default)]
pub struct AdminTap {
    requests: Arc<Mutex<Vec<String>>>,
    tamper: Arc<Mutex<Option<Arc<Tamper>>>>,
}

pub fn ok(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    [format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

impl AdminTap {
    /// Adds the cluster `tap` to the bootstrap; install with `--admin-cluster tap`.
    pub fn add_to(control: &mut Control) -> Result<Self> {
        let port = control.bootstrap["admin"]["address"]["socket_address"]["port_value"].clone();
        let tap = Self::default();
        let shared = tap.clone();
        let address = upstream::serve(move |connection| {
            loop {
                let head = String::from_utf8(connection.read_head()?)?;
                let line = head.split(" HTTP/").next().unwrap_or_default().to_owned();
                shared.requests.lock().unwrap().push(line.clone());
                let path = line.split_once(' ').unwrap_or_default().1;
                let truth = || http::get(&format!("http://127.0.0.1:{port}{path}"));
                let tamper = shared.tamper.lock().unwrap().clone();
                connection.send(
                    &tamper.map_or_else(|| truth().map(ok), |tamper| tamper(path, &truth))?,
                )?;
            }
        })?;
        let clusters = control.bootstrap["static_resources"]["clusters"].as_array_mut();
        clusters.expect("a list").push(static_cluster("tap", Address::Tcp(address).to_envoy()));
        Ok(tap)
    }

    /// `METHOD path` of each request since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    pub fn tamper(&self, tamper: Option<Arc<Tamper>>) {
        *self.tamper.lock().unwrap() = tamper;
    }
}
