//! Files that must follow the code. `UPDATE_GENERATED=1` rewrites them.

use std::collections::HashSet;

use xdscope_inspect::diagnose::checks::{self, Manual};
use xdscope_inspect::diagnose::{json, text};
use xdscope_inspect::wording::style::Style;
use xdscope_test_support::assert_current;

use crate::outcome::report;
use crate::proxy::{Saved, folder};

/// A healthy sidecar, a sick gateway, another control plane's proxy, and a log alone.
const GOLDEN: [&str; 4] = ["sidecar", "refused-key", "xds-tls", "first-listeners-rejected"];

#[test]
fn the_text_report_on_each_saved_proxy_is_the_golden_one() {
    for name in GOLDEN {
        let text = text::render(&[report(&mut Saved::named(name).evidence())], Style::default());
        assert_current(folder("golden").join(format!("diagnose-{name}.txt")), &text);
    }
    let verbose = Style { verbose: true, colour: false };
    let text = text::render(&[report(&mut Saved::named("refused-key").evidence())], verbose);
    assert_current(folder("golden").join("diagnose-verbose.txt"), &text);
}

#[test]
fn the_reports_on_several_proxies_are_the_golden_ones() {
    let mut proxies = GOLDEN.map(|name| Saved::named(name).evidence());
    let reports = proxies.each_mut().map(report);
    let text = text::render(&reports, Style::default());
    assert_current(folder("golden").join("diagnose-several.txt"), &text);
    let json = json::render(&reports[..2], &[anyhow::anyhow!("cannot read web.json")]);
    assert_current(folder("golden").join("diagnose-several.json"), &json);
}

#[test]
fn the_manual_has_a_row_for_each_check() {
    let mut table = "| Id | Fails when | Warns when | Subjects |\n|---|---|---|---|\n".to_owned();
    for check in checks::ALL {
        let Manual { fails_when, warns_when, subjects } = check.manual;
        table += &format!("| `{}` | {fails_when} | {warns_when} | {subjects} |\n", check.id());
    }
    let file = folder("../../../docs/diagnose.md");
    let manual = std::fs::read_to_string(&file).unwrap();
    let (above, rest) = manual.split_at(manual.find("| Id | Fails when").unwrap());
    let (_, below) = rest.split_once("\n\n").unwrap();
    assert_current(&file, &format!("{above}{table}\n{below}"));
}

#[test]
fn each_check_has_its_own_id_and_each_heading_comes_once() {
    let ids: HashSet<_> = checks::ALL.iter().map(|check| check.id()).collect();
    assert_eq!(ids.len(), checks::ALL.len());
    let mut headings: Vec<_> = checks::ALL.iter().map(|check| check.heading.name()).collect();
    headings.dedup();
    assert_eq!(headings.iter().collect::<HashSet<_>>().len(), headings.len(), "{headings:?}");
}
