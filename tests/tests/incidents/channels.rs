//! Faults of the two control channels.

use std::time::Duration;

use anyhow::Result;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_xds::server::Fault;

use crate::monitored::{Alerts, RECOVERS_WITHIN, SEEN_WITHIN, monitored_with};

const DOWN: &str = "XdscopeChannelDown";

const XDS_HEALTHY: [&str; 3] = [
    "channel_up{channel=xds-grpc} = 1",
    "channel_socket_up{channel=xds-grpc} = 1",
    "channel_down_seconds{channel=xds-grpc} = 0",
];
const SDS_HEALTHY: [&str; 3] = [
    "channel_up{channel=sds-grpc} = 1",
    "channel_socket_up{channel=sds-grpc} = 1",
    "channel_down_seconds{channel=sds-grpc} = 0",
];

fn healthy(options: Options) -> Result<(Watched, Alerts)> {
    let (sidecar, alerts) = monitored_with(new_control(options)?)?;
    sidecar.expect(SEEN_WITHIN, &[XDS_HEALTHY, SDS_HEALTHY].concat())?;
    Ok((sidecar, alerts))
}

#[test]
fn refused_streams_show_the_channel_down_and_its_socket_up() -> Result<()> {
    let (sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::Refuse);
    let down = sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=xds-grpc} = 0",
            "channel_socket_up{channel=xds-grpc} = 1",
            "channel_down_seconds{channel=xds-grpc} > 0",
            "channel_reconnects_total{channel=xds-grpc} > 1",
            "channel_connect_failures_total{channel=xds-grpc} = 0",
            SDS_HEALTHY[0],
        ],
    )?;
    let so_far = down.sum("channel_down_seconds").unwrap();
    sidecar.expect(SEEN_WITHIN, &[&format!("channel_down_seconds > {so_far}")])?;
    alerts.warn(DOWN, "xds-grpc")?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn a_stopped_xds_server_shows_both_down_over_state_of_the_world() -> Result<()> {
    let (mut sidecar, alerts) = healthy(Options { delta: false, ..Options::default() })?;
    sidecar.control.ads.stop();
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=xds-grpc} = 0",
            "channel_socket_up{channel=xds-grpc} = 0",
            "channel_connect_failures_total{channel=xds-grpc} > 0",
        ],
    )?;
    alerts.warn(DOWN, "xds-grpc")?;
    sidecar.control.ads.start()?;
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn silent_streams_never_show_a_healthy_blip() -> Result<()> {
    let (sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::SilentFor(Duration::from_secs(20)));
    let down = ["channel_up{channel=xds-grpc} = 0", "channel_socket_up{channel=xds-grpc} = 1"];
    sidecar.expect(SEEN_WITHIN, &down)?;
    sidecar.expect_throughout(45, &down)?;
    sidecar.expect(6, &["channel_down_seconds{channel=xds-grpc} > 45"])?;
    alerts.warn(DOWN, "xds-grpc")?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn streams_that_are_served_and_closed_every_second_are_an_outage() -> Result<()> {
    let (sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::CloseAfter(Duration::from_secs(1)));
    sidecar.expect(SEEN_WITHIN, &["channel_down_seconds{channel=xds-grpc} > 0"])?;
    sidecar.expect_throughout(15, &["channel_down_seconds{channel=xds-grpc} > 0"])?;
    alerts.warn(DOWN, "xds-grpc")?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn a_clean_reconnect_stays_quiet() -> Result<()> {
    let (sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.control.sds.cut_streams(Fault::None);
    sidecar.expect_throughout(25, &[XDS_HEALTHY, SDS_HEALTHY].concat())?;
    sidecar.expect(1, &["channel_reconnects_total{channel=xds-grpc} = 1"])?;
    alerts.only_ever(&[])
}

#[test]
fn a_stopped_sds_server_shows_that_channel_down() -> Result<()> {
    let (mut sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.sds.stop();
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=sds-grpc} = 0",
            "channel_socket_up{channel=sds-grpc} = 0",
            "channel_down_seconds{channel=sds-grpc} > 0",
            "channel_connect_failures_total{channel=sds-grpc} > 0",
            XDS_HEALTHY[0],
        ],
    )?;
    alerts.warn(DOWN, "sds-grpc")?;
    sidecar.control.sds.start()?;
    sidecar.expect(RECOVERS_WITHIN, &SDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn an_sds_server_that_answers_but_fails_every_stream_is_down() -> Result<()> {
    let (sidecar, alerts) = healthy(Options::default())?;
    sidecar.control.sds.cut_streams(Fault::Refuse);
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=sds-grpc} = 0",
            "channel_socket_up{channel=sds-grpc} = 1",
            "channel_reconnects_total{channel=sds-grpc} > 0",
        ],
    )?;
    alerts.warn(DOWN, "sds-grpc")?;
    sidecar.control.sds.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &SDS_HEALTHY)?;
    alerts.clear_after(&[DOWN])
}

#[test]
fn with_no_tls_the_sds_channel_stays_quiet() -> Result<()> {
    let (sidecar, alerts) = healthy(Options { tls: false, ..Options::default() })?;
    sidecar.expect_throughout(16, &SDS_HEALTHY)?;
    alerts.only_ever(&[])
}
