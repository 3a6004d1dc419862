//! Whole chains through a sidecar, and each link at which one can break.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::{Control, Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::{endpoint_answering, silent_endpoint};
use xdscope_scenarios::install::{Watched, new_control};

use crate::Trace;

fn trace(sidecar: &Sidecar, arguments: &str) -> Result<Trace> {
    Trace::run(sidecar.envoy.admin.to_string(), &arguments.split(' ').collect::<Vec<_>>())
}

/// Through documents that were saved in one file.
fn trace_saved(documents: &[&str], arguments: &str) -> Result<Trace> {
    let file = tempfile::NamedTempFile::with_prefix("saved")?;
    std::fs::write(&file, documents.concat())?;
    Trace::run(file.path(), &arguments.split(' ').collect::<Vec<_>>())
}

fn with_routes(mut control: Control, routes: Vec<Value>) -> Result<Sidecar> {
    control.mesh.add_virtual_host(virtual_host("pay", routes));
    control.launch()
}

#[test]
fn an_http_request_is_followed_to_its_endpoint_with_the_istio_config_behind_each_link() -> Result<()>
{
    let sidecar = new_control(Options::default())?.launch()?;
    let traced = trace(&sidecar, "http://cart/items")?;
    let (cluster, app) = (cluster_name(80, "v1", "cart"), sidecar.control.app.to_string());
    // The address is first that of the endpoint, and then that of the server which was not seen.
    let host = "cart.shop.svc.cluster.local:80";
    let names = ["0.0.0.0_80", "", "80", host, "cart-v1", &cluster, &app, &app];
    assert_eq!((traced.status, traced.names()), (0, names.to_vec()));
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/items")?, 200);

    let text = xdscope(&format!("trace {} http://cart/items", sidecar.envoy.admin))?;
    for fact in ["VirtualService cart.shop", "(EDS; DestinationRule cart.shop)", "(healthy)"] {
        assert!(text.contains(fact), "{text}");
    }

    let saved = sidecar.control.folder().join("dump.json");
    std::fs::write(&saved, sidecar.envoy.admin("/config_dump?include_eds")?)?;
    assert_eq!(Trace::run(&saved, &["http://cart/items"])?.chain, traced.chain);
    std::fs::write(&saved, sidecar.envoy.admin("/config_dump")?)?;
    let blind = Trace::run(&saved, &["http://cart/items"])?;
    assert_eq!((blind.status, &blind.link("endpoint")["verdict"]), (0, &json!("unknown")));
    Ok(())
}

#[test]
fn the_chain_stops_at_the_broken_link_where_envoy_fails_the_request() -> Result<()> {
    let mut control = new_control(Options::default())?;
    control.mesh.add_cluster("idle", &[]);
    let app = control.app;
    control.mesh.add_cluster("ailing", &[app])["common_lb_config"] =
        json!({"healthy_panic_threshold": {}});
    let ailing = control.mesh.endpoints.get_mut("ailing").unwrap();
    ailing["endpoints"][0]["lb_endpoints"][0]["health_status"] = "UNHEALTHY".into();
    let routes =
        ["absent", "idle", "ailing", "BlackHoleCluster"].map(|to| route(to, &format!("/{to}"), to));
    let sidecar = with_routes(control, routes.to_vec())?;
    for (host, path, link, status) in [
        ("pay", "/absent", "cluster", 503),
        ("pay", "/idle", "endpoint", 503),
        ("pay", "/ailing", "endpoint", 503),
        ("pay", "/BlackHoleCluster", "cluster", 503),
        ("pay", "/other", "route", 404),
        ("stranger", "/", "route", 502),
    ] {
        assert_eq!(trace(&sidecar, &format!("http://{host}{path}"))?.end(), (1, link), "{path}");
        assert_eq!(sidecar.outbound(SERVICE_IP)?.get(host, path)?, status, "{path}");
    }
    Ok(())
}

