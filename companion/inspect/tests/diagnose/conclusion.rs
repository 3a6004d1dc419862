//! The short report, and the line for each of several proxies.

use xdscope_inspect::diagnose::text;
use xdscope_inspect::wording::style::Style;

use crate::outcome::report;
use crate::proxy::Saved;

#[test]
fn no_problem_is_claimed_only_when_every_check_saw_and_passed() {
    let healthy = Saved::sidecar();
    assert!(healthy.diagnose().conclusion().ends_with("application-config problem found."));

    let warned = Saved::named("panic-mode").diagnose();
    assert!(warned.conclusion().contains("warnings stand (cluster_panic)"), "{}", warned.text);
    let partial = Saved { stats: String::new(), ..healthy }.diagnose();
    assert!(partial.conclusion().contains("some checks could not see"), "{}", partial.text);
    for report in [warned, partial] {
        report.never_says(&["problem found"]);
    }
}

#[test]
fn the_line_for_one_of_several_proxies_names_the_subjects_of_its_warnings() {
    let mut proxies = ["sidecar", "panic-mode"].map(|name| Saved::named(name).evidence());
    let text = text::render(&proxies.each_mut().map(report), Style::default());
    assert!(text.contains("warn: cluster_panic (inventory)"), "{text}");
}

fn short(saved: &Saved) -> String {
    text::render(&[report(&mut saved.evidence())], Style::default())
}

#[test]
fn a_healthy_proxy_takes_three_lines_and_each_missing_document_one_more() {
    let healthy = Saved::sidecar();
    assert_eq!(short(&healthy).lines().count(), 3, "{}", short(&healthy));
    let text = short(&Saved { stats: String::new(), clusters: String::new(), ..healthy });
    let unknowns: Vec<_> = text.lines().skip(1).filter(|line| line.starts_with('?')).collect();
    assert_eq!(unknowns.len(), 3, "{text}");
    for page in ["clusters", "stats", "server_info"] {
        assert!(unknowns.iter().any(|line| line.ends_with(page)), "{text}");
    }
}

#[test]
fn of_many_proxies_the_sick_come_first_and_most_healthy_ones_are_only_counted() {
    let names = ["sidecar"; 12].into_iter().chain(["refused-key"]);
    let mut proxies: Vec<_> = names.map(|name| Saved::named(name).evidence()).collect();
    let text = text::render(&proxies.iter_mut().map(report).collect::<Vec<_>>(), Style::default());
    assert!(text.starts_with("× istio-system/") && text.contains("√ and 2 more"), "{text}");
}
