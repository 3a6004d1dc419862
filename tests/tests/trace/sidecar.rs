//! Whole chains through a sidecar, and each link at which one can break.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::{DB, SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::{Control, Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::{command, refusal, repository, xdscope};
use xdscope_scenarios::install::new_control;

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
    let names =
        ["0.0.0.0_80", "", "80", "cart.shop.svc.cluster.local:80", "cart-v1", &cluster, &app];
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
fn tcp_passthrough_and_inbound_traffic_each_find_their_listener() -> Result<()> {
    let sidecar = new_control(Options::default())?.launch()?;
    let db = cluster_name(5432, "", "db");
    for (target, listener, cluster) in [
        (&*format!("tcp://{DB}"), "127.96.0.2_5432", &*db),
        ("tcp://db:5432", "127.96.0.2_5432", &db),
        ("tcp://127.96.0.3:5432", "virtualOutbound", "PassthroughCluster"),
        ("https://example.test", "virtualOutbound", "PassthroughCluster"),
        ("--inbound http://web:8080/", "virtualInbound", "inbound|8080||"),
    ] {
        let traced = trace(&sidecar, target)?;
        let names = [&traced.link("listener")["name"], &traced.link("cluster")["name"]];
        assert!(traced.status == 0 && names == [listener, cluster], "{target}: {traced:?}");
    }
    assert_eq!(
        trace(&sidecar, "tcp://db:5432")?.link("filter_chain")["virtual_service"],
        "db.shop"
    );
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
fn every_weighted_cluster_is_followed_and_only_one_with_traffic_can_break_the_chain() -> Result<()>
{
    let cart = cluster_name(80, "v1", "cart");
    let split = |path: &str, weight: u32| {
        json!({"match": {"prefix": path}, "route": {
            "weighted_clusters": {"clusters": [{"name": "absent", "weight": weight}, {"name": cart, "weight": 90}]},
            "request_mirror_policies": [{"cluster": "shadow"}],
        }})
    };
    let sidecar =
        with_routes(new_control(Options::default())?, vec![split("/some", 10), split("/none", 0)])?;
    let traced = trace(&sidecar, "http://pay/some")?;
    let clusters = traced.chain.iter().filter(|link| link["kind"] == "cluster");
    let weights: Value = clusters.map(|link| json!([link["weight"], link["verdict"]])).collect();
    assert_eq!((traced.status, weights), (1, json!([[10, "fail"], [90, "pass"]])));
    assert_eq!(trace(&sidecar, "http://pay/none")?.end(), (0, "mirror"));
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
fn what_a_partial_list_or_a_waypoint_does_not_show_is_undecided() -> Result<()> {
    let sidecar = with_routes(new_control(Options::default())?, vec![route("pay", "/", "absent")])?;
    let part = |list| sidecar.envoy.admin(&format!("/config_dump?resource={list}"));
    let (listeners, routes) = (part("dynamic_listeners")?, part("dynamic_route_configs")?);
    let (dynamic, statics) = (part("dynamic_active_clusters")?, part("static_clusters")?);
    assert_eq!(trace_saved(&[&listeners, &routes, &dynamic], "http://pay/")?.end(), (2, "cluster"));
    let whole = trace_saved(&[&listeners, &routes, &dynamic, &statics], "http://pay/")?;
    assert_eq!(whole.end(), (1, "cluster"));

    let dump = sidecar.envoy.admin("/config_dump")?;
    let (before, clusters) =
        (dump.replace("dynamic_active_clusters", "left_out"), sidecar.envoy.admin("/clusters")?);
    assert_eq!(trace_saved(&[&before, &clusters], "http://cart/")?.end(), (2, "cluster"));

    let own = json!({"configs": [{"@type": "ListenersConfigDump.StaticListener", "listener": listener("own", "INBOUND", tcp_proxy("agent"))}]});
    assert_eq!(trace_saved(&[&own.to_string(), &dynamic], "http://cart/")?.end(), (2, "listener"));
    let waypoint = dump.replace("sidecar~", "waypoint~");
    assert_eq!(trace_saved(&[&waypoint], "--inbound http://web:8100/")?.end(), (2, "listener"));
    Ok(())
}

#[test]
fn tls_picks_its_chain_by_server_name_and_inbound_by_whether_the_client_is_in_the_mesh()
-> Result<()> {
    let mut control = new_control(Options::default())?;
    let chain = |name: &str, rule: Value| json!({"name": name, "filter_chain_match": rule, "filters": [tcp_proxy("PassthroughCluster")]});
    let inspector = json!([{"name": "tls", "typed_config": {
        "@type": "type.googleapis.com/envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector",
    }}]);
    let mut egress = unbound_listener("0.0.0.0", 443, Value::Null);
    egress["listener_filters"] = inspector.clone();
    egress["filter_chains"] = (["*.test", "*.api.test", "www.api.test"].into_iter())
        .map(|name| chain(name, json!({"server_names": [name]})))
        .collect();
    put(&mut control.mesh.listeners, egress);
    let inbound = control.mesh.listeners.get_mut("virtualInbound").unwrap();
    inbound["listener_filters"] = inspector;
    inbound["filter_chains"] = json!([chain(
        "strict",
        json!({"transport_protocol": "tls", "application_protocols": ["istio"]})
    )]);
    let sidecar = control.launch()?;
    for (target, name, status) in [
        ("https://www.api.test", "www.api.test", 0),
        ("https://v2.api.test", "*.api.test", 0),
        ("https://api.test", "*.test", 0),
        ("https://api.example", "", 1),
        ("--inbound http://web:8080", "strict", 0),
        ("--inbound --plaintext http://web:8080", "", 1),
    ] {
        let traced = trace(&sidecar, target)?;
        assert!(
            traced.link("filter_chain")["name"] == name && traced.status == status,
            "{traced:?}"
        );
    }
    Ok(())
}

#[test]
fn a_matcher_that_cannot_be_evaluated_is_named_and_exits_2_unless_another_decides() -> Result<()> {
    let cart = cluster_name(80, "v1", "cart");
    let rules = [
        json!({"prefix": "/half", "runtime_fraction": {"default_value": {"numerator": 50}}}),
        json!({"prefix": "/tls", "tls_context": {"presented": true}}),
        json!({"prefix": "/id", "headers": [{"name": "x-request-id", "string_match": {"prefix": "a"}}]}),
        json!({"prefix": "/"}),
    ];
    let routes = rules.map(|rule| json!({"match": rule, "route": {"cluster": cart}}));
    let sidecar = with_routes(new_control(Options::default())?, routes.to_vec())?;
    for (path, matcher) in
        [("half", "runtime_fraction"), ("tls", "tls_context"), ("id", "x-request-id")]
    {
        let traced = trace(&sidecar, &format!("http://pay/{path}"))?;
        assert_eq!(traced.end(), (2, "route"));
        assert!(traced.link("route")["detail"].to_string().contains(matcher), "{traced:?}");
    }
    assert_eq!(trace(&sidecar, "http://pay/id -Hx-request-id:abc")?.status, 0);
    assert_eq!(trace(&sidecar, "http://pay/plain")?.status, 0);
    assert_eq!(trace(&sidecar, &format!("tcp://{SERVICE_IP}"))?.end(), (2, "route_config"));
    Ok(())
}

#[test]
fn the_v1_rest_answers_of_an_old_vm_can_be_traced() -> Result<()> {
    let saved = repository().join("tests/fixtures/v1");
    let whole = Trace::run(&saved, &["http://cart:8080/"])?;
    assert!(
        whole.status == 0 && whole.names().ends_with(&["out.ca8080", "192.0.2.21:8080"]),
        "{whole:?}"
    );
    assert_eq!(
        Trace::run(&saved, &["http://cart:8080/", "-Hx-canary: yes"])?.end(),
        (1, "cluster")
    );
    assert_eq!(Trace::run(&saved, &["tcp://198.51.100.5:5432"])?.end(), (1, "endpoint"));
    assert_eq!(
        Trace::run(&saved, &["--inbound", "http://192.0.2.7/"])?.link("cluster")["name"],
        "in.80"
    );
    assert_eq!(
        Trace::run(saved.join("routes.json"), &["http://cart:8080/"])?.end(),
        (2, "listener")
    );
    Ok(())
}

#[test]
fn names_cannot_send_escapes_to_the_terminal() -> Result<()> {
    let listeners = std::fs::read_to_string(repository().join("tests/fixtures/v1/listeners.json"))?;
    let file = tempfile::NamedTempFile::with_prefix("listeners")?;
    std::fs::write(&file, listeners.replace("out.db5432", r"\u001b[2J"))?;
    let output = command("trace").arg(file.path()).arg("tcp://198.51.100.5:5432").output()?;
    let text = String::from_utf8(output.stdout)?;
    assert!(text.contains(r"\u{1b}[2J") && !text.contains('\x1b'), "{text:?}");
    Ok(())
}

#[test]
fn a_bad_target_or_header_is_refused_without_quoting_a_token() -> Result<()> {
    for (arguments, advice) in [
        ("cart:8080", "http://host:port/path"),
        ("tcp://cart", "has no port"),
        ("ftp://cart", "scheme"),
        ("http://cart -H token=hunter2", "-H 'name: value'"),
    ] {
        let message = refusal(&mut command(&format!("trace absent.json {arguments}")))?;
        assert!(message.contains(advice) && !message.contains("hunter2"), "{message}");
    }
    Ok(())
}
