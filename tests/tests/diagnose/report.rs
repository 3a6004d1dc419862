//! Runs the command and reads its JSON.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::command::{command, stderr};
use xdscope_scenarios::install::new_control;

#[derive(Debug)]
pub struct Report {
    pub status: i32,
    pub json: Value,
    pub stderr: String,
}

impl Report {
    pub fn of(sources: &[impl AsRef<OsStr>]) -> Result<Self> {
        Self::from(command("diagnose -o json --interval 1s").args(sources))
    }

    pub fn from(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let json = serde_json::from_slice(&output.stdout).with_context(|| stderr(&output))?;
        Ok(Self { status: output.status.code().context("killed")?, json, stderr: stderr(&output) })
    }

    /// Of a file with these contents.
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let file = tempfile::NamedTempFile::with_prefix("saved")?;
        std::fs::write(&file, bytes)?;
        Self::of(&[file.path()])
    }

    pub fn proxy(&self) -> &Value {
        &self.json["proxies"][0]
    }

    pub fn proxies(&self) -> usize {
        self.json["proxies"].as_array().map_or(0, Vec::len)
    }

    pub fn check(&self, id: &str) -> &Value {
        let mut checks = self.proxy()["checks"].as_array().into_iter().flatten();
        checks.find(|check| check["id"] == id).unwrap_or(&Value::Null)
    }

    pub fn message(&self, id: &str) -> &str {
        self.check(id)["message"].as_str().unwrap_or_default()
    }

    pub fn problem(&self) -> &Value {
        &self.proxy()["conclusion"]["problem"]
    }

    /// Each expectation is a check's id, its verdict, and then all of its subjects if any are given.
    pub fn shows(&self, expectations: &[&str]) -> Result<()> {
        for expectation in expectations {
            let words: Vec<&str> = expectation.split(' ').collect();
            let check = self.check(words[0]);
            ensure!(
                check["verdict"] == words[1]
                    && (words.len() == 2 || check["subjects"] == Value::from(&words[2..])),
                "expected {expectation}, but it is {check}\n{}",
                self.stderr
            );
        }
        Ok(())
    }
}

pub fn admin_url(sidecar: &Sidecar) -> String {
    format!("http://{}", sidecar.envoy.admin)
}

pub fn launch() -> Result<Sidecar> {
    new_control(Options::default())?.launch()
}

/// Diagnoses the live proxy until the report shows all of `expectations`.
pub fn eventually(sidecar: &Sidecar, expectations: &[&str]) -> Result<Report> {
    wait::until(60, || {
        let report = Report::of(&[admin_url(sidecar)])?;
        report.shows(expectations).map(|()| report)
    })
}

/// Admin's documents, taken from one real Envoy.
pub struct Capture {
    pub dump: String,
    /// By the name that `istioctl bug-report` gives each.
    pub files: Vec<(&'static str, String)>,
}

impl Capture {
    pub fn take(sidecar: &Sidecar) -> Result<Self> {
        let names = [
            "config_dump?include_eds",
            "clusters",
            "clusters?format=json",
            "stats",
            "stats?format=json",
            "stats/prometheus",
            "certs",
            "listeners",
            "server_info",
            "config_dump?resource=dynamic_listeners",
            "config_dump?resource=dynamic_active_clusters",
            "config_dump?resource=dynamic_route_configs",
        ];
        let files = names.map(|name| Ok((name, sidecar.envoy.admin(&format!("/{name}"))?)));
        let files = files.into_iter().collect::<Result<_>>()?;
        Ok(Self { dump: sidecar.envoy.admin("/config_dump")?, files })
    }

    pub fn get(&self, name: &str) -> &str {
        &self.files.iter().find(|(file, _)| *file == name).expect("a captured document").1
    }

    /// The documents in a bug report's folder for one proxy.
    pub fn bug_report_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [
            "config_dump?include_eds",
            "clusters",
            "stats/prometheus",
            "certs",
            "listeners",
            "server_info",
        ]
        .into_iter()
        .map(|name| (name, self.get(name)))
    }

    pub fn save_in(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder.join("stats"))?;
        self.bug_report_files()
            .try_for_each(|(name, text)| Ok(std::fs::write(folder.join(name), text)?))
    }
}

pub const MISSING: &str = "outbound|80|v2|pay.shop.svc.cluster.local";

pub static HEALTHY: LazyLock<Capture> =
    LazyLock::new(|| launch().and_then(|sidecar| Capture::take(&sidecar)).expect("a capture"));
