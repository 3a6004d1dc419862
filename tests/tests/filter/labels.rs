//! Any label value survives a real Envoy, and both ways of unpacking.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_core::metrics::encoding::unescape;
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::prometheus::{self, Prometheus};
use xdscope_sandbox::resources::virtual_host;
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::upstream;
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::expect::{Expect as _, await_targets};
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_scenarios::{plain, scale};

const PIECES: [&str; 36] = [
    ".",
    "..",
    ",",
    ";",
    ";.",
    "=",
    "%",
    "%2E",
    "\n",
    "\r",
    "\t",
    "\"",
    "\\",
    " ",
    "|",
    ":",
    "://",
    "{",
    "}",
    "$1",
    "é",
    "日本",
    "\u{2028}",
    "\u{1b}[0m",
    "tag.",
    "cache.",
    "component.",
    "wasm_filter.",
    "rbac.allowed",
    ".shadow_denied",
    ".istio_dry_run_allow_",
    "_rq_200",
    "outcome=routed",
    "xdscope_",
    "a",
    "cluster.",
];

/// Each piece alone, then seeded mixtures of them.
fn values() -> BTreeSet<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let mixtures = (0..250)
        .map(|_| (0..random.usize(2..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect());
    PIECES
        .map(str::to_owned)
        .into_iter()
        .chain(mixtures)
        .chain(["redis-cache.shop".to_owned()])
        .collect()
}

fn routes_named(values: &BTreeSet<String>) -> Vec<Value> {
    let route = |(n, name)| json!({"name": name, "match": {"path": format!("/{n}")}, "direct_response": {"status": 200}});
    values.iter().enumerate().map(route).collect()
}

fn request_each(mut connection: Connection, values: &BTreeSet<String>) -> Result<String> {
    (0..values.len()).try_for_each(|n| connection.get("odd", &format!("/{n}")).map(drop))?;
    Ok(format!("requests_total = {}", values.len()))
}

fn assert_survived(metrics: &Scrape, values: &BTreeSet<String>, labels: &[&str]) {
    let series = metrics.select("requests_total");
    for one in &series {
        assert_eq!(one.labels.keys().collect::<Vec<_>>(), labels, "{one}");
    }
    let seen: BTreeSet<String> = series.iter().map(|one| unescape(one.label("route"))).collect();
    assert_eq!(seen.symmetric_difference(values).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn values_survive_istios_extractors_and_the_relabel_rules() -> Result<()> {
    let values = values();
    let mut control = new_control(Options::default())?;
    control.mesh.add_virtual_host(virtual_host("odd", routes_named(&values)));
    let sidecar = Watched::launch(control, "--inventory off --poll-interval 1s")?;
    let total = request_each(sidecar.outbound(SERVICE_IP)?, &values)?;

    let others =
        "istio_build{tag=\"1.28.0\"} 1\nnot_xdscope_x{tag=\"channel=a%2Eb\",route=\"r\"} 1\n";
    let other_target =
        upstream::serve(move |c| c.read_head().and_then(|_| c.send(&scale::ok(others))))?;
    let rules = xdscope_yaml("prometheus relabel")?;
    let jobs = [sidecar.stats_address()?, other_target]
        .map(|at| prometheus::job(at, "shop", "web-1", rules.as_array().unwrap()));
    let prometheus = Prometheus::start(&jobs, "")?;
    let metrics = prometheus.expect(40, &[&total, "requests_total{route=redis-cache.shop} = 1"])?;
    assert_survived(
        &metrics,
        &values,
        &["direction", "instance", "job", "listener", "namespace", "outcome", "pod", "route"],
    );

    await_targets(&prometheus, jobs.len(), 30)?;
    let untouched = prometheus.query(r#"istio_build{tag="1.28.0"} + ignoring(tag, route) not_xdscope_x{tag="channel=a%2Eb",route="r",channel=""}"#)?;
    assert_eq!(untouched.0.len(), 1);
    Ok(())
}

#[test]
fn values_survive_stats_tags_which_change_no_other_series() -> Result<()> {
    let values = values();
    let mut bootstrap = plain::bootstrap("--module-file xdscope.wasm --inventory off")?;
    let manager =
        &mut bootstrap["static_resources"]["listeners"][1]["filter_chains"][0]["filters"][0];
    manager["typed_config"]["route_config"]["virtual_hosts"][0]["routes"] =
        routes_named(&values).into();
    let (envoy, _folder) = plain::start(&bootstrap)?;
    let total = request_each(Connection::open(envoy.listener_address("example")?)?, &values)?;
    assert_survived(
        &envoy.expect(30, &[&total])?,
        &values,
        &["direction", "listener", "outcome", "route"],
    );

    let others = |envoy: &Envoy| -> Result<BTreeSet<String>> {
        let all = Scrape::parse(&envoy.admin("/stats/prometheus")?).0.into_iter();
        let others = all.filter(|series| !series.name.contains("xdscope_"));
        Ok(others.map(|series| format!("{} {:?}", series.name, series.labels.keys())).collect())
    };
    bootstrap["stats_config"] = json!({});
    bootstrap["admin"]["address"]["socket_address"]["port_value"] =
        xdscope_sandbox::process::free_port()?.port().into();
    let (without_tags, _folder) = plain::start(&bootstrap)?;
    // The busier Envoy has made more series, but all that the other has must be among them.
    let (with, without) = (others(&envoy)?, others(&without_tags)?);
    assert!(without.len() > 200);
    assert_eq!(without.difference(&with).collect::<Vec<_>>(), Vec::<&String>::new());
    Ok(())
}
