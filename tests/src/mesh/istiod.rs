//! A running istiod.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use nix::sys::signal::Signal;
use serde_json::Value;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::scrape::Scrape;
use xdscope_sandbox::{http, wait};

use super::programs::program;
use crate::expect::{Expect, check};

pub const MONITORING: &str = "127.0.0.1:15014";

pub struct Istiod {
    command: Command,
    folder: PathBuf,
    starts: usize,
    process: Option<Process>,
}

impl Istiod {
    pub fn start(folder: &Path, adjust: impl FnOnce(&mut Command) -> Result<()>) -> Result<Self> {
        let mut command = program("pilot-discovery", folder);
        command.args(["discovery", "--kubeconfig", "kubeconfig"]).envs([
            ("POD_NAMESPACE", "istio-system"),
            ("POD_NAME", "istiod"),
            ("INJECT_ENABLED", "false"),
            ("VALIDATION_WEBHOOK_CONFIG_NAME", ""),
            // Only Istio's own build of Envoy has these two filters.
            ("PILOT_ENABLE_METADATA_EXCHANGE", "false"),
            ("PILOT_ENABLE_ALPN_FILTER", "false"),
        ]);
        adjust(&mut command)?;
        let mut istiod = Self { command, folder: folder.to_owned(), starts: 0, process: None };
        istiod.start_again()?;
        Ok(istiod)
    }

    pub fn start_again(&mut self) -> Result<()> {
        self.starts += 1;
        let log = self.folder.join(format!("istiod-{}.log", self.starts));
        let process = self.process.insert(Process::start(&mut self.command, &log)?);
        wait::until(180, || match process.ensure_running() {
            Ok(()) => http::get("http://127.0.0.1:8080/ready").map(|_| Ok(())),
            ended => Ok(ended),
        })?
        .context("istiod did not start")
    }

    /// Replaces it with the istiod of another revision, to which the proxies then connect.
    pub fn become_revision(&mut self, revision: &str) -> Result<()> {
        self.kill();
        self.command.env("REVISION", revision);
        self.start_again()
    }

    pub fn process_id(&self) -> Result<u32> {
        Ok(self.process.as_ref().context("istiod is not running")?.id())
    }

    /// Since its last start.
    pub fn log(&self) -> String {
        self.process.as_ref().map(Process::log).unwrap_or_default()
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Its sockets stay open, and nothing answers on them.
    pub fn freeze(&self) {
        self.process.iter().for_each(|process| process.signal(Signal::SIGSTOP));
    }

    pub fn thaw(&self) {
        self.process.iter().for_each(|process| process.signal(Signal::SIGCONT));
    }

    /// What istiod generates for a connected proxy, whether or not that accepts it. This page can
    /// make istiod lose a queued edit, so it is only for a mesh that is at rest.
    pub fn config_for(&self, proxy_id: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.debug_page(&format!("config_dump?proxyID={proxy_id}"))?)?)
    }

    pub fn debug_page(&self, page: &str) -> Result<String> {
        http::get(&format!("http://{MONITORING}/debug/{page}"))
    }

    /// Makes a change, and waits for the push that follows it.
    pub fn await_push(&self, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let pushes = || anyhow::Ok(self.metrics()?.sum("pilot_pushcontext_init_seconds_count"));
        let before = pushes()?;
        change()?;
        wait::until(60, || {
            ensure!(pushes()? > before, "istiod has pushed nothing");
            Ok(())
        })
    }

    /// No proxy has rejected anything, and istiod has had to drop no duplicate.
    pub fn ensure_config_was_clean(&self) -> Result<()> {
        let metrics = self.metrics()?;
        check(&metrics, &["pilot_xds_pushes > 0", "pilot_total_xds_rejects is quiet"])?;
        let log = self.log();
        let complaint = log.lines().find(|line| {
            line.contains("ACK ERROR") || line.contains("uplicate") && line.contains("xdscope")
        });
        ensure!(complaint.is_none(), "istiod logged {complaint:?}");
        check(&metrics, &["pilot_duplicate_envoy_clusters is quiet"])
    }
}

impl Expect for Istiod {
    fn metrics(&self) -> Result<Scrape> {
        Ok(Scrape::parse(&http::get(&format!("http://{MONITORING}/metrics"))?))
    }
}
