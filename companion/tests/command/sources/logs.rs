//! The proxy container's log, which is all that a proxy that never started may leave.

use crate::run::command;
use anyhow::Result;
use serde_json::json;

use super::capture::HEALTHY;
use super::report::Report;

const CONNECTED: (&str, &str) =
    ("xdsproxy", "connected to delta upstream XDS server: istiod:15012");
const NO_ISTIOD: (&str, &str) = (
    "envoy config",
    "DeltaAggregatedResources gRPC config stream to xds-grpc closed: 14, dial tcp: no such host",
);
const NO_CA: (&str, &str) = ("cache", "resource:default failed to sign: token is expired");

fn log(entries: &[(&str, &str)]) -> String {
    let line = |(second, (scope, text)): (usize, &(&str, &str))| {
        format!(
            "2021-03-01T08:00:{second:02}.000000Z\twarn\t{scope}\t{text}\n{{\"bytes_sent\":{second}\n"
        )
    };
    entries.iter().enumerate().map(line).collect()
}

#[test]
fn a_log_alone_names_the_hop_and_quotes_the_cause_as_text_or_json() -> Result<()> {
    let as_json = json!({"level": "warn", "time": "2021-03-01T08:00:00Z", "scope": NO_ISTIOD.0, "msg": NO_ISTIOD.1});
    for text in [log(&[CONNECTED, NO_ISTIOD]), as_json.to_string()] {
        let report = Report::of_bytes(text)?;
        report.shows(&["channel_up fail xds-grpc", "control_path fail agent_to_istiod"])?;
        assert!(report.message("control_path").ends_with("no such host"), "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn a_failure_that_was_followed_by_success_is_not_held_against_the_proxy() -> Result<()> {
    let issued = ("cache", "generated new workload certificate");
    let report = Report::of_bytes(log(&[NO_ISTIOD, NO_CA, CONNECTED, issued]))?;
    report.shows(&["channel_up unknown", "control_path unknown"])?;

    let documents = [&HEALTHY.dump, HEALTHY.get("stats"), HEALTHY.get("clusters")].concat();
    let report = Report::of_bytes(documents + &log(&[NO_ISTIOD, NO_CA]))?;
    report.shows(&["channel_up pass", "control_path pass"])
}

#[test]
fn a_proxy_kept_from_starting_by_the_ca_says_so() -> Result<()> {
    let not_ready = ("default", "Envoy proxy is NOT ready: workers have not yet started");
    let report = Report::of_bytes(log(&[CONNECTED, NO_CA, not_ready]))?;
    report.shows(&["server_live fail", "control_path fail agent_to_ca"])?;
    assert!(report.message("control_path").contains("token is expired"));
    Ok(())
}

#[test]
fn two_proxies_logs_are_both_reported_and_a_predecessors_is_not() -> Result<()> {
    let (earlier, later) = (log(&[NO_ISTIOD]), log(&[NO_ISTIOD, CONNECTED]));
    let report = Report::of_files(&[("pay.log", &earlier), ("web.log", &later)])?;
    assert_eq!((report.status, report.proxies()), (1, 2));
    let report = Report::of_files(&[("web-previous.log", &earlier), ("web.log", &later)])?;
    assert_eq!((report.status, report.proxies()), (0, 1));
    Ok(())
}

#[test]
fn a_route_table_that_the_log_shows_rejected_since_the_start_is_a_config_problem() -> Result<()> {
    let dump = HEALTHY.dump.replace("dynamic_route_configs", "left_out");
    let rejected =
        log(&[("envoy config", "gRPC config for v3.RouteConfiguration rejected: twins")]);
    for (year, problem) in [("2021", "control_plane"), ("2121", "application_config")] {
        let log = rejected.replace("2021", year);
        // The log's year must not age the certificates.
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("all"), dump.clone() + &log)?;
        let report =
            Report::from(command("diagnose -o json --at 2026-12-26T12:00:00Z").arg(folder.path()))?;
        report.shows(&["route_config_missing fail 80"])?;
        assert_eq!(report.problem(), problem);
    }
    Ok(())
}

#[test]
fn the_pods_of_one_prefixed_log_are_reported_apart() -> Result<()> {
    let prefixed = |pod: &str, entries| -> String {
        log(entries).lines().map(|line| format!("[pod/{pod}/istio-proxy] {line}\n")).collect()
    };
    let report =
        Report::of_bytes(prefixed("pay-1", &[NO_ISTIOD]) + &prefixed("web-1", &[CONNECTED]))?;
    report.shows(&["channel_up fail"])?;
    assert!(report.proxy()["source"].to_string().contains("(pay-1)"), "{report:?}");
    assert_eq!((report.status, report.proxies()), (1, 2));
    Ok(())
}

#[test]
fn a_log_that_is_too_long_to_hold_is_read_to_its_end_and_so_is_a_dump_after_it() -> Result<()> {
    let line = |ending: &str| {
        let agent = "a".repeat(2_000);
        let headers = format!(r#""-" "{agent}" "id" "pay" "10.0.0.1:80""#);
        format!("[2021-03-01T08:00:00.000Z] \"GET / HTTP/1.1\" {ending} 0 0 1 - {headers}\r\n")
    };
    let endless = "x".repeat(3 << 20) + "\n";
    let text = line("200 -").repeat(2_500) + &endless + &line("503 UF").repeat(7) + &log(&[NO_CA]);
    let report = Report::of_bytes(&text)?;
    report.shows(&["logged_failures fail pay", "control_path warn"])?;
    assert!(report.message("logged_failures").contains("7 got 503"), "{report:?}");
    Report::of_bytes(text + &HEALTHY.dump)?.shows(&["route_missing_cluster pass"])
}
