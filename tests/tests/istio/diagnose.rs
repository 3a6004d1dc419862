//! `xdscope diagnose` on mistakes whose traces depend on what istiod really sends.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::command;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::objects::{resource, security_resource};
use crate::shop::{self, API, BILLING, SOON};

/// Waits until diagnose, given the proxy's documents and log, exits with `status` and says `words`.
fn expect(proxy: &Proxy, status: i32, words: &[&str]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    wait::until(SOON, || {
        std::fs::write(folder.path().join("log"), proxy.log())?;
        for document in ["config_dump", "certs", "clusters", "stats"] {
            std::fs::write(folder.path().join(document), proxy.admin(&format!("/{document}"))?)?;
        }
        let output = command("diagnose -v").arg(folder.path()).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let says_all = words.iter().all(|word| text.contains(word));
        ensure!(output.status.code() == Some(status) && says_all, "expected {words:?} in:\n{text}");
        Ok(())
    })
}

fn billing_route(header: &str) -> String {
    let route = json!({
        "route": [{"destination": {"host": BILLING.host}}],
        "headers": {"request": {"set": {"x-peer": header}}},
    });
    resource("VirtualService", "billing", json!({"hosts": [BILLING.host], "http": [route]}))
}

fn api_rule(labels: Value, policy: Value) -> String {
    let subsets = json!([{"name": "v1", "labels": labels}]);
    let spec = json!({"host": API.host, "subsets": subsets, "trafficPolicy": policy});
    resource("DestinationRule", "api-versions", spec)
}

#[test]
fn diagnose_names_each_mistake_while_it_stands_and_none_before() -> Result<()> {
    const CONFIG: &str = "This is an application-config problem";
    let mesh = shop::open("diagnose")?;
    let web = mesh.run(Workload::named("web").label("app", "api"))?;
    shop::await_route(&web, API)?;
    expect(&web, 0, &["No control-plane or application-config problem found."])?;

    let mistake = billing_route("%DOWNSTREAM_REMOTE_ADDR%");
    mesh.apply(&mistake)?;
    expect(&web, 1, &["older routes still serve", "DOWNSTREAM_REMOTE_ADDR", CONFIG])?;
    mesh.delete(&mistake)?;
    expect(&web, 0, &["may have been repaired"])?;
    mesh.apply(&billing_route("%DOWNSTREAM_REMOTE_ADDRESS%"))?;
    expect(&web, 0, &["later routes were accepted"])?;

    mesh.apply(&api_rule(json!({"app": "absent"}), json!({})))?;
    expect(&web, 1, &["subset v1 of DestinationRule api-versions.shop selects none", CONFIG])?;

    let hashed = |mut hash: Value| {
        hash["useSourceIp"] = true.into();
        api_rule(json!({"app": "api"}), json!({"loadBalancer": {"consistentHash": hash}}))
    };
    mesh.apply(&hashed(json!({"ringHash": {"minimumRingSize": 10_000_000}})))?;
    expect(&web, 1, &[&format!("{}: Proto constraint", API.host), "MinimumRingSize", CONFIG])?;
    mesh.apply(&api_rule(json!({"app": "api"}), json!({})))?;

    let rules = json!([{"issuer": "https://login.invalid", "jwksUri": "http://127.0.0.1:1/keys"}]);
    mesh.apply(&security_resource("RequestAuthentication", "login", json!({"jwtRules": rules})))?;
    expect(&web, 1, &["could not fetch the keys (JWKS) of https://login.invalid"])
}
