//! The last line, and the line for each of several proxies.

use xdscope_inspect::diagnose::text;
use xdscope_inspect::wording::style::Style;

use crate::outcome::report;
use crate::proxy::Saved;

#[test]
fn no_problem_is_claimed_only_when_every_check_saw_and_passed() {
    let healthy = Saved::sidecar();
    assert!(healthy.diagnose().last_line().ends_with("application-config problem found."));

    let warned = Saved::saved("panic-mode").diagnose();
    assert!(warned.last_line().contains("warnings stand (cluster_panic)"), "{}", warned.text);
    let partial = Saved { stats: String::new(), ..healthy }.diagnose();
    assert!(
        partial.last_line().contains("Not judged: server_live, config_rejected"),
        "{}",
        partial.text
    );
    for report in [warned, partial] {
        report.never_says(&["problem found"]);
    }
}

#[test]
fn the_line_for_one_of_several_proxies_names_the_subjects_of_its_warnings() {
    let mut proxies = ["sidecar", "panic-mode"].map(|name| Saved::saved(name).evidence());
    let text = text::render(&proxies.each_mut().map(report), Style::default());
    assert!(text.contains("warn: cluster_panic (inventory)"), "{text}");
}
