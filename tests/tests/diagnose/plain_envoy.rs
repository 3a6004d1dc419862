//! What the user of a plain Envoy has: its config file, and the access log that it wrote.

use anyhow::{Result, ensure};
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::wait;

use crate::report::Report;

#[test]
fn the_default_access_log_is_joined_to_the_config_file() -> Result<()> {
    let (admin, listener, dead) = (free_port()?, free_port()?, free_port()?);
    let mut yaml = include_str!("../../fixtures/envoy.yaml").to_owned();
    for (port, address) in [("9901}", admin), ("10000}", listener), ("8081}", dead)] {
        yaml = yaml.replace(&format!(" {port}"), &format!(" {}}}", address.port()));
    }
    let folder = tempfile::tempdir()?;
    let bootstrap = xdscope_console::yaml::parse_all(&yaml)?.remove(0);
    let mut envoy = Envoy::start(folder.path(), &bootstrap, 1, &[])?;
    envoy.wait_until_ready(30)?;
    for _ in 0..3 {
        assert_eq!(Connection::open(listener)?.get("shop.example", "/cart?id=1")?, 503);
    }
    let log = wait::until(30, || {
        let log = std::fs::read_to_string(folder.path().join("access.log"))?;
        ensure!(log.lines().count() == 3, "{log}");
        Ok(log)
    })?;

    let report = Report::of_files(&[("envoy.yaml", &yaml), ("access.log", &log)])?;
    report.shows(&["logged_failures fail site", "route_shadowed warn all"])?;
    let message = report.message("logged_failures");
    assert!(message.contains("3 got 503 UF") && message.contains(&dead.to_string()), "{message}");
    Ok(())
}
