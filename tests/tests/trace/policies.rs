//! For seeded random RBAC policies, `trace` refuses just the requests that Envoy answers with 403.
//! The rules also look at the forwarding headers, which each listener trusts differently.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use xdscope_inspect::fetch;
use xdscope_inspect::trace::{self, Outcome, Request, RequestOptions, report};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::{listener, mutual_tls, tcp_proxy};
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::install::new_control;
use xdscope_xds::config::http_connection_manager;

const POLICY_SETS: usize = 60;
const REQUESTS_A_SET: usize = 5;
/// The sandbox's workload certificate names this.
const IDENTITY: &str = "spiffe://cluster.local/ns/shop/sa/web";
const RBAC: &str = "type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC";
/// Each listener's name, `use_remote_address` and `xff_num_trusted_hops`.
const LISTENERS: [(&str, bool, u32); 4] =
    [("inner", false, 0), ("edge", true, 0), ("behind-a-balancer", true, 1), ("secured", false, 1)];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

/// Rules that are valid both as a permission and as a principal.
fn common_rules() -> Vec<Value> {
    let header = |name, value| json!({"header": {"name": name, "string_match": {"exact": value}}});
    vec![
        json!({"any": true}),
        json!({"url_path": {"path": {"prefix": "/admin"}}}),
        json!({"url_path": {"path": {"exact": "/A/b", "ignore_case": true}}}),
        json!({"header": {"name": "x-user", "present_match": true}}),
        json!({"metadata": {"filter": "envoy.filters.http.jwt_authn", "path": [{"key": "payload"}], "value": {"present_match": true}}}),
        header("x-user", "a"),
        json!({"header": {"name": "x-user", "invert_match": true, "string_match": {"exact": "b"}}}),
        header(":method", "POST"),
        header(":scheme", "https"),
        header("x-forwarded-proto", "https"),
    ]
}

fn permissions() -> Vec<Value> {
    let template = |pattern| {
        let kind = "type.googleapis.com/envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig";
        json!({"uri_template": {"name": "template", "typed_config": {"@type": kind, "path_template": pattern}}})
    };
    let own = [
        json!({"destination_port": 1}),
        json!({"destination_port_range": {"start": 1_024, "end": 65_536}}),
        json!({"destination_ip": {"address_prefix": "127.0.0.0", "prefix_len": 8}}),
        template("/*/b"),
        template("/admin/**"),
    ];
    [common_rules(), own.to_vec()].concat()
}

fn principals() -> Vec<Value> {
    let range = |ip, length| json!({"address_prefix": ip, "prefix_len": length});
    let own = [
        json!({"authenticated": {}}),
        json!({"authenticated": {"principal_name": {"exact": IDENTITY}}}),
        json!({"authenticated": {"principal_name": {"safe_regex": {"regex": ".*/ns/bank/.*"}}}}),
        json!({"direct_remote_ip": range("127.0.0.1", 32)}),
        json!({"direct_remote_ip": range("192.0.2.0", 24)}),
        json!({"remote_ip": range("192.0.2.0", 24)}),
        json!({"remote_ip": range("127.0.0.0", 8)}),
    ];
    [common_rules(), own.to_vec()].concat()
}

/// `noun` is `rule` for a permission and `id` for a principal.
fn tree(rng: &mut Rng, leaves: &[Value], noun: &str, depth: usize) -> Value {
    let inner = |rng: &mut Rng| tree(rng, leaves, noun, depth + 1);
    match rng.usize(..6) {
        0 if depth < 2 => json!({format!("not_{noun}"): inner(rng)}),
        kind @ (1 | 2) if depth < 2 => {
            let operator = if kind == 1 { "and" } else { "or" };
            json!({format!("{operator}_{noun}s"): {format!("{noun}s"): [inner(rng), inner(rng)]}})
        }
        _ => pick(rng, leaves),
    }
}

fn guarded_host(number: usize, rng: &mut Rng) -> Value {
    let policies: Value = (0..rng.usize(1..=2))
        .map(|name| {
            let (permission, principal) =
                (tree(rng, &permissions(), "rule", 0), tree(rng, &principals(), "id", 0));
            (name.to_string(), json!({"permissions": [permission], "principals": [principal]}))
        })
        .collect();
    let rules = json!({"action": pick(rng, &["ALLOW", "DENY"]), "policies": policies});
    json!({
        "name": number.to_string(),
        "domains": [format!("host-{number}:*")],
        "routes": [{"match": {"prefix": "/"}, "direct_response": {"status": 200}}],
        "typed_per_filter_config": {"rbac": {"@type": format!("{RBAC}PerRoute"), "rbac": {"rules": rules}}},
    })
}

