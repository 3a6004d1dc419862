//! For seeded random matcher trees, the filter chain that `trace` names is the one that Envoy
//! takes. Every other tree is on an internal listener, behind a TCP proxy.

use std::io::{Read as _, Write as _};
use std::net::{SocketAddr, TcpListener};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use xdscope_inspect::trace::{self, LinkKind, Request, RequestOptions, report};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::resources::{tcp_proxy, virtual_listener};
use xdscope_xds::config::static_cluster;

use crate::standalone::{Standalone, typed};

const TREES: u64 = 60;
const CONNECTIONS_A_TREE: usize = 25;
const CHAINS: usize = 8;
const ADDRESSES: [&str; 4] = ["127.96.1.1", "127.96.1.2", "127.96.2.1", "127.97.0.1"];
const RANGES: [(&str, u8); 5] =
    [("127.0.0.0", 8), ("127.96.0.0", 16), ("127.96.1.0", 24), ("127.96.1.1", 32), ("10.0.0.0", 8)];
const HOSTS: [&str; 4] = ["a.shop", "b.a.shop", "b.shop", "other"];
/// Each input, and texts that it may equal or start with.
const INPUTS: [(&str, &[&str]); 5] = [
    ("DestinationPortInput", &["80", "81", "8"]),
    ("DestinationIPInput", &["127.96.1.1", "127.96.1", "127.9", "127.97.0.1"]),
    ("TransportProtocolInput", &["tls", "raw_buffer", "raw"]),
    ("ApplicationProtocolInput", &["'http/1.1'", "'h2c'", "'h2','http/1.1'", "'h"]),
    ("ServerNameInput", &["a.shop", "b.", "b.shop"]),
];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn some<T: Clone>(rng: &mut Rng, options: &[T]) -> Vec<T> {
    let mut options = options.to_vec();
    rng.shuffle(&mut options);
    options.truncate(rng.usize(1..=3));
    options
}

fn input(name: &str) -> Value {
    typed(&format!("envoy.extensions.matching.common_inputs.network.v3.{name}"), json!({}))
}

/// One of the names is no chain's.
fn on_match(rng: &mut Rng, depth: usize) -> Value {
    if depth < 2 && rng.bool() {
        return json!({"matcher": matcher(rng, depth + 1)});
    }
    let name = format!("chain-{}", rng.usize(..=CHAINS));
    json!({"action": typed("google.protobuf.StringValue", json!({"value": name}))})
}

fn predicate(rng: &mut Rng, depth: usize) -> Value {
    let inner = |rng: &mut Rng| predicate(rng, depth + 1);
    match rng.usize(..6) {
        0 if depth < 2 => json!({"not_matcher": inner(rng)}),
        1 if depth < 2 => json!({"or_matcher": {"predicate": [inner(rng), inner(rng)]}}),
        2 if depth < 2 => json!({"and_matcher": {"predicate": [inner(rng), inner(rng)]}}),
        _ => {
            let (name, texts) = pick(rng, &INPUTS);
            let rule = json!({pick(rng, &["exact", "prefix", "suffix"]): pick(rng, texts)});
            json!({"single_predicate": {"input": input(name), "value_match": rule}})
        }
    }
}

fn matcher(rng: &mut Rng, depth: usize) -> Value {
    let custom = |name, kind: &str, settings| {
        let custom = typed(&format!("xds.type.matcher.v3.{kind}"), settings);
        json!({"matcher_tree": {"input": input(name), "custom_match": custom}})
    };
    let mut matcher = match rng.usize(..6) {
        0 => {
            let entry =
                |_| json!({"predicate": predicate(rng, 0), "on_match": on_match(rng, depth)});
            json!({"matcher_list": {"matchers": (0..3).map(entry).collect::<Value>()}})
        }
        1 | 2 => {
            let entries = some(rng, &RANGES).into_iter().map(|(ip, length)| {
                let ranges = json!([{"address_prefix": ip, "prefix_len": length}]);
                json!({"ranges": ranges, "exclusive": rng.bool(), "on_match": on_match(rng, depth)})
            });
            custom(
                "DestinationIPInput",
                "IPMatcher",
                json!({"range_matchers": Value::from_iter(entries)}),
            )
        }
        3 => {
            let domains = some(rng, &["a.shop", "*.shop", "*.a.shop", "*"]).into_iter();
            let entries =
                domains.map(|it| json!({"domains": [it], "on_match": on_match(rng, depth)}));
            let settings = json!({"domain_matchers": Value::from_iter(entries)});
            custom("ServerNameInput", "ServerNameMatcher", settings)
        }
        _ => {
            let (name, texts) = pick(rng, &INPUTS);
            let map: Value =
                some(rng, texts).into_iter().map(|it| (it, on_match(rng, depth))).collect();
            let kind = pick(rng, &["exact_match_map", "prefix_match_map"]);
            json!({"matcher_tree": {"input": input(name), kind: {"map": map}}})
        }
    };
    if rng.usize(..3) == 0 {
        matcher["on_no_match"] = on_match(rng, depth);
    }
    matcher
}

fn chain(name: &str) -> Value {
    json!({"name": name, "filters": [tcp_proxy(name)]})
}

fn chain_names() -> impl Iterator<Item = String> {
    (0..CHAINS).map(|number| format!("chain-{number}"))
}

/// A cluster whose server writes its name. It reads first, since a reset could overtake an answer
/// that left the client's bytes unread.
fn answering_cluster(name: String) -> Result<Value> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = json!({"address": "127.0.0.1", "port_value": listener.local_addr()?.port()});
    let cluster = static_cluster(&name, json!({"socket_address": address}));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            _ = stream.read(&mut [0; 8_192]).and_then(|_| stream.write_all(name.as_bytes()));
        }
    });
    Ok(cluster)
}

