//! Control channels that differ from a stock sidecar's. Their outages are among the incidents.

use anyhow::Result;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_scenarios::scale::add_services;
use xdscope_xds::server::Fault;

const SEEN_WITHIN: u64 = 15;
/// Envoy waits up to 30 s between attempts.
const RECOVERS_WITHIN: u64 = 60;

#[test]
fn an_sds_server_that_is_absent_and_unused_gets_no_verdict() -> Result<()> {
    let mut control = new_control(Options { tls: false, ..Options::default() })?;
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
    let mut sidecar = Watched::launch(new_control(options)?, "")?;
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

#[test]
fn an_sds_server_that_fails_every_stream_of_a_large_proxy_is_down_or_unknown() -> Result<()> {
    let mut control = new_control(Options::default())?;
    add_services(&mut control, 500, 2);
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    let version = sidecar.envoy.admin_json("/server_info")?["version"].to_string();
    if ["/1.36.", "/1.37."].iter().any(|old| version.contains(old)) {
        let unknown = ["source_up{source=channel_hosts} = 0", "check_known{check=channel_up} = 0"];
        sidecar.expect(60, &unknown)?;
        sidecar.control.sds.cut_streams(Fault::Refuse);
        return sidecar.expect_throughout(5, &unknown);
    }
    let known = "check_known{check=channel_up} = 1";
    sidecar.expect(60, &[known, "channel_up = 2", "source_up{source=channel_hosts} = 1"])?;
    sidecar.control.sds.cut_streams(Fault::Refuse);
    sidecar.expect(60, &[known, "channel_up{channel=sds-grpc} = 0"]).map(drop)
}
