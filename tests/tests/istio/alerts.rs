//! The generated alerts in a real Prometheus that scrapes the agents.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::prometheus;
use xdscope_scenarios::alerts::{Alerts, Rules};
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::mesh::istiod::MONITORING;
use xdscope_scenarios::mesh::proxy::Proxy;

/// The default rules wait for minutes, and these for seconds.
const HURRIED: &str = "--channel-down 5s --warming 5s --stale-after 20s";
pub const FAILURE_WINDOW_SECONDS: u64 = 30;
const AGENT_PORT: u16 = 15020;
const ENVOY_PORT: u16 = 15090;

pub fn watch(proxies: &[&Proxy]) -> Result<Alerts> {
    watch_with(proxies, "--for 1s")
}

/// `settings` are further flags for the rules, and must set `--for`.
pub fn watch_with(proxies: &[&Proxy], settings: &str) -> Result<Alerts> {
    let window = format!("--failure-window {FAILURE_WINDOW_SECONDS}s");
    let rules = Rules::generate(&format!("-n shop {HURRIED} {settings} {window}"))?;
    Alerts::start(&jobs(proxies, AGENT_PORT)?, rules)
}

/// It scrapes istiod too, and has the default rules.
pub fn watch_with_istiod(proxies: &[&Proxy]) -> Result<Alerts> {
    let mut jobs = jobs(proxies, AGENT_PORT)?;
    jobs.push(json!({"job_name": "istiod", "static_configs": [{"targets": [MONITORING]}]}));
    Alerts::start(&jobs, Rules::generate("-n shop")?)
}

/// A second Prometheus for the same proxies. It scrapes Envoy directly, because two scrapes at the
/// same instant can crash the agent.
pub fn watch_again_by(proxies: &[&Proxy], rules: Rules) -> Result<Alerts> {
    Alerts::start(&jobs(proxies, ENVOY_PORT)?, rules)
}

fn jobs(proxies: &[&Proxy], port: u16) -> Result<Vec<Value>> {
    let relabel: Vec<Value> = serde_json::from_value(xdscope_yaml("prometheus relabel")?)?;
    let job = |Proxy { host, workload, .. }: &Proxy| {
        prometheus::job((host.ip, port).into(), &workload.namespace, &workload.name, &relabel)
    };
    Ok(proxies.iter().map(|proxy| job(proxy)).collect())
}