fn guarded_listener((name, use_remote_address, hops): (&str, bool, u32), rng: &mut Rng) -> Value {
    let hosts: Vec<Value> = (0..POLICY_SETS).map(|number| guarded_host(number, rng)).collect();
    let settings = json!({
        "route_config": {"virtual_hosts": hosts},
        "use_remote_address": use_remote_address,
        "xff_num_trusted_hops": hops,
    });
    let filter = json!({"name": "rbac", "typed_config": {"@type": RBAC}});
    listener(name, "INBOUND", http_connection_manager(name, settings, vec![filter]))
}

fn random_options(listener: &str, rng: &mut Rng) -> RequestOptions {
    let forwarded_for =
        pick(rng, &["192.0.2.1", "192.0.2.1, 198.51.100.1", "198.51.100.1,192.0.2.1"]);
    let headers = [
        "x-user: a".to_owned(),
        "x-user: b".to_owned(),
        "x-forwarded-proto: https".to_owned(),
        format!("x-forwarded-for: {forwarded_for}"),
    ];
    RequestOptions {
        method: Some(pick(rng, &["GET", "POST"]).to_owned()),
        headers: headers.into_iter().filter(|_| rng.bool()).collect(),
        ip: Some([127, 0, 0, 1].into()),
        source_ip: Some([127, 0, 0, 1].into()),
        source_identity: Some(IDENTITY.to_owned()),
        listener: Some(listener.to_owned()),
        ..RequestOptions::default()
    }
}

fn send(to: SocketAddr, authority: &str, path: &str, options: &RequestOptions) -> Result<u16> {
    let headers: String = options.headers.iter().map(|header| format!("{header}\r\n")).collect();
    let method = options.method.as_deref().unwrap_or_default();
    let mut connection = Connection::open(to)?;
    connection.send(
        format!(
            "{method} {path} HTTP/1.1\r\nhost: {authority}\r\ncontent-length: 0\r\n{headers}\r\n"
        )
        .as_bytes(),
    )?;
    connection.read_response()
}

#[test]
fn trace_refuses_the_requests_that_envoy_refuses() -> Result<()> {
    let (mut control, mut rng) = (new_control(Options::default())?, Rng::with_seed(1));
    for settings in LISTENERS {
        put(&mut control.mesh.listeners, guarded_listener(settings, &mut rng));
    }
    control.mesh.listeners.get_mut("secured").unwrap()["filter_chains"][0]["transport_socket"] =
        mutual_tls("Downstream", "default", "sds-grpc");
    let mut sidecar = control.launch()?;
    // Envoy is its own TLS client: `tunnel` wraps each connection in mutual TLS to `secured`.
    let secured = sidecar.envoy.listener_address("secured")?;
    let mut client = mutual_tls("Upstream", "default", "sds-grpc");
    // Under TLS 1.2, an upstream's default, Envoy refuses its own ECDSA certificate.
    client["typed_config"]["common_tls_context"]["tls_params"] =
        json!({"tls_maximum_protocol_version": "TLSv1_3"});
    sidecar.control.push(|mesh| {
        mesh.add_cluster("secured", &[secured])["transport_socket"] = client;
        put(&mut mesh.listeners, listener("tunnel", "OUTBOUND", tcp_proxy("secured")));
    })?;
    let tunnel = sidecar.envoy.listener_address("tunnel")?;
    wait::until(30, || Connection::open(tunnel)?.get("none", "/"))?;

    let mut refused = 0;
    for (name, ..) in LISTENERS {
        let dump = sidecar
            .envoy
            .admin(&format!("/config_dump?resource=dynamic_listeners&name_regex={name}"))?;
        let dump = serde_json::from_str::<Value>(&dump)?.to_string();
        let proxies =
            fetch::from_bytes((dump + &sidecar.envoy.admin("/server_info")?).as_bytes()).proxies;
        let address = sidecar.envoy.listener_address(name)?;
        let (scheme, entrance) =
            if address == secured { ("https", tunnel) } else { ("http", address) };
        for number in (0..POLICY_SETS).flat_map(|number| [number; REQUESTS_A_SET]) {
            let authority = format!("host-{number}:{}", address.port());
            let path = pick(
                &mut rng,
                &["/", "/a/b", "/a/b?c", "/a/b/c", "/admin", "/admin/", "/admin/x/b"],
            );
            let options = random_options(name, &mut rng);
            let status = send(entrance, &authority, path, &options)?;
            let request = Request::new(&format!("{scheme}://{authority}{path}"), options)?;
            let chain = trace::trace(&proxies[0], &[], &request);
            let expected = if status == 403 { Outcome::Broken } else { Outcome::Complete };
            let report = report::text(&chain, Default::default());
            ensure!(
                chain.outcome == expected && [200, 403].contains(&status),
                "Envoy answers {status} to {request:?}\n{report}"
            );
            refused += usize::from(status == 403);
        }
    }
    let total = LISTENERS.len() * POLICY_SETS * REQUESTS_A_SET;
    assert!((total / 4..total * 3 / 4).contains(&refused), "{refused} of {total} were refused");
    Ok(())
}
