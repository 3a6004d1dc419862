//! For seeded random route tables and requests, the route that `trace` names is the one that
//! Envoy takes. `TRACE_TABLES` sets how many tables to try.

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::resources::listener;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::install::new_control;
use xdscope_xds::config::http_connection_manager;

use crate::Trace;

const REQUESTS_A_TABLE: usize = 50;
const DOMAINS: [&str; 11] = [
    "*",
    "cart",
    "cart:8080",
    "Cart.shop",
    "*.shop",
    "*t.shop",
    "*.shop:8080",
    "cart.*",
    "c*",
    "cart:*",
    "[::1]",
];
const HOSTS: [&str; 12] = [
    "cart",
    "CART",
    "cart:8080",
    "cart:9",
    "cart.shop",
    "cart.shop.",
    "a.shop",
    "a.shop:8080",
    ".shop",
    "c",
    "other",
    "[::1]:8080",
];
const PATHS: [&str; 17] = [
    "/", "/a", "/A", "/a/", "/ab", "/a/b", "/a//b", "/a;v=1", "/a/../b", "/./a", "/b", "/b/12",
    "/a/b/..", "//a", "/b/..;/a", "/a;v=1/b", "/.;v/a",
];
const QUERIES: [&str; 9] =
    ["", "", "", "?q", "?q=", "?q=one", "?q=o%6Ee", "?q=2&q=one", "?r=1&q=One"];
