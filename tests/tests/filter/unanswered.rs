//! A client that gives up, by leaving or by its own deadline.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::upstream;
use xdscope_scenarios::caller::{Caller, call};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::*;
use xdscope_scenarios::install::{Watched, new_control};

use crate::failures::{COUNTED_WITHIN, counted, filtered_listener, over_http_and_grpc};

over_http_and_grpc!(a_client_that_leaves_has_a_reason_unless_its_answer_had_begun);
fn a_client_that_leaves_has_a_reason_unless_its_answer_had_begun(caller: Caller) -> Result<()> {
    let mut control = new_control(Options::default())?;
    let mesh = &mut control.mesh;
    // A handshake that is never answered stands in for packets that are dropped.
    let unreachable = mesh.add_service("unreachable", &[silent_endpoint()?]);
    unreachable["transport_socket"] = mutual_tls("Upstream", "default", "sds-grpc");
    unreachable["connect_timeout"] = "60s".into();
    mesh.add_service("thinking", &[silent_endpoint()?]);
    let streaming = upstream::serve(|connection| {
        connection.read_head()?;
        connection.send(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\npart")?;
        connection.read_head().map(drop)
    })?;
    mesh.add_service("streaming", &[streaming]);
    let delay = json!({"delay": {"fixed_delay": "60s", "percentage": {"numerator": 100}}});
    put(&mut mesh.listeners, filtered_listener(80, http_filter("fault.v3.HTTPFault", delay)));
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;

    let impatient = [
        caller.send(&sidecar, SERVICE_IP, "unreachable/")?,
        caller.send(&sidecar, SERVICE_IP, "thinking/")?,
        caller.send(&sidecar, SERVICE_IP, "streaming/")?,
        caller.send(&sidecar, "127.96.0.4:80", "cart/")?,
    ];
    std::thread::sleep(Duration::from_secs(3));
    drop(impatient);
    let all = [
        &counted("unreachable", "connect_failed", 1),
        &counted("thinking", "no_answer", 1),
        "failures_total{reason=no_answer} = 2",
        "failures_total = 3",
        "requests_total{outcome=client_gone} = 3",
    ];
    sidecar.expect(COUNTED_WITHIN, &all).map(drop)
}

#[test]
fn a_calls_own_deadline_is_no_answer_and_a_routes_limit_is_a_timeout() -> Result<()> {
    let mut control = new_control(Options::default())?;
    // The first two are how istiod writes an inbound route and an outbound one.
    let routes = [
        (
            "inbound",
            json!({"timeout": "0s", "max_stream_duration": {"max_stream_duration": "0s", "grpc_timeout_header_max": "0s"}}),
        ),
        ("outbound", json!({"timeout": "0s", "max_grpc_timeout": "0s"})),
        ("hurried", json!({"timeout": "0.3s", "max_grpc_timeout": "0.3s"})),
        (
            "limited",
            json!({"timeout": "0s", "max_stream_duration": {"max_stream_duration": "0.3s"}}),
        ),
    ];
    for (service, mut action) in routes {
        control.mesh.add_service(service, &[silent_endpoint()?]);
        action["cluster"] = cluster_name(80, "", service).into();
        let route = json!({"match": {"prefix": "/"}, "route": action});
        control.mesh.add_virtual_host(virtual_host(service, vec![route]));
    }
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    for (target, deadline) in [
        ("inbound/", Some("300m")),
        ("outbound/", Some("300m")),
        ("hurried/", Some("20S")),
        ("hurried/", None),
        ("limited/", None),
    ] {
        call(sidecar.outbound(SERVICE_IP)?, target, deadline)?.expect_refusal(504)?;
    }
    let all = [
        &counted("inbound", "no_answer", 1),
        &counted("outbound", "no_answer", 1),
        &counted("hurried", "timeout", 2),
        &counted("limited", "timeout", 1),
        "requests_total{outcome=client_gone} = 2",
        "requests_total = 5",
    ];
    sidecar.expect(COUNTED_WITHIN, &all).map(drop)
}
