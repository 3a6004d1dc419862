//! The rule file. Its groups are the commented YAML in `rules/`, and this fills in their blanks.

mod blanks;
mod limits;
pub mod rollup;

use anyhow::Result;
use serde_json::Value;
use xdscope_console::scope::Scope;
use xdscope_console::yaml;
use xdscope_core::checks::config_rejected::known_as;

use crate::settings::{AlertSettings, TrafficSource};

/// The pod label that tells a StatefulSet's or DaemonSet's templates apart, as a scrape spells it.
pub const REVISION_HASH: &str = "controller_revision_hash";
/// The workload's own certificate lives for hours, so only its renewal is judged.
pub const WORKLOAD_SECRETS: &str = "default|spiffe://[^,]*";

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../rules/", $name, ".yaml"))
    };
}

/// What `groups` chooses from.
pub const GROUPS: [(&str, &str); 6] = [
    ("watcher", template!("watcher")),
    ("channels", template!("channels")),
    ("config", template!("config")),
    ("certificates", template!("certificates")),
    ("routes", template!("routes")),
    (TRAFFIC, template!("traffic")),
];
const TRAFFIC: &str = "traffic";

/// The file with its comments.
pub fn text(settings: &AlertSettings, scope: Option<&Scope>) -> String {
    let is_chosen = |name: &str| settings.groups.0.iter().any(|chosen| chosen == name);
    let (source, count_calls) = match settings.traffic_source {
        TrafficSource::Xdscope => (None, template!("count_xdscope")),
        TrafficSource::Istio => (Some(template!("istio_metrics")), template!("count_istio")),
    };
    let mut groups = vec![template!("faults").to_owned()];
    for (name, template) in GROUPS.into_iter().filter(|(name, _)| is_chosen(name)) {
        if name == TRAFFIC {
            groups.extend(source.map(str::to_owned).into_iter().chain(limits::group(settings)));
        }
        groups.push(template.replace("<count_calls>\n", count_calls));
    }
    format!("groups:\n{}", blanks::fill(&groups.join("\n"), settings, scope))
}

pub fn build(settings: &AlertSettings, scope: Option<&Scope>) -> Result<Value> {
    Ok(yaml::parse_all(&text(settings, scope))?.swap_remove(0))
}

/// A regex for the checks that are unknown for good on a stock sidecar.
pub fn opt_in_checks() -> String {
    known_as("(rds|eds|sds|ecds)")
}
