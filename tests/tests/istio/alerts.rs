//! The generated alerts in a real Prometheus that scrapes the agents.

use anyhow::{Result, ensure};
use serde_json::Value;
use xdscope_sandbox::prometheus::{self, Prometheus};
use xdscope_sandbox::scrape::Scrape;
use xdscope_scenarios::command::{xdscope, xdscope_yaml};
use xdscope_scenarios::expect::{Expect, await_targets};
use xdscope_scenarios::mesh::proxy::Proxy;

use crate::shop::SOON;

/// The same rules as ever, with seconds in place of minutes.
const HURRIED: &str =
    "--for 1s --channel-down 5s --warming 5s --stale-after 20s --failure-window 30s";

pub struct Alerts(pub Prometheus);

impl Alerts {
    pub fn watch(proxies: &[&Proxy]) -> Result<Self> {
        let relabel: Vec<Value> = serde_json::from_value(xdscope_yaml("prometheus relabel")?)?;
        let job = |Proxy { host, workload, .. }: &Proxy| {
            prometheus::job((host.ip, 15020).into(), &workload.namespace, &workload.name, &relabel)
        };
        let jobs: Vec<Value> = proxies.iter().map(|proxy| job(proxy)).collect();
        let rules = xdscope(&format!("prometheus rules -n shop {HURRIED}"))?;
        let alerts = Self(Prometheus::start(&jobs, &rules)?);
        await_targets(&alerts.0, proxies.len(), SOON)?;
        Ok(alerts)
    }

    /// Requires that no alert but these has fired, or been about to, since the start.
    pub fn ensure_only_ever(&self, expected: &[&str]) -> Result<()> {
        let seen = self.0.query("group by (alertname, pod) (max_over_time(ALERTS[1h]))")?;
        let is_expected = |name: &str| expected.contains(&name.trim_start_matches("Xdscope"));
        ensure!(
            seen.0.iter().all(|alert| is_expected(alert.label("alertname"))),
            "unexpected among:\n{seen}"
        );
        Ok(())
    }
}

/// Each firing alert is a series named after it, as in `ChannelDown{pod=web} = 1`.
impl Expect for Alerts {
    fn metrics(&self) -> Result<Scrape> {
        let mut firing = self.0.query(r#"ALERTS{alertstate="firing"}"#)?;
        for alert in &mut firing.0 {
            alert.name = alert.label("alertname").trim_start_matches("Xdscope").to_owned();
        }
        Ok(firing)
    }
}
