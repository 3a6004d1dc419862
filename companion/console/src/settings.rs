//! Settings from a file and from flags. Unlike the filter, the companion refuses what is wrong.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use heck::{ToKebabCase as _, ToSnakeCase as _};
use serde_json::{Map, Value};
use xdscope_core::settings::{KEYS, MAX_BYTES, Settings};

use crate::{text, yaml};

/// The section of the file that only `xdscope prometheus` reads.
pub const ALERTS_SECTION: &str = "alerts";

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// A YAML or JSON file of settings; flags override it
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How often to read Envoy's counters [default: 5s]
    #[arg(long, value_name = "DURATION")]
    poll_interval: Option<String>,
    /// Which requests and connections to count [default: all]
    #[arg(long, value_name = "all|failures|off")]
    traffic: Option<String>,
    /// Whether to log a sample of each kind of failure [default: on]
    #[arg(long, value_name = "on|off")]
    failure_samples: Option<String>,
    /// Which resources get *_info series [default: local]
    #[arg(long, value_name = "GLOB|local|off")]
    inventory: Option<String>,
    /// The cap on each of traffic, findings, inventory and certificates [default: 500]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    max_series: Option<String>,
    /// The share of its life after which a certificate's renewal is overdue [default: 0.75]
    #[arg(long, value_name = "RATIO")]
    rotation_overdue_ratio: Option<String>,
    /// The most to ask for in one admin answer [default: 30720]
    #[arg(long, value_name = "KIB")]
    max_fetch_kib: Option<String>,
    /// The cluster that leads to Envoy's admin [default: prometheus_stats]
    #[arg(long, value_name = "NAME")]
    admin_cluster: Option<String>,
}

pub struct Loaded {
    pub settings: Settings,
    /// Whether the user gave `traffic`, in the file or as a flag.
    pub chose_traffic: bool,
}

impl SettingsArgs {
    pub fn load(&self) -> Result<Loaded> {
        let mut settings = Settings::default();
        let mut chose_traffic = self.traffic.is_some();
        if let Some(path) = &self.config {
            for (key, value) in read_file(path)?.iter().filter(|(key, _)| *key != ALERTS_SECTION) {
                chose_traffic |= key == "traffic";
                ensure!(
                    KEYS.contains(&key.as_str()),
                    "{}: {key:?} is not a setting; use {} or {ALERTS_SECTION}",
                    path.display(),
                    KEYS.join(", ")
                );
                let refuse = |fix| anyhow!("{}: {key} cannot be {value}; {fix}", path.display());
                settings.set(key, value).map_err(refuse)?;
            }
        }
        let flags = [
            ("poll_interval", &self.poll_interval),
            ("traffic", &self.traffic),
            ("failure_samples", &self.failure_samples),
            ("inventory", &self.inventory),
            ("max_series", &self.max_series),
            ("rotation_overdue_ratio", &self.rotation_overdue_ratio),
            ("max_fetch_kib", &self.max_fetch_kib),
            ("admin_cluster", &self.admin_cluster),
        ];
        for (key, text) in flags.iter().filter_map(|(key, text)| Some((key, text.as_deref()?))) {
            let refuse = |fix| anyhow!("--{} cannot be {text:?}; {fix}", key.to_kebab_case());
            settings.set(key, &text.into()).map_err(refuse)?;
        }
        Ok(Loaded { settings, chose_traffic })
    }
}

/// The file's top-level keys, in snake case.
pub fn read_file(path: &Path) -> Result<Map<String, Value>> {
    let name = path.display();
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {name}: {error}; check the path after --config"))?;
    ensure!(
        bytes.len() <= MAX_BYTES,
        "{name} is over 64 KiB, too big for settings; check the path after --config"
    );
    parse(&bytes).with_context(|| name.to_string())
}

pub fn parse(bytes: &[u8]) -> Result<Map<String, Value>> {
    // Bytes of an older code page can only be in a comment, or in a value that is then refused.
    let documents = yaml::parse_all(&String::from_utf8_lossy(&text::to_utf8(bytes)))
        .map_err(|error| anyhow!("it is not YAML or JSON: {error}; correct that line"))?;
    let mut documents = documents.into_iter().filter(|document| !document.is_null());
    match (documents.next(), documents.next()) {
        (None, _) => Ok(Map::new()),
        (Some(Value::Object(fields)), None) => in_snake_case(fields),
        (Some(_), None) => bail!("it is not a mapping; write lines such as `poll_interval: 5s`"),
        (Some(_), Some(_)) => bail!("it holds several YAML documents; keep one"),
    }
}

/// Takes keys spelled as flags are, or as Kubernetes spells its own.
pub fn in_snake_case(fields: Map<String, Value>) -> Result<Map<String, Value>> {
    let mut renamed = Map::new();
    for (key, value) in fields {
        let snake = key.to_snake_case();
        ensure!(renamed.insert(snake, value).is_none(), "{key:?} is set twice; keep one");
    }
    Ok(renamed)
}
