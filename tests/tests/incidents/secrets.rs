//! Certificates that Envoy refuses, that peers do not trust, or that are not valid yet.

use anyhow::Result;
use xdscope_sandbox::certificates::{Authority, DAY, root_secret, unix_now};
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::sidecar::{Control, Options};
use xdscope_scenarios::certificates::{
    gateway_listener, send_over_ads, spiffe_bundle, with_wrong_key,
};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};

use crate::monitored::{Alerts, FOUND_WITHIN, monitored, monitored_with};

const GATEWAY_SECRET: &str = "kubernetes://edge";

fn new_gateway() -> Result<Control> {
    let node_id = "router~127.0.0.1~web-1.shop~shop.svc.cluster.local".to_owned();
    let mut control = new_control(Options { node_id, ..Options::default() })?;
    put(&mut control.mesh.listeners, gateway_listener(GATEWAY_SECRET));
    Ok(control)
}

#[test]
fn a_gateway_pages_for_a_key_that_does_not_match_at_its_start_and_at_a_rotation() -> Result<()> {
    const REJECTED: &str = "XdscopeSecretRejected";
    const ON_ALL_REPLICAS: &str = "XdscopeFleetSecretRejected";
    let rejected = format!("secret_rejected{{secret={GATEWAY_SECRET}}} = 1");
    let expiry = format!("secret_expiry_timestamp_seconds{{secret={GATEWAY_SECRET}}}");
    let control = new_gateway()?;
    let for_days =
        |control: &Control, days: i64| control.authority.workload_secret(-60, days * DAY);
    send_over_ads(&control, GATEWAY_SECRET, with_wrong_key(for_days(&control, 30)?)?)?;
    let (gateway, alerts) = monitored_with(control)?;
    gateway
        .expect(FOUND_WITHIN, &[&rejected, "secret_rejected = 1", &format!("{expiry} is quiet")])?;
    alerts.page(ON_ALL_REPLICAS, GATEWAY_SECRET, || Ok(()))?;

    send_over_ads(&gateway.control, GATEWAY_SECRET, for_days(&gateway.control, 60)?)?;
    let in_59_days = format!("{expiry} > {}", unix_now() + 59 * DAY);
    let served = gateway.expect(FOUND_WITHIN, &["secret_rejected = 0", &in_59_days])?.sum(&expiry);
    alerts.clear_after(&[REJECTED, ON_ALL_REPLICAS])?;

    let renewed = for_days(&gateway.control, 90)?;
    send_over_ads(&gateway.control, GATEWAY_SECRET, with_wrong_key(renewed.clone())?)?;
    let still_served = format!("{expiry} = {}", served.unwrap());
    gateway.expect(FOUND_WITHIN, &[&rejected, &still_served])?;
    alerts.warn(REJECTED, GATEWAY_SECRET)?;
    gateway.expect(0, &[&rejected, &still_served])?;

    send_over_ads(&gateway.control, GATEWAY_SECRET, renewed)?;
    let in_89_days = format!("{expiry} > {}", unix_now() + 89 * DAY);
    gateway.expect(FOUND_WITHIN, &["secret_rejected = 0", &in_89_days])?;
    alerts.clear_after(&[REJECTED, ON_ALL_REPLICAS])
}

#[test]
fn a_change_of_root_warns_only_while_a_pod_does_not_trust_the_root_of_another() -> Result<()> {
    let (old, new) = (Authority::expiring_in(800 * DAY)?, Authority::expiring_in(900 * DAY)?);
    let start = |issuer: &Authority| {
        let control = new_control(Options::default())?;
        control.put_secret(&issuer.workload_secret(-60, DAY)?)?;
        control.put_secret(&root_secret(&[&old, &new]))?;
        Watched::launch(control, "")
    };
    let (running, restarted) = (start(&old)?, start(&new)?);
    let alerts = Alerts::over_pods(&[("web-running", &running), ("web-restarted", &restarted)])?;
    alerts.have_seen(&["trust_root_info = 4", "issuing_root_info = 2"])?;
    running.expect_throughout(6, &["trust_root_info = 2"])?;
    alerts.only_ever(&[])?;

    running.control.put_secret(&root_secret(&[&old]))?;
    running.expect(FOUND_WITHIN, &["trust_root_info = 1"])?;
    alerts.expect(&["RootNotTrusted{pod=web-running} = 1", "RootNotTrusted = 1"], || Ok(()))?;
    running.control.put_secret(&root_secret(&[&old, &new]))?;
    alerts.clear_after(&["XdscopeRootNotTrusted"])
}

#[test]
fn a_spiffe_root_near_its_end_and_a_certificate_that_starts_tomorrow_both_warn() -> Result<()> {
    const EXPIRING: &str = "XdscopeCertificateExpiring";
    const EARLY: &str = "XdscopeCertificateNotYetValid";
    const NOT_BEFORE: &str = "secret_not_before_timestamp_seconds{secret=default}";
    let (sidecar, alerts) = monitored()?;
    let control = &sidecar.control;
    let root_expiry = |root: &Authority| {
        format!("secret_expiry_timestamp_seconds{{secret=ROOTCA}} = {}", root.expires)
    };
    sidecar.expect(
        FOUND_WITHIN,
        &[&root_expiry(&control.authority), &format!("{NOT_BEFORE} is quiet")],
    )?;

    let (ending, partner) = (Authority::expiring_in(3 * DAY)?, Authority::expiring_in(900 * DAY)?);
    control
        .put_secret(&spiffe_bundle(&[("cluster.local", &ending), ("partner.example", &partner)]))?;
    control.put_secret(&ending.workload_secret(DAY, 2 * DAY)?)?;
    let tomorrow = format!("{NOT_BEFORE} > {}", unix_now() + DAY - 60);
    sidecar.expect(FOUND_WITHIN, &[&root_expiry(&ending), &tomorrow])?;
    alerts.warn(EXPIRING, "ROOTCA")?;
    alerts.warn(EARLY, "default")?;

    control.put_secret(&spiffe_bundle(&[("cluster.local", &control.authority)]))?;
    control.put_secret(&control.authority.workload_secret(-60, DAY)?)?;
    sidecar
        .expect(FOUND_WITHIN, &[&root_expiry(&control.authority), &format!("{NOT_BEFORE} = 0")])?;
    alerts.clear_after(&[EXPIRING, EARLY])
}
