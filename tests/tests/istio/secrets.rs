//! A gateway's Secret that Envoy refuses, and a change of the mesh's root.

use std::path::Path;

use anyhow::{Context as _, Result};
use xdscope_sandbox::certificates::{Authority, DAY, unix_now};
use xdscope_scenarios::certificates::with_wrong_key;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::objects::{https_gateway, tls_secret};
use crate::shop::{self, API, SOON, WATCHING};

#[test]
fn a_gateway_pages_for_a_key_that_does_not_match_at_its_start_and_at_a_rotation() -> Result<()> {
    const REJECTED: &str = "secret_rejected{secret=kubernetes://edge} = 1";
    const EXPIRY: &str = "secret_expiry_timestamp_seconds{secret=kubernetes://edge}";
    const PAGE: &str = "FleetSecretRejected{severity=critical} = 1";
    const QUIET: [&str; 2] = ["FleetSecretRejected is absent", "SecretRejected is absent"];
    let mesh = shop::open("wrong-key")?;
    mesh.install("-n shop")?;
    let authority = Authority::expiring_in(400 * DAY)?;
    let for_days = |days: i64| authority.workload_secret(-DAY, days * DAY);
    let store = |secret| mesh.kubernetes.apply(&tls_secret("edge", &secret));
    store(with_wrong_key(for_days(30)?)?)?;
    mesh.apply(&https_gateway("edge"))?;
    let mut edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    let alerts = alerts::watch(&[&edge])?;
    edge.expect(SOON, &[REJECTED, &format!("{EXPIRY} is quiet")])?;
    alerts.expect(SOON, &[PAGE])?;

    store(for_days(60)?)?;
    let in_59_days = format!("{EXPIRY} > {}", unix_now() + 59 * DAY);
    let served = edge.expect(SOON, &["secret_rejected = 0", &in_59_days])?.sum(EXPIRY).unwrap();
    alerts.expect(SOON, &QUIET)?;

    store(with_wrong_key(for_days(90)?)?)?;
    let still_served = [REJECTED, &format!("{EXPIRY} = {served}")];
    edge.expect(SOON, &still_served)?;
    alerts.expect(SOON, &[PAGE])?;
    edge.expect(0, &still_served)?;

    store(for_days(90)?)?;
    edge.expect(SOON, &["secret_rejected = 0", &format!("{EXPIRY} > {served}")])?;
    alerts.expect(SOON, &QUIET)?;
    edge.ensure_unharmed()
}

/// Writes what istiod reads from the Secret `cacerts`: the CA that signs, and the roots to trust.
fn plug_in_ca(folder: &Path, signing: &Authority, trusted: &[&Authority]) -> Result<()> {
    let folder = folder.join("etc/cacerts");
    std::fs::create_dir_all(&folder)?;
    for (file, pem) in [
        ("ca-cert.pem", signing.signer.pem()),
        ("ca-key.pem", signing.signer.key().serialize_pem()),
        ("cert-chain.pem", signing.signer.pem()),
        ("root-cert.pem", trusted.iter().map(|root| root.signer.pem()).collect()),
    ] {
        std::fs::write(folder.join(file), pem)?;
    }
    Ok(())
}

fn restart_istiod(mesh: &mut Mesh, signing: &Authority, trusted: &[&Authority]) -> Result<()> {
    mesh.istiod.kill();
    plug_in_ca(&mesh.folder, signing, trusted)?;
    mesh.istiod.start_again()
}

#[test]
fn a_change_of_root_warns_only_while_a_pod_does_not_trust_the_root_of_another() -> Result<()> {
    let (old, new) = (Authority::expiring_in(800 * DAY)?, Authority::expiring_in(900 * DAY)?);
    let mut mesh = Mesh::start_with("roots", |_, istiod| {
        plug_in_ca(istiod.get_current_dir().context("istiod has no folder")?, &old, &[&old, &new])
    })?;
    mesh.apply(include_str!("shop.yaml"))?;
    mesh.install("-n shop")?;
    let mut web = mesh.run(Workload::named("web"))?;
    web.expect(SOON, &["issuing_root_info = 1"])?;
    restart_istiod(&mut mesh, &new, &[&old, &new])?;
    let mut api = mesh.run(Workload::named("api"))?;
    shop::await_route(&web, API)?;
    web.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&web, &api])?;
    alerts.prometheus.expect(SOON, &["trust_root_info = 4", "issuing_root_info = 2"])?;
    assert_eq!(
        alerts.prometheus.query("group by (root, tag) (xdscope_issuing_root_info)")?.0.len(),
        2
    );
    alerts.expect_throughout(5, &["RootNotTrusted is absent"])?;

    restart_istiod(&mut mesh, &new, &[&new])?;
    api.start()?;
    alerts.expect(SOON, &["RootNotTrusted{pod=api} = 1", "RootNotTrusted = 1"])?;
    API.get(&web, "/", 503)?;

    web.start()?;
    shop::await_route(&web, API)?;
    alerts.prometheus.expect(SOON, &["trust_root_info = 2", "issuing_root_info = 2"])?;
    alerts.expect(SOON, &["RootNotTrusted is absent"])?;
    web.ensure_unharmed()?;
    api.ensure_unharmed()
}
