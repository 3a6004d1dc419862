//! Pods, through a stand-in `kubectl` that replays what a real Envoy answered.

use std::os::unix::fs::PermissionsExt as _;

use anyhow::Result;
use tempfile::TempDir;
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::command::{command, repository};
use xdscope_scenarios::install::new_control;
use xdscope_xds::server::Fault;

use crate::report::{Capture, HEALTHY, Report, eventually, launch};

/// The folder on PATH, which also holds the answers and the list of calls.
struct Cluster(TempDir);

impl Cluster {
    fn answering(files: &[(&str, &str)]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        // A link, since a script that was just written may still be open in a forked child.
        let script = repository().join("tests/fixtures/kubectl");
        assert!(script.metadata()?.permissions().mode() & 0o100 != 0);
        std::os::unix::fs::symlink(script, folder.path().join("kubectl"))?;
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text)?;
        }
        Ok(Self(folder))
    }

    fn replaying(capture: &Capture, more: &[(&str, &str)]) -> Result<Self> {
        let admin = ["server_info", "stats", "clusters"].map(|name| (name, capture.get(name)));
        Self::answering(&[&[("config_dump", &*capture.dump)], &admin[..], more].concat())
    }

    fn diagnose(&self, arguments: &[&str]) -> Result<Report> {
        let path = format!("{}:/usr/bin:/bin", self.0.path().display());
        Report::from(
            command("diagnose -o json --interval 100ms --no-istiod")
                .args(arguments)
                .env("PATH", path),
        )
    }

    fn calls(&self) -> Vec<String> {
        let calls = std::fs::read_to_string(self.0.path().join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }
}

#[test]
fn a_deployment_is_read_from_one_pod_with_each_argument_kept_whole() -> Result<()> {
    let cluster = Cluster::replaying(&HEALTHY, &[])?;
    let report =
        cluster.diagnose(&["deploy/web", "-n", "shop", "--context", "a b; $c", "--strict"])?;
    assert_eq!(report.status, 0, "{report:?}");
    let scope = "[-c][istio-proxy][-n][shop][--context=a b; $c]";
    let calls = cluster.calls();
    assert_eq!(
        calls[0],
        format!("[exec][deploy/web]{scope}[--][pilot-agent][request][GET][config_dump]")
    );
    assert!(calls[1..].iter().all(|call| call.contains("][pod/web-1][")), "{calls:#?}");
    Ok(())
}

#[test]
fn the_agents_log_and_saved_metrics_explain_the_faulty_hop() -> Result<()> {
    let sidecar = launch()?;
    sidecar.control.ads.cut_streams(Fault::Refuse);
    eventually(&sidecar, &["channel_up fail"])?;
    let now = humantime::format_rfc3339_micros(std::time::SystemTime::now());
    let log = format!(
        "{now}\twarn\txdsproxy\tupstream terminated with unexpected error: x509: unknown authority\n"
    );
    let metrics = "istio_agent_istiod_connection_terminations{type=\"error\"} 41\n\
                   istio_agent_istiod_connection_terminations{type=\"cancelled\"} 7\n";
    let cluster =
        Cluster::replaying(&Capture::take(&sidecar)?, &[("log", &log), ("prometheus", metrics)])?;
    let saved = cluster.0.path().join("prometheus");
    let report = cluster.diagnose(&["pod/web-1", &saved.to_string_lossy(), "-n", "shop"])?;
    report.shows(&["control_path fail agent_to_istiod"])?;
    let message = report.message("control_path");
    assert!(
        message.contains("counts 41 failed") && message.contains("unknown authority"),
        "{message}"
    );
    Ok(())
}

#[test]
fn a_pod_whose_envoy_exited_is_reported_from_its_log() -> Result<()> {
    let mut control = new_control(Options::default())?;
    control.bootstrap["static_resources"]["clusters"][0]["connect_timeout"] = "0s".into();
    assert!(Envoy::start(control.folder(), &control.bootstrap, 1, &[]).is_err());
    let log = std::fs::read_to_string(control.folder().join("envoy.log"))?;
    let cluster = Cluster::answering(&[("log", &log)])?;
    let report = cluster.diagnose(&["pod/web-1"])?;
    report.shows(&["server_live fail"])?;
    assert!(report.message("server_live").contains("ConnectTimeout"), "{report:?}");
    assert!(report.status == 2 && report.stderr.contains("container not found"), "{report:?}");
    Ok(())
}

#[test]
fn an_envoy_without_an_agent_is_reached_by_port_forward() -> Result<()> {
    let sidecar = launch()?;
    let cluster = Cluster::answering(&[("port", &sidecar.envoy.admin.port().to_string())])?;
    let report =
        cluster.diagnose(&["pod/edge-0", "--admin-port=19000", "-c", "envoy", "--strict"])?;
    assert_eq!(report.status, 0, "{report:?}");
    assert_eq!(cluster.calls()[0], "[port-forward][pod/edge-0][:19000][--address=127.0.0.1]");
    Ok(())
}

#[test]
fn a_name_that_kubectl_would_take_for_a_flag_is_never_passed_on() -> Result<()> {
    let cluster = Cluster::answering(&[])?;
    for arguments in [&["pod/--help"][..], &["pod/web;id"], &["pod/web", "--namespace=-A"]] {
        let report = cluster.diagnose(arguments)?;
        assert!(
            report.status == 2 && report.stderr.contains("not a Kubernetes name"),
            "{report:?}"
        );
    }
    assert!(cluster.calls().is_empty());
    Ok(())
}

#[test]
fn a_kubectl_that_is_missing_or_hangs_is_named() -> Result<()> {
    let empty = tempfile::tempdir()?;
    let report = Report::from(command("diagnose -o json pod/web-1").env("PATH", empty.path()))?;
    assert!(report.status == 2 && report.stderr.contains("put it on PATH"), "{report:?}");
    let report =
        Cluster::answering(&[("hang", "")])?.diagnose(&["pod/web-1", "--timeout=200ms"])?;
    assert!(report.status == 2 && report.stderr.contains("--timeout"), "{report:?}");
    Ok(())
}
