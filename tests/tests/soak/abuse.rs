//! Traffic and config that a careless filter would trap on, or miscount.

use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::json;
use tokio_stream::StreamExt as _;
use xdscope_sandbox::certificates::{DAY, unix_now};
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::{Control, Options};
use xdscope_sandbox::{http::Connection, upstream};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::fixture_crates;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_xds::api::envoy::service::discovery::v3::DiscoveryRequest;
use xdscope_xds::api::envoy::service::discovery::v3::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient;
use xdscope_xds::config::{grpc_cluster, http_connection_manager};
use xdscope_xds::resources::Kind;
use xdscope_xds::server::{Fault, Server};

const FAST: &str = "--poll-interval 1s";

#[test]
fn odd_huge_and_broken_requests_are_answered_as_ever() -> Result<()> {
    let sidecar = Watched::start(FAST)?;
    let send = |head: &[u8], value: &[u8]| -> Result<u16> {
        let mut connection = sidecar.outbound(SERVICE_IP)?;
        connection.send(&[head, b"x-odd: ", value, b"\r\n\r\n"].concat())?;
        connection.read_response()
    };
    let head = b"GET / HTTP/1.1\r\nhost: cart\r\n";
    assert_eq!(send(head, b"\xff\xfe\xc3\x28")?, 200);
    assert_eq!(send(head, &[b'a'; 50_000])?, 200);
    assert_eq!(send(head, &[b'a'; 62_000])?, 431);
    assert_eq!(send(b"\xff\xfe / HTTP/9\r\n", b"")?, 400);
    sidecar.expect(20, &["requests_total{outcome=routed} = 2"])?;

    for _ in 0..200 {
        let mut connection = sidecar.outbound(SERVICE_IP)?;
        connection
            .send(b"POST /error HTTP/1.1\r\nhost: absent\r\ncontent-length: 999\r\n\r\npart")?;
        connection.read_response()?;
    }
    sidecar
        .expect(
            20,
            &["requests_total{outcome=blackhole} = 200", "requests_total{outcome=routed} = 2"],
        )
        .map(drop)
}

/// A bound listener `edge` that sends everything to `cluster`, upgrades included.
fn add_edge(control: &mut Control, cluster: &str) {
    let mut to_cluster = route("long", "/", cluster);
    to_cluster["route"]["timeout"] = "0s".into();
    let routes = json!({
        "upgrade_configs": [{"upgrade_type": "websocket"}],
        "route_config": {"validate_clusters": false, "virtual_hosts": [{"name": "all", "domains": ["*"], "routes": [to_cluster]}]},
    });
    put(
        &mut control.mesh.listeners,
        listener("edge", "INBOUND", http_connection_manager("edge", routes, Vec::new())),
    );
}

#[test]
fn websockets_outlive_updates_and_each_reset_in_mid_stream_is_counted_once() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let upgrades = upstream::serve(|connection| {
        connection.read_head()?;
        connection.send(b"HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n")?;
        upstream::echo(connection)
    })?;
    control.mesh.add_cluster("sockets", &[upgrades]);
    add_edge(&mut control, "sockets");
    let mut sidecar = Watched::launch(control, FAST)?;
    let mut sockets = Vec::new();
    for _ in 0..30 {
        let mut socket = Connection::open(sidecar.envoy.listener_address("edge")?)?;
        socket.send(
            b"GET / HTTP/1.1\r\nhost: any\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n",
        )?;
        assert_eq!(socket.read_response()?, 101);
        sockets.push(socket);
    }
    for cap in 100..105 {
        sidecar.reconfigure(&format!("{FAST} --max-series {cap}"))?;
        sidecar.expect_throughout(1, &["requests_total is absent"])?;
        sockets.iter_mut().try_for_each(Connection::echo)?;
    }
    // Closing with an unread reply makes the kernel send a reset.
    sockets.iter_mut().try_for_each(|socket| socket.send(b"unread"))?;
    std::thread::sleep(Duration::from_millis(300));
    drop(sockets);
    sidecar
        .expect(
            20,
            &[
                "requests_total{listener=edge,route=long,outcome=client_gone} = 30",
                "requests_total = 30",
            ],
        )
        .map(drop)
}

#[test]
fn a_long_grpc_stream_outlives_updates_and_is_counted_once() -> Result<()> {
    // Any streaming gRPC service will do as the application, and an xDS server is at hand.
    let mut service = Server::new("127.0.0.1:0".parse()?, drop);
    service.start()?;
    let mut control = new_control(Options::default())?;
    put(&mut control.mesh.clusters, grpc_cluster("grpc", service.address()));
    add_edge(&mut control, "grpc");
    let mut sidecar = Watched::launch(control, FAST)?;

    let edge = format!("http://{}", sidecar.envoy.listener_address("edge")?);
    let runtime = tokio::runtime::Runtime::new()?;
    let request = DiscoveryRequest {
        type_url: Kind::Cluster.type_url().into(),
        ..DiscoveryRequest::default()
    };
    let mut stream = runtime.block_on(async {
        let requests = tokio_stream::once(request).chain(tokio_stream::pending());
        anyhow::Ok(
            AggregatedDiscoveryServiceClient::connect(edge)
                .await?
                .stream_aggregated_resources(requests)
                .await?,
        )
    })?;
    for message in 0..crate::seconds() / 6 {
        let received = runtime.block_on(stream.get_mut().message())?.context("the stream ended")?;
        assert_eq!(received.resources.len() as u64, message);
        sidecar.reconfigure(&format!("{FAST} --max-series {}", 100 + message))?;
        sidecar.expect_throughout(1, &["requests_total is absent"])?;
        service.update(|resources| {
            resources.put(Kind::Cluster, &eds_cluster(&format!("c{message}")))
        })?;
    }
    service.cut_streams(Fault::None);
    sidecar
        .expect(20, &["requests_total{route=long,cluster_name=grpc} = 1", "requests_total = 1"])
        .map(drop)
}

