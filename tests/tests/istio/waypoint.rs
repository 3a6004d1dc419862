//! The filter and the commands on a real waypoint, with a stand-in for the caller's ztunnel.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::process::Process;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::stderr;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::load::{Load, Target};
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};
use xdscope_scenarios::mesh::{Mesh, ambient};

use crate::alerts;
use crate::objects::resource;
use crate::shop::{self, SOON, WATCHING};

const ORDERS: Target = Target { host: "orders.shop.svc.cluster.local", address: "127.0.0.1:18080" };
const ORDERS_TCP: &str = "127.0.0.1:19000";
const ATTACHED: &str = "-n shop --target-ref Gateway/waypoint --older-proxies all";

struct Ambient {
    _ztunnel: Process,
    web: Proxy,
    orders: Proxy,
    waypoint: Proxy,
    mesh: Mesh,
}

impl Ambient {
    fn start(name: &str) -> Result<Self> {
        let mesh = Mesh::start_with(name, ambient::enable)?;
        mesh.apply(&ambient::waypoint_objects("shop", [127, 96, 1, 8].into()))?;
        mesh.apply(include_str!("waypoint.yaml"))?;
        let orders = mesh.run(Workload::named("orders").kind(Kind::VirtualMachine))?;
        let web = mesh.run(Workload::named("web").lending_its_identity())?;
        let waypoint = mesh.run(Workload::named("waypoint-7d9c8b6f5-x2x4z").as_waypoint())?;
        let tunnels = [
            (ORDERS.address.parse()?, "127.96.1.9:80".parse()?),
            (ORDERS_TCP.parse()?, "127.96.1.9:9000".parse()?),
        ];
        let _ztunnel = ambient::start_ztunnel(&web.host, &web, &waypoint, &tunnels)?;
        shop::await_route(&web, ORDERS)?;
        Ok(Self { _ztunnel, web, orders, waypoint, mesh })
    }

    /// Whether the command passed, and what it printed.
    fn ask(&self, arguments: &str) -> Result<(bool, String)> {
        let arguments = arguments.replace("WAYPOINT", &self.waypoint.workload.id());
        let proxies = [&self.web, &self.orders, &self.waypoint];
        let output = self.mesh.xdscope(&arguments, &proxies)?.output()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        eprintln!("xdscope {arguments}\n{printed}{}", stderr(&output));
        Ok((output.status.success(), printed))
    }

    fn patch_route(&self, path: &str, value: Value) -> Result<()> {
        let patch = json!([{"op": "add", "path": path, "value": value}]);
        self.mesh
            .kubernetes
            .kubectl(&format!("patch httproute orders -n shop --type json -p {patch}"))
            .map(drop)
    }
}

fn await_drain(proxy: &Proxy) -> Result<()> {
    wait::until(SOON, || {
        let draining = ["total_listeners_draining", "total_filter_chains_draining"];
        draining.iter().try_for_each(|gauge| {
            ensure!(proxy.stat(&format!("listener_manager.{gauge}"))? == 0, "{gauge}");
            Ok(())
        })
    })
}

