//! The Helm chart.
//!
//! Its templates, in `companion/chart`, know only how values turn into names and choices. What Envoy
//! and Prometheus are given comes from the code behind the other commands, as JSON with placeholders.
//! Helm does not treat such files as templates, so Prometheus's own `{{ $labels }}` survives.

mod parts;
mod schema;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_console::settings::Loaded;
use xdscope_console::yaml;
use xdscope_monitor::settings::AlertSettings;

use crate::deploy::module;

pub struct File {
    /// Within the chart's folder.
    pub path: String,
    pub bytes: Vec<u8>,
}

macro_rules! templates {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../chart/templates/", $name)))),*]
    };
}

const TEMPLATES: [(&str, &str); 9] = templates![
    "NOTES.txt",
    "_helpers.tpl",
    "_scope.tpl",
    "_settings.tpl",
    "alertmanagerconfig.yaml",
    "dashboard.yaml",
    "envoyfilter.yaml",
    "podmonitor.yaml",
    "prometheusrule.yaml"
];

/// Helm stores a chart's own files in each release's Secret, which holds 1 MiB, and leaves out those
/// of its subcharts. The rendered manifest is there already, with the module in it.
const SUBCHART: &str = "parts";

pub fn files(settings: &Loaded, alerts: &AlertSettings) -> Result<Vec<File>> {
    let subchart = json!({
        "apiVersion": "v2",
        "name": SUBCHART,
        "description": "The module and the config that xdscope's templates fill in",
        "type": "library",
        "version": env!("CARGO_PKG_VERSION"),
    });
    let mut files = vec![
        file("values.yaml".to_owned(), values(settings, alerts)?),
        file("values.schema.json".to_owned(), format!("{:#}\n", schema::build())),
    ];
    files.extend(TEMPLATES.map(|(name, text)| file(format!("templates/{name}"), text)));

    let part = |name: &str| format!("charts/{SUBCHART}/{name}");
    files.extend([
        file(part("Chart.yaml"), yaml::render(&subchart)?),
        file(part("xdscope.wasm"), module::BYTES),
    ]);
    for (name, value) in parts::build(alerts)? {
        files.push(file(part(&format!("{name}.json")), format!("{value:#}\n")));
    }
    // Flux and chart repositories notice a new chart only by its version.
    let content: Vec<&[u8]> = files.iter().flat_map(|it| [it.path.as_bytes(), &it.bytes]).collect();
    let version = |build: &str| format!("{}+{build}", env!("CARGO_PKG_VERSION"));
    let chart = json!({
        "apiVersion": "v2",
        "name": "xdscope",
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "version": version(&module::sha256(&content.concat())[..12]),
        "appVersion": version(module::ID),
        "dependencies": [{"name": SUBCHART, "version": env!("CARGO_PKG_VERSION")}],
    });
    files.push(file("Chart.yaml".to_owned(), yaml::render(&chart)?));
    Ok(files)
}

fn file(path: String, bytes: impl Into<Vec<u8>>) -> File {
    File { path, bytes: bytes.into() }
}

fn values(Loaded { settings, chose_traffic }: &Loaded, alerts: &AlertSettings) -> Result<String> {
    let mut defaults = settings.to_json();
    if !chose_traffic {
        defaults["traffic"] = "".into();
    }
    let lines = include_str!("../../chart/values.yaml").lines().map(|line| match line {
        "settings: {}" => yaml::render(&json!({"settings": defaults})),
        "  runbookUrl: \"\"" => {
            Ok(format!("  runbookUrl: {}\n", Value::from(&*alerts.runbook_url)))
        }
        line => Ok(format!("{line}\n")),
    });
    lines.collect()
}
