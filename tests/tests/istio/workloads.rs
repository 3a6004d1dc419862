//! One install, and every kind of workload.

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::succeed;
use xdscope_scenarios::expect::{Expect as _, check};
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::shop::{self, API, BILLING, DB, SOON, WATCHING};

const DB_SEES_ONLY_TCP: &str = "
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: db, namespace: shop}
spec:
  workloadSelector: {labels: {app: db}}
  egress: [{hosts: [./db.shop.svc.cluster.local]}]
";
const API_V1: &str = "outbound|80|v1|api.shop.svc.cluster.local";

#[test]
fn sidecars_a_gateway_and_a_vm_report_on_both_ports_and_in_prometheus() -> Result<()> {
    let mesh = shop::open("workloads")?;
    mesh.apply(DB_SEES_ONLY_TCP)?;
    mesh.install("-n shop")?;
    let mut proxies = [
        mesh.run(Workload::named("api").old().opted_in("shop"))?,
        mesh.run(Workload::named("db").label("db", "yes"))?,
        mesh.run(Workload::named("billing").kind(Kind::VirtualMachine))?,
        mesh.run(Workload::named("web"))?,
        mesh.run(Workload::named("edge").kind(Kind::Gateway))?,
        mesh.run(Workload::named("idle"))?,
    ];
    let [api, _, _, web, edge, _] = &proxies;
    for proxy in &proxies {
        let name = &proxy.workload.name;
        proxy.expect(SOON, &WATCHING).with_context(|| name.clone())?;
        check(&proxy.scrape(15090)?, &WATCHING).with_context(|| name.clone())?;
    }
    let alerts = alerts::watch(&proxies.each_ref())?;

    shop::await_route(web, API)?;
    shop::await_route(web, BILLING)?;
    shop::await_route(edge, Target { address: "127.0.0.1:8081", ..API })?;
    wait::until(SOON, || web.connect(DB)?.echo())?;
    let in_the_clear = Target { address: format!("{}:8080", api.host.ip).leak(), ..API };
    ensure!(in_the_clear.get(web, "/", 200).is_err(), "the traffic above did not need mTLS");

    let to_api = format!(
        "route=main,cluster_name={API_V1},virtual_service=api-routes.shop,\
         destination_rule=api-versions.shop,outcome=routed,tag="
    );
    alerts.prometheus.expect(
        SOON,
        &[
            "channel_up{channel=xds-grpc} = 6",
            "channel_up{channel=sds-grpc} = 6",
            &format!("requests_total{{pod=web,direction=outbound,listener=0.0.0.0_80,{to_api}}} = 1"),
            &format!("requests_total{{pod=edge,listener=0.0.0.0_8081,{to_api}}} = 1"),
            "requests_total{pod=api,direction=inbound,listener=virtualInbound,cluster_name=inbound|8080||} = 2",
            "requests_total{pod=billing,direction=inbound,outcome=routed} = 1",
            "connections_total{pod=web,direction=outbound,listener=127.96.1.2_9000,outcome=routed} = 1",
            "connections_total{pod=db,direction=inbound,cluster_name=inbound|9000||,outcome=routed} = 1",
            "requests_total{pod=db} is absent",
            "requests_total{pod=idle} is absent",
            "proxy_info{pod=api,node_type=sidecar,node_name=api,node_namespace=shop,istio_version=1.28.0} = 1",
            "proxy_info{pod=edge,node_type=router} = 1",
            "listeners{pod=edge,kind=gateway} = 1",
            "secret_expiry_timestamp_seconds{pod=billing,secret=default} > 0",
            "route_missing_cluster is quiet",
            "warming_seconds is quiet",
        ],
    )?;
    // The stock stats matcher hides these four.
    let blind = r#"xdscope_check_known{check!~"config_rejected_(rds|eds|sds|ecds)"} == 0"#;
    let blind = alerts.prometheus.query(&format!("{blind} or xdscope_source_up == 0"))?;
    ensure!(blind.0.is_empty(), "the watcher cannot see everything:\n{blind}");

    for proxy in [web, edge] {
        labels_agree_with_istioctl(&mesh, proxy)?;
    }
    alerts.ensure_only_ever(&[])?;
    for proxy in &mut proxies {
        let generated = mesh.istiod.config_for(&proxy.workload.id())?.to_string();
        let copies = generated.matches(r#""server_listener_name":"xdscope.shop""#).count()
            + generated.matches(r#""serverListenerName":"xdscope.shop""#).count();
        ensure!(copies == 1, "{} has {copies} watcher clusters", proxy.workload.name);
        proxy.ensure_unharmed()?;
    }
    mesh.istiod.ensure_config_was_clean()
}

fn labels_agree_with_istioctl(mesh: &Mesh, proxy: &Proxy) -> Result<()> {
    // With no kubelet to forward a port, istioctl reads the dump from a file.
    std::fs::write(mesh.folder.join("dump.json"), proxy.admin("/config_dump")?)?;
    let show = |what| succeed(&mut mesh.istioctl(&format!("proxy-config {what} --file dump.json")));
    let listeners: Vec<Value> = serde_json::from_str(&show("listeners -o json")?)?;
    let (routes, clusters) = (show("routes")?, show("clusters")?);
    let has_row = |table: &str, cells: &[&str]| {
        table.lines().any(|row| cells.iter().all(|cell| row.split_whitespace().any(|c| c == *cell)))
    };

    let metrics = proxy.metrics()?;
    let traffic = [metrics.select("requests_total"), metrics.select("connections_total")].concat();
    for series in traffic {
        let listener = series.label("listener");
        ensure!(
            listeners.iter().any(|l| l["name"] == listener),
            "istioctl has no listener for {series}"
        );
    }
    let routed = metrics.select("requests_total{route=main,outcome=routed}");
    let series = routed.first().context("no request took the route `main`")?;
    let virtual_service = series.label("virtual_service");
    ensure!(
        has_row(&routes, &["api.shop.svc.cluster.local:80", virtual_service])
            || has_row(&routes, &["api.shop.svc.cluster.local:8081", virtual_service]),
        "{series} disagrees with:\n{routes}"
    );
    let destination_rule = series.label("destination_rule");
    ensure!(
        has_row(&clusters, &[API.host, "v1", destination_rule]),
        "{series} disagrees with:\n{clusters}"
    );
    Ok(())
}
