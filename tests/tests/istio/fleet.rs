//! `status`, `wait` and the drift alert, over three replicas and a real Prometheus.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::wait;
use xdscope_scenarios::alerts::Alerts;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::alerts;
use crate::objects::resource;
use crate::report::expect_once;
use crate::shop::{self, BILLING, SOON};

const ISTIOD_PORT: u16 = 15012;
const ALL_CURRENT: &str = "is current on 3 of 3 proxies";

struct Fleet<'a> {
    mesh: &'a Mesh,
    proxies: &'a [&'a Proxy],
    alerts: Alerts,
}

impl Fleet<'_> {
    fn expect(&self, arguments: &str, status: i32, words: &[&str]) -> Result<()> {
        let whole = format!("{arguments} --prometheus {}", self.alerts.prometheus.address);
        expect_once(self.mesh.xdscope(&whole, self.proxies)?, status, words).map(drop)
    }

    fn expect_status(&self, status: i32, words: &[&str]) -> Result<()> {
        wait::until(SOON, || self.expect("status", status, words))
    }
}

/// Envoy refuses the route table unless it knows the variable.
fn billing_route(variable: &str, attempts: u32) -> String {
    let route = json!({
        "route": [{"destination": {"host": BILLING.host}}],
        "headers": {"request": {"set": {"x-peer": format!("%{variable}%")}}},
        "retries": {"attempts": attempts},
    });
    resource("VirtualService", "billing", json!({"hosts": [BILLING.host], "http": [route]}))
}

fn billing_rule(ring_size: u64, export_to: &str) -> String {
    let hash = json!({"useSourceIp": true, "ringHash": {"minimumRingSize": ring_size}});
    let policy = json!({"loadBalancer": {"consistentHash": hash}});
    let spec = json!({"host": BILLING.host, "trafficPolicy": policy, "exportTo": [export_to]});
    resource("DestinationRule", "billing", spec)
}

#[test]
fn wait_status_and_drift_follow_good_idle_rejected_and_undelivered_edits() -> Result<()> {
    let mesh = shop::open("fleet")?;
    mesh.install("-n shop")?;
    mesh.apply(&billing_route("PROTOCOL", 1))?;
    let replica = |name| mesh.run(Workload::named(name).label("app", "web"));
    let proxies = [&replica("web-1")?, &replica("web-2")?, &replica("web-3")?];
    let alerts = alerts::watch_with(&proxies, "--for 1s --drift-for 20s")?;
    let fleet = Fleet { mesh: &mesh, proxies: &proxies, alerts };
    fleet.expect_status(0, &["3 proxies: 3 healthy"])?;
    fleet.expect("status --no-istiod", 1, &["0 healthy", "3 unknown", "scrape istiod's port"])?;

    mesh.apply(&billing_rule(2_048, "*"))?;
    fleet.expect("wait destinationrule/billing -n shop", 0, &[ALL_CURRENT])?;
    mesh.apply(&billing_route("PROTOCOL", 2))?;
    fleet.expect("wait virtualservice/billing -n shop", 0, &[ALL_CURRENT])?;

    fleet.expect(
        "wait virtualservice/billing -n shop --no-istiod",
        0,
        &[ALL_CURRENT, "Not checked"],
    )?;

    // This edit changes nothing in namespace shop, which only istiod can tell.
    mesh.apply(&billing_rule(2_048, "."))?;
    fleet.expect("wait destinationrule/billing -n shop", 0, &[ALL_CURRENT])?;
    let alone = "wait destinationrule/billing -n shop --timeout 0s --no-istiod";
    fleet.expect(alone, 1, &["either the edit was rejected, or it changes nothing"])?;

    mesh.apply(&billing_route("PROTOCOLL", 2))?;
    let refused = [
        "current on 0 of 3",
        "web-1.shop, web-2.shop, web-3.shop: rejected",
        "Not supported field",
    ];
    fleet.expect("wait virtualservice/billing -n shop --timeout 20s", 1, &refused)?;
    fleet.expect("wait virtualservice/billing -n shop --timeout 0s --no-istiod", 1, &["0 of 3"])?;
    fleet.expect("status", 1, &["IstiodConfigRejected", "0 healthy, 3 sick"])?;
    mesh.apply(&billing_route("PROTOCOL", 3))?;
    fleet.expect("wait virtualservice/billing -n shop", 0, &[ALL_CURRENT])?;
    fleet.expect_status(0, &["3 proxies: 3 healthy"])?;
    let fired = fleet.alerts.history("firing")?;
    ensure!(!fired.to_string().contains("Drift"), "pushes to all are no drift:\n{fired}");

    // The stream stays open, so the proxy has no way to notice.
    proxies[2].host.drop_packets_from(ISTIOD_PORT)?;
    mesh.apply(&billing_route("PROTOCOL", 4))?;
    let straggler = ["current on 2 of 3", "waiting for web-3.shop"];
    fleet.expect("wait virtualservice/billing -n shop --timeout 25s", 1, &straggler)?;
    fleet.alerts.expect(SOON, &["ConfigDrift{pod=web-3,resource=rds} = 1", "ConfigDrift = 1"])?;
    fleet.expect_status(1, &["ConfigDrift", "diagnose pod/web-3 -n shop", "2 healthy, 1 sick"])
}

#[test]
fn istiods_metrics_alone_show_a_second_rejection_after_a_mended_one() -> Result<()> {
    let mesh = shop::open("second-rejection")?;
    mesh.install("-n shop")?;
    let proxies = [&mesh.run(Workload::named("web"))?];
    let alerts = alerts::watch_with_istiod(&proxies)?;
    let fleet = Fleet { mesh: &mesh, proxies: &proxies, alerts };
    for (variable, status, words) in [
        ("PROTOCOL", 0, "1 healthy"),
        ("PROTOCOLL", 1, "IstiodConfigRejected"),
        ("HOSTNAME", 0, "1 healthy"),
        ("PROTOCOLL", 1, "IstiodConfigRejected"),
    ] {
        mesh.apply(&billing_route(variable, 1))?;
        wait::until(SOON, || fleet.expect("status --no-istiod", status, &[words]))?;
        // An update that is taken within a scrape or two of a rejection clears nothing.
        std::thread::sleep(Duration::from_secs(5));
    }
    Ok(())
}
