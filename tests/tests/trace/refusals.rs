//! Protocols, filters and servers that fail a request, each beside one that does not. `trace` is
//! broken just where a real Envoy answers with an error.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rcgen::{KeyPair, SigningKey as _};
use serde_json::{Value, json};
use xdscope_inspect::trace::{self, Outcome, Request, RequestOptions, report};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::{endpoints, listener};
use xdscope_sandbox::upstream;
use xdscope_xds::config::http_connection_manager;

use crate::Trace;
use crate::standalone::{Standalone, typed};

fn cluster(name: &str, address: SocketAddr) -> Value {
    json!({"name": name, "load_assignment": endpoints(name, &[address])})
}

fn front(name: &str, mut settings: Value, filters: Vec<Value>, cluster: &str) -> Value {
    let routes = json!([
        {"match": {"prefix": "/admin"}, "direct_response": {"status": 403}},
        {"match": {"prefix": "/"}, "route": {"cluster": cluster}},
    ]);
    let host = json!({"name": "all", "domains": ["*"], "routes": routes});
    settings["route_config"] = json!({"virtual_hosts": [host]});
    listener(name, "INBOUND", http_connection_manager(name, settings, filters))
}

fn filter(kind: &str, settings: Value) -> Value {
    typed(&format!("envoy.extensions.filters.http.{kind}"), settings)
}

fn guarded(name: &str, filters: Vec<Value>) -> Value {
    front(name, json!({}), filters, "app")
}

/// Sends the request, requires that `trace` agrees with the answer, and returns its status.
fn agreed(envoy: &Standalone, listener: &str, line: &str, headers: &[&str]) -> Result<u16> {
    let (path, version) = line.split_once(' ').unwrap_or((line, "HTTP/1.1"));
    let head: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let mut connection = Connection::open(envoy.address(listener)?)?;
    connection.send(format!("GET {path} {version}\r\nhost: a\r\n{head}\r\n").as_bytes())?;
    let status = connection.read_response()?;
    let options = RequestOptions {
        headers: headers.iter().map(|&header| header.to_owned()).collect(),
        http10: version == "HTTP/1.0",
        listener: Some(listener.to_owned()),
        ..RequestOptions::default()
    };
    let chain =
        trace::trace(&envoy.proxy, &[], &Request::new(&format!("http://a{path}"), options)?);
    let expected = if status >= 400 { Outcome::Broken } else { Outcome::Complete };
    let text = report::text(&chain, Default::default());
    ensure!(chain.outcome == expected, "{listener} answers {line} with {status}\n{text}");
    Ok(status)
}

#[test]
fn trace_refuses_the_versions_headers_upgrades_and_paths_that_envoy_refuses() -> Result<()> {
    let lenient = json!({
        "http_protocol_options": {"accept_http_10": true},
        "max_request_headers_kb": 96,
        "upgrade_configs": [{"upgrade_type": "websocket"}],
        "normalize_path": true,
    });
    let listeners = [
        guarded("strict", Vec::new()),
        front("lenient", lenient, Vec::new(), "app"),
        front("gateway", json!({}), Vec::new(), "original"),
    ];
    let original =
        json!({"name": "original", "type": "ORIGINAL_DST", "lb_policy": "CLUSTER_PROVIDED"});
    let envoy = Standalone::start(&listeners, &[cluster("app", upstream::http()?), original])?;
    let cookie = format!("cookie: {}", "a".repeat(70_000));
    for (line, headers, refusal) in [
        ("/ HTTP/1.0", &[][..], 426),
        ("/", &[&*cookie], 431),
        ("/", &["connection: upgrade", "upgrade: websocket"], 403),
    ] {
        assert_eq!(agreed(&envoy, "strict", line, headers)?, refusal);
        assert_eq!(agreed(&envoy, "lenient", line, headers)?, 200);
    }
    assert_eq!(agreed(&envoy, "gateway", "/", &[])?, 503);
    // The releases differ on these.
    for path in ["/public/..;/admin", "/.;a=b/admin", "/admin/..;", "/public/a..;/admin"] {
        agreed(&envoy, "lenient", path, &[])?;
    }
    Ok(())
}

