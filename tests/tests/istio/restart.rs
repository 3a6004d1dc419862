//! `diff`, `restart_safe` and `diagnose` over a namespace, with two replicas and a gateway.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::certificates::{Authority, DAY};
use xdscope_sandbox::wait;
use xdscope_scenarios::certificates::with_wrong_key;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::objects::{https_gateway, local_rate_limit, resource, tls_secret};
use crate::report::expect;
use crate::shop::{self, API, BILLING, SOON};

const SAFE: &str = "√ a restart would bring back the config that runs [restart_safe]";
const UNSAFE: &str = "× a restart would not bring back the config that runs [restart_safe]";

fn expect_restart(mesh: &Mesh, proxy: &Proxy, words: &[&str]) -> Result<()> {
    let arguments = format!("diagnose -v {} --interval 100ms", proxy.workload.id());
    expect(mesh, &[proxy], &arguments, i32::from(words.contains(&UNSAFE)), words).map(drop)
}

fn billing_route(header: &str) -> String {
    let route = json!({
        "route": [{"destination": {"host": BILLING.host}}],
        "headers": {"request": {"set": {"x-peer": header}}},
    });
    resource("VirtualService", "billing", json!({"hosts": [BILLING.host], "http": [route]}))
}

fn billing_rule(ring_size: u64) -> String {
    let hash = json!({"useSourceIp": true, "ringHash": {"minimumRingSize": ring_size}});
    let policy = json!({"loadBalancer": {"consistentHash": hash}});
    resource("DestinationRule", "billing", json!({"host": BILLING.host, "trafficPolicy": policy}))
}

fn unrelated_service() -> String {
    let ports = json!([{"name": "tcp", "number": 5432, "protocol": "TCP"}]);
    let spec = json!({"hosts": ["ledger.invalid"], "addresses": ["127.96.2.1"], "ports": ports});
    resource("ServiceEntry", "ledger", spec)
}

fn headless_service() -> String {
    let spec = json!({
        "hosts": ["peers.shop.svc.cluster.local"],
        "ports": [{"name": "tcp", "number": 7000, "protocol": "TCP"}],
        "location": "MESH_INTERNAL",
        "resolution": "NONE",
        "workloadSelector": {"labels": {"app": "api"}},
    });
    resource("ServiceEntry", "peers", spec)
}

#[test]
fn diff_and_restart_safe_tell_each_state_that_a_restart_would_break_and_its_repair() -> Result<()> {
    let mesh = shop::open("restart")?;
    // The agent rewrites extensions on their way, which must not pass for a difference.
    mesh.install("-n shop")?;
    let authority = Authority::expiring_in(400 * DAY)?;
    let new_secret = || authority.workload_secret(-DAY, 60 * DAY);
    let store = |secret: Value| mesh.kubernetes.apply(&tls_secret("edge", &secret));
    store(new_secret()?)?;
    mesh.apply(&https_gateway("edge"))?;
    let to_api = json!([{"route": [{"destination": {"host": API.host}}]}]);
    let routes = json!({"hosts": ["*"], "gateways": ["tls"], "http": to_api});
    mesh.apply(&resource("VirtualService", "outside", routes))?;
    let replica = |name| mesh.run(Workload::named(name).label("app", "api"));
    // Envoy prints the one without its defaults, and each pod lacks the other's listener for itself.
    mesh.apply(&local_rate_limit(4))?;
    let (api, twin) = (replica("api-1")?, replica("old-api-1")?);
    mesh.apply(&headless_service())?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    let all = [&api, &twin, &edge];
    shop::await_route(&api, API)?;

    wait::until(SOON, || {
        let listeners = api.admin("/listeners")?;
        let has_one_for = |pod: &Proxy| listeners.contains(&format!("{}_7000", pod.host.ip));
        ensure!(has_one_for(&twin) && !has_one_for(&api), "{listeners}");
        Ok(())
    })?;
    expect(&mesh, &all, "diff api-1.shop old-api-1.shop", 0, &["√ No difference in 1 bootstrap"])?;
    let names = ["√ shop/api-1 (sidecar)", "√ shop/old-api-1 (sidecar)", "√ shop/edge (router)"];
    expect(&mesh, &all, "diagnose -n shop --interval 100ms", 0, &names)?;
    std::fs::write(mesh.folder.join("kubelet/before.json"), api.admin("/config_dump")?)?;

    mesh.apply(&billing_route("%DOWNSTREAM_REMOTE_ADDRESS%"))?;
    mesh.apply(&billing_rule(2_048))?;
    let changes = ["VirtualService billing.shop", "DestinationRule billing.shop", "ring_hash"];
    expect(&mesh, &all, "diff before.json api-1.shop", 1, &changes)?;
    expect_restart(&mesh, &api, &[SAFE])?;

    mesh.apply(&billing_route("%DOWNSTREAM_REMOTE_ADDR%"))?;
    let table = "route table 80, from VirtualService billing.shop, was rejected";
    expect_restart(&mesh, &api, &[UNSAFE, table, "DOWNSTREAM_REMOTE_ADDR"])?;
    let text = expect(&mesh, &all, "diagnose -n shop -l app=api --interval 100ms", 1, &[table])?;
    ensure!(text.matches(UNSAFE).count() == 2 && !text.contains("shop/edge"), "{text}");
    mesh.apply(&billing_route("%DOWNSTREAM_REMOTE_ADDRESS%"))?;
    expect_restart(&mesh, &api, &[SAFE])?;

    mesh.apply(&billing_rule(10_000_000))?;
    let await_error = |is_listed: bool| {
        wait::until(SOON, || {
            let syncz = mesh.istiod.debug_page("syncz")?;
            ensure!(syncz.contains("MinimumRingSize") == is_listed, "{syncz}");
            Ok(())
        })
    };
    await_error(true)?;
    mesh.apply(&unrelated_service())?;
    await_error(false).context("the unrelated push did not clear istiod's error")?;
    let cluster = format!("{}, from DestinationRule billing.shop, was rejected", BILLING.host);
    expect_restart(&mesh, &api, &[UNSAFE, &cluster, "MinimumRingSize"])?;
    mesh.apply(&billing_rule(2_048))?;
    expect_restart(&mesh, &api, &[SAFE])?;

    let secret = "secret kubernetes://edge, from Secret edge.shop,";
    store(with_wrong_key(new_secret()?)?)?;
    expect_restart(
        &mesh,
        &edge,
        &[UNSAFE, &format!("{secret} was rejected"), "KEY_VALUES_MISMATCH"],
    )?;
    store(new_secret()?)?;
    expect_restart(&mesh, &edge, &[SAFE])?;

    mesh.kubernetes.kubectl("delete secret edge -n shop")?;
    expect_restart(&mesh, &edge, &[UNSAFE, &format!("{secret} is gone from istiod")])?;
    store(new_secret()?)?;
    expect_restart(&mesh, &edge, &[SAFE])?;

    let mut by_exec = mesh.xdscope("diagnose -v edge.shop --interval 100ms", &all)?;
    let text = String::from_utf8(by_exec.env("NO_PORT_FORWARD", "1").output()?.stdout)?;
    ensure!(!text.contains(SAFE) && text.contains("cannot forward port 15010"), "{text}");
    Ok(())
}
