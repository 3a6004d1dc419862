//! Requests and connections are counted exactly, and attributed rightly.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::{DB, ROUTES, SERVICE_IP, put};
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::prometheus::{self, Prometheus};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::{upstream, wait};
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::deny_path;
use xdscope_scenarios::install::{Watched, new_control};

const CART: &str = "outbound|80|v1|cart.shop.svc.cluster.local";

#[test]
fn prometheus_counts_ten_thousand_requests_on_four_workers_exactly() -> Result<()> {
    let sidecar = Watched::launch(new_control(Options { workers: 4, ..Options::default() })?, "")?;
    let relabel = xdscope_yaml("prometheus relabel")?;
    let job =
        prometheus::job(sidecar.stats_address()?, "shop", "web-1", relabel.as_array().unwrap());
    let prometheus = Prometheus::start(&[job], "")?;

    let client = || -> Result<usize> {
        let mut connection = sidecar.outbound(SERVICE_IP)?;
        Ok((0..250)
            .filter(|_| connection.get("cart", "/").is_ok_and(|status| status == 200))
            .count())
    };
    let answered: usize = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..40).map(|_| scope.spawn(client)).collect();
        clients.into_iter().map(|client| client.join().unwrap()).sum::<Result<usize>>()
    })?;
    assert_eq!(answered, 10_000);
    (0..25).try_for_each(|_| sidecar.outbound(DB)?.echo())?;
    assert_eq!(sidecar.inbound(80)?.get("web", "/")?, 200);

    let labels = "direction=outbound,listener=0.0.0.0_80,route=cart-v1,virtual_service=cart.shop,destination_rule=cart.shop,outcome=routed,tag=";
    let exact = [
        &format!("requests_total{{{labels},cluster_name={CART}}} = 10000"),
        // Port 80 also has an outbound wildcard listener, which must not get the credit.
        "requests_total{direction=inbound,listener=virtualInbound,route=default,cluster_name=inbound|8080||} = 1",
        "requests_total = 10001",
        "connections_total{listener=127.96.0.2_5432,virtual_service=db.shop,outcome=routed} = 25",
        "connections_total = 25",
        "channel_up{channel=xds-grpc,pod=web-1} = 1",
        "proxy_info{node_type=sidecar,node_name=web-1,node_namespace=shop,istio_version=1.32.0} = 1",
        &format!("build_info{{version={}}} = 1", env!("CARGO_PKG_VERSION")),
        "source_up{source=stats} = 1",
    ];
    prometheus.expect(40, &exact)?;
    prometheus.expect_throughout(3, &exact)
}

#[test]
fn empty_and_repeated_route_names_keep_their_own_virtual_service() -> Result<()> {
    let mut control = new_control(Options { workers: 1, ..Options::default() })?;
    let services = [("a", ""), ("b", ""), ("c", "same"), ("d", "same")];
    for (service, route_name) in services {
        let mut to_cart = route(route_name, "/", CART);
        to_cart["metadata"] = istio_metadata("virtual-service", service);
        control.mesh.add_virtual_host(virtual_host(service, vec![to_cart]));
    }
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    let mut connection = sidecar.outbound(SERVICE_IP)?;
    for host in ["a", "b", "c", "d", "b", "c", "d", "c", "d", "d"] {
        connection.get(host, "/")?;
    }
    sidecar
        .expect(
            20,
            &[
                "requests_total{route=,virtual_service=a.shop} = 1",
                "requests_total{route=,virtual_service=b.shop} = 2",
                "requests_total{route=same,virtual_service=c.shop} = 3",
                "requests_total{route=same,virtual_service=d.shop} = 4",
            ],
        )
        .map(drop)
}

