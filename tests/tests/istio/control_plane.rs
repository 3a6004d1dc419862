//! istiod killed, frozen and brought back.

use anyhow::{Context as _, Result};
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::{Expect as _, check};
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::workload::Workload;

use crate::alerts;
use crate::shop::{self, API, SOON, WATCHING};

const UP: [&str; 3] = [
    "channel_up{channel=xds-grpc} = 1",
    "channel_socket_up{channel=xds-grpc} = 1",
    "channel_down_seconds{channel=xds-grpc} = 0",
];
/// The agent still answers, which points at istiod.
const DOWN: [&str; 3] = [
    "channel_up{channel=xds-grpc} = 0",
    "channel_socket_up{channel=xds-grpc} = 1",
    "channel_down_seconds{channel=xds-grpc} > 0",
];
const EXPIRY: &str = "secret_expiry_timestamp_seconds{secret=default}";

#[test]
fn a_killed_istiod_shows_as_a_channel_down_and_then_as_an_overdue_certificate() -> Result<()> {
    let mut mesh = shop::open("killed")?;
    mesh.install("-n shop")?;
    let mut api = mesh.run(Workload::named("api").old().opted_in("shop"))?;
    let mut brief = mesh.run(Workload::named("brief").variable("SECRET_TTL", "120s"))?;
    shop::await_route(&brief, API)?;
    let alerts = alerts::watch(&[&api, &brief])?;
    api.expect(SOON, &WATCHING)?;
    let fresh =
        brief.expect(SOON, &[&WATCHING[..], &["secret_rotation_overdue is quiet"]].concat())?;
    let expiry = fresh.sum(EXPIRY).context("the certificate has no expiry")?;

    mesh.istiod.kill();
    for proxy in [&api, &brief] {
        let so_far = proxy.expect(SOON, &DOWN)?.sum("channel_down_seconds{channel=xds-grpc}");
        let growing = format!("channel_down_seconds{{channel=xds-grpc}} > {}", so_far.unwrap());
        proxy.expect(SOON, &[&growing])?;
    }
    alerts.expect(SOON, &["ChannelDown{resource=xds-grpc} = 2"])?;
    API.get(&brief, "/", 200)?;

    let overdue = ["secret_rotation_overdue{secret=default} = 1", &format!("{EXPIRY} = {expiry}")];
    brief.expect((expiry as i64 - unix_now()).try_into()?, &overdue)?;
    brief.expect(SOON, &["istio_agent_num_failed_outgoing_requests{request_type=csr} > 0"])?;
    alerts.expect(SOON, &["RotationOverdue{pod=brief} = 1", "CsrFailing{pod=brief} = 1"])?;
    alerts.expect(0, &["RotationOverdue{pod=api} is absent", "CsrFailing{pod=api} is absent"])?;
    api.expect(0, &["secret_rotation_overdue is absent", "channel_up{channel=sds-grpc} = 1"])?;

    mesh.istiod.start_again()?;
    api.expect(SOON, &UP)?;
    brief.expect(
        SOON,
        &[&UP[..], &["secret_rotation_overdue = 0", &format!("{EXPIRY} > {expiry}")]].concat(),
    )?;
    alerts.expect(SOON, &["ChannelDown is absent", "RotationOverdue is absent"])?;
    alerts.ensure_only_ever(&["ChannelDown", "RotationOverdue", "CsrFailing"])?;
    api.ensure_unharmed()?;
    brief.ensure_unharmed()
}

#[test]
fn a_routine_reconnect_stays_quiet_and_a_frozen_istiod_never_looks_healthy() -> Result<()> {
    let mesh = Mesh::start_with("frozen", |_, istiod| {
        // istiod ends every connection of this age on purpose. It is usually 30 minutes.
        istiod.arg("--keepaliveMaxServerConnectionAge=30s");
        Ok(())
    })?;
    mesh.apply(include_str!("shop.yaml"))?;
    // How a reconnect looks depends on the interval, so this keeps the default.
    mesh.install("-n shop --poll-interval 5s")?;
    let mut api = mesh.run(Workload::named("api"))?;
    api.expect(SOON, &[&WATCHING[..], &UP].concat())?;
    let alerts = alerts::watch(&[&api])?;

    let reconnects = "channel_reconnects_total{channel=xds-grpc}";
    let so_far = api.metrics()?.sum(reconnects).context("reconnects are not counted")?;
    wait::until(SOON, || match api.expect(0, &UP) {
        Ok(metrics) => check(&metrics, &[&format!("{reconnects} > {so_far}")]).map(Ok),
        Err(blip) => Ok(Err(blip)),
    })??;
    api.expect_throughout(12, &UP)?;
    alerts.ensure_only_ever(&[])?;

    mesh.istiod.freeze();
    api.expect(2 * SOON, &DOWN)?;
    // Two of the agent's attempts, in each of which Envoy has a stream that looks open.
    api.expect_throughout(45, &DOWN)?;
    api.expect(SOON, &["channel_down_seconds{channel=xds-grpc} > 45"])?;
    alerts.expect(SOON, &["ChannelDown{pod=api,resource=xds-grpc} = 1"])?;
    API.get(&api, "/", 200)?;

    mesh.istiod.thaw();
    api.expect(SOON, &UP)?;
    alerts.expect(SOON, &["ChannelDown is absent"])?;
    alerts.ensure_only_ever(&["ChannelDown"])?;
    api.ensure_unharmed()
}
