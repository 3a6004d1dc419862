//! The rule file. Each condition is recorded for the proxies that are in it, and then alerted on
//! twice: by proxy while they are few, and once for the fleet when they are many.

mod certificates;
mod channels;
mod config;
mod group;
mod routing;
mod watcher;

use serde_json::{Value, json};

pub use self::certificates::WORKLOAD_SECRETS;
use self::group::Group;
pub use self::watcher::OPT_IN_CHECKS;
use super::settings::AlertSettings;
use xdscope_console::scope::Scope;

pub fn build(settings: &AlertSettings, scope: Option<&Scope>) -> Value {
    // One group, because only within a group does a rule see what earlier ones just recorded.
    let mut group = Group::new(settings);
    watcher::add(&mut group, scope);
    channels::add(&mut group);
    config::add(&mut group);
    certificates::add(&mut group);
    routing::add(&mut group);
    json!({"groups": [{"name": "xdscope", "rules": group.into_rules()}]})
}

/// The name of every alert.
pub fn alert_names() -> Vec<String> {
    let file = build(&AlertSettings::default(), None);
    let rules = file["groups"][0]["rules"].as_array().into_iter().flatten();
    rules.filter_map(|rule| Some(rule["alert"].as_str()?.to_owned())).collect()
}
