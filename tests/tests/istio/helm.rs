//! The chart's whole life under a real Helm, and under load.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_scenarios::command::succeed;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::downloads::MODULE;
use xdscope_scenarios::mesh::load::Load;
use xdscope_scenarios::mesh::proxy::{DRAIN_SECONDS, Proxy};
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::shop::{self, API, API_AT_GATEWAY, DB, ROUTED, SOON, WATCHING, await_rise};

const OBJECTS: &str = "envoyfilters,prometheusrules,podmonitors,alertmanagerconfigs,configmaps";
const MONITORING: &str = "rules.enabled=true,podMonitor.enabled=true,alertmanagerConfig.enabled=true,dashboard.enabled=true";

/// The Prometheus operator's kinds, with schemas that take anything.
fn define_operator_kinds(mesh: &Mesh) -> Result<()> {
    let kinds =
        [("PrometheusRule", "v1"), ("PodMonitor", "v1"), ("AlertmanagerConfig", "v1alpha1")];
    let definitions = kinds.map(|(kind, version)| {
        let plural = format!("{}s", kind.to_lowercase());
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.monitoring.coreos.com")},
            "spec": {
                "group": "monitoring.coreos.com",
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
            },
        })
    });
    let file = mesh.folder.join("operator.json");
    std::fs::write(
        &file,
        json!({"apiVersion": "v1", "kind": "List", "items": definitions}).to_string(),
    )?;
    mesh.kubernetes.define_kinds(&file)
}

fn count_objects(mesh: &Mesh) -> Result<usize> {
    let ours = format!("get {OBJECTS} -n shop -l app.kubernetes.io/name=xdscope -o name");
    Ok(mesh.kubernetes.kubectl(&ours)?.lines().count())
}

fn await_traffic_mode(proxies: &[Proxy], traffic: &str) -> Result<()> {
    let won = format!("install_info{{install=shop,traffic={traffic}}} = 1");
    let conditions = [&WATCHING[..], &[&won, "install_info = 1"]].concat();
    proxies.iter().try_for_each(|proxy| proxy.expect(SOON, &conditions).map(drop))
}

#[test]
fn install_upgrade_rollback_and_uninstall_fail_no_request() -> Result<()> {
    let mesh = shop::open("helm")?;
    succeed(&mut mesh.xdscope("chart -o ../chart", &[])?)?;
    let mut proxies = [
        mesh.run(Workload::named("api").label("db", "yes"))?,
        mesh.run(Workload::named("web"))?,
        mesh.run(Workload::named("edge").kind(Kind::Gateway))?,
    ];
    let [_, web, edge] = &proxies;
    shop::await_route(web, API)?;
    shop::await_route(edge, API_AT_GATEWAY)?;
    let loads = [Load::start(web, API)?, Load::start(edge, API_AT_GATEWAY)?];

    // The defaults need neither the operator nor a registry.
    mesh.helm("install xdscope chart -n shop")?;
    await_traffic_mode(&proxies, "all")?;
    proxies.iter().try_for_each(|proxy| await_rise(proxy, ROUTED))?;
    let mut connection = web.connect(DB)?;
    connection.echo()?;

    define_operator_kinds(&mesh)?;
    mesh.helm(&format!(
        "upgrade xdscope chart -n shop --set settings.traffic=failures,{MONITORING}"
    ))?;
    await_traffic_mode(&proxies, "failures")?;
    ensure!(count_objects(&mesh)? == 5, "a monitoring object is missing");
    let stored = "get secret sh.helm.release.v1.xdscope.v2 -n shop -o jsonpath={.data.release}";
    let kib = mesh.kubernetes.kubectl(stored)?.len() * 3 / 4 / 1024;
    ensure!(kib < 800, "the release takes {kib} KiB, and a Secret holds 1024");

    let url = mesh.downloads.url(MODULE);
    mesh.helm(&format!("upgrade xdscope chart -n shop --reset-values --set module.url={url}"))?;
    await_traffic_mode(&proxies, "all")?;
    web.expect(SOON, &["istio_agent_wasm_cache_entries = 1"])?;
    ensure!(count_objects(&mesh)? == 1, "a monitoring object is left");

    mesh.helm("rollback xdscope 2 -n shop")?;
    await_traffic_mode(&proxies, "failures")?;
    web.expect_throughout(DRAIN_SECONDS + 2, &["channel_up = 2"])?;
    connection.echo()?;

    mesh.helm("uninstall xdscope -n shop")?;
    ensure!(count_objects(&mesh)? == 0, "an object is left");
    for proxy in &mut proxies {
        proxy.expect(SOON, &["install_info is absent", "requests_total is absent"])?;
        proxy.ensure_unharmed()?;
    }
    let sent: u64 = loads.into_iter().map(Load::finish).sum::<Result<_>>()?;
    eprintln!("{sent} requests, none failed; the largest release took {kib} KiB");
    mesh.istiod.ensure_config_was_clean()
}