#[test]
fn a_flood_of_distinct_routes_stays_within_the_cap_and_adds_up() -> Result<()> {
    let hosts = if crate::seconds() >= 600 { 1_000 } else { 50 };
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    for host in 0..hosts {
        let direct = |n| json!({"name": format!("r{host}-{n}"), "match": {"path": format!("/{n}")}, "direct_response": {"status": 200}});
        control
            .mesh
            .add_virtual_host(virtual_host(&format!("h{host}"), (0..100).map(direct).collect()));
    }
    control.mesh.envoy_filters.push(xdscope_scenarios::install::manifest(FAST)?);
    let sidecar = Watched(control.launch()?);
    sidecar.expect(120, &["channel_up = 2"])?;
    let virtual_outbound = sidecar.envoy.listener_address("virtualOutbound")?;
    for host in 0..hosts {
        let mut connection = Connection::captured(virtual_outbound, SERVICE_IP.parse()?)?;
        (0..100)
            .try_for_each(|n| connection.get(&format!("h{host}"), &format!("/{n}")).map(drop))?;
    }
    let metrics = sidecar
        .expect(120, &[&format!("requests_total = {}", hosts * 100), "series_dropped_total > 0"])?;
    assert_eq!(metrics.select("requests_total").len(), 501);
    assert!(metrics.0.len() < 1_200, "{} series", metrics.0.len());
    Ok(())
}

#[test]
fn hostile_resource_names_stay_inside_their_labels() -> Result<()> {
    let names = [
        "a;.xdscope_channel_up",
        "b,outcome=routed",
        "c\nxdscope_fake 1",
        "d::added_via_api::x",
        "\"}\\",
        &"é".repeat(20_000),
    ];
    let mut control = new_control(Options::default())?;
    let app = control.app;
    let mut routes = Vec::new();
    for (index, name) in names.into_iter().enumerate() {
        control.mesh.add_cluster(name, &[app])["metadata"] =
            istio_metadata("destination-rule", name);
        routes.push(route(name, &format!("/{index}"), name));
        routes.push(route(name, &format!("/missing{index}"), &format!("{name}?")));
    }
    control.mesh.add_virtual_host(virtual_host("odd", routes));
    let sidecar = Watched::launch(control, &format!("{FAST} --inventory *"))?;
    let mut connection = sidecar.outbound(SERVICE_IP)?;
    (0..names.len()).try_for_each(|index| connection.get("odd", &format!("/{index}")).map(drop))?;
    let metrics = sidecar.expect(
        20,
        &["requests_total{outcome=routed} = 6", "route_missing_cluster = 6", "channel_up = 2"],
    )?;
    assert_eq!(metrics.select("requests_total").len(), 6);
    let known =
        |name: &str| xdscope_core::metrics::catalog::ALL.iter().any(|metric| metric.name == name);
    assert_eq!(metrics.0.iter().find(|series| !known(&series.name)), None);
    Ok(())
}

#[test]
fn a_wall_clock_that_jumps_neither_stops_polls_nor_stretches_an_outage() -> Result<()> {
    let shim =
        fixture_crates::build("--package=xdscope-clock-shim", "module/libxdscope_clock_shim.so")?;
    let environment = vec![("LD_PRELOAD".to_owned(), shim.to_string_lossy().into_owned())];
    let mut sidecar =
        Watched::launch(new_control(Options { environment, ..Options::default() })?, FAST)?;
    let offset = std::fs::File::create(sidecar.control.folder().join("clock-offset"))?;
    sidecar.control.ads.stop();
    sidecar.expect(20, &["channel_up{channel=xds-grpc} = 0"])?;

    offset.set_len(30 * DAY as u64)?;
    let outage_in_real_seconds = ["channel_down_seconds > 0", "channel_down_seconds < 300"];
    sidecar.expect(20, &[&format!("last_poll_timestamp_seconds > {}", unix_now() + 29 * DAY)])?;
    sidecar.expect_throughout(2, &outage_in_real_seconds)?;
    offset.set_len(0)?;
    sidecar.expect(
        20,
        &[
            &format!("last_poll_timestamp_seconds < {}", unix_now() + DAY),
            "secret_rotation_overdue is quiet",
        ],
    )?;
    sidecar.expect_throughout(2, &outage_in_real_seconds)?;

    sidecar.control.ads.start()?;
    sidecar.outbound(SERVICE_IP)?.get("cart", "/")?;
    sidecar.expect(60, &["channel_up = 2", "requests_total = 1"]).map(drop)
}
