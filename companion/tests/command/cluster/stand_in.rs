//! The files that `tests/fixtures/cluster/kubectl` answers from.

use anyhow::Result;
use tempfile::TempDir;

use super::documents::{dump, saved};
use crate::run::{command, repository};
use crate::sources::report::Report;

pub struct Cluster(TempDir);

impl Cluster {
    /// These pods are healthy sidecars. Nothing may be listed yet.
    pub fn with_sidecars(pods: &[&str]) -> Result<Self> {
        let cluster = Self(tempfile::tempdir()?);
        for pod in pods {
            cluster.write(&format!("{pod}/config_dump"), &dump(pod))?;
            cluster.write(&format!("{pod}/stats"), &saved("stats.txt"))?;
            cluster.write(&format!("{pod}/clusters"), &saved("clusters.txt"))?;
            cluster.write(&format!("{pod}/certs"), r#"{"certificates":[]}"#)?;
            cluster.write(&format!("{pod}/server_info"), r#"{"uptime_current_epoch":"60s"}"#)?;
        }
        Ok(cluster)
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.0.path().join(file);
        std::fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        Ok(std::fs::write(path, text)?)
    }

    pub fn diagnose(&self, arguments: &str) -> Result<Report> {
        let path = format!("{}/tests/fixtures/cluster:/usr/bin:/bin", repository().display());
        let mut command = command(&format!("diagnose -o json --interval 100ms {arguments}"));
        Report::from(command.env("PATH", path).env("HOME", self.0.path()))
    }

    pub fn calls(&self) -> Vec<String> {
        let calls = std::fs::read_to_string(self.0.path().join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }
}