const VALUES: [&str; 7] = ["one", "One", "on", "one,two", "12", "-3", "two"];
const HEADERS: [&str; 2] = ["x-a", "x-b"];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn some<T>(rng: &mut Rng, most: usize, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

fn string_matcher(rng: &mut Rng) -> Value {
    match pick(rng, &["exact", "prefix", "suffix", "contains", "safe_regex"]) {
        "safe_regex" => {
            json!({"safe_regex": {"regex": pick(rng, &["o.*", "on", r"-?\d+", "one|two", ".*", "(?i)ONE"])}})
        }
        kind => json!({kind: pick(rng, &VALUES), "ignore_case": rng.bool()}),
    }
}

fn header_matcher(rng: &mut Rng) -> Value {
    let mut matcher = match rng.u8(..9) {
        0 => json!({}),
        1 => json!({"present_match": rng.bool()}),
        2 => {
            json!({"range_match": {"start": pick(rng, &[-5, 0, 12]), "end": pick(rng, &[12, 13])}})
        }
        3 => {
            json!({pick(rng, &["exact_match", "prefix_match", "suffix_match", "contains_match"]): pick(rng, &VALUES)})
        }
        4 => {
            return json!({"name": ":method", "string_match": {"exact": pick(rng, &["GET", "DELETE"])}});
        }
        5 => {
            return json!({"name": pick(rng, &[":path", ":authority", ":scheme"]), "string_match": {"contains": pick(rng, &["q=", ":8080", "ttp", "//"])}});
        }
        _ => json!({"string_match": string_matcher(rng)}),
    };
    matcher["name"] = pick(rng, &["x-a", "X-B"]).into();
    matcher["invert_match"] = (rng.u8(..3) == 0).into();
    matcher["treat_missing_header_as_empty"] = (rng.u8(..4) == 0).into();
    matcher
}

fn route_match(rng: &mut Rng) -> Value {
    let mut rule = match rng.u8(..6) {
        0 => json!({"path": pick(rng, &PATHS)}),
        1 => json!({"path_separated_prefix": pick(rng, &["/a", "/A", "/a/b"])}),
        2 => {
            json!({"safe_regex": {"regex": pick(rng, &["/a.*", "/a", r"/b/\d+", "/[a-b]/?", "a"])}})
        }
        _ => json!({"prefix": pick(rng, &["", "/", "/", "/a", "/A", "/a/", "/b", "/a?q"])}),
    };
    rule["case_sensitive"] = (rng.u8(..3) > 0).into();
    rule["headers"] = some(rng, 2, header_matcher).into();
    match rng.u8(..12) {
        0 => rule["query_parameters"] = json!([{"name": "q", "present_match": rng.bool()}]),
        1 => rule["query_parameters"] = json!([{"name": "q"}]),
        2 | 3 => {
            rule["query_parameters"] = json!([{"name": "q", "string_match": string_matcher(rng)}])
        }
        4 => rule["grpc"] = json!({}),
        5 => {
            rule["runtime_fraction"] = json!({"default_value": {"numerator": pick(rng, &[0, 100])}})
        }
        _ => {}
    }
    rule
}

/// Each route answers with its own name in a header.
fn connection_manager(rng: &mut Rng) -> Value {
    let mut domains = DOMAINS;
    rng.shuffle(&mut domains);
    let hosts: Vec<Value> = (domains.chunks(2).take(rng.usize(2..=6)).enumerate())
        .map(|(host, domains)| {
            let routes = (0..rng.usize(4..16)).map(|route| {
                let name = format!("r{host}-{route}");
                json!({"name": name, "match": route_match(rng), "direct_response": {"status": 204},
                    "response_headers_to_add": [{"header": {"key": "x-route", "value": name}}]})
            });
            json!({"name": format!("h{host}"), "domains": domains, "routes": routes.collect::<Vec<_>>()})
        })
        .collect();
    let settings = json!({
        "route_config": {
            "virtual_hosts": hosts,
            "ignore_port_in_host_matching": rng.bool(),
            "ignore_path_parameters_in_path_matching": rng.bool(),
        },
        "normalize_path": rng.bool(),
        "merge_slashes": rng.bool(),
        "strip_any_host_port": rng.u8(..4) == 0,
        "strip_trailing_host_dot": rng.bool(),
    });
    http_connection_manager("generated", settings, Vec::new())
}

fn headers(rng: &mut Rng) -> Vec<String> {
    let mut headers =
        some(rng, 3, |rng| format!("{}: {}", pick(rng, &HEADERS), pick(rng, &VALUES)));
    headers.push(format!("host: {}", pick(rng, &HOSTS)));
    if rng.u8(..4) == 0 {
        let variant = pick(rng, &["grpc", "grpc+proto", "grpc-web", "json"]);
        headers.push(format!("content-type: application/{variant}"));
    }
    headers
}

#[test]
fn trace_names_the_route_that_envoy_takes() -> Result<()> {
    let tables: u64 = std::env::var("TRACE_TABLES").map_or(Ok(30), |count| count.parse())?;
    let mut sidecar = new_control(Options { tls: false, ..Options::default() })?.launch()?;
    let dump = sidecar.control.folder().join("dump.json");
    let (mut routed, mut unrouted) = (0, 0);
    for seed in 0..tables {
        let rng = &mut Rng::with_seed(seed);
        let (name, manager) = (format!("table-{seed}"), connection_manager(rng));
        sidecar.control.push(|mesh| {
            mesh.listeners.clear();
            put(&mut mesh.listeners, listener(&name, "OUTBOUND", manager.clone()));
        })?;
        let address = (sidecar.envoy.listener_address(&name))
            .with_context(|| format!("{:?}", sidecar.control.rejections()))?;
        let mut connection = wait::until(10, || Connection::open(address))?;
        let documents = ["/config_dump?resource=dynamic_listeners", "/listeners", "/server_info"];
        let documents = documents.into_iter().map(|path| sidecar.envoy.admin(path));
        std::fs::write(&dump, documents.collect::<Result<String>>()?)?;

        for _ in 0..REQUESTS_A_TABLE {
            let (method, headers) = (pick(rng, &["GET", "DELETE"]), headers(rng));
            let path = [pick(rng, &PATHS), pick(rng, &QUERIES)].concat();
            let request = format!("{method} {path} HTTP/1.1\r\n{}\r\n\r\n", headers.join("\r\n"));
            connection.send(request.as_bytes())?;
            let response = String::from_utf8(connection.read_head()?)?;
            let taken = response.lines().find_map(|line| line.strip_prefix("x-route: "));

            let mut arguments = vec![format!("http://{address}{path}"), format!("-X{method}")];
            arguments.extend(headers.iter().map(|header| format!("-H{header}")));
            let trace = Trace::run(&dump, &arguments)?;
            let named = trace.link("route")["name"].as_str().filter(|name| !name.is_empty());
            ensure!(
                (named, trace.status) == (taken, taken.is_none().into()),
                "seed {seed}: Envoy took {taken:?} for\n{request}{trace:?}\n{manager}"
            );
            *if taken.is_some() { &mut routed } else { &mut unrouted } += 1;
        }
    }
    assert!(routed > tables * 10 && unrouted > tables * 5, "{routed} routed, {unrouted} not");
    Ok(())
}
