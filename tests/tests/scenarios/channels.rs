//! Faults of the two control channels, at the default poll interval.

use std::time::Duration;

use anyhow::Result;
use xdscope::sandbox::sidecar::{Control, Options};
use xdscope::xds::server::Fault;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::Watched;

const SEEN_WITHIN: u64 = 15;
/// Envoy waits up to 30 s between attempts.
const RECOVERS_WITHIN: u64 = 60;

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

fn healthy(options: Options) -> Result<Watched> {
    let sidecar = Watched::launch(Control::new(options)?, "")?;
    sidecar.expect(SEEN_WITHIN, &[XDS_HEALTHY, SDS_HEALTHY].concat())?;
    Ok(sidecar)
}

#[test]
fn refused_streams_show_the_channel_down_and_its_socket_up() -> Result<()> {
    let sidecar = healthy(Options::default())?;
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
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY).map(drop)
}

#[test]
fn a_stopped_xds_server_shows_both_down_over_state_of_the_world() -> Result<()> {
    let mut sidecar = healthy(Options { delta: false, ..Options::default() })?;
    sidecar.control.ads.stop();
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=xds-grpc} = 0",
            "channel_socket_up{channel=xds-grpc} = 0",
            "channel_connect_failures_total{channel=xds-grpc} > 0",
        ],
    )?;
    sidecar.control.ads.start()?;
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY).map(drop)
}

#[test]
fn silent_streams_never_show_a_healthy_blip() -> Result<()> {
    let sidecar = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::SilentFor(Duration::from_secs(20)));
    let down = ["channel_up{channel=xds-grpc} = 0", "channel_socket_up{channel=xds-grpc} = 1"];
    sidecar.expect(SEEN_WITHIN, &down)?;
    sidecar.expect_throughout(45, &down)?;
    sidecar.expect(6, &["channel_down_seconds{channel=xds-grpc} > 45"])?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY).map(drop)
}

#[test]
fn streams_that_are_served_and_closed_every_second_are_an_outage() -> Result<()> {
    let sidecar = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::CloseAfter(Duration::from_secs(1)));
    sidecar.expect(SEEN_WITHIN, &["channel_down_seconds{channel=xds-grpc} > 0"])?;
    sidecar.expect_throughout(15, &["channel_down_seconds{channel=xds-grpc} > 0"])?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &XDS_HEALTHY).map(drop)
}

#[test]
fn a_clean_reconnect_stays_quiet() -> Result<()> {
    let sidecar = healthy(Options::default())?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.control.sds.cut_streams(Fault::None);
    sidecar.expect_throughout(25, &[XDS_HEALTHY, SDS_HEALTHY].concat())?;
    sidecar.expect(1, &["channel_reconnects_total{channel=xds-grpc} = 1"]).map(drop)
}

#[test]
fn a_stopped_sds_server_shows_that_channel_down() -> Result<()> {
    let mut sidecar = healthy(Options::default())?;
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
    sidecar.control.sds.start()?;
    sidecar.expect(RECOVERS_WITHIN, &SDS_HEALTHY).map(drop)
}

#[test]
fn an_sds_server_that_answers_but_fails_every_stream_is_down() -> Result<()> {
    let sidecar = healthy(Options::default())?;
    sidecar.control.sds.cut_streams(Fault::Refuse);
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=sds-grpc} = 0",
            "channel_socket_up{channel=sds-grpc} = 1",
            "channel_reconnects_total{channel=sds-grpc} > 0",
        ],
    )?;
    sidecar.control.sds.cut_streams(Fault::None);
    sidecar.expect(RECOVERS_WITHIN, &SDS_HEALTHY).map(drop)
}

#[test]
fn with_no_tls_the_sds_channel_stays_quiet() -> Result<()> {
    healthy(Options { tls: false, ..Options::default() })?.expect_throughout(16, &SDS_HEALTHY)
}

#[test]
fn an_sds_server_that_is_absent_and_unused_gets_no_verdict() -> Result<()> {
    let mut control = Control::new(Options { tls: false, ..Options::default() })?;
    control.sds.stop();
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    sidecar.expect_throughout(
        7,
        &["channel_up{channel=sds-grpc} is absent", "check_known{check=channel_up} = 1"],
    )
}

#[test]
fn channels_with_other_names_are_found_in_the_config() -> Result<()> {
    let options = Options {
        node_id: "10.0.0.7|web-1.shop|shop.svc.cluster.local".into(),
        xds_cluster: "control.plane".into(),
        sds_cluster: "vault_agent".into(),
        ..Options::default()
    };
    let mut sidecar = Watched::launch(Control::new(options)?, "")?;
    sidecar.expect(
        SEEN_WITHIN,
        &[
            "channel_up{channel=control.plane} = 1",
            "channel_up{channel=vault_agent} = 1",
            "channel_info{channel=vault_agent,discovery=STATIC,protocol=http2} = 1",
            "proxy_info{node_type=sidecar,node_name=web-1,node_namespace=shop} = 1",
            // The stats matcher hides this cluster, so its socket is unknown, not healthy.
            "channel_socket_up{channel=control.plane} is absent",
        ],
    )?;
    sidecar.control.ads.stop();
    sidecar.control.sds.stop();
    sidecar.expect(SEEN_WITHIN, &["channel_up = 0"])?;
    sidecar.control.ads.start()?;
    sidecar.control.sds.start()?;
    sidecar.expect(RECOVERS_WITHIN, &["channel_up = 2"]).map(drop)
}
