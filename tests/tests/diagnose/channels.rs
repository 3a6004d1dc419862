//! Live proxies whose control channels work, and each way in which they fail.

use std::os::unix::net::UnixListener;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::install::new_control;
use xdscope_xds::address::Address;
use xdscope_xds::config::grpc_cluster;
use xdscope_xds::server::Fault;

use crate::report::{Capture, Report, admin_url, eventually, launch};

#[test]
fn a_healthy_sidecar_passes_every_check_even_when_strict() -> Result<()> {
    let sidecar = launch()?;
    let report = Report::of(&[&admin_url(&sidecar), "--strict"])?;
    assert_eq!((report.status, report.problem()), (0, &json!("none")), "{:#}", report.json);
    let node = &report.proxy()["node"];
    assert_eq!([&node["type"], &node["name"], &node["namespace"]], ["sidecar", "web-1", "shop"]);
    for (kind, gauge) in [
        ("listener", "listener_manager.total_listeners_active"),
        ("cluster", "cluster_manager.active_clusters"),
    ] {
        assert_eq!(report.proxy()["resources"][kind]["active"], sidecar.envoy.stat(gauge)?);
    }
    report.shows(&["channel_up pass sds-grpc xds-grpc", "secret_rotation_overdue pass default"])?;

    let text = xdscope(&format!("diagnose -v --interval 100ms {}", sidecar.envoy.admin))?;
    assert!(text.contains("/XDS, HTTP/2; ADS (DELTA_GRPC), CDS, LDS"), "{text}");
    assert!(text.contains("SDS for ROOTCA, default"), "{text}");
    assert!(text.starts_with("√ No control-plane or application-config problem"), "{text}");
    assert_eq!(sidecar.envoy.stat("cluster_manager.cds.update_failure")?, 0);
    Ok(())
}

#[test]
fn a_proxy_without_tls_needs_no_sds_server() -> Result<()> {
    let mut control = new_control(Options { tls: false, delta: false, ..Options::default() })?;
    control.sds.stop();
    let sidecar = control.launch()?;
    let report = Report::of(&[&admin_url(&sidecar), "--strict"])?;
    assert_eq!(report.status, 0, "{:#}", report.json);
    Ok(())
}

#[test]
fn a_routine_reconnect_is_no_fault() -> Result<()> {
    let sidecar = launch()?;
    sidecar.control.ads.cut_streams(Fault::None);
    sidecar.control.sds.cut_streams(Fault::None);
    let report = Report::of(&[admin_url(&sidecar)])?;
    assert_eq!(report.status, 0, "{:#}", report.json);
    eventually(&sidecar, &["channel_up pass", "control_path pass"]).map(drop)
}

#[test]
fn refused_streams_point_at_istiod_live_and_in_saved_files() -> Result<()> {
    let sidecar = launch()?;
    sidecar.control.ads.cut_streams(Fault::Refuse);
    let expected =
        ["channel_up fail xds-grpc", "channel_socket_up pass", "control_path fail agent_to_istiod"];
    let report = eventually(&sidecar, &expected)?;
    assert_eq!((report.status, report.problem()), (1, &json!("control_plane")));
    let next = report.check("control_path")["next"].to_string();
    assert!(next.contains("istioctl proxy-status web-1 -n shop"), "{next}");

    let folder = tempfile::tempdir()?;
    Capture::take(&sidecar)?.save_in(folder.path())?;
    Report::of(&[folder.path()])?.shows(&expected)?;

    sidecar.control.ads.cut_streams(Fault::None);
    eventually(&sidecar, &["channel_up pass", "control_path pass"]).map(drop)
}

#[test]
fn a_dead_xds_socket_points_at_the_agent() -> Result<()> {
    let mut sidecar = launch()?;
    sidecar.control.ads.stop();
    let expected = [
        "channel_up fail xds-grpc",
        "channel_socket_up fail xds-grpc",
        "control_path fail envoy_to_agent",
    ];
    eventually(&sidecar, &expected)?;
    sidecar.control.ads.start()?;
    eventually(&sidecar, &["channel_up pass", "control_path pass"]).map(drop)
}

#[test]
fn a_dead_sds_socket_points_at_the_agent() -> Result<()> {
    let mut sidecar = launch()?;
    sidecar.control.sds.stop();
    let expected = [
        "channel_up fail sds-grpc",
        "channel_socket_up fail sds-grpc",
        "control_path fail envoy_to_agent",
    ];
    eventually(&sidecar, &expected).map(drop)
}

