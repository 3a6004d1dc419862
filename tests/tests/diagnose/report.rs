//! Diagnoses a live sidecar, or the documents that were taken from one.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::install::new_control;
pub use xdscope_test_support::report::Report;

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
