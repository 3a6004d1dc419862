//! Reading clusters and endpoints in slices, with Envoy's own regex engine and its limits.

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::{cluster_name, endpoints};
use xdscope_sandbox::sidecar::{Control, Options};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control};
use xdscope_scenarios::scale::{AdminTap, service_endpoints};

const KNOWN: &str = "check_known{check=cluster_lost_endpoints} = 1";
/// The EDS clusters of the shop.
const SHOP_CLUSTERS: usize = 2;
/// They sort before, between and after the others, and hold what a regex or a query must escape.
const ODD_NAMES: [&str; 7] =
    ["!first", "m", "m.*(", "m&mask=x#%41+ y", "m\\C|", "zz-last", "übersetzung-日本"];

/// Installs with a limit on one answer that the clusters and the endpoints each pass twice over.
/// Every cluster must be counted once, and its loss seen, whether it was there at first or not.
fn every_cluster_is_seen(mut control: Control, mut names: Vec<String>) -> Result<()> {
    for name in &names {
        control.mesh.add_cluster(name, &service_endpoints(0, 1));
    }
    control
        .mesh
        .envoy_filters
        .push(manifest("--poll-interval 1s --max-fetch-kib 64 --max-series 2000")?);
    let mut sidecar = Watched(control.launch()?);
    sidecar.expect(90, &[KNOWN])?;

    names.extend(ODD_NAMES.map(str::to_owned));
    sidecar.control.push(|mesh| {
        ODD_NAMES.iter().for_each(|name| _ = mesh.add_cluster(name, &service_endpoints(0, 1)))
    })?;
    let counted = format!("clusters{{discovery=EDS}} = {}", names.len() + SHOP_CLUSTERS);
    // Only a cluster that has been seen with endpoints can lose them, and those are read next.
    let clusters_read =
        sidecar.expect(90, &[KNOWN, &counted])?.sum("last_poll_timestamp_seconds").unwrap();
    sidecar.expect(60, &[&format!("last_poll_timestamp_seconds > {}", clusters_read + 15.0)])?;

    sidecar.control.push(|mesh| {
        names.iter().for_each(|name| put(&mut mesh.endpoints, endpoints(name, &[])))
    })?;
    sidecar.expect(90, &[KNOWN, &format!("cluster_lost_endpoints = {}", names.len())]).map(drop)
}

#[test]
fn slices_cover_every_cluster_under_istios_bootstrap() -> Result<()> {
    let names = (0..400).map(|index| cluster_name(80, "", &format!("svc-{index}")));
    every_cluster_is_seen(new_control(Options::default())?, names.collect())
}

#[test]
fn slices_cover_every_cluster_where_envoy_refuses_large_regexes() -> Result<()> {
    let mut control = new_control(Options::default())?;
    control.bootstrap["layered_runtime"] = json!({});
    // Only the first character makes a bound that is short enough.
    let name = |index: u32| format!("{:x}-{}-{index}", index % 16, "very-long-name".repeat(4));
    every_cluster_is_seen(control, (0..400).map(name).collect())
}

#[test]
fn endpoints_are_found_under_their_service_name_and_in_static_clusters() -> Result<()> {
    let mut control = new_control(Options::default())?;
    control.mesh.add_cluster("renamed", &[])["eds_cluster_config"]["service_name"] =
        "service".into();
    put(&mut control.mesh.endpoints, endpoints("service", &service_endpoints(0, 1)));
    let fixed = control.mesh.add_cluster("fixed", &service_endpoints(0, 1)).clone();
    control.mesh.clusters.remove("fixed");
    control.bootstrap["static_resources"]["clusters"].as_array_mut().unwrap().push(fixed);
    let mut sidecar = Watched::launch(control, "--poll-interval 1s")?;
    sidecar.expect(30, &[KNOWN])?;
    sidecar.control.push(|mesh| {
        ["service", "fixed"].iter().for_each(|name| put(&mut mesh.endpoints, endpoints(name, &[])))
    })?;
    let lost = [
        "cluster_lost_endpoints{cluster_name=renamed} = 1",
        "cluster_lost_endpoints{cluster_name=fixed} = 1",
    ];
    sidecar.expect(30, &lost).map(drop)
}

#[test]
fn failing_requests_have_their_cluster_read_before_its_slice_is_due() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let tap = AdminTap::add_to(&mut control)?;
    // Polls come too rarely to show anything in time.
    let mut sidecar = Watched::launch(control, "--admin-cluster tap --poll-interval 5m")?;
    sidecar.expect(30, &[KNOWN])?;
    let (cart, app) = (cluster_name(80, "v1", "cart"), sidecar.control.app);
    tap.take_requests();
    for (addresses, lost) in [(vec![], 1), (vec![app], 0)] {
        sidecar.control.push(|mesh| put(&mut mesh.endpoints, endpoints(&cart, &addresses)))?;
        let request = || sidecar.outbound(SERVICE_IP)?.get("cart", "/").map(drop);
        sidecar.expect_while(30, &[&format!("cluster_lost_endpoints = {lost}")], request)?;
    }
    let requests = tap.take_requests();
    assert!(requests.iter().all(|request| request.contains("cart")), "{requests:#?}");
    Ok(())
}
