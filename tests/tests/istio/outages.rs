//! Mistakes in Istio's config that fail traffic, each of which must page.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::{plain_text_endpoint, silent_endpoint};
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::alerts;
use crate::objects::{patch_for_web, resource};
use crate::shop::{self, API, SOON, WATCHING};

/// Each service, and the reason for which its traffic fails.
const OUTAGES: [(&str, &str); 5] = [
    ("canary.shop.svc.cluster.local", "no_healthy_upstream"),
    ("refuses.shop.svc.cluster.local", "connect_failed"),
    ("plain.shop.svc.cluster.local", "tls"),
    ("strict.shop.svc.cluster.local", "reset"),
    ("busy.shop.svc.cluster.local", "overflow"),
];

const NO_SERVICE_PAGE: [&str; 1] = ["ServiceFailingTraffic is absent"];

/// An HTTP service that is served at `endpoint`, or else by the workloads labelled `app=api`.
fn service(host: &str, endpoint: Option<SocketAddr>) -> String {
    let target_port = endpoint.map_or(8080, |endpoint| endpoint.port());
    let port = json!({"name": "http", "number": 80, "targetPort": target_port, "protocol": "HTTP"});
    let mut spec = json!({"hosts": [host], "ports": [port], "location": "MESH_INTERNAL", "resolution": "STATIC"});
    match endpoint {
        Some(endpoint) => spec["endpoints"] = json!([{"address": endpoint.ip()}]),
        None => spec["workloadSelector"] = json!({"labels": {"app": "api"}}),
    }
    resource("ServiceEntry", host, spec)
}

fn policy(host: &str, traffic_policy: Value) -> String {
    resource("DestinationRule", host, json!({"host": host, "trafficPolicy": traffic_policy}))
}

fn call_all(web: &Proxy, status: u16) -> Result<()> {
    OUTAGES.iter().try_for_each(|&(host, _)| Target { host, ..API }.get(web, "/", status).map(drop))
}

#[test]
fn five_outages_with_no_known_cause_each_page_with_their_service_and_reason() -> Result<()> {
    let mesh = shop::open("outages")?;
    mesh.install("-n shop")?;
    let _api = mesh.run(Workload::named("api"))?;
    let mut web = mesh.run(Workload::named("web").old().opted_in("shop"))?;
    let [canary, refuses, plain, strict, busy] = OUTAGES.map(|(host, _)| host);
    // These are on the caller's own host, because the relay between hosts accepts any connection.
    let stalling = web.host.enter(silent_endpoint)?;
    let services = [
        service(canary, None),
        service(refuses, Some(web.host.enter(free_port)?)),
        service(plain, Some(web.host.enter(plain_text_endpoint)?)),
        service(strict, None),
        service(busy, Some(stalling)),
    ];
    let subsets = json!([{"name": "v2", "labels": {"version": "v2"}}]);
    let to_v2 = json!([{"route": [{"destination": {"host": canary, "subset": "v2"}}]}]);
    let mistakes = [
        resource("DestinationRule", canary, json!({"host": canary, "subsets": subsets})),
        resource("VirtualService", canary, json!({"hosts": [canary], "http": to_v2})),
        policy(plain, json!({"tls": {"mode": "ISTIO_MUTUAL"}})),
        policy(strict, json!({"tls": {"mode": "DISABLE"}})),
        policy(busy, json!({"connectionPool": {"http": {"http2MaxRequests": 1}}})),
    ];
    mesh.apply(&mistakes.join("\n"))?;
    mesh.apply(&services.join("\n"))?;
    web.expect(SOON, &WATCHING)?;
    wait::until(SOON, || Target { host: refuses, ..API }.get(&web, "/", 503))?;
    let alerts = alerts::watch(&[&web])?;
    let mut held = web.connect(API.address)?;
    held.send(format!("GET / HTTP/1.1\r\nhost: {busy}\r\n\r\n").as_bytes())?;
    wait::until(SOON, || {
        anyhow::ensure!(web.admin("/clusters")?.contains(&format!("{stalling}::rq_active::1")));
        Ok(())
    })?;

    let pages = OUTAGES.map(|(host, reason)| {
        format!("ServiceFailingTraffic{{service={host},reason={reason},severity=critical}} = 1")
    });
    alerts.expect_while(SOON, &pages.each_ref().map(String::as_str), || call_all(&web, 503))?;
    assert_eq!(alerts.pages()?.len(), OUTAGES.len());

    drop(held);
    mesh.apply(&OUTAGES.map(|(host, _)| service(host, None)).join("\n"))?;
    mesh.delete(&mistakes.join("\n"))?;
    alerts.expect_while(SOON, &["ServiceFailingTraffic is absent"], || call_all(&web, 200))?;
    web.ensure_unharmed()
}

#[test]
fn a_caller_that_restarts_goes_on_paging_for_lost_endpoints_or_a_rejected_route_table() -> Result<()>
{
    let mesh = shop::open("restarts")?;
    mesh.install("-n shop")?;
    let _api = mesh.run(Workload::named("api"))?;
    let mut web = mesh.run(Workload::named("web"))?;
    shop::await_route(&web, API)?;
    let api_has_a_series = format!("cluster_info{{cluster_name=outbound|80|v1|{}}} = 1", API.host);
    web.expect(SOON, &["check_known{check=cluster_lost_endpoints} = 1", &api_has_a_series])?;
    let alerts = alerts::watch(&[&web])?;
    let call = |web: &Proxy, status| API.get(web, "/", status).map(drop);

    mesh.kubernetes.kubectl("label pod api -n shop --overwrite app=retired")?;
    let lost = format!("ServiceFailingTraffic{{service={},severity=critical}} = 1", API.host);
    alerts.expect_while(SOON, &[&lost], || call(&web, 503))?;
    let paged = Instant::now();
    web.start()?;
    // The new proxy never saw the endpoints, so only its failures can keep the page going.
    while paged.elapsed().as_secs() < alerts::FAILURE_WINDOW_SECONDS + 15 {
        wait::until(SOON, || call(&web, 503))?;
        std::thread::sleep(Duration::from_millis(200));
    }
    web.expect(0, &["cluster_lost_endpoints is absent"])?;
    assert_eq!(alerts.fewest_pages_since(paged)?, 1.0);
    mesh.kubernetes.kubectl("label pod api -n shop --overwrite app=api")?;
    alerts.expect_while(SOON, &NO_SERVICE_PAGE, || call(&web, 200))?;

    let twin = json!({"name": "twin", "domains": [API.host]});
    let mistake =
        patch_for_web("VIRTUAL_HOST", json!({"routeConfiguration": {"name": "80"}}), "ADD", twin);
    mesh.apply(&mistake)?;
    mesh.istiod.expect(SOON, &["pilot_total_xds_rejects{type=rds} > 0"])?;
    call(&web, 200)?;
    web.start()?;
    web.expect(SOON, &["route_config_missing{route_config=80} = 1"])?;
    let no_routes =
        ["LostRoutesFailingTraffic{severity=critical} = 1", "RouteConfigMissing{pod=web} = 1"];
    alerts.expect_while(SOON, &no_routes, || call(&web, 404))?;
    mesh.delete(&mistake)?;
    let mended = ["LostRoutesFailingTraffic is absent", "RouteConfigMissing is absent"];
    alerts.expect_while(SOON, &mended, || call(&web, 200))?;
    web.ensure_unharmed()
}
