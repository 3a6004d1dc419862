//! A running Prometheus.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use crate::process::{Process, free_port};
use crate::scrape::{Scrape, Series};
use crate::{http, wait};

pub fn locate() -> Result<PathBuf> {
    let given = std::env::var_os("PROMETHEUS").filter(|given| !given.is_empty());
    which::which(given.unwrap_or("prometheus".into())).ok().context(
        "no Prometheus was found; set PROMETHEUS to one, or run `apt-get install prometheus` \
         or `brew install prometheus`",
    )
}

pub struct Prometheus {
    pub address: SocketAddr,
    _process: Process,
    _folder: tempfile::TempDir,
}

/// An alert as the person who receives it reads it.
#[derive(Debug)]
pub struct Firing {
    pub name: String,
    pub severity: String,
    pub summary: String,
}

impl Firing {
    pub fn is_page(&self) -> bool {
        self.severity == "critical"
    }
}

/// A scrape job for one proxy, with the target labels that Kubernetes discovery would give it.
pub fn job(
    target: SocketAddr,
    namespace: &str,
    pod: &str,
    metric_relabel_configs: &[Value],
) -> Value {
    json!({
        "job_name": format!("{pod}-{}", target.port()),
        "metrics_path": "/stats/prometheus",
        "static_configs": [{"targets": [target], "labels": {"namespace": namespace, "pod": pod}}],
        "metric_relabel_configs": metric_relabel_configs,
    })
}

impl Prometheus {
    /// Scrapes and evaluates every second. `rules` is the text of a rule file, or empty.
    pub fn start(jobs: &[Value], rules: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let config = json!({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.yaml"],
            "scrape_configs": jobs,
        });
        std::fs::write(
            folder.path().join("prometheus.yaml"),
            xdscope_console::yaml::render(&config)?,
        )?;
        std::fs::write(folder.path().join("rules.yaml"), rules)?;
        let address = free_port()?;
        let mut command = Command::new(locate()?);
        command
            .current_dir(folder.path())
            .args(["--config.file=prometheus.yaml", "--storage.tsdb.path=data"]);
        command.arg(format!("--web.listen-address={address}"));
        let mut process = Process::start(&mut command, &folder.path().join("prometheus.log"))?;
        wait::until(60, || match process.ensure_running() {
            Ok(()) => http::get(&format!("http://{address}/-/ready")).map(|_| Ok(())),
            ended => Ok(ended),
        })?
        .context("Prometheus did not start")?;
        Ok(Self { address, _process: process, _folder: folder })
    }

    /// The `data` of an API call, such as `alerts`.
    pub fn api(&self, path: &str) -> Result<Value> {
        let body = http::get(&format!("http://{}/api/v1/{path}", self.address))?;
        Ok(serde_json::from_str::<Value>(&body)?["data"].take())
    }

    pub fn query(&self, promql: &str) -> Result<Scrape> {
        let encoded: String = url::form_urlencoded::byte_serialize(promql.as_bytes()).collect();
        let data = self.api(&format!("query?query={encoded}"))?;
        let series = data["result"].as_array().into_iter().flatten().map(|result| {
            let mut labels: std::collections::BTreeMap<String, String> =
                serde_json::from_value(result["metric"].clone())?;
            let value = result["value"][1].as_str().unwrap_or_default().parse()?;
            Ok(Series { name: labels.remove("__name__").unwrap_or_default(), labels, value })
        });
        Ok(Scrape(series.collect::<Result<_>>()?))
    }

    pub fn firing(&self) -> Result<Vec<Firing>> {
        let all = self.api("alerts")?["alerts"].take();
        let firing = all.as_array().into_iter().flatten().filter(|one| one["state"] == "firing");
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let read = |alert: &Value| Firing {
            name: text(&alert["labels"]["alertname"]),
            severity: text(&alert["labels"]["severity"]),
            summary: text(&alert["annotations"]["summary"]),
        };
        Ok(firing.map(read).collect())
    }

    /// Every xdscope series.
    pub fn scrape(&self) -> Result<Scrape> {
        self.query(r#"{__name__=~"xdscope_.*"}"#)
    }
}
