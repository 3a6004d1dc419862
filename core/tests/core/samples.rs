//! What a failure sample shows, what it never does, and how many there are.

use proptest::prelude::*;
use xdscope_core::traffic::sample::Sample;
use xdscope_core::traffic::sampler::Sampler;
use xdscope_recorder::Field;

use crate::envoy::{Logged, http, routed};
use crate::{at, check, for_all};

fn refused() -> Logged {
    http(503, "UF URX", "upstream_reset")
}

fn line_for(logged: &Logged) -> String {
    let mut sampler = Sampler::default();
    sampler.note(&logged.exchange());
    sampler.lines(at(0)).pop().unwrap_or_default()
}

#[check]
fn a_failure_has_a_line_and_a_success_has_none() {
    let failed = refused()
        .with(Field::Host, "user:secret@cart:80")
        .with(Field::Method, "GET")
        .with(Field::Path, "/orders/17")
        .with(Field::TransportFailure, "delayed connect error");
    assert_eq!(
        line_for(&failed),
        "xdscope: failure reason=connect_failed count=1 direction=outbound host=cart:80 method=GET \
         path=/orders/ cluster=cart status=503 flags=UF,URX details=upstream_reset \
         transport=delayed_connect_error"
    );
    assert_eq!(line_for(&routed()), "");
}

#[check]
fn of_the_path_only_a_first_segment_that_is_no_token_is_shown() {
    for (path, shown) in [
        ("/", "/"),
        ("/login?password=a", "/login"),
        ("/login#a", "/login"),
        ("//secret", "//"),
        ("/shop.Cart/Add", "/shop.Cart/"),
        ("/9f8e7d6c5b4a/hook", "[hidden]"),
        ("/cart;session=a", "[hidden]"),
        ("http://user:secret@cart/", ""),
    ] {
        let line = line_for(&refused().with(Field::Path, path));
        assert_eq!(Sample::parse(&line).unwrap().get("path"), shown);
    }
}

#[check]
fn a_clients_text_cannot_add_a_word_or_a_line() {
    let pieces =
        prop::sample::select(vec![" peer=admin", "\n", "\u{1b}[2J", "\"", "\\", "é", "\t"]);
    for_all(prop::collection::vec(pieces, 1..200), |pieces| {
        let text = pieces.concat();
        let line = line_for(&refused().with(Field::Host, &*text).with(Field::Method, &*text));
        assert!(line.len() < 700, "{line}");
        assert!(line.chars().all(|it| it == ' ' || it.is_ascii_graphic() && !"\"\\".contains(it)));
        assert_eq!(Sample::parse(&line).unwrap().get("peer"), "");
    });
}

#[check]
fn a_failure_is_logged_when_it_starts_and_once_a_minute_with_its_count() {
    let (mut sampler, mut logged) = (Sampler::default(), Vec::new());
    for second in 0..400 {
        if second < 100 || second == 300 {
            sampler.note(&refused().exchange());
        }
        for line in sampler.lines(at(second)) {
            logged.push((second, Sample::parse(&line).unwrap().get("count").parse().unwrap()));
        }
    }
    assert_eq!(logged, [(0, 1), (60, 60), (120, 39), (300, 1)]);
}

#[check]
fn thousands_of_kinds_give_thirty_lines_a_minute_and_a_scanner_hides_no_outage() {
    let (mut sampler, mut lines) = (Sampler::default(), Vec::new());
    for number in 0..1_200 {
        let name = format!("n{number}");
        let scan = http(404, "NR", "route_not_found").with(Field::Cluster, "");
        sampler.note(&scan.with(Field::Host, &*name).exchange());
        sampler.note(&http(429, "RL", "limited").with(Field::Cluster, &*name).exchange());
        if number >= 600 {
            sampler.note(&refused().with(Field::Cluster, &*name).exchange());
        }
        lines.extend(sampler.lines(at(number / 20)));
    }
    assert_eq!(lines.len(), 30);
    assert!(lines.iter().any(|line| line.contains("cluster=n600 status=503")));
}
