//! The committed outputs, and the limits on the rules. These need no tool; the
//! scenarios' `alerts` suite runs the rules. `UPDATE_GENERATED=1` rewrites the committed files.

use anyhow::Result;
use xdscope_console::yaml;
use xdscope_core::metrics::catalog;
use xdscope_monitor::operator::{self, ObjectArgs};
use xdscope_monitor::rules;
use xdscope_monitor::settings::{AlertSettings, TrafficSource};
use xdscope_monitor::{alertmanager, dashboard, labels};
use xdscope_test_support::assert_current;
use xdscope_test_support::command::repository;

const GOLDEN: &str = "companion/monitor/tests/golden";

#[test]
fn each_output_is_as_committed() -> Result<()> {
    let settings = AlertSettings::default();
    let proxy = settings.proxy();
    for (name, output) in [
        ("alertmanager", alertmanager::build(&proxy)),
        ("relabel", labels::relabel_rules(&proxy).into()),
        ("podmonitor", operator::pod_monitor(None, &proxy, &ObjectArgs::default())),
        ("dashboard", dashboard::build(&settings)),
    ] {
        assert_current(format!("{GOLDEN}/{name}.yaml"), &yaml::render(&output)?);
    }
    assert_current(format!("{GOLDEN}/rules.yaml"), &rules::text(&settings, None));
    Ok(())
}

#[test]
fn the_rules_stay_small_enough_to_review() -> Result<()> {
    for traffic_source in [TrafficSource::Xdscope, TrafficSource::Istio] {
        let settings = AlertSettings { traffic_source, ..AlertSettings::default() };
        let (file, mut alerts) = (rules::build(&settings, None)?, 0);
        for group in file["groups"].as_array().unwrap() {
            let rules = group["rules"].as_array().unwrap();
            // Mimir refuses a larger group unless it is configured otherwise.
            assert!(rules.len() <= 20, "{} has {} rules", group["name"], rules.len());
            for rule in rules {
                assert!(rule["expr"].as_str().unwrap().len() <= 600, "{rule}");
                alerts += usize::from(rule["alert"].is_string());
            }
        }
        assert!(alerts <= 25, "{alerts} alerts");
    }
    let bytes = rules::text(&AlertSettings::default(), None).len();
    assert!(bytes <= 60_000, "{bytes} bytes");
    Ok(())
}

#[test]
fn every_series_that_a_rule_or_the_runbook_reads_is_recorded() -> Result<()> {
    let text = rules::text(&AlertSettings::default(), None);
    let runbook = std::fs::read_to_string(repository().join("docs/runbook.md"))?;
    let is_apart = |c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c);
    for word in text.split(is_apart).chain(runbook.split(is_apart)) {
        let is_recorded = text.contains(&format!("record: {word}\n"));
        assert!(is_recorded || !word.starts_with("xdscope:") || word == "xdscope:", "{word}");
        let is_exported = catalog::ALL.iter().any(|metric| metric.name == word);
        assert!(is_exported || !word.starts_with("xdscope_") || word == "xdscope_", "{word}");
    }
    Ok(())
}
