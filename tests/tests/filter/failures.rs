//! Each way to fail traffic gets its reason from a real Envoy.

use anyhow::{Context as _, Result};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use serde_json::{Value, json};
use xdscope_sandbox::mesh::{DB, ROUTES, SERVICE_IP, put};
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::caller::Caller;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::*;
use xdscope_scenarios::install::{Watched, new_control, with_wider_stats};

pub const COUNTED_WITHIN: u64 = 30;

/// Makes two tests of a scenario that takes a [`Caller`].
macro_rules! over_http_and_grpc {
    ($scenario:ident) => {
        mod $scenario {
            #[test]
            fn over_http() -> anyhow::Result<()> {
                super::$scenario(super::Caller::Http)
            }

            #[test]
            fn over_grpc() -> anyhow::Result<()> {
                super::$scenario(super::Caller::Grpc)
            }
        }
    };
}
pub(crate) use over_http_and_grpc;

pub fn counted(service: &str, reason: &str, count: u8) -> String {
    let cluster = cluster_name(80, "", service);
    format!("failures_total{{direction=outbound,cluster_name={cluster},reason={reason}}} = {count}")
}

over_http_and_grpc!(each_fault_of_an_endpoint_has_its_reason);
fn each_fault_of_an_endpoint_has_its_reason(caller: Caller) -> Result<()> {
    let mut control = new_control(Options::default())?;
    let (mesh, busy, strict) = (&mut control.mesh, silent_endpoint()?, free_port()?);
    let tls = mutual_tls("Upstream", "default", "sds-grpc");
    mesh.add_service("refuses", &[free_port()?]);
    mesh.add_service("plain", &[plain_text_endpoint()?])["transport_socket"] = tls;
    mesh.add_service("strict", &[strict]);
    listen_for_tls_only(mesh, strict);
    mesh.add_service("closes", &[endpoint_answering("")?]);
    mesh.add_service("babbles", &[endpoint_answering("not HTTP\r\n\r\n")?]);
    mesh.add_service("busy", &[busy])["circuit_breakers"] = breaker_of_one("max_requests");
    mesh.add_service("full", &[control.echo])["circuit_breakers"] =
        breaker_of_one("max_connections");
    mesh.add_service("slow", &[silent_endpoint()?]);
    let mut hurried = route("", "/", &cluster_name(80, "", "slow"));
    hurried["route"]["timeout"] = "0.5s".into();
    mesh.add_virtual_host(virtual_host("slow", vec![hurried]));
    mesh.add_service("idle", &[silent_endpoint()?]);
    let mut idling = route("", "/", &cluster_name(80, "", "idle"));
    idling["route"]["idle_timeout"] = "0.5s".into();
    mesh.add_virtual_host(virtual_host("idle", vec![idling]));
    mesh.add_service("empty", &[]);
    mesh.add_virtual_host(virtual_host("lost", vec![route("", "/absent", "absent")]));
    for (port, service) in [(1, "refuses"), (2, "plain"), (3, "full")] {
        let proxy = tcp_proxy(&cluster_name(80, "", service));
        put(&mut mesh.listeners, unbound_listener("127.96.0.3", port, proxy));
    }
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;

    let _held_request = hold_request(&sidecar, "busy", busy)?;
    for (targets, status) in [
        ("refuses/ plain/ strict/ closes/ busy/ empty/ lost/absent", 503),
        ("babbles/ unknown/", 502),
        ("slow/ idle/", 504),
        ("lost/", 404),
    ] {
        for target in targets.split(' ') {
            caller.send(&sidecar, SERVICE_IP, target)?.expect_refusal(status).context(target)?;
        }
    }
    request(&sidecar, "cart", "/error", 500)?;
    let mut held_connection = sidecar.outbound("127.96.0.3:3")?;
    held_connection.echo()?;
    for port in 1..=3 {
        assert!(sidecar.outbound(&format!("127.96.0.3:{port}"))?.echo().is_err());
    }
    sidecar.outbound(DB)?.echo()?;
    sidecar.expect(
        COUNTED_WITHIN,
        &[
            &counted("refuses", "connect_failed", 2),
            &counted("plain", "tls", 2),
            &counted("strict", "reset", 1),
            &counted("closes", "reset", 1),
            &counted("babbles", "protocol_error", 1),
            &counted("busy", "overflow", 1),
            &counted("full", "overflow", 1),
            &counted("slow", "timeout", 1),
            &counted("idle", "timeout", 1),
            &counted("empty", "no_healthy_upstream", 1),
            "failures_total{reason=no_cluster} = 1",
            "failures_total{reason=no_route} = 1",
            "failures_total{reason=blackhole} = 1",
            "requests_total{outcome=routed} = 1",
            "connections_total{outcome=routed,direction=outbound} = 1",
            "failures_total = 15",
        ],
    )?;
    Ok(())
}

