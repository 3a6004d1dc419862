//! A fleet that exists only as series, in a real Prometheus. It shows in seconds what would take
//! many proxies and minutes to bring about.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::{SocketAddr, TcpListener};

use anyhow::Result;
use serde_json::json;
use xdscope_core::metrics::catalog;
use xdscope_core::metrics::encoding::escape;
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::prometheus::Prometheus;

/// How long before its first scrape the fleet had its earlier values, in seconds.
pub const HISTORY: i64 = 200;

/// A series's value at a Unix time.
type Value = Box<dyn Fn(i64) -> i64 + Send>;

/// The series of one target. xdscope's labels are packed, as a stock sidecar packs them.
pub struct Pod {
    labels: String,
    earlier: Vec<(String, Value)>,
    present: Vec<(String, Value)>,
}

impl Pod {
    /// A target with no series. Its labels are written `key=value,key=value`.
    pub fn bare(labels: &str) -> Self {
        Self { labels: labels.to_owned(), earlier: Vec::new(), present: Vec::new() }
    }

    /// A proxy that is scraped, and does not run xdscope.
    pub fn unwatched(labels: &str) -> Self {
        Self::bare(labels).always("up", |_| 1).always("envoy_server_live", |_| 1)
    }

    /// A healthy stock sidecar, which can never see rejected route tables.
    pub fn watched(labels: &str) -> Self {
        Self::unwatched(labels)
            .always("xdscope_last_poll_timestamp_seconds", |now| now)
            .always("xdscope_build_info{version=1}", |_| 1)
            .always("xdscope_config_fingerprint{type=rds}", |_| 1)
            .always("xdscope_check_known{check=fingerprints}", |_| 1)
            .always("xdscope_check_known{check=config_rejected_rds}", |_| 0)
    }

    /// An istiod to which so many proxies are connected.
    pub fn istiod(labels: &str, connections: i64) -> Self {
        Self::bare(labels).has("pilot_xds", connections)
    }

    /// Gives `name{key=value,...}` a value in the past.
    pub fn had(mut self, series: &str, value: i64) -> Self {
        self.earlier.push((self.spell(series), Box::new(move |_| value)));
        self
    }

    /// Gives a series a value from now on, in place of any that it had been given.
    pub fn has(self, series: &str, value: i64) -> Self {
        self.has_at(series, move |_| value)
    }

    pub fn has_at(mut self, series: &str, value: impl Fn(i64) -> i64 + Send + 'static) -> Self {
        let series = self.spell(series);
        self.present.retain(|(other, _)| *other != series);
        self.present.push((series, Box::new(value)));
        self
    }

    /// Takes away its past.
    pub fn just_started(self) -> Self {
        Self { earlier: Vec::new(), ..self }
    }

    /// Takes away its present, as a failed scrape does.
    pub fn unreachable(self) -> Self {
        Self { present: Vec::new(), ..self }.has("up", 0)
    }

    fn always(mut self, series: &str, value: fn(i64) -> i64) -> Self {
        self.earlier.push((self.spell(series), Box::new(value)));
        self.has_at(series, value)
    }

    fn spell(&self, series: &str) -> String {
        let (name, own) = series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
        let quoted = |(key, value)| format!(r#"{key}="{value}""#);
        let mut labels: Vec<String> = pairs(&self.labels).map(quoted).collect();
        if name.starts_with("xdscope_") {
            let metric = catalog::ALL.iter().find(|metric| metric.name == name);
            let known = metric.unwrap_or_else(|| panic!("there is no metric {name}")).labels;
            assert!(pairs(own).all(|(key, _)| known.contains(&key)), "{series} has a wrong label");
            let packed = pairs(own).map(|(key, value)| format!("{key}={}", escape(value)));
            labels.push(format!(r#"tag="{}""#, packed.collect::<Vec<_>>().join(",")));
        } else {
            labels.extend(pairs(own).map(quoted));
        }
        format!("{name}{{{}}}", labels.join(","))
    }
}

fn pairs(labels: &str) -> impl Iterator<Item = (&str, &str)> {
    labels.split(',').filter_map(|pair| pair.split_once('='))
}

/// Starts a Prometheus that scrapes these pods. Their earlier values are dated [`HISTORY`] before
/// `start`, which is a Unix time.
pub fn scrape(pods: Vec<Pod>, start: i64, every: &str, rules: &str) -> Result<Prometheus> {
    Prometheus::start(&[job(pods, start, every)?], rules)
}

/// The job with which [`scrape`] does that.
pub fn job(pods: Vec<Pod>, start: i64, every: &str) -> Result<serde_json::Value> {
    let targets = [serve(pods, start - HISTORY)?];
    Ok(json!({
        "job_name": "fleet",
        "scrape_interval": every,
        "scrape_timeout": every,
        "honor_labels": true,
        "static_configs": [{"targets": targets}],
    }))
}

/// Every answer repeats the past, in case a scrape fails. Prometheus drops what it already has.
fn serve(pods: Vec<Pod>, past: i64) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok);
            head.take_while(|line| !line.is_empty()).for_each(drop);
            let mut answer =
                "HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n\r\n".to_owned();
            for (series, value) in pods.iter().flat_map(|pod| &pod.earlier) {
                answer += &format!("{series} {} {past}000\n", value(past));
            }
            let now = unix_now();
            for (series, value) in pods.iter().flat_map(|pod| &pod.present) {
                answer += &format!("{series} {}\n", value(now));
            }
            let _ = stream.write_all(answer.as_bytes());
        }
    });
    Ok(address)
}