#[test]
fn trace_breaks_at_a_filter_just_where_it_refuses_the_request() -> Result<()> {
    let limit = |tokens: u32, enforced: u32| {
        let settings = json!({
            "stat_prefix": format!("limit-{tokens}-{enforced}"),
            "token_bucket": {"max_tokens": tokens, "fill_interval": "3600s"},
            "filter_enabled": {"default_value": {"numerator": 100}},
            "filter_enforced": {"default_value": {"numerator": enforced}},
        });
        filter("local_ratelimit.v3.LocalRateLimit", settings)
    };
    let abort = |headers: Value| {
        let abort = json!({"http_status": 418, "percentage": {"numerator": 100}});
        filter("fault.v3.HTTPFault", json!({"abort": abort, "headers": headers}))
    };
    let lua = |body: &str| {
        let code = format!("function envoy_on_request(h)\n{body}\nend");
        filter("lua.v3.Lua", json!({"default_source_code": {"inline_string": code}}))
    };
    let authorizer = |fails_open: bool| {
        let service = json!({"envoy_grpc": {"cluster_name": "empty"}});
        filter(
            "ext_authz.v3.ExtAuthz",
            json!({"grpc_service": service, "failure_mode_allow": fails_open}),
        )
    };
    let respond = r#"h:respond({[":status"] = "402"}, "")"#;
    let cases = [
        (limit(1, 100), 429),
        (limit(1, 0), 200),
        (limit(1_000, 100), 200),
        (abort(json!([])), 418),
        (abort(json!([{"name": "x-tester"}])), 200),
        (lua(respond), 402),
        (lua(&format!("-- {respond}")), 200),
        (authorizer(false), 403),
        (authorizer(true), 200),
    ];
    let listeners =
        cases.iter().zip(0..).map(|((it, _), at)| guarded(&format!("{at}"), vec![it.clone()]));
    let clusters = [cluster("app", upstream::http()?), json!({"name": "empty"})];
    let envoy = Standalone::start(&listeners.collect::<Vec<_>>(), &clusters)?;
    for ((filter, status), at) in cases.iter().zip(0..) {
        // The first request takes the token that every bucket starts with.
        Connection::open(envoy.address(&format!("{at}"))?)?.get("a", "/")?;
        assert_eq!(agreed(&envoy, &format!("{at}"), "/", &[])?, *status, "{filter}");
    }
    Ok(())
}

fn bearer(key: &KeyPair, claims: &Value) -> Result<String> {
    let encode = |part: &Value| URL_SAFE_NO_PAD.encode(part.to_string());
    let signed = format!("{}.{}", encode(&json!({"alg": "ES256"})), encode(claims));
    // DER has two integers, each after its tag and length. A token has both, at 32 bytes each.
    let der = key.sign(signed.as_bytes())?;
    let (r, s) = der[4..].split_at(der[3].into());
    let fixed = [r, &s[2..]].map(|number| [&[0; 32], number].concat().split_off(number.len()));
    Ok(format!("authorization: Bearer {signed}.{}", URL_SAFE_NO_PAD.encode(fixed.concat())))
}

