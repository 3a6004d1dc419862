//! The generated alerts in a real Prometheus that scrapes the agents.

use anyhow::Result;
use serde_json::Value;
use xdscope_sandbox::prometheus;
use xdscope_scenarios::alerts::{Alerts, Rules};
use xdscope_scenarios::command::xdscope_yaml;
use xdscope_scenarios::mesh::proxy::Proxy;

/// The default rules wait for minutes, and these for seconds.
const HURRIED: &str = "--channel-down 5s --warming 5s --stale-after 20s";
pub const FAILURE_WINDOW_SECONDS: u64 = 30;

pub fn watch(proxies: &[&Proxy]) -> Result<Alerts> {
    watch_with(proxies, "--for 1s")
}

/// `settings` are further flags for the rules, and must set `--for`.
pub fn watch_with(proxies: &[&Proxy], settings: &str) -> Result<Alerts> {
    let window = format!("--failure-window {FAILURE_WINDOW_SECONDS}s");
    watch_by(proxies, Rules::generate(&format!("-n shop {HURRIED} {settings} {window}"))?)
}

pub fn watch_by(proxies: &[&Proxy], rules: Rules) -> Result<Alerts> {
    let relabel: Vec<Value> = serde_json::from_value(xdscope_yaml("prometheus relabel")?)?;
    let job = |Proxy { host, workload, .. }: &Proxy| {
        prometheus::job((host.ip, 15020).into(), &workload.namespace, &workload.name, &relabel)
    };
    let jobs: Vec<Value> = proxies.iter().map(|proxy| job(proxy)).collect();
    Alerts::start(&jobs, rules)
}
