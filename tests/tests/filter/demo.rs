//! `xdscope demo`.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use nix::sys::signal::Signal;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::{http, wait};
use xdscope_scenarios::command::{command, refusal};

fn children(parent: u32) -> Vec<String> {
    let listed = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
    listed.unwrap_or_default().split_whitespace().map(|child| format!("/proc/{child}")).collect()
}

/// Presses Ctrl-C, and requires that the demo's `expected` children are gone when it has ended.
fn interrupt(mut demo: Process, expected: usize) -> Result<Option<i32>> {
    let children = children(demo.id());
    assert_eq!(children.len(), expected);
    demo.signal(Signal::SIGINT);
    let status = wait::until(30, || demo.exit_status().context("still running"))?;
    assert!(!children.iter().any(|child| Path::new(child).exists()), "{children:?}");
    Ok(status.code())
}

fn wait_for(demo: &mut Process, text: &str) -> Result<String> {
    wait::until(240, || {
        let log = demo.log();
        ensure!(log.contains(text) || demo.exit_status().is_some(), "{log}");
        Ok(log)
    })
}

#[test]
fn the_demo_catches_every_fault_and_holds_until_interrupted() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut demo = Process::start(&mut command("demo --hold"), &folder.path().join("log"))?;
    let log = wait_for(&mut demo, "Ctrl-C")?;
    for shown in [
        "xdscope_channel_up{channel=\"xds-grpc\"} 0",
        "xdscope_channel_up{channel=\"sds-grpc\"} 0",
        "XdscopeServiceFailingTraffic: ",
        "the page ended",
        "All 7 faults were caught",
        "cluster outbound|80|v11|cart.shop.svc.cluster.local of web-1.shop: it does not exist",
        "made from VirtualService cart.shop",
        "(from $ENVOY)",
    ] {
        assert!(log.contains(shown), "{shown} is not in:\n{log}");
    }
    let url = |name: &str| {
        log.lines().find_map(|line| line.strip_prefix(name)).map(str::trim).context("no URL")
    };
    assert!(http::get(url("Metrics ")?)?.contains("xdscope_channel_up"));
    let prometheus = url("Prometheus  ")?.split("/graph").next().unwrap_or_default();
    assert!(
        http::get(&format!("{prometheus}/api/v1/query?query=xdscope_channel_up"))?
            .contains("sds-grpc")
    );
    assert_eq!(interrupt(demo, 2)?, Some(0));
    Ok(())
}

#[test]
fn the_demo_goes_on_without_prometheus_and_cleans_up_when_cut_short() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut demo =
        Process::start(command("demo").env("PROMETHEUS", "/nowhere"), &folder.path().join("log"))?;
    let log = wait_for(&mut demo, "istiod goes away")?;
    assert!(log.contains("install prometheus") && log.contains("outcome=\"routed\""), "{log}");
    assert_eq!(interrupt(demo, 1)?, Some(2));
    Ok(())
}

#[test]
fn with_no_envoy_the_demo_names_the_command_that_supplies_one() -> Result<()> {
    let message = refusal(command("demo").env_remove("ENVOY").env("PATH", "/nowhere"))?;
    assert!(message.contains("go install github.com/tetratelabs/func-e"), "{message}");
    Ok(())
}
