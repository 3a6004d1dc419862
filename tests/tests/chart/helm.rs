//! A written chart, and Helm.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::Value;
use xdscope_console::yaml;
use xdscope_scenarios::command::{command, succeed};

pub struct Chart(tempfile::TempDir);

impl Chart {
    /// `config` is the text of the settings file that the chart is written with.
    pub fn write(config: &str) -> Result<Self> {
        let chart = Self(tempfile::tempdir()?);
        std::fs::write(chart.folder().join("settings.yaml"), config)?;
        succeed(&mut chart.xdscope("chart -o chart --config settings.yaml"))?;
        Ok(chart)
    }

    /// Holds `chart` and `settings.yaml`.
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn xdscope(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.current_dir(self.folder());
        command
    }

    /// A Helm that knows none of the user's clusters.
    pub fn helm(&self, arguments: &str) -> Command {
        let mut helm = Command::new(std::env::var_os("HELM").unwrap_or("helm".into()));
        helm.env("HOME", self.folder()).env_remove("KUBECONFIG").current_dir(self.folder());
        helm.args(arguments.split_whitespace());
        helm
    }

    pub fn template(&self, flags: &str, values: &str) -> Result<Command> {
        std::fs::write(self.folder().join("mine.yaml"), values)?;
        Ok(self.helm(&format!("template xdscope chart -n shop -f mine.yaml {flags}")))
    }

    pub fn render(&self, flags: &str, values: &str) -> Result<Vec<Value>> {
        let rendered = succeed(&mut self.template(flags, values)?)
            .context("Helm failed; if it is missing, set HELM to `scripts/tool helm`")?;
        yaml::parse_all(&rendered)
    }
}
