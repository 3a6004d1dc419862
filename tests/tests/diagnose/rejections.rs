//! Rejections that a live proxy's counters hide or misstate.

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Sidecar;
use xdscope_sandbox::wait;
use xdscope_scenarios::certificates::with_wrong_key;
use xdscope_scenarios::faults::wait_for_nack;

use crate::report::{Report, admin_url, eventually, launch};

fn eventually_with_log(sidecar: &Sidecar, expected: &[&str]) -> Result<Report> {
    let log = sidecar.control.folder().join("envoy.log").display().to_string();
    wait::until(60, || {
        let report = Report::of(&[&admin_url(sidecar), &log])?;
        report.shows(expected).map(|()| report)
    })
}

#[test]
fn resetting_the_counters_does_not_blame_the_control_plane() -> Result<()> {
    let sidecar = launch()?;
    let mut admin = Connection::open(sidecar.envoy.admin)?;
    admin.send(b"POST /reset_counters HTTP/1.1\r\nhost: admin\r\ncontent-length: 0\r\n\r\n")?;
    assert_eq!(admin.read_response()?, 200);
    let report = Report::of(&[admin_url(&sidecar)])?;
    report.shows(&["channel_up pass", "control_path pass", "config_rejected unknown cds"])?;
    assert_eq!((report.status, report.problem()), (0, &json!("none")));
    Ok(())
}

#[test]
fn a_cluster_refused_for_its_load_balancer_is_named_and_is_a_config_problem() -> Result<()> {
    let mut sidecar = launch()?;
    let app = sidecar.control.app;
    sidecar.control.push(|mesh| {
        let cluster = mesh.add_cluster("hashed", &[app]);
        cluster["lb_policy"] = "MAGLEV".into();
        cluster["maglev_lb_config"] = json!({"table_size": 1000});
    })?;
    wait_for_nack(&sidecar.control, "prime")?;
    let report =
        eventually(&sidecar, &["config_rejected fail cds", "warming_seconds warn hashed"])?;
    assert!(report.message("config_rejected").contains("hashed"), "{report:?}");
    assert_eq!(report.problem(), "application_config");

    sidecar.control.push(|mesh| _ = mesh.add_cluster("hashed", &[app]))?;
    assert_eq!(eventually(&sidecar, &["warming_seconds pass"])?.status, 0);
    Ok(())
}

#[test]
fn a_route_rejection_that_only_the_log_shows_fails_until_it_is_repaired() -> Result<()> {
    let mut sidecar = launch()?;
    let with_header = |value: &str| {
        let mut route = route("pay", "/", "PassthroughCluster");
        route["request_headers_to_add"] = json!([{"header": {"key": "x-peer", "value": value}}]);
        virtual_host("pay", vec![route])
    };
    let before = sidecar.control.mesh.routes.clone();
    sidecar.control.push(|mesh| mesh.add_virtual_host(with_header("%DOWNSTREAM_REMOTE_ADDR%")))?;
    let report = eventually_with_log(&sidecar, &["config_rejected fail rds"])?;
    assert!(report.message("config_rejected").contains("DOWNSTREAM_REMOTE_ADDR"), "{report:?}");
    assert_eq!((report.status, report.problem()), (1, &json!("application_config")));

    sidecar.control.push(|mesh| {
        mesh.routes = before;
        mesh.add_virtual_host(with_header("%DOWNSTREAM_REMOTE_ADDRESS%"));
    })?;
    assert_eq!(eventually_with_log(&sidecar, &["config_rejected pass"])?.status, 0);
    Ok(())
}

#[test]
fn a_rotation_to_a_key_that_does_not_match_is_found_and_the_served_expiry_is_kept() -> Result<()> {
    let mut sidecar = launch()?;
    let secret = |sidecar: &Sidecar, days| -> Result<_> {
        let mut secret = sidecar.control.authority.workload_secret(-60, days * DAY)?;
        secret["name"] = "storefront".into();
        Ok(secret)
    };
    sidecar.control.put_secret(&secret(&sidecar, 20)?)?;
    let mut secured = listener("secured", "INBOUND", tcp_proxy("PassthroughCluster"));
    secured["filter_chains"][0]["transport_socket"] =
        mutual_tls("Downstream", "storefront", "sds-grpc");
    sidecar.control.push(|mesh| put(&mut mesh.listeners, secured))?;
    wait::until(30, || sidecar.envoy.listener_address("secured"))?;
    eventually(&sidecar, &["secret_rejected pass", "warming_seconds pass"])?;

    sidecar.control.put_secret(&with_wrong_key(secret(&sidecar, 90)?)?)?;
    let report = eventually(&sidecar, &["secret_rejected fail storefront"])?;
    assert!(report.message("secret_rejected").contains("serves the earlier"), "{report:?}");
    assert!(report.message("secret_expiry_timestamp_seconds").contains("in 19days"), "{report:?}");

    sidecar.control.put_secret(&secret(&sidecar, 90)?)?;
    assert_eq!(eventually(&sidecar, &["secret_rejected pass"])?.status, 0);
    Ok(())
}
