//! Control channels that differ from a stock sidecar's. Their outages are among the incidents.

use anyhow::Result;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};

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
