//! What egctl prints, and ztunnel's dumps.

use anyhow::Result;
use serde_json::{Value, json};

use super::capture::{HEALTHY, MISSING, SICK};
use super::report::Report;
use super::saved::camel_case;

fn as_egctl_prints(dump: &str) -> Result<Value> {
    Ok(camel_case(&serde_json::from_str(dump)?))
}

#[test]
fn each_pod_in_egctls_output_is_a_proxy_as_json_or_yaml() -> Result<()> {
    let (sick, healthy) = (as_egctl_prints(&SICK.dump)?, as_egctl_prints(&HEALTHY.dump)?);
    let output = json!({"gateways": {"pay-1": sick, "web-1": healthy}, "idle": {}});
    for text in [format!("{output:#}"), xdscope_console::yaml::render(&output)?] {
        let report = Report::of_bytes(text)?;
        report.shows(&[&format!("route_missing_cluster fail {MISSING}")])?;
        assert_eq!((report.status, report.proxies()), (1, 2));
        assert_ne!(report.json["proxies"][1]["verdict"], "fail");
    }
    Ok(())
}

#[test]
fn egctls_single_sections_add_up_for_each_pod_and_never_across_pods() -> Result<()> {
    let (sick, healthy) = (as_egctl_prints(&SICK.dump)?, as_egctl_prints(&HEALTHY.dump)?);
    let output = |kind: &str| {
        let section = |dump: &Value| {
            let mut sections = dump["configs"].as_array().into_iter().flatten();
            sections.find(|section| section["@type"].to_string().contains(kind)).cloned()
        };
        json!({"gateways": {"edge-a": section(&sick), "edge-b": section(&healthy)}}).to_string()
    };
    let [routes, clusters] = [".RoutesConfigDump", ".ClustersConfigDump"].map(output);
    let report = Report::of_files(&[("routes.json", &routes), ("clusters.json", &clusters)])?;
    report.shows(&[&format!("route_missing_cluster fail {MISSING}")])?;
    assert_eq!(report.proxies(), 2);
    assert_ne!(report.json["proxies"][1]["verdict"], "fail");
    Ok(())
}

fn ztunnel_dump() -> Value {
    json!({
        "workloads": [{"workloadIps": ["192.0.2.5"], "name": "web-1"}],
        "services": [],
        "certificates": [{"identity": "spiffe://cluster.local/ns/shop/sa/web", "certChain": []}],
    })
}

#[test]
fn a_ztunnels_dump_or_a_part_of_it_is_refused_as_what_it_is() -> Result<()> {
    let dump = ztunnel_dump();
    let yaml = xdscope_console::yaml::render(&dump)?;
    for text in
        [dump.to_string(), yaml, dump["workloads"].to_string(), dump["certificates"].to_string()]
    {
        for report in [Report::of_bytes(&text)?, Report::of_files(&[("config_dump", &text)])?] {
            assert!(report.stderr.contains("ztunnel, which is not an Envoy"), "{report:?}");
            assert_eq!((report.status, report.proxies()), (2, 0));
        }
    }
    Ok(())
}

#[test]
fn a_ztunnel_in_a_folder_of_envoys_is_named_and_fails_nothing() -> Result<()> {
    let ztunnel = ztunnel_dump().to_string();
    let report = Report::of_files(&[("dump.json", &HEALTHY.dump), ("node.json", &ztunnel)])?;
    assert!(report.stderr.contains("passed over") && report.stderr.contains("node.json"));
    assert_eq!((report.status, report.proxies()), (0, 1));
    Ok(())
}
