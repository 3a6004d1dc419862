//! Files that were filtered or cut off, and still parse.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::capture::{HEALTHY, MISSING, SICK};
use super::report::Report;
use super::saved::section;

#[test]
fn a_cluster_is_missing_only_from_a_list_that_is_whole() -> Result<()> {
    let routes = SICK.get("config_dump?resource=dynamic_route_configs");
    let dynamic = SICK.get("config_dump?resource=dynamic_active_clusters");
    let report = Report::of_bytes([routes, dynamic].concat())?;
    report.shows(&[&format!("route_missing_cluster unknown {MISSING}")])?;

    let mut statics =
        section(&serde_json::from_str(&SICK.dump)?, "Clusters")["static_clusters"].take();
    let narrowed = json!([statics[0]["cluster"]]).to_string();
    let report = Report::of_bytes([routes, &narrowed, SICK.get("clusters")].concat())?;
    report
        .shows(&[&format!("route_missing_cluster unknown {MISSING}"), "inbound_service unknown"])?;

    for entry in statics.as_array_mut().into_iter().flatten() {
        entry["@type"] = "envoy.admin.v3.ClustersConfigDump.StaticCluster".into();
    }
    let statics = json!({"configs": statics}).to_string();
    let report = Report::of_bytes([routes, dynamic, &statics].concat())?;
    report.shows(&[&format!("route_missing_cluster fail {MISSING}")])
}

#[test]
fn a_yaml_dump_that_ends_early_says_so_or_leaves_its_last_section_unknown() -> Result<()> {
    let yaml = xdscope_console::yaml::render(&serde_json::from_str::<Value>(&HEALTHY.dump)?)?;
    let cut_in = |section: &str| -> Result<(usize, Report)> {
        let kind = format!(".{section}ConfigDump");
        let lines = yaml.lines().position(|line| line.contains(&kind)).context("a section")? + 1;
        Ok((lines, Report::of_bytes(yaml.split_inclusive('\n').take(lines).collect::<String>())?))
    };
    for section in ["Clusters", "ScopedRoutes"] {
        let (lines, report) = cut_in(section)?;
        let place = format!("cut off: the YAML ends at line {lines},");
        assert!(report.status == 2 && report.stderr.contains(&place), "{report:?}");
    }
    let (_, report) = cut_in("Routes")?;
    report.shows(&["route_config_missing unknown", "route_missing_cluster unknown"])?;
    let (_, report) = cut_in("Secrets")?;
    report.shows(&["route_config_missing pass", "secret_expiry_timestamp_seconds unknown"])
}

#[test]
fn a_last_cluster_without_hosts_may_have_been_cut_off() -> Result<()> {
    let clusters = HEALTHY.get("clusters");
    let end = "xds-grpc::added_via_api::false\n";
    let report =
        Report::of_bytes(&clusters[..clusters.find(end).context("xds-grpc")? + end.len()])?;
    report.shows(&["channel_socket_up unknown", "cluster_lost_endpoints unknown xds-grpc"])?;
    assert_eq!(report.status, 0);
    Ok(())
}

#[test]
fn stats_without_update_counters_vouch_only_for_a_static_bootstrap() -> Result<()> {
    let lines = HEALTHY.get("stats").split_inclusive('\n');
    let server: String = lines.filter(|line| line.starts_with("server.")).collect();
    Report::of_bytes(HEALTHY.dump.clone() + &server)?.shows(&["config_rejected unknown"])?;

    let mut bootstrap = section(&serde_json::from_str(&HEALTHY.dump)?, "Bootstrap");
    bootstrap["bootstrap"].as_object_mut().context("a bootstrap")?.remove("dynamic_resources");
    Report::of_bytes(format!("{bootstrap}\n{server}"))?.shows(&["config_rejected pass"])
}
