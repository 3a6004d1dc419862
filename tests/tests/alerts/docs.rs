//! The pages that must keep up with the rules.

use std::collections::BTreeSet;

use anyhow::Result;
use xdscope_monitor::settings::KEYS;
use xdscope_scenarios::command::repository;

use crate::promtool::alerts;

fn page(name: &str) -> Result<String> {
    Ok(std::fs::read_to_string(repository().join("docs").join(name))?)
}

#[test]
fn every_alert_links_to_a_runbook_section_and_every_section_has_an_alert() -> Result<()> {
    let runbook = page("runbook.md")?;
    let headings = runbook.lines().filter_map(|line| line.strip_prefix("##"));
    let headings = headings.map(|heading| heading.trim_start_matches(['#', ' ']));
    let sections = headings.filter(|heading| heading.starts_with("Xdscope"));
    let anchors: BTreeSet<_> =
        sections.map(|name| format!("docs/runbook.md#{}", name.to_lowercase())).collect();
    let link = |alert: &serde_json::Value| {
        alert["annotations"]["runbook_url"].as_str().unwrap().to_owned()
    };
    assert_eq!(alerts()?.iter().map(link).collect::<BTreeSet<_>>(), anchors);
    for section in runbook.split("\n## Xdscope").skip(1) {
        assert!(section.contains("```sh") && section.contains("\nFix"), "Xdscope{section}");
    }
    Ok(())
}

#[test]
fn every_setting_is_documented_with_its_default() -> Result<()> {
    let page = page("prometheus.md")?;
    for key in KEYS.iter() {
        let row = format!("| `{}` | `{}` |", key.name, key.default);
        assert!(page.contains(&row), "docs/prometheus.md lacks {row}");
    }
    Ok(())
}
