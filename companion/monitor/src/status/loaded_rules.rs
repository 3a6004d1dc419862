//! Whether the rules are there and working. Without them, every proxy would look healthy.

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::api::Prometheus;
use crate::rules::rollup::{EVALUATIONS, SETTLED};

#[derive(Deserialize)]
struct Groups {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    name: String,
    #[serde(default, rename = "lastError")]
    last_error: String,
}

pub fn ensure_working(prometheus: &Prometheus, now: f64) -> Result<()> {
    let url = prometheus.url();
    // Some servers evaluate rules elsewhere and do not list them, so no list is no fault.
    let listed = prometheus.get::<Groups>("rules", &[("type", "record")]);
    let rules = listed.into_iter().flat_map(|listed| listed.groups).flat_map(|group| group.rules);
    let ours: Vec<Rule> = rules.filter(|rule| rule.name.starts_with("xdscope:")).collect();
    if let Some(Rule { name, last_error }) = ours.iter().find(|rule| !rule.last_error.is_empty()) {
        bail!(
            "the rule {name} fails at {url} ({last_error}), so a sick proxy could look healthy; \
             see the server's Rules page"
        );
    }

    let evaluations = prometheus.query(&format!("max({EVALUATIONS})"), now)?;
    let is_listed = ours.iter().any(|rule| rule.name == EVALUATIONS);
    match evaluations.first() {
        Some(count) if count.value >= f64::from(SETTLED) => Ok(()),
        None if !is_listed => bail!(
            "xdscope's rules are not loaded at {url}, or are those of an older release; load what \
             `xdscope prometheus rules` prints, and check --tenant if the server has tenants"
        ),
        _ => bail!(
            "xdscope's rules at {url} have not run {SETTLED} times yet, so a sick proxy could \
             look healthy; try again in {SETTLED} evaluation intervals"
        ),
    }
}
