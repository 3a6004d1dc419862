//! Admin's documents of two sidecars, saved from Envoy 1.36 without the list of its extensions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use serde_json::Value;

use crate::run::repository;

pub const MISSING: &str = "outbound|80|v2|pay.shop.svc.cluster.local";

pub static HEALTHY: LazyLock<Capture> = LazyLock::new(|| Capture::of("web-1"));
/// The pod `pay-1`, which has a route to [`MISSING`].
pub static SICK: LazyLock<Capture> = LazyLock::new(|| Capture::of("pay-1"));

/// Each admin path, and the file that holds its answer. A bug report has the first six.
const FILES: [(&str, &str); 12] = [
    ("config_dump?include_eds", "dump.json"),
    ("clusters", "clusters.txt"),
    ("stats/prometheus", "stats.prom"),
    ("certs", "certs.json"),
    ("listeners", "listeners.txt"),
    ("server_info", "server_info.json"),
    ("clusters?format=json", "clusters.json"),
    ("stats", "stats.txt"),
    ("stats?format=json", "stats.json"),
    ("config_dump?resource=dynamic_listeners", "dynamic_listeners.json"),
    ("config_dump?resource=dynamic_active_clusters", "dynamic_active_clusters.json"),
    ("config_dump?resource=dynamic_route_configs", "dynamic_route_configs.json"),
];

pub struct Capture {
    /// `/config_dump`, without endpoints.
    pub dump: String,
    by_path: HashMap<&'static str, String>,
}

impl Capture {
    fn of(pod: &str) -> Self {
        let folder = repository().join("companion/inspect/tests/saved/admin").join(pod);
        let read = |(path, file)| Some((path, std::fs::read_to_string(folder.join(file)).ok()?));
        let by_path: HashMap<_, _> = FILES.into_iter().filter_map(read).collect();
        let mut dump: Value = serde_json::from_str(&by_path["config_dump?include_eds"]).unwrap();
        let sections = dump["configs"].as_array_mut().unwrap();
        sections.retain(|section| !section["@type"].to_string().contains("EndpointsConfigDump"));
        Self { dump: format!("{dump:#}\n"), by_path }
    }

    pub fn get(&self, path: &str) -> &str {
        &self.by_path[path]
    }

    /// The documents in a bug report's folder for one proxy, under the names that they have there.
    pub fn bug_report_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        FILES[..6].iter().map(|(path, _)| (*path, self.get(path)))
    }

    pub fn save_in(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder.join("stats"))?;
        self.bug_report_files()
            .try_for_each(|(name, text)| Ok(std::fs::write(folder.join(name), text)?))
    }
}