fn listener_filter(kind: &str) -> Value {
    typed(&format!("envoy.extensions.filters.listener.{kind}"), json!({}))
}

/// Adds the listener called `name`, and what else its tree needs.
fn generate(name: &str, is_internal: bool, rng: &mut Rng, resources: &mut [Vec<Value>; 2]) {
    let mut outer = virtual_listener(name, "INBOUND", tcp_proxy(name));
    let mut own = outer.clone();
    if is_internal {
        let address =
            json!({"text_format_source": {"inline_string": "%DOWNSTREAM_LOCAL_ADDRESS%"}});
        let state = json!({"on_new_connection": [{
            "object_key": "envoy.filters.listener.original_dst.local_ip",
            "format_string": address,
            "shared_with_upstream": "ONCE",
        }]});
        let state = typed("envoy.extensions.filters.network.set_filter_state.v3.Config", state);
        outer["filter_chains"][0]["filters"] = json!([state, tcp_proxy(name)]);
        let inner = format!("inner-{name}");
        let address = json!({"envoy_internal_address": {"server_listener_name": inner}});
        let endpoints = json!([{"lb_endpoints": [{"endpoint": {"address": address}}]}]);
        let plain = typed("envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer", json!({}));
        let kind =
            "envoy.extensions.transport_sockets.internal_upstream.v3.InternalUpstreamTransport";
        resources[0].push(outer);
        resources[1].push(json!({
            "name": name,
            "load_assignment": {"cluster_name": name, "endpoints": endpoints},
            "transport_socket": typed(kind, json!({"transport_socket": plain})),
        }));
        let filters = [listener_filter("original_dst.v3.OriginalDst")];
        own = json!({"name": inner, "internal_listener": {}, "listener_filters": filters});
    }
    let inspectors = ["tls_inspector.v3.TlsInspector", "http_inspector.v3.HttpInspector"];
    // Alone, the HTTP inspector may wait for the end of a line in a TLS handshake.
    let inspectors = inspectors.into_iter().take(rng.usize(..6)).map(listener_filter);
    own["listener_filters"].as_array_mut().expect("a list").extend(inspectors);
    own["filter_chains"] = chain_names().map(|name| chain(&name)).collect();
    own["filter_chain_matcher"] = matcher(rng, 0);
    if rng.bool() {
        own["default_filter_chain"] = chain("default");
    }
    resources[0].push(own);
}

fn client_hello(host: &str) -> Result<Vec<u8>> {
    // The handshake is never finished, so it does not matter which algorithms it offers.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let mut config = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let mut hello = Vec::new();
    rustls::ClientConnection::new(config.into(), host.to_owned().try_into()?)?
        .write_tls(&mut hello)?;
    Ok(hello)
}

#[test]
fn trace_names_the_filter_chain_that_envoys_matcher_takes() -> Result<()> {
    let (rng, mut resources) = (&mut Rng::with_seed(1), [Vec::new(), Vec::new()]);
    for tree in 0..TREES {
        generate(&format!("tree-{tree}"), tree % 2 == 1, rng, &mut resources);
    }
    for name in chain_names().chain(["default".to_owned()]) {
        resources[1].push(answering_cluster(name)?);
    }
    let envoy = Standalone::start(&resources[0], &resources[1])?;
    let (mut matched, mut unmatched) = (0, 0);
    for name in (0..TREES).map(|tree| format!("tree-{tree}")) {
        let address = envoy.address(&name)?;
        for _ in 0..CONNECTIONS_A_TREE {
            let to = SocketAddr::new(pick(rng, &ADDRESSES).parse()?, pick(rng, &[80, 81, 82]));
            let (host, kind) = (pick(rng, &HOSTS), rng.usize(..5));
            let (scheme, bytes) = match kind {
                0 => ("http", b"GET / HTTP/1.1\r\nhost: a\r\n\r\n".to_vec()),
                1 => ("http", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec()),
                2 => ("tcp", b"\0\0\0 no protocol that Envoy knows\r\n\r\n".to_vec()),
                _ => ("https", client_hello(host)?),
            };
            // With no chain, Envoy closes the connection, which may fail either call.
            let (mut connection, mut taken) = (Connection::captured(address, to)?, Vec::new());
            _ = connection.send(&bytes);
            _ = connection.0.read_to_end(&mut taken);
            let taken = String::from_utf8(taken)?;

            let options = RequestOptions {
                ip: Some(to.ip()),
                http2: kind == 1,
                listener: Some(name.clone()),
                ..RequestOptions::default()
            };
            let target = format!("{scheme}://{host}:{}", to.port());
            let chain = trace::trace(&envoy.proxy, &[], &Request::new(&target, options)?);
            let named = chain.links.iter().rfind(|link| link.kind == LinkKind::FilterChain);
            ensure!(
                named.is_some_and(|link| link.name == taken),
                "Envoy took {taken:?} for {target} at {to}, with bytes of kind {kind}\n{}\n{:?}",
                report::text(&chain, Default::default()),
                resources[0]
                    .iter()
                    .rfind(|it| it["name"].to_string().ends_with(&format!("{name}\"")))
                    .map(|it| it["filter_chain_matcher"].to_string())
            );
            *if taken.starts_with("chain") { &mut matched } else { &mut unmatched } += 1;
        }
    }
    assert!(matched > 400 && unmatched > 200, "{matched} matched, {unmatched} did not");
    Ok(())
}
