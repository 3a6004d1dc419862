//! The commands name the object that the user wrote, where istiod has merged it into another.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::ambient::{self, GATEWAY_NAME};
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::shop::{self, SOON, WATCHING};

const STORE: Target = Target { host: "store.example.com", address: "127.0.0.1:8081" };

#[test]
fn each_route_is_named_and_a_refused_one_pages_its_namespace_and_fails_wait() -> Result<()> {
    let mesh = Mesh::start_with("gateway-api", ambient::enable)?;
    mesh.kubernetes.add_namespace("team")?;
    mesh.apply(include_str!("gateway_api.yaml"))?;
    mesh.install("-n shop")?;
    let billing = mesh.run(Workload::named("billing").kind(Kind::VirtualMachine))?;
    let web = mesh.run(Workload::named("web"))?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway).label(GATEWAY_NAME, "edge"))?;
    shop::await_route(&edge, STORE)?;
    let ask = |arguments: &str| -> Result<(bool, String)> {
        let output = mesh.xdscope(arguments, &[&billing, &web, &edge])?.output()?;
        Ok((output.status.success(), String::from_utf8(output.stdout)?))
    };
    for (request, named) in [
        ("edge.shop http://store.example.com:8081/", "; HTTPRoute team/store)"),
        ("edge.shop http://store.example.com:8081/bank.Ledger/Post", "; GRPCRoute shop/ledger)"),
        ("web.shop tcp://127.96.1.2:9000", "; TCPRoute shop/db)"),
        ("web.shop http://billing/new", "written in VirtualService child.team"),
        ("web.shop http://billing/new", "written in DestinationRule second.shop"),
    ] {
        let (_, chain) = ask(&format!("trace {request}"))?;
        ensure!(chain.contains(named) && !chain.contains('~'), "{chain}");
    }
    let (_, chain) = ask("trace web.shop http://billing/")?;
    ensure!(chain.contains("VirtualService root.shop") && !chain.contains("written in"), "{chain}");
    web.expect(SOON, &WATCHING)?;
    web.connect("127.96.1.2:9000")?.echo()?;
    web.expect(SOON, &["connections_total{route_object=TCPRoute/db.shop} = 1"])?;
    let (has_arrived, report) = ask("wait httproute/store -n team")?;
    ensure!(has_arrived, "{report}");

    for (name, passes) in [("db", false), ("billing", true)] {
        let only = json!([{"op": "add", "path": "/spec/to/0/name", "value": name}]);
        mesh.kubernetes
            .kubectl(&format!("patch referencegrant team -n shop --type json -p {only}"))?;
        let (has_arrived, report) = ask("wait referencegrant/team -n shop --timeout 5s")?;
        ensure!(has_arrived == passes && report.contains("RefNotPermitted") != passes, "{report}");
    }

    let alerts = alerts::watch(&[&edge])?;
    mesh.kubernetes.kubectl("delete referencegrant team -n shop")?;
    let page = "ServiceFailingTraffic{service=route:store.team,namespace=team} > 0";
    alerts.expect_while(SOON, &[page], || {
        _ = STORE.get(&edge, "/", 200);
        Ok(())
    })?;
    // The deletion undoes a recent creation, and this harmless edit comes after it.
    let gateway = "gateway.gateway.networking.k8s.io/edge -n shop";
    let wider = json!([{"op": "add", "path": "/spec/listeners/0/hostname", "value": "*.com"}]);
    mesh.kubernetes.kubectl(&format!("patch {gateway} --type json -p {wider}"))?;
    let (_, explained) =
        ask(&format!("why route:store.team --prometheus http://{}", alerts.prometheus.address))?;
    for words in ["changed  ReferenceGrant team.shop, deleted", "RefNotPermitted"] {
        ensure!(explained.contains(words), "{explained}");
    }

    let (has_arrived, report) = ask(&format!("wait {gateway} --since 0s"))?;
    ensure!(has_arrived, "{report}");
    let closer =
        json!({"name": "own", "port": 8081, "protocol": "HTTP", "hostname": "store.example.com"});
    let pinned = json!([{"op": "add", "path": "/spec/parentRefs/0/sectionName", "value": "http"}]);
    for route in ["httproute store -n team", "grpcroute ledger -n shop"] {
        mesh.kubernetes.kubectl(&format!("patch {route} --type json -p {pinned}"))?;
    }
    let added = json!([{"op": "add", "path": "/spec/listeners/-", "value": closer}]);
    mesh.kubernetes.kubectl(&format!("patch {gateway} --type json -p {added}"))?;
    let (has_arrived, report) = ask(&format!("wait {gateway} --timeout 0s"))?;
    ensure!(!has_arrived && report.contains("gives store.example.com:8081 to a"), "{report}");
    let closed = json!([{"op": "remove", "path": "/spec/listeners/0/allowedRoutes"}]);
    mesh.kubernetes.kubectl(&format!("patch {gateway} --type json -p {closed}"))?;
    let (has_arrived, report) = ask(&format!("wait {gateway} --since 2s --timeout 5s"))?;
    ensure!(!has_arrived && report.contains("now refuses HTTPRoute store.team"), "{report}");

    for (change, refusal) in [
        (json!({"hostnames": ["other.example.org"]}), "Accepted is False"),
        (json!({"parentRefs": [{"name": "gone"}]}), "has no answer from Gateway gone"),
    ] {
        let patch = json!({"spec": change});
        mesh.kubernetes
            .kubectl(&format!("patch grpcroute ledger -n shop --type merge -p {patch}"))?;
        wait::until(SOON, || {
            let (has_arrived, report) = ask("wait grpcroute/ledger -n shop --timeout 0s")?;
            assert!(!has_arrived, "{report}");
            ensure!(report.contains(refusal), "{report}");
            Ok(())
        })?;
    }
    Ok(())
}
