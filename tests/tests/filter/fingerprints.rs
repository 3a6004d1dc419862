//! Fingerprints of the whole config, and of each VirtualService and DestinationRule.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::mesh::Mesh;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};

const CART_ROUTES: &str = "object_fingerprint{kind=virtualservice,name=cart.shop}";
const CART_CLUSTERS: &str = "object_fingerprint{kind=destinationrule,name=cart.shop}";
const DB_CHAINS: &str = "object_fingerprint{kind=virtualservice,name=db.shop}";
const ALL_ROUTES: &str = "config_fingerprint{type=rds}";
const ALL_CLUSTERS: &str = "config_fingerprint{type=cds}";
const ALL: [&str; 5] = [CART_ROUTES, CART_CLUSTERS, DB_CHAINS, ALL_ROUTES, ALL_CLUSTERS];

fn cart_cluster(mesh: &mut Mesh) -> &mut Value {
    mesh.clusters.get_mut(&cluster_name(80, "v1", "cart")).expect("the cart's cluster")
}

fn replica(node_id: &str, flags: &str) -> Result<Watched> {
    let mut control = new_control(Options { node_id: node_id.to_owned(), ..Options::default() })?;
    // Each Envoy prints a map with this many keys in an order of its own.
    let map: Value = (0..20).map(|key| (format!("key{key}"), json!(key))).collect();
    cart_cluster(&mut control.mesh)["metadata"]["filter_metadata"]["team"] = map;
    Watched::launch(control, &format!("--poll-interval 1s {flags}"))
}

fn fingerprints(sidecar: &Watched) -> Result<Vec<String>> {
    let present = ALL.map(|series| format!("{series} > 0"));
    let metrics = sidecar.expect(20, &present.each_ref().map(String::as_str))?;
    Ok(ALL.map(|series| format!("{series} = {}", metrics.sum(series).unwrap_or_default())).into())
}

/// Pushes an edit, and requires exactly these of the fingerprints to change.
fn edit(sidecar: &mut Watched, moved: &[&str], change: impl FnOnce(&mut Mesh)) -> Result<()> {
    let before = fingerprints(sidecar)?;
    sidecar.control.push(change)?;
    xdscope_sandbox::wait::until(30, || {
        let after = fingerprints(sidecar)?;
        let changed = ALL.iter().zip(before.iter().zip(&after)).filter(|(_, (a, b))| a != b);
        let changed: Vec<&str> = changed.map(|(series, _)| *series).collect();
        anyhow::ensure!(changed == moved, "these changed: {changed:?}");
        Ok(())
    })
}

#[test]
fn replicas_agree_and_an_edit_moves_only_the_fingerprints_of_what_it_touches() -> Result<()> {
    // The two have applications, and so inbound clusters, at different addresses.
    let mut one = replica("sidecar~127.0.0.1~web-1.shop~shop.svc.cluster.local", "")?;
    let other = replica("sidecar~127.0.0.2~web-2.shop~shop.svc.cluster.local", "")?;
    assert_eq!(fingerprints(&one)?, fingerprints(&other)?);
    drop(other);

    let changed = "object_changed_timestamp_seconds{kind=virtualservice,name=cart.shop}";
    let started = one.metrics()?.sum(changed).unwrap_or_default();
    edit(&mut one, &[CART_CLUSTERS, ALL_CLUSTERS], |mesh| {
        cart_cluster(mesh)["connect_timeout"] = "7s".into();
    })?;
    edit(&mut one, &[ALL_ROUTES], |mesh| {
        mesh.add_virtual_host(virtual_host("pay", vec![route("", "/", "BlackHoleCluster")]));
    })?;
    one.expect(5, &[&format!("{changed} = {started}")])?;
    edit(&mut one, &[CART_ROUTES, ALL_ROUTES], |mesh| {
        let table = mesh.routes.get_mut("80").expect("the route table");
        table["virtual_hosts"][0]["routes"][0]["route"]["timeout"] = "3s".into();
    })?;
    one.expect(5, &[&format!("{changed} > {started}")])?;
    edit(&mut one, &[DB_CHAINS], |mesh| {
        let listener = mesh.listeners.get_mut("127.96.0.2_5432").expect("the db's listener");
        listener["filter_chains"][0]["filters"][0]["typed_config"]["idle_timeout"] = "9s".into();
    })
}

#[test]
fn an_object_that_is_not_selected_gets_series_when_it_changes_and_reads_zero_once_gone()
-> Result<()> {
    let mut sidecar = replica(&Options::default().node_id, "--inventory off")?;
    sidecar.expect(20, &["check_known{check=fingerprints} = 1", "object_fingerprint is absent"])?;
    sidecar.expect_throughout(2, &["object_fingerprint is absent"])?;
    sidecar.control.push(|mesh| cart_cluster(mesh)["connect_timeout"] = "7s".into())?;
    let absent = format!("{CART_ROUTES} is absent");
    sidecar.expect(20, &[&format!("{CART_CLUSTERS} > 0"), &absent])?;
    sidecar.control.push(|mesh| cart_cluster(mesh)["metadata"] = json!({}))?;
    sidecar.expect(20, &[&format!("{CART_CLUSTERS} = 0")]).map(drop)
}
