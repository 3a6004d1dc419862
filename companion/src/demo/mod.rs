//! `xdscope demo`: breaks a sidecar in one way after another, and shows each being caught.

mod explanation;
mod faults;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use xdscope_console::scope::Scope;
use xdscope_console::{output, signals};
use xdscope_core::settings::Settings;
use xdscope_monitor::promql::Seconds;
use xdscope_monitor::settings::AlertSettings;
use xdscope_monitor::{labels, rules};
use xdscope_sandbox::mesh::{DB, SERVICE_IP};
use xdscope_sandbox::prometheus::{self, Firing, Prometheus};
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::sidecar::{Control, MODULE_FILE, Options, Sidecar};
use xdscope_sandbox::{envoy, wait};

use self::faults::{Expectation, FAULTS, Fault};
use crate::deploy::delivery::Delivery;
use crate::deploy::envoy_filter;
use crate::deploy::extension::Extension;
use crate::deploy::module;
use crate::deploy::reach::Reach;

const PATIENCE_SECONDS: u64 = 45;

const HEALTHY: [Expectation; 5] = [
    ("channel_up{channel=xds-grpc}", 1.0..=1.0),
    ("channel_up{channel=sds-grpc}", 1.0..=1.0),
    ("requests_total{outcome=routed}", 20.0..=20.0),
    ("connections_total{outcome=routed}", 1.0..=1.0),
    ("route_info{virtual_service=cart.shop}", 1.0..=1.0),
];

pub struct Demo {
    prometheus: Option<Prometheus>,
    sidecar: Sidecar,
}

fn say(line: impl AsRef<str>) -> Result<()> {
    output::print(format!("{}\n", line.as_ref()))
}

impl Demo {
    pub fn start() -> Result<Self> {
        let (path, found_by) = envoy::locate()?;
        output::note(format!("Envoy: {} (from {found_by})", path.display()));
        let mut control = Control::new(Options::default(), module::BYTES)?;
        control.mesh.envoy_filters.push(manifest());
        let sidecar = control.launch()?;
        let prometheus = match prometheus::locate() {
            Ok(path) => {
                output::note(format!("Prometheus: {}", path.display()));
                let job = prometheus::job(
                    sidecar.stats_address()?,
                    "shop",
                    "web-1",
                    &labels::relabel_rules(&AlertSettings::default().proxy()),
                );
                Some(Prometheus::start(&[job], &hurried_rules()?)?)
            }
            Err(missing) => {
                output::note(format!(
                    "{missing}\nGoing on without it: metrics are read from Envoy."
                ));
                None
            }
        };
        Ok(Self { prometheus, sidecar })
    }

    pub fn run(&mut self) -> Result<()> {
        say("A sidecar with Istio's bootstrap. xdscope arrives over ADS, and polls every second.")?;
        wait::until(PATIENCE_SECONDS, || {
            let loaded = self.sidecar.envoy.scrape()?.sum("last_poll_timestamp_seconds");
            loaded.with_context(|| {
                format!(
                    "the module did not load; does this Envoy have V8? {:?}",
                    self.sidecar.control.rejections()
                )
            })
        })?;
        say("\nHealthy, after 20 requests and a TCP connection")?;
        self.send_traffic(20)?;
        self.sidecar.outbound(DB)?.echo()?;
        self.show("seen", &HEALTHY, 0)?;
        for fault in &FAULTS {
            say(format!("\n{}", fault.title))?;
            self.break_and_mend(fault)?;
        }
        say(format!(
            "\nAll {} faults were caught, and Envoy called itself ready throughout.",
            FAULTS.len()
        ))?;
        self.explain_an_outage()
    }

    fn break_and_mend(&mut self, fault: &Fault) -> Result<()> {
        let requests = usize::from(fault.outage);
        (fault.inject)(&mut self.sidecar.control)?;
        self.show("caught", fault.caught, requests)?;
        if fault.outage {
            self.show_pages("paged", 1)?;
        }
        (fault.mend)(&mut self.sidecar.control)?;
        self.show("mended, and cleared", fault.cleared, requests)?;
        if fault.outage {
            self.show_pages("the page ended", 0)?;
        }
        Ok(())
    }

