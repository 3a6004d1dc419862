//! Counts, and the `*_info` series.

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_scenarios::scale::{add_services, service_cluster};

#[test]
fn the_inventory_is_local_by_default_and_follows_the_setting() -> Result<()> {
    let mut control = new_control(Options::default())?;
    add_services(&mut control, 3, 1);
    let mut sidecar = Watched::launch(control, "--poll-interval 1s")?;
    let foreign = format!("cluster_info{{cluster_name={}}}", service_cluster(1));
    sidecar.expect(10, &[
        "cluster_info{discovery=EDS,subset=v1,destination_rule=cart.shop} = 1",
        "cluster_info{cluster_name=inbound|8080||,discovery=STATIC} = 1",
        "cluster_info = 3",
        "route_info{route_config=80,virtual_host=cart.shop.svc.cluster.local:80,route=cart-v1,virtual_service=cart.shop} = 1",
        "route_info = 2",
        "listener_info{listener=0.0.0.0_80,kind=outbound_http} = 1",
        "listener_info{listener=127.96.0.2_5432,kind=outbound_tcp} = 1",
        "listeners{kind=virtual} = 2",
        "listeners{kind=internal} = 1",
        "listeners = 7",
        "resources{type=listener,state=active} = 7",
        "clusters{discovery=EDS} = 5",
        "clusters{discovery=ORIGINAL_DST} = 1",
        "clusters = 12",
        "resources{type=cluster,state=active} = 12",
        "resources{type=route_config} = 4",
        "resources{type=virtual_host} = 8",
        "resources{type=secret,state=active} = 2",
    ])?;
    sidecar.reconfigure("--poll-interval 1s --inventory *.team-1.*")?;
    sidecar.expect(
        20,
        &[&format!("{foreign} = 1"), "cluster_info = 1", "route_info = 1", "listener_info = 0"],
    )?;
    sidecar.reconfigure("--poll-interval 1s --inventory off")?;
    sidecar.expect(20, &["cluster_info = 0", "route_info = 0", "clusters = 12"]).map(drop)
}

#[test]
fn a_full_inventory_crowds_out_no_finding() -> Result<()> {
    let mut control = new_control(Options::default())?;
    add_services(&mut control, 20, 1);
    let broken =
        (0..8).map(|n| route("", &format!("/{n}"), &cluster_name(80, &format!("v{n}"), "pay")));
    control.mesh.add_virtual_host(virtual_host("pay", broken.collect()));
    let sidecar = Watched::launch(control, "--poll-interval 1s --inventory * --max-series 5")?;
    let metrics = sidecar.expect(
        20,
        &[
            "route_missing_cluster = 8",
            // The fifth place is kept for a fault that fails traffic.
            "route_missing_cluster{cluster_name=__overflow__} = 4",
            "cluster_info = 28",
            "series_dropped_total > 0",
            "secret_expiry_timestamp_seconds{secret=default} > 0",
        ],
    )?;
    assert_eq!(metrics.select("cluster_info").len(), 6);
    Ok(())
}

#[test]
fn a_healthy_namespace_that_outgrows_the_inventory_raises_nothing() -> Result<()> {
    let mut control = new_control(Options::default())?;
    for service in (0..260).map(|number| format!("service-{number}")) {
        let cluster = cluster_name(80, "", &service);
        control.mesh.add_cluster(&cluster, &[control.app]);
        control.mesh.add_virtual_host(virtual_host(&service, vec![route("", "/", &cluster)]));
    }
    let mut sidecar = Watched::launch(control, "--poll-interval 1s")?;
    let metrics = sidecar.expect(30, &["route_info = 262", "cluster_info = 263"])?;
    let unnamed = ["route_info{route=__overflow__}", "cluster_info{cluster_name=__overflow__}"];
    assert!(unnamed.iter().any(|series| metrics.sum(series) > Some(0.0)), "the cap has room");
    sidecar.expect_throughout(2, &["series_dropped_total = 0"])?;

    // A fault there still gets its name.
    let broken = virtual_host("pay", vec![route("", "/", "absent")]);
    sidecar.control.push(|mesh| mesh.add_virtual_host(broken))?;
    let named = ["route_missing_cluster{cluster_name=absent} = 1", "series_dropped_total = 0"];
    sidecar.expect(30, &named).map(drop)
}

#[test]
fn a_route_table_goes_once_its_listener_has_drained() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let host = virtual_host("old", vec![route("old", "/", "absent")]);
    put(&mut control.mesh.routes, json!({"name": "old", "virtual_hosts": [host]}));
    put(&mut control.mesh.listeners, unbound_listener("127.96.0.9", 80, http_from_rds("old")));
    let mut sidecar = Watched::launch(control, "--poll-interval 1s")?;
    sidecar.expect(30, &["route_missing_cluster = 1"])?;
    sidecar.control.push(|mesh| _ = mesh.listeners.remove("127.96.0.9_80"))?;
    sidecar.expect(30, &["route_missing_cluster = 0"]).map(drop)
}
