//! How long `xdscope status` takes for 2,000 proxies, beside a bare fetch of the series that it reads.

use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use xdscope_console::yaml;
use xdscope_monitor::rules::rollup::SERIES;
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::{http, wait};
use xdscope_scenarios::command::{command, xdscope};
use xdscope_scenarios::made_up::{self, Pod};

const PROXIES: usize = 2_000;
const INTERVAL: &str = "15s";
const RUNS: usize = 9;
const LIMIT_SECONDS: f64 = 3.0;

/// Every proxy has three problems, and one of those is its own.
fn sick_proxy(number: usize) -> Pod {
    Pod::watched(&format!("namespace=team-{},pod=web-{number}", number / 20))
        .has("xdscope_channel_down_seconds{channel=xds-grpc}", 600)
        .has("xdscope_config_rejected{type=cds}", 1)
        .has(&format!("xdscope_cluster_lost_endpoints{{cluster_name=service-{number}}}"), 1)
}

fn median_seconds(mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let timed = |_| {
        let start = Instant::now();
        run().map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..RUNS).map(timed).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

fn main() -> Result<()> {
    let mut rules = yaml::parse_all(&xdscope("prometheus rules")?)?.swap_remove(0);
    for group in rules["groups"].as_array_mut().context("the rule file has no groups")? {
        group["interval"] = INTERVAL.into();
    }
    let pods = (0..PROXIES).map(sick_proxy).collect();
    let prometheus = made_up::scrape(pods, unix_now(), INTERVAL, &yaml::render(&rules)?)?;
    let address = prometheus.address;
    let status = || {
        let output = command(&format!("status --prometheus {address}")).output()?;
        let report = String::from_utf8(output.stdout)?;
        let is_whole = report.matches("EndpointsLost").count() == PROXIES;
        ensure!(is_whole, "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };
    wait::until(300, || {
        std::thread::sleep(std::time::Duration::from_secs(5));
        status()
    })?;

    let ours = median_seconds(status)?;
    let url = format!("http://{address}/api/v1/query?query={SERIES}");
    let bare = median_seconds(|| http::get(&url).map(drop))?;
    println!("status: {ours:.2} s for {PROXIES} proxies, {:.1} times a bare fetch", ours / bare);
    ensure!(ours < LIMIT_SECONDS, "that is over the limit of {LIMIT_SECONDS} s");
    Ok(())
}