    /// Keeps a little traffic going until Ctrl-C.
    pub fn hold(&self) -> Result<()> {
        say(format!("\nEnvoy admin  http://{}", self.sidecar.envoy.admin))?;
        say(format!("Metrics      http://{}/stats/prometheus", self.sidecar.stats_address()?))?;
        if let Some(prometheus) = &self.prometheus {
            say(format!(
                "Prometheus   http://{}/graph?g0.expr=xdscope_channel_up",
                prometheus.address
            ))?;
        }
        say("Press Ctrl-C to stop.")?;
        while !signals::stop_requested() {
            self.send_traffic(1)?;
            std::thread::sleep(Duration::from_millis(300));
        }
        Ok(())
    }

    fn send_traffic(&self, requests: usize) -> Result<()> {
        (0..requests)
            .try_for_each(|_| self.sidecar.outbound(SERVICE_IP)?.get("cart", "/").map(drop))
    }

    fn metrics(&self) -> Result<Scrape> {
        self.prometheus.as_ref().map_or_else(|| self.sidecar.envoy.scrape(), Prometheus::scrape)
    }

    /// Waits until the metrics say what is expected, and prints them as they were read. Before
    /// each reading it sends this many `requests`.
    fn show(&self, verb: &str, expected: &[Expectation], requests: usize) -> Result<()> {
        let began = Instant::now();
        let metrics = wait::until(PATIENCE_SECONDS, || {
            self.send_traffic(requests)?;
            let metrics = self.metrics()?;
            for (selector, range) in expected {
                let value = metrics.sum(selector);
                ensure!(
                    value.is_some_and(|value| range.contains(&value)),
                    "xdscope_{selector} is {value:?}, not in {range:?}"
                );
            }
            Ok(metrics)
        })?;
        self.sidecar.envoy.admin("/ready").context("Envoy is no longer ready")?;
        say(format!("  {verb} after {:.0} s:", began.elapsed().as_secs_f64()))?;
        for series in expected.iter().flat_map(|(selector, _)| metrics.select(selector)) {
            let mut series = series.clone();
            series.labels.retain(|label, _| {
                !["instance", "job", "namespace", "pod"].contains(&label.as_str())
            });
            say(format!("    {series}"))?;
        }
        Ok(())
    }

    /// Sends requests until exactly `count` pages are firing, and prints them.
    fn show_pages(&self, verb: &str, count: usize) -> Result<()> {
        let Some(prometheus) = &self.prometheus else { return Ok(()) };
        let began = Instant::now();
        let pages = wait::until(PATIENCE_SECONDS, || {
            self.send_traffic(1)?;
            let mut pages = prometheus.firing()?;
            pages.retain(Firing::is_page);
            ensure!(pages.len() == count, "{} pages are firing, not {count}", pages.len());
            Ok(pages)
        })?;
        say(format!("  {verb} after {:.0} s", began.elapsed().as_secs_f64()))?;
        pages.iter().try_for_each(|page| say(format!("    {}: {}", page.name, page.summary)))
    }
}

/// What `xdscope prometheus rules --for 2s --failure-window 10s` gives. The defaults are minutes.
fn hurried_rules() -> Result<String> {
    let settings = AlertSettings {
        r#for: Seconds(2),
        failure_window: Seconds(10),
        ..AlertSettings::default()
    };
    Ok(rules::text(&settings, None))
}

/// What `xdscope manifest -n shop --poll-interval 1s` gives.
fn manifest() -> serde_json::Value {
    let scope = Scope { namespace: "shop".to_owned(), ..Scope::default() };
    let extension = Extension {
        install: scope.install(),
        settings: Settings { poll_interval: 1_000, ..Settings::default() },
        delivery: Delivery::File(MODULE_FILE.to_owned()),
    };
    let reach = Reach { install_id: scope.install().scope, ..Reach::default() };
    envoy_filter::build(&extension, &scope, &reach)
}
