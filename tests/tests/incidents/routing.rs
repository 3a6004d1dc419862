//! Routes that lead nowhere: a warning while no traffic takes them, and a page once it fails.

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::{ROUTES, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::{add_duplicate_domain, request};
use xdscope_scenarios::install::new_control;

use crate::monitored::{FOUND_WITHIN, LONG_ENOUGH_TO_PAGE, SEEN_WITHIN, monitored, monitored_with};

#[test]
fn every_kind_of_route_to_an_absent_cluster_is_found_before_any_traffic() -> Result<()> {
    const MISSING: &str = "XdscopeRouteMissingCluster";
    const FAILING: &str = "XdscopeServiceFailingTraffic";
    let (mut sidecar, alerts) = monitored()?;
    let absent = ["pay", "split", "shadow", "queue"].map(|service| cluster_name(80, "v2", service));
    let [pay, split, shadow, queue] = &absent;
    let cart = cluster_name(80, "v1", "cart");
    let actions = [
        ("pay", json!({"cluster": pay})),
        (
            "split",
            json!({"weighted_clusters": {"clusters": [{"name": cart, "weight": 9}, {"name": split, "weight": 1}]}}),
        ),
        ("shadow", json!({"cluster": cart, "request_mirror_policies": [{"cluster": shadow}]})),
    ];
    sidecar.control.push(|mesh| {
        for (service, action) in actions {
            let metadata = istio_metadata("virtual-service", service);
            let route = json!({"match": {"prefix": "/"}, "route": action, "metadata": metadata});
            mesh.add_virtual_host(virtual_host(service, vec![route]));
        }
        put(&mut mesh.listeners, unbound_listener("127.96.0.3", 5672, tcp_proxy(queue)));
    })?;
    let found =
        absent.each_ref().map(|name| format!("route_missing_cluster{{cluster_name={name}}} = 1"));
    sidecar.expect(FOUND_WITHIN, &found.each_ref().map(String::as_str))?;
    absent.iter().try_for_each(|name| alerts.warn(MISSING, name))?;
    alerts.only_ever(&[MISSING])?;

    alerts.page(FAILING, "pay.shop.svc.cluster.local", || {
        request(&sidecar, "shadow", "/", 200).and(request(&sidecar, "pay", "/", 503))
    })?;
    assert!(sidecar.outbound("127.96.0.3:5672")?.echo().is_err());
    let counted =
        ["requests_total{outcome=no_cluster} > 0", "connections_total{outcome=no_cluster} = 1"];
    sidecar.expect(SEEN_WITHIN, &counted)?;

    let app = sidecar.control.app;
    sidecar
        .control
        .push(|mesh| absent.iter().for_each(|name| _ = mesh.add_cluster(name, &[app])))?;
    sidecar.expect(FOUND_WITHIN, &["route_missing_cluster = 0"])?;
    request(&sidecar, "pay", "/", 200)?;
    alerts.clear_after(&[MISSING, FAILING])
}

#[test]
fn a_route_table_that_empties_pages_for_the_service_that_used_to_answer() -> Result<()> {
    const SHRUNK: &str = "XdscopeRoutesShrunk";
    const FAILING: &str = "XdscopeServiceFailingTraffic";
    let mut control = new_control(Options::default())?;
    let to_cart = route("default", "/", &cluster_name(80, "v1", "cart"));
    for number in 0..100 {
        control
            .mesh
            .add_virtual_host(virtual_host(&format!("service-{number}"), vec![to_cart.clone()]));
    }
    let (mut sidecar, alerts) = monitored_with(control)?;
    let many = "resources{type=virtual_host} > 100";
    alerts.have_seen(&[many])?;
    alerts.pages_stay(0, LONG_ENOUGH_TO_PAGE, || request(&sidecar, "service-7", "/", 200))?;

    let whole = sidecar.control.mesh.routes.clone();
    sidecar.control.push(|mesh| put(&mut mesh.routes, json!({"name": ROUTES})))?;
    alerts.page(FAILING, "no_route", || request(&sidecar, "service-7", "/", 404))?;
    sidecar.expect(FOUND_WITHIN, &["resources{type=virtual_host} < 5"])?;
    alerts.warn(SHRUNK, "")?;

    sidecar.control.push(|mesh| mesh.routes = whole)?;
    sidecar.expect(FOUND_WITHIN, &[many])?;
    alerts.clear_after(&[SHRUNK, FAILING])
}

#[test]
fn a_pod_that_starts_while_its_route_table_is_rejected_is_ready_and_pages() -> Result<()> {
    const MISSING: &str = "XdscopeRouteConfigMissing";
    const FAILING: &str = "XdscopeLostRoutesFailingTraffic";
    let mut control = new_control(Options::default())?;
    let good = control.mesh.routes.clone();
    add_duplicate_domain(&mut control.mesh);
    let (mut sidecar, alerts) = monitored_with(control)?;
    sidecar.envoy.admin("/ready")?;
    sidecar.expect(FOUND_WITHIN, &["route_config_missing{route_config=80} = 1"])?;
    alerts.warn(MISSING, ROUTES)?;
    alerts.page(FAILING, "web", || request(&sidecar, "cart", "/", 404))?;

    sidecar.control.push(|mesh| mesh.routes = good)?;
    sidecar.expect(FOUND_WITHIN, &["route_config_missing = 0"])?;
    request(&sidecar, "cart", "/", 200)?;
    alerts.clear_after(&[MISSING, FAILING])
}

#[test]
fn only_a_cluster_that_had_endpoints_has_lost_them() -> Result<()> {
    const LOST: &str = "XdscopeEndpointsLost";
    const FAILING: &str = "XdscopeServiceFailingTraffic";
    let (cart, idle) = (cluster_name(80, "v1", "cart"), cluster_name(80, "", "idle"));
    let mut control = new_control(Options::default())?;
    control.mesh.add_cluster(&idle, &[]);
    control.mesh.add_virtual_host(virtual_host("idle", vec![route("default", "/", &idle)]));
    let (mut sidecar, alerts) = monitored_with(control)?;
    sidecar.expect(FOUND_WITHIN, &["check_known{check=cluster_lost_endpoints} = 1"])?;

    sidecar.control.push(|mesh| put(&mut mesh.endpoints, endpoints(&cart, &[])))?;
    let lost = format!("cluster_lost_endpoints{{cluster_name={cart}}} = 1");
    sidecar.expect(FOUND_WITHIN, &[&lost, "cluster_lost_endpoints = 1"])?;
    request(&sidecar, "idle", "/", 503)?;
    let failed = ["requests_total{outcome=no_healthy_upstream} = 1"];
    sidecar.expect(SEEN_WITHIN, &failed)?;
    sidecar.expect_throughout(5, &failed)?;
    alerts.only_ever(&[])?;

    alerts.page(FAILING, "cart.shop.svc.cluster.local", || request(&sidecar, "cart", "/", 503))?;
    alerts.warn(LOST, &cart)?;

    let app = sidecar.control.app;
    sidecar.control.push(|mesh| put(&mut mesh.endpoints, endpoints(&cart, &[app])))?;
    sidecar.expect(FOUND_WITHIN, &["cluster_lost_endpoints = 0"])?;
    alerts.clear_after(&[LOST, FAILING])
}

#[test]
fn passthrough_is_counted_and_quiet_while_the_black_hole_warns() -> Result<()> {
    const BLACKHOLED: &str = "XdscopeTrafficBlackholed";
    let mut control = new_control(Options::default())?;
    let (app, echo) = (control.app, control.echo.to_string());
    let allow_any = json!({"name": "allow_any", "domains": ["*"], "routes": [route("allow_any", "/", "PassthroughCluster")]});
    put(&mut control.mesh.routes, json!({"name": "open", "virtual_hosts": [allow_any]}));
    put(
        &mut control.mesh.listeners,
        unbound_listener("0.0.0.0", app.port(), http_from_rds("open")),
    );
    put(
        &mut control.mesh.listeners,
        unbound_listener("127.96.0.9", 9000, tcp_proxy("BlackHoleCluster")),
    );
    let (sidecar, alerts) = monitored_with(control)?;

    for sent in 1..=3 {
        assert_eq!(sidecar.outbound(&app.to_string())?.get("elsewhere", "/")?, 200);
        sidecar.outbound(&echo)?.echo()?;
        let counted = ["requests", "connections"]
            .map(|of| format!("{of}_total{{outcome=passthrough}} = {sent}"));
        let counted = counted.each_ref().map(String::as_str);
        sidecar.expect(SEEN_WITHIN, &counted)?;
        sidecar.expect_throughout(4, &counted)?;
    }
    alerts.only_ever(&[])?;

    request(&sidecar, "elsewhere", "/", 502)?;
    assert!(sidecar.outbound("127.96.0.9:9000")?.echo().is_err());
    let counted =
        ["requests_total{outcome=blackhole} = 1", "connections_total{outcome=blackhole} = 1"];
    sidecar.expect(SEEN_WITHIN, &counted)?;
    alerts.expect(&["TrafficBlackholed = 2"], || request(&sidecar, "unknown", "/", 502))?;
    alerts.clear_after(&[BLACKHOLED])
}
