//! Live proxies that fail traffic, and those that only look as if they did.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::{cluster_name, mutual_tls};
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_scenarios::faults::{deny_path, plain_text_endpoint, request};
use xdscope_scenarios::install::{Watched, new_control};

use crate::report::{Report, eventually};

/// Waits for the report to show `expected`, while `traffic` is sent again and again.
fn eventually_under(
    sidecar: &Sidecar,
    expected: &[&str],
    traffic: impl Fn() -> Result<()> + Sync,
) -> Result<Report> {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let client = scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                // A request that meets a push may get either answer, so its status is not held.
                let _ = traffic();
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        let report = eventually(sidecar, expected);
        is_done.store(true, Ordering::Relaxed);
        client.join().expect("the client does not panic");
        report
    })
}

#[test]
fn failing_traffic_fails_the_report_until_it_recovers_and_denials_never_do() -> Result<()> {
    for flags in ["--traffic all", "--traffic failures"] {
        let mut control = new_control(Options::default())?;
        control.mesh.add_service("pay", &[plain_text_endpoint()?])["transport_socket"] =
            mutual_tls("Upstream", "default", "sds-grpc");
        deny_path(&mut control.mesh, "/admin");
        let mut sidecar = Watched::launch(control, flags)?;
        let failing = format!("failures_total fail {}", cluster_name(80, "", "pay"));
        let report =
            eventually_under(&sidecar, &[&failing], || request(&sidecar, "pay", "/", 503))?;
        assert_eq!(report.status, 1);
        assert!(report.message("failures_total").contains("main reason tls"), "{report:?}");

        let app = sidecar.control.app;
        sidecar.control.push(|mesh| _ = mesh.add_service("pay", &[app]))?;
        let report = eventually_under(&sidecar, &["failures_total pass"], || {
            request(&sidecar, "pay", "/", 200).and(request(&sidecar, "pay", "/admin", 403))
        })?;
        assert_eq!(report.status, 0, "{report:?}");
    }
    Ok(())
}

#[test]
fn a_host_that_refuses_connections_fails_the_report_without_xdscope_in_the_proxy() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let dead = free_port()?;
    control.mesh.add_service("pay", &[dead]);
    let sidecar = control.launch()?;
    let failing = format!("endpoint_failing fail {}", cluster_name(80, "", "pay"));
    let report = eventually_under(&sidecar, &[&failing], || request(&sidecar, "pay", "/", 503))?;
    assert!(report.message("endpoint_failing").contains(&dead.to_string()), "{report:?}");
    assert_eq!(eventually(&sidecar, &["endpoint_failing warn"])?.status, 0);
    Ok(())
}