/// A sidecar where each path of the host `lab`, and each port of 127.96.0.3, ends differently.
fn with_every_outcome(flags: &str) -> Result<Watched> {
    let mut control = new_control(Options::default())?;
    let stalls =
        upstream::serve(|connection| connection.read_head().and(connection.read_head()).map(drop))?;
    let breaks = upstream::serve(|connection| {
        connection.read_head()?;
        connection.send(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\npart")?;
        std::thread::sleep(Duration::from_millis(300));
        Ok(())
    })?;
    let mesh = &mut control.mesh;
    for (name, addresses) in [
        ("empty", vec![]),
        ("refuses", vec![free_port()?]),
        ("stalls", vec![stalls]),
        ("breaks", vec![breaks]),
    ] {
        mesh.add_cluster(name, &addresses);
    }
    let mut routes = ["absent", "empty", "refuses", "stalls", "breaks"]
        .map(|name| route(name, &format!("/{name}"), name))
        .to_vec();
    routes.push(route("error", "/error", CART));
    routes.push(route("denied", "/denied", CART));
    routes.push(json!({"name": "direct", "match": {"prefix": "/direct"}, "direct_response": {"status": 503}}));
    mesh.add_virtual_host(virtual_host("lab", routes));
    deny_path(mesh, "/denied");
    for (port, cluster) in [(1, "absent"), (2, "empty"), (3, "refuses"), (4, "BlackHoleCluster")] {
        put(&mut mesh.listeners, unbound_listener("127.96.0.3", port, tcp_proxy(cluster)));
    }
    let sidecar = Watched::launch(control, &format!("--poll-interval 1s {flags}"))?;

    let mut connection = sidecar.outbound(SERVICE_IP)?;
    let statuses = [
        ("/absent", 503),
        ("/empty", 503),
        ("/refuses", 503),
        ("/error", 500),
        ("/denied", 403),
        ("/direct", 503),
        ("/nowhere", 404),
    ];
    for (path, status) in statuses {
        assert_eq!(connection.get("lab", path)?, status, "{path}");
    }
    assert_eq!(connection.get("unknown", "/")?, 502);
    assert!(connection.get("lab", "/breaks").is_err());
    let mut impatient = sidecar.outbound(SERVICE_IP)?;
    impatient.send(b"GET /stalls HTTP/1.1\r\nhost: lab\r\n\r\n")?;
    wait::until(20, || {
        anyhow::ensure!(
            sidecar.envoy.admin("/clusters")?.contains(&format!("stalls::{stalls}::rq_active::1"))
        );
        Ok(())
    })?;
    drop(impatient);
    for port in 1..=4 {
        assert!(sidecar.outbound(&format!("127.96.0.3:{port}"))?.echo().is_err());
    }
    sidecar.outbound(&sidecar.control.echo.to_string())?.echo()?;
    Ok(sidecar)
}

const FAILURES: [&str; 19] = [
    "failures_total{reason=no_cluster,cluster_name=,direction=outbound} = 2",
    "failures_total{reason=no_healthy_upstream,cluster_name=empty} = 2",
    "failures_total{reason=denied_rbac} = 1",
    "failures_total{reason=no_route} = 1",
    "failures_total{reason=blackhole} = 2",
    "failures_total{reason=no_answer,cluster_name=stalls} = 1",
    "failures_total = 12",
    "requests_total{outcome=client_gone,route=stalls} = 1",
    "requests_total{outcome=no_cluster,route=absent,cluster_name=} = 1",
    "requests_total{outcome=no_healthy_upstream,cluster_name=empty} = 1",
    "requests_total{outcome=upstream_failure,cluster_name=refuses} = 1",
    "requests_total{outcome=upstream_failure,cluster_name=breaks} = 1",
    "requests_total{outcome=denied} = 1",
    "requests_total{outcome=no_route,listener=0.0.0.0_80} = 1",
    "requests_total{outcome=blackhole,route=block_all} = 1",
    "connections_total{outcome=no_cluster,listener=127.96.0.3_1} = 1",
    "connections_total{outcome=no_healthy_upstream,cluster_name=empty} = 1",
    "connections_total{outcome=upstream_failure,cluster_name=refuses} = 1",
    "connections_total{outcome=blackhole} = 1",
];

#[test]
fn every_ending_gets_its_outcome() -> Result<()> {
    let others = [
        "requests_total{outcome=routed,route=error} = 1",
        "requests_total{outcome=direct_response,route=direct} = 1",
        "connections_total{outcome=passthrough,listener=virtualOutbound} = 1",
        "requests_total = 10",
        "connections_total = 5",
        "successes_counted = 1",
    ];
    with_every_outcome("")?.expect(20, &[&FAILURES[..], &others].concat()).map(drop)
}

#[test]
fn failures_mode_counts_only_failures() -> Result<()> {
    let mut sidecar = with_every_outcome("--traffic failures")?;
    sidecar.expect(20, &FAILURES)?;
    let only_failures = ["requests_total = 8", "connections_total = 4", "successes_counted = 0"];
    sidecar.expect_throughout(4, &only_failures)?;

    // The open connection keeps the old settings' filter alive, which must not overrule the new.
    let mut open = sidecar.outbound(DB)?;
    open.echo()?;
    sidecar.reconfigure("--poll-interval 1s")?;
    sidecar.expect(20, &["successes_counted = 1"])?;
    sidecar.expect_throughout(4, &["successes_counted = 1"])
}

#[test]
fn with_traffic_off_no_other_listener_changes() -> Result<()> {
    let sidecar = Watched::start("--traffic off --poll-interval 1s")?;
    sidecar.outbound(SERVICE_IP)?.get("cart", "/")?;
    let dump = sidecar.envoy.admin_json("/config_dump?resource=dynamic_listeners")?;
    let ours = dump["configs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|listener| listener.to_string().contains("xdscope"));
    assert_eq!(ours.map(|listener| &listener["name"]).collect::<Vec<_>>(), ["xdscope.shop"]);
    sidecar.expect_throughout(
        3,
        &["requests_total is absent", "successes_counted is absent", "channel_up = 2"],
    )
}

#[test]
fn a_listener_newer_than_the_last_poll_still_gets_its_requests() -> Result<()> {
    let mut sidecar = Watched::start("")?;
    sidecar.control.push(|mesh| {
        put(&mut mesh.listeners, unbound_listener("127.96.0.9", 80, http_from_rds(ROUTES)))
    })?;
    sidecar.envoy.listener_address("127.96.0.9_80")?;
    sidecar.outbound("127.96.0.9:80")?.get("cart", "/")?;
    sidecar
        .expect(20, &["requests_total{listener=127.96.0.9_80} = 1", "requests_total = 1"])
        .map(drop)
}

#[test]
fn past_the_cap_totals_stay_right_across_workers() -> Result<()> {
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    let routes = (0..60).map(|n| route(&format!("r{n}"), &format!("/{n}/"), CART));
    control.mesh.add_virtual_host(virtual_host("wide", routes.collect()));
    let sidecar = Watched::launch(control, "--max-series 10 --poll-interval 1s")?;
    for n in (0..60).chain(0..60) {
        sidecar.outbound(SERVICE_IP)?.get("wide", &format!("/{n}/"))?;
    }
    let metrics = sidecar.expect(
        20,
        &[
            "requests_total = 120",
            "requests_total{route=__overflow__,outcome=routed,direction=outbound} = 100",
            "series_dropped_total > 0",
            "channel_up = 2",
        ],
    )?;
    assert_eq!(metrics.select("requests_total").len(), 11);
    Ok(())
}
