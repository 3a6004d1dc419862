//! The services that most tests share.

use anyhow::{Result, ensure};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;

/// Served by workloads labelled `app=api`.
pub const API: Target = Target { host: "api.shop.svc.cluster.local", address: "127.96.1.1:80" };
/// The same service, through a gateway that is asked from its own host.
pub const API_AT_GATEWAY: Target = Target { address: "127.0.0.1:8081", ..API };
/// Served by workloads labelled `app=billing`.
pub const BILLING: Target =
    Target { host: "billing.shop.svc.cluster.local", address: "127.96.1.3:80" };
/// Echoed by workloads labelled `db=yes`.
pub const DB: &str = "127.96.1.2:9000";

/// Deadline for a change to show. It is generous, because several meshes share the machine.
pub const SOON: u64 = 90;

/// The watcher has read every document, and finds both channels working.
pub const WATCHING: [&str; 5] = [
    "channel_up{channel=xds-grpc} = 1",
    "channel_up{channel=sds-grpc} = 1",
    "check_known{check=route_missing_cluster} = 1",
    "config_rejected = 0",
    "settings_valid = 1",
];

pub fn open(name: &str) -> Result<Mesh> {
    let mesh = Mesh::start(name)?;
    mesh.apply(include_str!("shop.yaml"))?;
    Ok(mesh)
}

/// Waits until the target's endpoints have reached the client.
pub fn await_route(from: &Proxy, target: Target) -> Result<()> {
    wait::until(SOON, || target.get(from, "/", 200)).map(drop)
}

/// Waits until the proxy's config has this text, or has it no longer.
pub fn await_config(proxy: &Proxy, text: &str, is_there: bool) -> Result<()> {
    wait::until(SOON, || {
        let name = &proxy.workload.name;
        ensure!(
            proxy.admin("/config_dump")?.contains(text) == is_there,
            "{name} has {text}: {}",
            !is_there
        );
        Ok(())
    })
}

/// Whether istiod has put any install's patches into the proxy's listeners.
pub fn is_patched(proxy: &Proxy) -> Result<bool> {
    Ok(proxy.admin("/config_dump?resource=dynamic_listeners")?.contains("xdscope"))
}

pub const ROUTED: &str = "requests_total{outcome=routed}";

pub fn await_rise(proxy: &Proxy, selector: &str) -> Result<()> {
    let so_far = proxy.metrics()?.sum(selector).unwrap_or_default();
    proxy.expect(SOON, &[&format!("{selector} > {so_far}")]).map(drop)
}
