//! Edits under which Envoy fails no request, and yet calls no longer succeed.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::certificates::{Authority, DAY};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::objects::{resource, security_resource, tls_secret};
use crate::report::expect_once;
use crate::shop::{self, API, SOON, WATCHING};

const SITE: Target = Target { host: "a.example.com", address: "127.0.0.1:8081" };

#[test]
fn a_lost_tls_name_is_counted_and_a_redirect_loop_pages() -> Result<()> {
    let mesh = shop::open("entrances")?;
    let secret = Authority::expiring_in(400 * DAY)?.workload_secret(-DAY, 30 * DAY)?;
    mesh.apply(&tls_secret("site", &secret))?;
    let serve = |names: &[&str]| {
        let server = |number: u16, protocol, tls| {
            let port = json!({"name": protocol, "number": number, "protocol": protocol});
            json!({"hosts": names, "port": port, "tls": tls})
        };
        let https = server(8443, "HTTPS", json!({"mode": "SIMPLE", "credentialName": "site"}));
        let servers = [https, server(9443, "TLS", json!({"mode": "PASSTHROUGH"}))];
        mesh.apply(&resource(
            "Gateway",
            "tls",
            json!({"selector": {"app": "edge"}, "servers": servers}),
        ))
    };
    let to_api = json!({"route": [{"destination": {"host": API.host}}]});
    let route = |rule| {
        let hosts = [SITE.host, "b.example.com"];
        let spec = json!({"hosts": hosts, "gateways": ["edge", "tls"], "http": [rule]});
        mesh.apply(&resource("VirtualService", "site", spec))
    };
    let pass = |name: &str| {
        let rule = json!({"match": [{"port": 9443, "sniHosts": [name]}], "route": to_api["route"]});
        let spec = json!({"hosts": [name], "gateways": ["tls"], "tls": [rule]});
        mesh.apply(&resource("VirtualService", "pass", spec))
    };
    serve(&[SITE.host, "b.example.com", "*.example.org"])?;
    route(to_api.clone())?;
    pass("c.example.org")?;
    mesh.install("-n shop")?;
    let api = mesh.run(Workload::named("api"))?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    shop::await_route(&edge, SITE)?;
    edge.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&edge])?;

    SITE.keep_calling(&edge, || {
        let removals = |count| format!("entrance_removals_total{{name={}}} = {count}", API.host);
        serve(&[SITE.host, "b.example.com", "*.example.org", "new.example.com"])?;
        shop::await_config(&edge, "new.example.com", true)?;
        edge.expect_throughout(20, &["entrance_removals_total is absent"])?;
        serve(&[SITE.host, "b.exmaple.com", "*.example.org"])?;
        edge.expect(SOON, &[&removals(1)])?;
        pass("see.example.org")?;
        edge.expect(SOON, &[&removals(2)])?;
        let mutual =
            json!([{"op": "replace", "path": "/spec/servers/0/tls/mode", "value": "MUTUAL"}]);
        mesh.kubernetes.kubectl(&format!("patch gw tls -n shop --type json -p {mutual}"))?;
        edge.expect(SOON, &[&removals(3)])?;
        alerts.expect_throughout(10, &["GatewayLostListener is absent"])?;

        route(json!({"redirect": {"scheme": "https"}}))?;
        let page = format!("ServiceFailingTraffic{{service={},reason=redirected}} > 0", API.host);
        alerts.expect(SOON, &[&page])?;
        for flags in [
            format!("--prometheus http://{}", alerts.prometheus.address),
            "--from edge.shop".to_owned(),
        ] {
            let why = mesh.xdscope(&format!("why svc/api -n shop {flags}"), &[&api, &edge])?;
            expect_once(why, 1, &["redirect", "changed  VirtualService site.shop"])?;
        }

        // A site that has moved is no loop.
        route(json!({"redirect": {"authority": "moved.example.com"}}))?;
        wait::until(SOON, || {
            ensure!(SITE.get(&edge, "/", 301)?.contains("moved"), "the route has not come");
            Ok(())
        })?;
        shop::await_rise(&edge, "service_calls_total{name=__unrouted__,outcome=ok}")?;
        edge.expect(0, &[&removals(3)]).map(drop)
    })
}

#[test]
fn a_rewrite_that_turns_every_answer_into_an_error_pages() -> Result<()> {
    let mesh = shop::open("rewrite")?;
    mesh.install("-n shop")?;
    let api = mesh.run(Workload::named("api"))?;
    let web = mesh.run(Workload::named("web"))?;
    shop::await_route(&web, API)?;
    web.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&api, &web])?;
    let rewrite = |uri: &str| {
        let patch = json!([{"op": "add", "path": "/spec/http/0/rewrite", "value": {"uri": uri}}]);
        mesh.kubernetes.kubectl(&format!("patch vs api-routes -n shop --type json -p {patch}"))
    };
    API.keep_calling(&web, || {
        shop::await_rise(&web, "service_calls_total")?;
        rewrite("/v2")?;
        web.expect_throughout(30, &["errors_after_edit_total is absent"])?;
        rewrite("/error")?;
        let page = format!("ServiceFailingTraffic{{service={},reason=error_answer}} > 0", API.host);
        alerts.expect(SOON, &[&page]).map(drop)
    })
}

#[test]
fn a_route_to_another_service_that_refuses_its_calls_pages_for_the_first() -> Result<()> {
    let mesh = shop::open("diverted")?;
    mesh.install("-n shop")?;
    let vault = "vault.shop.svc.cluster.local";
    let entry = json!({
        "hosts": [vault], "addresses": ["127.96.1.9"], "location": "MESH_INTERNAL",
        "ports": [{"name": "http", "number": 80, "targetPort": 8080, "protocol": "HTTP"}],
        "resolution": "STATIC", "workloadSelector": {"labels": {"app": "vault"}},
    });
    mesh.apply(&resource("ServiceEntry", "vault", entry))?;
    let allow_none = json!({"selector": {"matchLabels": {"app": "vault"}}});
    mesh.apply(&security_resource("AuthorizationPolicy", "vault", allow_none))?;
    let [api, closed, web] = ["api", "vault", "web"].map(|name| mesh.run(Workload::named(name)));
    let (api, closed, web) = (api?, closed?, web?);
    shop::await_route(&web, API)?;
    web.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&api, &closed, &web])?;
    API.keep_calling(&web, || {
        shop::await_rise(&web, "service_calls_total")?;
        alerts.expect_throughout(30, &["ServiceFailingTraffic is absent"])?;
        let rule = json!({"route": [{"destination": {"host": vault}}]});
        let patch = json!([{"op": "add", "path": "/spec/http/0", "value": rule}]);
        mesh.kubernetes.kubectl(&format!("patch vs api-routes -n shop --type json -p {patch}"))?;
        alerts.expect(SOON, &[&format!("ServiceFailingTraffic{{service={}}} > 0", API.host)])?;
        let command =
            format!("why svc/api -n shop --prometheus http://{}", alerts.prometheus.address);
        let why = mesh.xdscope(&command, &[&api, &closed, &web])?;
        expect_once(why, 1, &["changed  VirtualService api-routes.shop"]).map(drop)
    })
}