#[test]
fn the_secrets_in_use_are_listed_and_an_expired_one_breaks_the_chain() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let app = control.app;
    control.mesh.add_cluster("secured", &[app])["transport_socket"] =
        mutual_tls("Upstream", "default", "sds-grpc");
    let sidecar = with_routes(control, vec![route("pay", "/", "secured")])?;
    let traced = trace(&sidecar, "http://pay/")?;
    assert!(traced.status == 0 && traced.names().ends_with(&["ROOTCA", "default"]), "{traced:?}");
    assert_eq!(trace(&sidecar, "--listener=mtls http://web:8080/")?.end(), (1, "filter_chain"));

    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-DAY, -60)?)?;
    wait::until(30, || {
        let traced = trace(&sidecar, "http://pay/")?;
        anyhow::ensure!(traced.end() == (1, "secret"), "{traced:?}");
        Ok(())
    })
}

#[test]
fn a_secret_breaks_the_chain_only_for_endpoints_whose_transport_socket_uses_it() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let app = control.app;
    for name in ["meshed", "plain"] {
        control.mesh.add_cluster(name, &[app])["transport_socket_matches"] = json!([
            {"name": "mtls", "match": {"tlsMode": "istio"}, "transport_socket": mutual_tls("Upstream", "default", "sds-grpc")},
            {"name": "plain", "match": {}, "transport_socket": {"name": "raw", "typed_config": {
                "@type": "type.googleapis.com/envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer",
            }}},
        ]);
    }
    control.mesh.endpoints.get_mut("meshed").unwrap()["endpoints"][0]["lb_endpoints"][0]["metadata"] =
        json!({"filter_metadata": {"envoy.transport_socket_match": {"tlsMode": "istio"}}});
    let routes = ["meshed", "plain"].map(|to| route(to, &format!("/{to}"), to));
    let sidecar = with_routes(control, routes.to_vec())?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("pay", "/plain")?, 200);
    for list in ["dynamic_warming_secrets", "left_out"] {
        let saved = |path, target| {
            let dump = sidecar.envoy.admin(path)?.replace("dynamic_active_secrets", list);
            trace_saved(&[&dump], target)
        };
        assert_eq!(saved("/config_dump?include_eds", "http://pay/plain")?.end(), (0, "endpoint"));
        assert_eq!(saved("/config_dump?include_eds", "http://pay/meshed")?.end(), (1, "secret"));
        let blind = saved("/config_dump", "http://pay/meshed")?;
        assert_eq!((blind.status, &blind.link("secret")["verdict"]), (0, &json!("warn")), "{list}");
    }
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-600, -60)?)?;
    wait::until(30, || {
        anyhow::ensure!(
            trace(&sidecar, "http://pay/meshed")?.end() == (1, "secret"),
            "it is still whole"
        );
        Ok(())
    })
}

#[test]
fn a_tcp_server_that_accepts_and_never_answers_breaks_the_chain() -> Result<()> {
    let mut control = new_control(Options::default())?;
    for (port, name, server) in
        [(1, "hung", silent_endpoint()?), (2, "well", endpoint_answering("pong")?)]
    {
        control.mesh.add_cluster(name, &[server]);
        put(&mut control.mesh.listeners, unbound_listener("127.96.0.3", port, tcp_proxy(name)));
    }
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    let call_both = || {
        let mut open = [sidecar.outbound("127.96.0.3:1")?, sidecar.outbound("127.96.0.3:2")?];
        open.iter_mut().try_for_each(|connection| connection.send(b"ping"))?;
        std::thread::sleep(Duration::from_millis(200));
        anyhow::Ok(())
    };
    call_both()?;
    sidecar.expect(20, &["service_calls_total{name=hung,outcome=no_answer} = 1"])?;
    assert_eq!(trace(&sidecar, "tcp://127.96.0.3:1")?.status, 0, "one client may have left early");
    for (target, status) in [("tcp://127.96.0.3:1", 1), ("tcp://127.96.0.3:2", 0)] {
        let admin = sidecar.envoy.admin.to_string();
        let tracing = std::thread::spawn(move || Trace::run(admin, &[target]));
        while !tracing.is_finished() {
            call_both()?;
        }
        let traced = tracing.join().expect("it does not panic")?;
        assert_eq!(traced.end(), (status, "endpoint"), "{traced:?}");
    }
    Ok(())
}