#[test]
fn refused_secret_streams_point_at_the_ca() -> Result<()> {
    let sidecar = launch()?;
    sidecar.control.sds.cut_streams(Fault::Refuse);
    let expected =
        ["channel_up fail sds-grpc", "channel_socket_up pass", "control_path fail agent_to_ca"];
    eventually(&sidecar, &expected).map(drop)
}

#[test]
fn streams_that_keep_closing_do_not_hold() -> Result<()> {
    let sidecar = launch()?;
    sidecar.control.ads.cut_streams(Fault::CloseAfter(Duration::from_millis(500)));
    eventually(&sidecar, &["channel_up fail xds-grpc", "channel_socket_up pass"]).map(drop)
}

#[test]
fn a_stream_that_is_open_and_unanswered_is_not_healthy_and_an_answered_one_is() -> Result<()> {
    let mut sidecar = launch()?;
    sidecar.control.ads.stop();
    eventually(&sidecar, &["channel_socket_up fail xds-grpc"])?;
    // An agent whose istiod is black-holed sends nothing, not even headers.
    let socket = sidecar.control.folder().join("XDS");
    let _ = std::fs::remove_file(&socket);
    let silent = UnixListener::bind(&socket)?;
    let expected =
        ["channel_up fail xds-grpc", "channel_socket_up pass", "control_path fail agent_to_istiod"];
    let report = eventually(&sidecar, &expected)?;
    assert!(report.message("channel_up").contains("nothing has come"), "{:#}", report.json);

    drop(silent);
    std::fs::remove_file(&socket)?;
    sidecar.control.ads.start()?;
    eventually(&sidecar, &["channel_up pass", "channel_socket_up pass"]).map(drop)
}

#[test]
fn a_certificate_that_is_not_renewed_points_at_the_ca_and_then_expires() -> Result<()> {
    let sidecar = launch()?;
    let control = &sidecar.control;
    control.put_secret(&control.authority.workload_secret(-DAY, 600)?)?;
    let expected = [
        "secret_rotation_overdue fail default",
        "secret_expiry_timestamp_seconds pass",
        "channel_up pass",
        "control_path fail agent_to_ca",
    ];
    assert_eq!(eventually(&sidecar, &expected)?.problem(), "control_plane");
    control.put_secret(&control.authority.workload_secret(-DAY, -60)?)?;
    eventually(&sidecar, &["secret_expiry_timestamp_seconds fail default"]).map(drop)
}

#[test]
fn a_proxy_that_never_started_says_why() -> Result<()> {
    let control = new_control(Options::default())?;
    control.ads.cut_streams(Fault::Refuse);
    let expected =
        ["server_live fail", "channel_up fail xds-grpc", "control_path fail agent_to_istiod"];
    let sidecar = control.spawn()?;
    let report = eventually(&sidecar, &expected)?;
    assert_eq!((report.status, report.problem()), (1, &json!("control_plane")));
    Report::of_bytes(sidecar.envoy.admin("/config_dump")?)?.shows(&["channel_up warn xds-grpc"])
}

#[test]
fn another_control_planes_envoy_over_tcp_is_warned_of_no_keepalive() -> Result<()> {
    let options = Options {
        node_id: "edge-7".to_owned(),
        xds_cluster: "config_server".to_owned(),
        ..Options::default()
    };
    for (keepalive, verdict) in [(json!({}), "warn"), (json!({"tcp_keepalive": {}}), "pass")] {
        let mut control = new_control(options.clone())?;
        let mut cluster = grpc_cluster("config_server", &Address::Tcp(free_port()?));
        cluster["typed_extension_protocol_options"] = json!({});
        cluster["http2_protocol_options"] = json!({});
        cluster["upstream_connection_options"] = keepalive;
        control.bootstrap["static_resources"]["clusters"][2] = cluster;
        let expected = [
            &format!("channel_keepalive {verdict} config_server"),
            "channel_socket_up fail config_server",
            "control_path fail envoy_to_control_plane",
            "inbound_service pass",
        ];
        let report = eventually(&control.spawn()?, &expected)?;
        assert!(!report.json.to_string().contains("istioctl"), "{:#}", report.json);
    }
    Ok(())
}