/// An HTTP listener on this port of 127.96.0.4, with one filter before the router.
pub fn filtered_listener(port: u16, filter: Value) -> Value {
    let mut manager = http_from_rds(ROUTES);
    manager["typed_config"]["http_filters"].as_array_mut().unwrap().insert(0, filter);
    unbound_listener("127.96.0.4", port, manager)
}

/// Each filter that refuses a request with a token, with its status and reason.
fn refusing_filters() -> [(Value, u16, &'static str); 8] {
    let server = |cluster| json!({"uri": "http://policy/", "cluster": cluster, "timeout": "20s"});
    let authz = |cluster| {
        let config = json!({"http_service": {"server_uri": server(cluster)}});
        http_filter("ext_authz.v3.ExtAuthz", config)
    };
    let jwt = |issuer| {
        let provider = json!({"issuer": issuer, "remote_jwks": {"http_uri": server("dead")}});
        let rule = json!({"match": {"prefix": "/"}, "requires": {"provider_name": "p"}});
        let config = json!({"providers": {"p": provider}, "rules": [rule]});
        http_filter("jwt_authn.v3.JwtAuthentication", config)
    };
    let always = json!({"default_value": {"numerator": 100}, "runtime_key": "always"});
    let limit = json!({
        "stat_prefix": "limit",
        "token_bucket": {"max_tokens": 1, "fill_interval": "3600s"},
        "filter_enabled": always,
        "filter_enforced": always,
    });
    let abort = json!({"abort": {"http_status": 503, "percentage": {"numerator": 100}}});
    let processor =
        json!({"grpc_service": {"envoy_grpc": {"cluster_name": "dead"}}, "message_timeout": "20s"});
    [
        (http_filter("rbac.v3.RBAC", json!({"rules": {}})), 403, "denied_rbac"),
        (jwt("someone-else"), 401, "denied_jwt"),
        (authz("naysayer"), 400, "denied_ext_authz"),
        (http_filter("local_ratelimit.v3.LocalRateLimit", limit), 429, "rate_limited"),
        (http_filter("fault.v3.HTTPFault", abort), 503, "fault_injected"),
        (jwt("shop"), 401, "policy_unavailable"),
        (authz("dead"), 403, "policy_unavailable"),
        (http_filter("ext_proc.v3.ExternalProcessor", processor), 500, "proxy_error"),
    ]
}

over_http_and_grpc!(each_filters_refusal_has_its_reason_and_a_dead_service_is_no_denial);
fn each_filters_refusal_has_its_reason_and_a_dead_service_is_no_denial(
    caller: Caller,
) -> Result<()> {
    let mut control = new_control(Options::default())?;
    let mesh = &mut control.mesh;
    mesh.add_cluster("dead", &[free_port()?]);
    mesh.add_cluster("naysayer", &[plain_text_endpoint()?]);
    for (port, (filter, ..)) in (1..).zip(refusing_filters()) {
        put(&mut mesh.listeners, filtered_listener(port, filter));
    }
    let deny_all = json!({"name": "rbac", "typed_config": {
        "@type": "type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC",
        "stat_prefix": "rbac",
        "rules": {},
    }});
    let to_db = &mut mesh.listeners.get_mut("127.96.0.2_5432").unwrap()["filter_chains"][0];
    to_db["filters"].as_array_mut().unwrap().insert(0, deny_all);
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;

    // This takes the rate limit's only token.
    assert_eq!(sidecar.outbound("127.96.0.4:4")?.get("cart", "/")?, 200);
    let parts = [r#"{"alg":"RS256"}"#, r#"{"iss":"shop"}"#, "signature"];
    let token = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".");
    let mut reasons = Vec::new();
    for (port, (_, status, reason)) in (1..).zip(refusing_filters()) {
        let (address, target) =
            (format!("127.96.0.4:{port}"), format!("cart/?access_token={token}"));
        caller.send(&sidecar, &address, &target)?.expect_refusal(status).context(reason)?;
        reasons.push(reason);
        let so_far = reasons.iter().filter(|earlier| **earlier == reason).count();
        sidecar
            .expect(COUNTED_WITHIN, &[&format!("failures_total{{reason={reason}}} = {so_far}")])?;
    }
    assert!(sidecar.outbound(DB)?.echo().is_err());
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/not a path")?, 400);
    let all = [
        "failures_total{reason=denied_rbac} = 2",
        "failures_total{reason=bad_request} = 1",
        "failures_total = 10",
    ];
    sidecar.expect(COUNTED_WITHIN, &all).map(drop)
}

#[test]
fn past_the_cap_no_failure_is_lost_and_an_outage_that_lasts_is_still_named() -> Result<()> {
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    let brief: Vec<String> = (0..30).map(|number| format!("__overflow__{number}")).collect();
    brief.iter().for_each(|service| _ = control.mesh.add_service(service, &[]));
    control.mesh.add_service("pay", &[free_port()?]);
    control.mesh.add_cluster("__overflow__", &[]);
    control.mesh.add_virtual_host(virtual_host("impostor", vec![route("", "/", "__overflow__")]));
    let sidecar = Watched::launch(control, "--max-series 8 --poll-interval 1s")?;

    request(&sidecar, "impostor", "/", 503)?;
    let impostor = ["failures_total = 1", "failures_total{cluster_name=__overflow__} is absent"];
    sidecar.expect(COUNTED_WITHIN, &impostor)?;
    brief.iter().try_for_each(|service| request(&sidecar, service, "/", 503))?;
    let overflow = "cluster_name=__overflow__,direction=outbound,reason=no_healthy_upstream";
    let metrics = sidecar.expect(
        COUNTED_WITHIN,
        &[
            &format!("failures_total{{{overflow}}} = 25"),
            "failures_total = 31",
            "requests_total = 31",
        ],
    )?;
    assert_eq!(metrics.select("failures_total").len(), 6 + 1);
    assert_eq!(metrics.select("requests_total").len(), 8 + 1);

    let named = format!("failures_total{{cluster_name={}}} > 0", cluster_name(80, "", "pay"));
    // Its calls have lost their name too, and still reach the pages.
    let unnamed = "service_calls_total{name=__overflow__,outcome=connect_failed} > 0";
    sidecar.expect_while(60, &[&named, unnamed], || request(&sidecar, "pay", "/", 503)).map(drop)
}

#[test]
fn under_the_wider_matcher_a_connection_that_matches_no_filter_chain_is_counted() -> Result<()> {
    let mut control = new_control(with_wider_stats()?)?;
    for port in [15_006, 443, 8_443] {
        let mut strict = unbound_listener("127.96.0.5", port, tcp_proxy("PassthroughCluster"));
        strict["filter_chains"][0]["filter_chain_match"] = json!({"destination_port": 1});
        put(&mut control.mesh.listeners, strict);
    }
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;
    sidecar.outbound(DB)?.echo()?;
    sidecar.expect(COUNTED_WITHIN, &["connections_total = 1", "failures_total is absent"])?;
    for port in [15_006, 443, 443, 8_443] {
        assert!(sidecar.outbound(&format!("127.96.0.5:{port}"))?.echo().is_err());
    }
    let counts = [
        "failures_total{reason=no_filter_chain,direction=inbound} = 1",
        "failures_total{reason=no_filter_chain,direction=unspecified} = 3",
        "service_calls_total{name=__inbound__,outcome=no_filter_chain} = 1",
    ];
    sidecar.expect(COUNTED_WITHIN, &counts).map(drop)
}