#[test]
fn each_kind_comes_and_goes_under_load_and_counts_each_request_once() -> Result<()> {
    let mut ambient = Ambient::start("waypoint-install")?;
    for (kind, target) in [
        ("envoyfilter", "Gateway/waypoint"),
        ("trafficextension", "Gateway/waypoint"),
        ("wasmplugin", "Service/orders"),
    ] {
        let Ambient { mesh, web, waypoint, .. } = &mut ambient;
        let flags = format!("{} --kind {kind}", ATTACHED.replace("Gateway/waypoint", target));
        waypoint.start()?;
        shop::await_route(web, ORDERS)?;
        let load = Load::start(web, ORDERS)?;
        mesh.install(&flags)?;
        waypoint.expect(SOON, &WATCHING)?;
        shop::await_rise(waypoint, shop::ROUTED)?;
        await_drain(waypoint)?;
        load.finish().context(format!("installing the {kind}"))?;

        let refunds = "requests_total{route=refunds,outcome=routed}";
        (0..5).try_for_each(|_| ORDERS.get(web, "/refunds", 200).map(drop))?;
        web.connect(ORDERS_TCP)?.echo()?;
        let counted = [
            &format!("{refunds} = 5"),
            "connections_total = 1",
            "failures_total is absent",
            "requests_total{route_object=Route/orders.shop} > 0",
            "route_info{route=shop.orders.0,route_object=Route/orders.shop} = 1",
            "object_fingerprint{kind=virtualservice} > 0",
        ];
        let metrics = waypoint.expect(SOON, &counted)?;
        let of_orders =
            metrics.sum(&format!("service_calls_total{{name={},outcome=ok}}", ORDERS.host));
        ensure!(of_orders == metrics.sum("service_calls_total"), "{metrics}");
        ensure!(of_orders == metrics.sum("requests_total").map(|all| all + 1.0), "{metrics}");
        ensure!(!shop::is_patched(web)?, "the {kind} reached a sidecar");

        let load = Load::start(web, ORDERS)?;
        mesh.uninstall(&flags)?;
        shop::await_config(waypoint, "xdscope", false)?;
        await_drain(waypoint)?;
        load.finish().context(format!("removing the {kind}"))?;
        waypoint.ensure_unharmed()?;
    }
    Ok(())
}

#[test]
fn a_waypoints_faults_page_and_are_put_down_to_the_route_that_the_user_wrote() -> Result<()> {
    let ambient = Ambient::start("waypoint-faults")?;
    let Ambient { mesh, web, waypoint, .. } = &ambient;
    mesh.install(ATTACHED)?;
    waypoint.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[waypoint])?;
    for path in ["/", "/refunds"] {
        let (is_whole, chain) =
            ambient.ask(&format!("trace WAYPOINT http://{}{path}", ORDERS.host))?;
        ensure!(is_whole && chain.contains("; HTTPRoute shop/orders)") && !chain.contains('~'));
    }

    let fingerprint =
        |proxy: &Proxy| anyhow::Ok(proxy.metrics()?.sum("config_fingerprint{type=rds}"));
    let before = fingerprint(waypoint)?;
    let saved = mesh.folder.join("before.json");
    std::fs::write(&saved, waypoint.admin("/config_dump")?)?;
    ambient.patch_route("/spec/rules/1/timeouts", json!({"request": "9s"}))?;
    ensure!(ambient.ask("wait httproute/orders -n shop")?.0);
    wait::until(SOON, || {
        ensure!(
            fingerprint(waypoint)?.is_some_and(|now| Some(now) != before),
            "it has not changed"
        );
        Ok(())
    })?;
    ensure!(
        ambient
            .ask(&format!("diff {} WAYPOINT", saved.display()))?
            .1
            .contains("from HTTPRoute shop/orders")
    );

    ambient.patch_route(
        "/spec/rules/0/backendRefs/0",
        json!({"name": "ghost", "namespace": "bank", "port": 80}),
    )?;
    let page = "ServiceFailingTraffic{service=route:orders.shop,namespace=shop} > 0";
    alerts.expect_while(SOON, &[page], || {
        _ = ORDERS.get(web, "/", 200);
        Ok(())
    })?;
    let (_, explained) = ambient
        .ask(&format!("why route:orders.shop --prometheus http://{}", alerts.prometheus.address))?;
    ensure!(
        explained.contains("changed  HTTPRoute orders.shop")
            && explained.contains("BackendNotFound")
    );
    let (has_arrived, report) = ambient.ask("wait httproute/orders -n shop --timeout 0s")?;
    ensure!(!has_arrived && report.contains("ResolvedRefs is False"));

    let patch = json!({"applyTo": "CLUSTER", "match": {"context": "SIDECAR_INBOUND"},
        "patch": {"operation": "ADD", "value": {"name": "bad", "type": "STATIC", "lb_policy": "CLUSTER_PROVIDED"}}});
    let target =
        json!({"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": "waypoint"});
    mesh.apply(&json!({"apiVersion": "networking.istio.io/v1alpha3", "kind": "EnvoyFilter",
        "metadata": {"name": "bad", "namespace": "shop"}, "spec": {"targetRefs": [target], "configPatches": [patch]}}).to_string())?;
    waypoint.expect(SOON, &["config_rejections_total{type=cds} > 0"]).map(drop)
}