#[test]
fn trace_judges_a_token_and_its_claims_as_envoy_does() -> Result<()> {
    let generate = || KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256);
    let (key, stranger) = (generate()?, generate()?);
    let [x, y] = [1..33, 33..65].map(|part| URL_SAFE_NO_PAD.encode(&key.public_key_raw()[part]));
    let keys = json!({"keys": [{"kty": "EC", "crv": "P-256", "x": x, "y": y}]}).to_string();
    let provider = json!({
        "issuer": "login",
        "audiences": ["shop"],
        "local_jwks": {"inline_string": keys},
        "payload_in_metadata": "payload",
    });
    let either = json!({"requirements": [{"provider_name": "own"}, {"allow_missing": {}}]});
    let rules = json!([{"match": {"prefix": "/"}, "requires": {"requires_any": either}}]);
    let jwt = filter(
        "jwt_authn.v3.JwtAuthentication",
        json!({"providers": {"own": provider}, "rules": rules}),
    );
    let group = json!({"metadata": {
        "filter": "envoy.filters.http.jwt_authn",
        "path": [{"key": "payload"}, {"key": "groups"}],
        "value": {"list_match": {"one_of": {"string_match": {"exact": "ops"}}}},
    }});
    let policy = json!({"permissions": [{"any": true}], "principals": [group]});
    let rbac = filter("rbac.v3.RBAC", json!({"rules": {"policies": {"ops": policy}}}));
    let listeners = [guarded("open", vec![jwt.clone()]), guarded("guarded", vec![jwt, rbac])];
    let envoy = Standalone::start(&listeners, &[cluster("app", upstream::http()?)])?;
    let with = |key, name: &str, value: Value| {
        let mut claims = json!({"iss": "login", "aud": "shop", "groups": ["dev", "ops"]});
        claims[name] = value;
        bearer(key, &claims)
    };
    for (header, statuses) in [
        ("x-other: header".to_owned(), [200, 403]),
        ("authorization: Basic abc".to_owned(), [200, 403]),
        ("authorization: Bearer opaque".to_owned(), [401, 401]),
        (with(&key, "sub", "a".into())?, [200, 200]),
        (with(&key, "groups", json!(["dev"]))?, [200, 403]),
        (with(&key, "groups", "ops".into())?, [200, 403]),
        (with(&key, "iss", "other".into())?, [401, 401]),
        (with(&key, "aud", "bank".into())?, [403, 403]),
        (with(&key, "exp", 1_000.into())?, [401, 401]),
        (with(&stranger, "sub", "a".into())?, [401, 401]),
    ] {
        for (listener, status) in ["open", "guarded"].into_iter().zip(statuses) {
            assert_eq!(agreed(&envoy, listener, "/", &[&header])?, status, "{listener}: {header}");
        }
    }
    Ok(())
}

#[test]
fn a_port_on_which_nothing_listens_breaks_the_chain_once_traffic_has_shown_it() -> Result<()> {
    let closed = free_port()?;
    let envoy = Standalone::start(&[guarded("front", Vec::new())], &[cluster("app", closed)])?;
    let trace = || Trace::run(envoy.envoy.admin.to_string(), &["http://a/", "--listener=front"]);
    assert_eq!(trace()?.status, 0);
    for _ in 0..2 {
        assert_eq!(Connection::open(envoy.address("front")?)?.get("a", "/")?, 503);
    }
    assert_eq!(trace()?.end(), (1, "endpoint"));
    Ok(())
}

#[test]
fn a_server_that_has_worked_is_read_twice_to_tell_whether_it_fails_now() -> Result<()> {
    let envoy =
        Standalone::start(&[guarded("front", Vec::new())], &[cluster("app", upstream::http()?)])?;
    let (admin, mut client) =
        (envoy.envoy.admin.to_string(), Connection::open(envoy.address("front")?)?);
    for path in ["/", "/error", "/error"] {
        client.get("a", path)?;
    }
    let quiet = Trace::run(&admin, &["http://a/", "--listener=front"])?;
    assert!(quiet.status == 0 && quiet.chain.iter().any(|it| it["verdict"] == "warn"), "{quiet:?}");
    for (path, status) in [("/error", 1), ("/", 0)] {
        let traced = std::thread::scope(|scope| {
            let tracing = scope.spawn(|| Trace::run(&admin, &["http://a/", "--listener=front"]));
            while !tracing.is_finished() {
                client.get("a", path)?;
                std::thread::sleep(Duration::from_millis(50));
            }
            tracing.join().expect("it does not panic")
        })?;
        assert_eq!(traced.status, status, "{traced:?}");
        assert!(traced.chain.iter().all(|link| link["verdict"] != "warn"), "{traced:?}");
    }
    Ok(())
}
