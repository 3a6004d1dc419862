//! A saved proxy that a test may alter, and the report on it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use xdscope_core::settings::Settings;
use xdscope_inspect::diagnose::{self, Report};
use xdscope_inspect::source::{self, Evidence};

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

#[derive(Clone, Default)]
pub struct Proxy {
    pub dump: Value,
    pub clusters: String,
    pub stats: String,
    pub log: String,
}

impl Proxy {
    /// The files in `tests/saved/NAME`.
    pub fn saved(name: &str) -> Self {
        let mut proxy = Self::default();
        for file in std::fs::read_dir(folder("saved").join(name)).unwrap() {
            let path = file.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            match path.file_stem().unwrap().to_str().unwrap() {
                "dump" => proxy.dump = serde_json::from_str(&text).unwrap(),
                "clusters" => proxy.clusters = text,
                "stats" => proxy.stats = text,
                _ => proxy.log = text,
            }
        }
        proxy
    }

    pub fn evidence(&self) -> Evidence {
        let dump = if self.dump.is_null() { String::new() } else { self.dump.to_string() };
        let text = [&*dump, &self.stats, &self.log, &self.clusters].join("\n");
        let mut gathered = source::from_bytes(text.as_bytes());
        assert!(gathered.errors.is_empty(), "{:?}", gathered.errors);
        assert_eq!(gathered.proxies.len(), 1);
        gathered.proxies.remove(0)
    }
}

pub fn report(evidence: &Evidence) -> Report<'_> {
    diagnose::diagnose(evidence, Settings::default().rotation_overdue_ratio)
}
