//! A running Envoy.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::process::Process;
use crate::scrape::Scrape;
use crate::{http, wait};

/// The Envoy to run, and how it was found.
pub fn locate() -> Result<(PathBuf, &'static str)> {
    if let Some(given) = std::env::var_os("ENVOY").filter(|given| !given.is_empty()) {
        let found = which::which(&given).ok();
        let path = found.with_context(|| {
            format!("$ENVOY is {given:?}, which is not a program; correct or unset it")
        })?;
        return Ok((path, "$ENVOY"));
    }
    let from_func_e = Command::new("func-e").arg("which").output().ok().and_then(|output| {
        let printed = String::from_utf8(output.stdout).ok()?;
        which::which(printed.lines().last()?).ok()
    });
    (from_func_e.map(|path| (path, "func-e")))
        .or_else(|| Some((which::which("envoy").ok()?, "PATH")))
        .context(
            "no Envoy was found; set ENVOY to one, or let func-e supply it: \
             go install github.com/tetratelabs/func-e/cmd/func-e@latest",
        )
}

pub struct Envoy {
    pub process: Process,
    pub admin: SocketAddr,
}

impl Envoy {
    /// Returns once admin answers, which is before Envoy is ready. `environment` is added to ours.
    pub fn start(
        folder: &Path,
        bootstrap: &Value,
        workers: usize,
        environment: &[(String, String)],
    ) -> Result<Self> {
        let address = &bootstrap["admin"]["address"]["socket_address"];
        let admin = format!(
            "{}:{}",
            address["address"].as_str().unwrap_or_default(),
            address["port_value"]
        )
        .parse()?;
        let config = folder.join("bootstrap.json");
        std::fs::write(&config, bootstrap.to_string())?;
        let mut command = Command::new(locate()?.0);
        command
            .current_dir(folder)
            .envs(environment.iter().cloned())
            .arg("--config-path")
            .arg(config);
        command.args([
            "--concurrency",
            &workers.to_string(),
            "--disable-hot-restart",
            "--log-level",
            "warning",
        ]);
        command.args(["--drain-time-s", "3", "--drain-strategy", "immediate"]);
        let mut envoy =
            Self { process: Process::start(&mut command, &folder.join("envoy.log"))?, admin };
        wait::until(60, || match envoy.process.ensure_running() {
            Ok(()) => envoy.admin("/server_info").map(|_| Ok(())),
            ended => Ok(ended),
        })?
        .context("Envoy did not start")?;
        Ok(envoy)
    }

    pub fn admin(&self, path: &str) -> Result<String> {
        http::get(&format!("http://{}{path}", self.admin))
    }

    pub fn admin_json(&self, path: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.admin(path)?)?)
    }

    pub fn wait_until_ready(&mut self, seconds: u64) -> Result<()> {
        let ready = wait::until(seconds, || {
            ensure!(
                self.stat("listener_manager.workers_started")? == 1,
                "its workers have not started"
            );
            Ok(())
        });
        self.process.ensure_running().and(ready).context("Envoy did not become ready")
    }

    /// One counter or gauge of Envoy's own.
    pub fn stat(&self, name: &str) -> Result<u64> {
        let stats = self.admin(&format!("/stats?filter=%5E{name}$"))?;
        let value =
            stats.trim().rsplit_once(": ").with_context(|| format!("there is no stat {name}"))?.1;
        Ok(value.parse()?)
    }

    /// xdscope's series, as Envoy shows them.
    pub fn scrape(&self) -> Result<Scrape> {
        Ok(Scrape::parse(&self.admin("/stats/prometheus?filter=xdscope_")?))
    }

    /// Where a listener that asked for port 0 is bound.
    pub fn listener_address(&self, name: &str) -> Result<SocketAddr> {
        wait::until(30, || {
            let listeners = self.admin("/listeners")?;
            let address =
                listeners.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix("::"));
            Ok(address.with_context(|| format!("there is no listener {name}"))?.parse()?)
        })
    }
}
