//! Every query of the dashboard, in a real Prometheus that scrapes a real Envoy.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use xdscope_monitor::labels::relabel_rules;
use xdscope_monitor::settings::AlertSettings;
use xdscope_sandbox::mesh::{DB, SERVICE_IP, put};
use xdscope_sandbox::prometheus::{Prometheus, job};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::Watched;

fn dashboard(flags: &str) -> Result<Value> {
    Ok(serde_json::from_str(&xdscope(&format!("prometheus dashboard {flags}"))?)?)
}

fn panels(dashboard: &Value) -> impl Iterator<Item = &Value> {
    dashboard["panels"].as_array().unwrap().iter().filter(|panel| panel["type"] != "row")
}

fn with_variables(query: &Value) -> String {
    let query = query.as_str().unwrap().replace("$__rate_interval", "30s");
    query.replace("$namespace", "shop").replace("$pod", "web-1")
}

/// A sidecar on which every finding shows at once.
fn broken_sidecar() -> Result<Watched> {
    let mut sidecar = Watched::start("--poll-interval 1s")?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    sidecar.outbound(DB)?.echo()?;
    sidecar.expect(30, &["check_known{check=cluster_lost_endpoints} = 1"])?;
    sidecar
        .control
        .push(|mesh| put(&mut mesh.endpoints, endpoints(&cluster_name(5432, "", "db"), &[])))?;
    sidecar.expect(60, &["cluster_lost_endpoints = 1"])?;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-9_000, 1_000)?)?;
    sidecar.control.push(|mesh| {
        let mut clashing = unbound_listener("0.0.0.0", 80, tcp_proxy("PassthroughCluster"));
        clashing["name"] = "legacy_80".into();
        put(&mut mesh.listeners, clashing);
        mesh.add_virtual_host(virtual_host("pay", vec![route("", "/", "absent")]));
    })?;
    sidecar.expect(60, &["listener_rejected > 0", "route_missing_cluster > 0"])?;
    assert!(sidecar.outbound(DB)?.echo().is_err());
    sidecar.expect(30, &["failures_total{reason=no_healthy_upstream} > 0"])?;
    sidecar.control.push(|mesh| put(&mut mesh.clusters, eds_cluster("endless")))?;
    let findings = ["warming_seconds > 0", "secret_rotation_overdue > 0"];
    sidecar.expect(60, &findings)?;
    sidecar.control.sds.stop();
    sidecar.expect(30, &["channel_down_seconds > 0"])?;
    sidecar.reconfigure("--admin-cluster BlackHoleCluster")?;
    sidecar.expect(30, &["source_up{source=stats} = 0"])?;
    Ok(sidecar)
}

#[test]
fn every_panel_has_data_and_the_same_series_packed_or_unpacked() -> Result<()> {
    let sidecar = broken_sidecar()?;
    let rules = xdscope("prometheus rules --for 0s --unknown-for 0s")?;
    let target = sidecar.stats_address()?;
    let packed = Prometheus::start(&[job(target, "shop", "web-1", &[])], &rules)?;
    let unpacked = Prometheus::start(
        &[job(target, "shop", "web-1", &relabel_rules(&AlertSettings::default().proxy()))],
        &rules,
    )?;
    let dashboard = dashboard("")?;
    assert!(panels(&dashboard).count() > 30);
    for panel in panels(&dashboard) {
        let query = with_variables(&panel["targets"][0]["expr"]);
        let same_series = || {
            let [one, other] = [packed.query(&query)?, unpacked.query(&query)?];
            let labels = |scrape: &Scrape| -> BTreeSet<_> {
                scrape.0.iter().map(|series| series.labels.clone()).collect()
            };
            ensure!(!one.0.is_empty() && labels(&one) == labels(&other), "{query}\n{one}\n{other}");
            let value = one.0[0].value;
            let counts_faults = panel["fieldConfig"].to_string().contains("\"red\"");
            ensure!(!counts_faults || value == 1.0, "{query} is {value}");
            let legend = panel["targets"][0]["legendFormat"].as_str().unwrap_or_default();
            for label in legend.split("{{").skip(1).filter_map(|rest| rest.split("}}").next()) {
                ensure!(!one.0[0].label(label).is_empty(), "the legend's {label} is not in {one}");
            }
            Ok(())
        };
        wait::until(40, same_series).with_context(|| panel["title"].to_string())?;
    }
    let failures = panels(&dashboard).find(|panel| panel["title"] == "Failures").unwrap();
    let failures = with_variables(&failures["targets"][0]["expr"]);
    wait::until(40, || {
        let shown = packed.query(&failures)?;
        ensure!(
            shown.0.iter().any(|line| line.label("reason") == "no_healthy_upstream"),
            "{shown}"
        );
        Ok(())
    })?;
    for (variable, value) in [(1, "shop"), (2, "web-1")] {
        let query = with_variables(&dashboard["templating"]["list"][variable]["query"]);
        let arguments = query.strip_prefix("label_values(").and_then(|rest| rest.strip_suffix(')'));
        let (series, label) = arguments.and_then(|both| both.rsplit_once(", ")).unwrap();
        assert_eq!(packed.query(series)?.0[0].label(label), value);
    }
    Ok(())
}

#[test]
fn with_no_proxy_reporting_no_panel_shows_a_reassuring_zero() -> Result<()> {
    let prometheus = Prometheus::start(&[], "")?;
    for panel in panels(&dashboard("")?) {
        let shown = prometheus.query(&with_variables(&panel["targets"][0]["expr"]))?;
        assert!(shown.0.is_empty(), "{}: {shown}", panel["title"]);
    }
    Ok(())
}

#[test]
fn other_label_names_reach_every_query() -> Result<()> {
    let text = dashboard("--namespace-label ns --pod-label replica")?.to_string();
    for stock in ["namespace,", "namespace=", "namespace)", " pod,", " pod)", " pod="] {
        assert!(!text.contains(stock), "{stock} is still there");
    }
    assert!(text.contains("by (ns, replica"));
    Ok(())
}