#[test]
fn what_a_waypoint_loses_is_counted_and_istiod_tells_whether_it_was_deleted() -> Result<()> {
    let ambient = Ambient::start("waypoint-ports")?;
    let Ambient { mesh, web, waypoint, .. } = &ambient;
    mesh.install(ATTACHED)?;
    let alerts = alerts::watch_with_istiod(&[])?;
    let expect_deletions = |count: u8| {
        wait::until(SOON, || {
            let found = alerts.prometheus.query(&format!("xdscope:deletions == {count}"))?;
            ensure!(found.sum("xdscope:deletions").is_some(), "there are not {count} deletions");
            Ok(())
        })
    };
    let other = json!({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 70}]},
        "metadata": {"name": "other", "namespace": "shop", "labels": {"istio.io/use-waypoint": "waypoint"}}});
    mesh.apply(&other.to_string())?;
    shop::await_config(waypoint, "inbound-vip|70|", true)?;
    waypoint.expect(SOON, &WATCHING)?;
    // Nobody calls this one.
    mesh.kubernetes.kubectl("label service other -n shop istio.io/use-waypoint-")?;
    shop::await_config(waypoint, "inbound-vip|70|", false)?;
    waypoint.expect_throughout(
        5,
        &["entrance_removals_total is absent", "service_removals_total is absent"],
    )?;
    let counted = |what| format!("{what}_removals_total{{name={}}} > 0", ORDERS.host);
    let patch = json!([{"op": "replace", "path": "/spec/ports/1/port", "value": 9001}]);
    ORDERS.keep_calling(web, || {
        shop::await_rise(waypoint, "service_calls_total")?;
        mesh.kubernetes.kubectl(&format!("patch service orders -n shop --type json -p {patch}"))
    })?;
    waypoint.expect(SOON, &[&counted("entrance"), "service_removals_total is absent"])?;
    expect_deletions(0)?;

    ORDERS.keep_calling(web, || {
        shop::await_rise(waypoint, "service_calls_total")?;
        mesh.kubernetes.kubectl("delete service orders -n shop")
    })?;
    waypoint.expect(SOON, &[&counted("service"), "entrance_removals_total = 1"])?;
    expect_deletions(1)?;
    let outside = json!({"hosts": ["a.invalid"], "ports": [{"name": "tcp", "number": 70}]});
    mesh.apply(&resource("ServiceEntry", "outside", outside))?;
    mesh.kubernetes.kubectl("delete serviceentry outside -n shop")?;
    expect_deletions(2)
}

#[test]
fn an_edit_that_turns_a_waypoints_services_away_fails_wait() -> Result<()> {
    let ambient = Ambient::start("waypoint-closed")?;
    let gateway = "gateway.gateway.networking.k8s.io/waypoint -n shop";
    let others = json!({"from": "Selector", "selector": {"matchLabels": {"team": "x"}}});
    for (namespaces, passes) in [(json!({"from": "All"}), true), (others, false)] {
        let (path, value) = ("/spec/listeners/0/allowedRoutes", json!({"namespaces": namespaces}));
        let patch = json!([{"op": "add", "path": path, "value": value}]);
        ambient.mesh.kubernetes.kubectl(&format!("patch {gateway} --type json -p {patch}"))?;
        let (has_arrived, report) = ambient.ask(&format!("wait {gateway} --timeout 15s"))?;
        let is_named = report.contains("now refuses Service orders.shop");
        ensure!([has_arrived, is_named] == [passes, !passes], "{report}");
    }
    Ok(())
}
