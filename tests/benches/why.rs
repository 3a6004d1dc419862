//! How long `why` takes in a mesh of 2,000 proxies. `scripts/test-istio OLD NEW --bench why` runs it.
//!
//! Two proxies are real, and have the whole mesh's config. The others are pods in the API server,
//! with their workloads, Services and routes, and series in Prometheus.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_console::yaml;
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::prometheus::{self, Prometheus};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::made_up::{self, Pod};
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::workload::Workload;

const API: Target = Target { host: "api.shop.svc.cluster.local", address: "127.96.1.1:80" };
const WORKLOADS: usize = 500;
const REPLICAS: usize = 4;
const WORKLOADS_IN_A_NAMESPACE: usize = 10;
/// The services that each proxy calls. One workload in ten has rare failures with the first.
const CALLED: usize = 20;
const INTERVAL: &str = "15s";
const RUNS: usize = 5;
const LIMIT_SECONDS: f64 = 15.0;

/// The real proxies' own namespace is as full as the others.
fn namespace_of(workload: usize) -> String {
    match workload / WORKLOADS_IN_A_NAMESPACE {
        0 => "shop".to_owned(),
        number => format!("team-{number}"),
    }
}

fn host_of(workload: usize) -> String {
    format!("app{workload}.{}.svc.cluster.local", namespace_of(workload))
}

fn objects_of(workload: usize) -> Vec<Value> {
    let (name, namespace, host) =
        (format!("app{workload}"), namespace_of(workload), host_of(workload));
    let labels = json!({"app": name});
    let object = |version: &str, kind: &str, name: &str, spec: &Value| {
        let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})
    };
    let pod = json!({"containers": [{"name": "istio-proxy", "image": "unused"}]});
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let deployment = json!({"selector": {"matchLabels": labels}, "template": template});
    let ports = json!([{"name": "http", "port": 80}]);
    let address = format!("127.96.{}.{}", 10 + workload / 250, 1 + workload % 250);
    let service = json!({"clusterIP": address, "selector": labels, "ports": ports});
    let route = json!({"hosts": [host], "http": [{"route": [{"destination": {"host": host}}]}]});
    let mut all = vec![
        object("apps/v1", "Deployment", &name, &deployment),
        object("v1", "Service", &name, &service),
        object("networking.istio.io/v1", "VirtualService", &name, &route),
        object("networking.istio.io/v1", "DestinationRule", &name, &json!({"host": host})),
    ];
    all.extend(
        (0..REPLICAS).map(|replica| object("v1", "Pod", &format!("{name}-{replica}"), &pod)),
    );
    if workload.is_multiple_of(WORKLOADS_IN_A_NAMESPACE) && workload > 0 {
        all.insert(
            0,
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
        );
    }
    all
}

fn series_of(number: usize) -> Pod {
    let workload = number / REPLICAS;
    let labels =
        format!("namespace={},pod=app{workload}-{}", namespace_of(workload), number % REPLICAS);
    let calls = |called: usize, outcome: &str| {
        let host = host_of((workload + called) % WORKLOADS);
        format!("xdscope_service_calls_total{{name={host},outcome={outcome}}}")
    };
    let pod = Pod::watched(&labels).has("xdscope_successes_counted", 1);
    let pod = (1..=CALLED).fold(pod, |pod, called| pod.has_at(&calls(called, "ok"), |now| now));
    match workload % 10 {
        0 => pod.has_at(&calls(1, "reset"), |now| now / 50),
        _ => pod,
    }
}

fn main() -> Result<()> {
    let mesh = Mesh::start_with("why-bench", |kubernetes, _| {
        let items: Vec<Value> = (0..WORKLOADS).flat_map(objects_of).collect();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        kubernetes.feed("create --validate=false", &list.to_string())?;
        kubernetes.apply(include_str!("../tests/istio/shop.yaml"))
    })?;
    mesh.install("-n shop --poll-interval 5s")?;
    let (api, web) = (mesh.run(Workload::named("api"))?, mesh.run(Workload::named("web"))?);
    let proxies = [&api, &web];
    proxies.iter().try_for_each(|proxy| proxy.expect(120, &["channel_up = 2"]).map(drop))?;

    let mut rules = yaml::parse_all(&xdscope("prometheus rules")?)?.swap_remove(0);
    for group in rules["groups"].as_array_mut().context("the rule file has no groups")? {
        group["interval"] = INTERVAL.into();
    }
    let fleet = (0..WORKLOADS * REPLICAS).map(series_of).collect();
    let mut jobs = vec![made_up::job(fleet, unix_now(), INTERVAL)?];
    for proxy in proxies {
        let mut job =
            prometheus::job((proxy.host.ip, 15090).into(), "shop", &proxy.workload.name, &[]);
        job["scrape_interval"] = INTERVAL.into();
        jobs.push(job);
    }
    let prometheus = Prometheus::start(&jobs, &yaml::render(&rules)?)?;

    let measure = || -> Result<Vec<f64>> {
        let await_flows = |query: &str| {
            wait::until(300, || {
                std::thread::sleep(Duration::from_secs(5));
                ensure!(!prometheus.query(query)?.0.is_empty(), "{query} has no answer");
                Ok(())
            })
        };
        await_flows(&format!("count(xdscope:unpacked) > {}", WORKLOADS * CALLED))?;
        let removal = r#"[{"op":"remove","path":"/spec/subsets"}]"#;
        mesh.kubernetes
            .kubectl(&format!("patch dr api-versions -n shop --type json -p {removal}"))?;
        await_flows(r#"xdscope:failing{workload="web"}"#)?;
        let question = format!("why {} -n shop --prometheus {}", API.host, prometheus.address);
        let timed = |_| {
            let (mut why, began) = (mesh.xdscope(&question, &proxies)?, Instant::now());
            let report = String::from_utf8(why.output()?.stdout)?;
            ensure!(report.contains("changed  DestinationRule api-versions.shop"), "{report}");
            Ok(began.elapsed().as_secs_f64())
        };
        (0..RUNS).map(timed).collect()
    };
    let mut times = API.keep_calling(&web, measure)?;
    times.sort_by(f64::total_cmp);
    let (median, slowest) = (times[RUNS / 2], times[RUNS - 1]);
    println!("why: {median:.1} s at the median of {RUNS} runs, and {slowest:.1} s at most");
    ensure!(slowest < LIMIT_SECONDS, "that is over the limit of {LIMIT_SECONDS} s");
    Ok(())
}
