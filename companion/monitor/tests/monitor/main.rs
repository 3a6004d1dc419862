//! The outputs and the docs that are generated from the declarations. These need no tool; the
//! scenarios' `alerts` suite runs the rules. `UPDATE_GENERATED=1` rewrites the committed files.

use anyhow::Result;
use xdscope_console::yaml;
use xdscope_core::metrics::catalog;
use xdscope_monitor::operator::{self, ObjectArgs};
use xdscope_monitor::rules::{self, Advice};
use xdscope_monitor::settings::AlertSettings;
use xdscope_monitor::{alertmanager, dashboard, docs, labels};
use xdscope_test_support::assert_current;

const GOLDEN: &str = "companion/monitor/tests/golden";

#[test]
fn each_output_is_as_committed() -> Result<()> {
    let settings = AlertSettings::default();
    let proxy = settings.proxy();
    for (name, output) in [
        ("rules", rules::build(&settings, None)),
        ("alertmanager", alertmanager::build(&proxy)),
        ("relabel", labels::relabel_rules().into()),
        ("podmonitor", operator::pod_monitor(None, &proxy, &ObjectArgs::default())),
        ("dashboard", dashboard::build(&settings)),
    ] {
        assert_current(format!("{GOLDEN}/{name}.yaml"), &yaml::render(&output)?);
    }
    Ok(())
}

#[test]
fn the_runbook_is_what_the_alerts_declare() -> Result<()> {
    assert_current("docs/runbook.md", &docs::runbook());
    Ok(())
}

#[test]
fn no_group_has_more_than_twenty_rules() {
    let file = rules::build(&AlertSettings::default(), None);
    for group in file["groups"].as_array().unwrap() {
        let size = group["rules"].as_array().unwrap().len();
        assert!((1..=20).contains(&size), "{} has {size} rules", group["name"]);
    }
}

/// `kubectl apply` keeps a copy of the object in an annotation, which has this limit.
#[test]
fn the_rules_are_small_enough_for_kubectl_apply() {
    assert!(rules::build(&AlertSettings::default(), None).to_string().len() < 262_144);
}

#[test]
fn every_series_that_a_rule_reads_or_the_runbook_names_is_recorded_once() {
    let file = rules::build(&AlertSettings::default(), None);
    let groups = file["groups"].as_array().unwrap();
    let all = groups.iter().flat_map(|group| group["rules"].as_array().unwrap());
    let recorded: Vec<&str> = all.filter_map(|rule| rule["record"].as_str()).collect();
    let text = file.to_string() + &docs::runbook();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c));
    for name in words.filter(|word| word.starts_with("xdscope:")) {
        assert_eq!(recorded.iter().filter(|record| **record == name).count(), 1, "{name}");
    }
}

#[test]
fn every_alert_has_advice_and_its_summary_names_only_labels_that_exist() {
    let mut known = catalog::labels();
    known.extend(["namespace", "pod", "service", "workload", "result"]);
    for entry in rules::entries() {
        for label in entry.summary.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
            assert!(known.contains(&label), "the summary of {} names {label}", entry.name);
        }
        let has_advice = match entry.advice {
            Advice::Section(runbook) => !runbook.commands.is_empty() && !runbook.fixes.is_empty(),
            Advice::Paragraph(text) => !text.is_empty(),
        };
        assert!(has_advice, "{} has no advice", entry.name);
    }
}
