//! A rejection that still stands never reads as known to be healthy.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::certificates::{DAY, unix_now};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::{http_from_rds, unbound_listener, virtual_host};
use xdscope_sandbox::sidecar::{Control, Sidecar};
use xdscope_scenarios::certificates::{gateway_listener, send_over_ads, with_wrong_key};
use xdscope_scenarios::expect::{Expect as _, check};
use xdscope_scenarios::faults::{add_clashing_listener, add_duplicate_domain};
use xdscope_scenarios::install::{new_control, with_wider_stats};

use crate::monitored::{FOUND_WITHIN, SEEN_WITHIN, monitored, monitored_with};

/// Requires that for three polls each of these types is either rejected or unknown.
fn never_known_healthy(sidecar: &Sidecar, types: &[&str]) -> Result<()> {
    for _ in 0..60 {
        let metrics = sidecar.metrics()?;
        for kind in types {
            let rejected = check(&metrics, &[&format!("config_rejected{{type={kind}}} = 1")]);
            let unknown = format!("check_known{{check=config_rejected_{kind}}} = 0");
            rejected.or_else(|_| check(&metrics, &[&unknown]))?;
        }
        std::thread::sleep(std::time::Duration::from_millis(250));
    }
    Ok(())
}

#[test]
fn a_rejected_route_table_or_secret_outlasts_the_acceptance_of_another() -> Result<()> {
    const SECRETS: [&str; 2] = ["kubernetes://broken", "kubernetes://other"];
    let issue = |control: &Control, days: i64| control.authority.workload_secret(-60, days * DAY);
    let mut control = new_control(with_wider_stats()?)?;
    put(&mut control.mesh.routes, json!({"name": "81"}));
    put(&mut control.mesh.listeners, unbound_listener("0.0.0.0", 81, http_from_rds("81")));
    for name in SECRETS {
        put(&mut control.mesh.listeners, gateway_listener(name));
        send_over_ads(&control, name, issue(&control, 30)?)?;
    }
    let (mut sidecar, alerts) = monitored_with(control)?;
    let (good, [broken, other]) = (sidecar.control.mesh.clone(), SECRETS);
    sidecar.control.push(add_duplicate_domain)?;
    send_over_ads(&sidecar.control, broken, with_wrong_key(issue(&sidecar.control, 60)?)?)?;
    let rejected = ["config_rejected{type=rds} = 1", "config_rejected{type=sds} = 1"];
    sidecar.expect(FOUND_WITHIN, &rejected)?;

    let other_table = json!({"name": "81", "virtual_hosts": [virtual_host("other", Vec::new())]});
    sidecar.control.push(|mesh| put(&mut mesh.routes, other_table))?;
    send_over_ads(&sidecar.control, other, issue(&sidecar.control, 60)?)?;
    let expiry = format!("secret_expiry_timestamp_seconds{{secret={other}}}");
    sidecar.expect(FOUND_WITHIN, &[&format!("{expiry} > {}", unix_now() + 59 * DAY)])?;
    ensure!(sidecar.envoy.admin("/config_dump?resource=dynamic_route_configs")?.contains("other"));
    never_known_healthy(&sidecar, &["rds", "sds"])?;
    // Envoy counts the rejection against both tables, so it cannot tell which one is still refused.
    alerts.warn("XdscopeCheckUnknown", "config_rejected_rds")?;
    alerts.warn("XdscopeSecretRejected", broken)?;

    sidecar.control.push(|mesh| *mesh = good)?;
    send_over_ads(&sidecar.control, broken, issue(&sidecar.control, 60)?)?;
    let known =
        ["rds", "sds"].map(|kind| format!("check_known{{check=config_rejected_{kind}}} = 1"));
    sidecar.expect(FOUND_WITHIN, &["config_rejected = 0", &known[0], &known[1]])?;
    let quiet = ["ConfigRejected is absent", "CheckUnknown is absent", "SecretRejected is absent"];
    alerts.expect(&quiet, || Ok(()))
}

#[test]
fn resetting_envoys_counters_neither_clears_a_rejection_nor_invents_an_outage() -> Result<()> {
    const REJECTED: &str = "XdscopeConfigRejected";
    let (mut sidecar, alerts) = monitored()?;
    let good = sidecar.control.mesh.clone();
    sidecar.control.push(|mesh| {
        add_clashing_listener(mesh);
        put(
            &mut mesh.clusters,
            json!({"name": "bad", "type": "STATIC", "lb_policy": "CLUSTER_PROVIDED"}),
        );
    })?;
    sidecar.expect(FOUND_WITHIN, &["config_rejected = 2", "listener_rejected = 1"])?;
    alerts.warn(REJECTED, "cds")?;

    let mut admin = Connection::open(sidecar.envoy.admin)?;
    admin.send(b"POST /reset_counters HTTP/1.1\r\nhost: admin\r\ncontent-length: 0\r\n\r\n")?;
    admin.read_head()?;
    assert_eq!(sidecar.envoy.stat("cluster_manager.cds.update_rejected")?, 0);
    never_known_healthy(&sidecar, &["lds", "cds"])?;
    sidecar.expect(0, &["listener_rejected = 1", "channel_up = 2", "channel_down_seconds = 0"])?;
    alerts.warn(REJECTED, "cds")?;
    alerts.warn(REJECTED, "lds")?;

    sidecar.control.push(|mesh| *mesh = good)?;
    sidecar.expect(SEEN_WITHIN, &["config_rejected = 0", "listener_rejected = 0"])?;
    alerts.expect(&["ConfigRejected is absent", "ListenerRejected is absent"], || Ok(()))
}
