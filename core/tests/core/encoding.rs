use proptest::prelude::*;
use xdscope_core::metrics::catalog::{
    CHANNEL_UP, CLUSTER_LOST_ENDPOINTS, LAST_POLL, WARMING_SECONDS,
};
use xdscope_core::metrics::encoding::{MAX_VALUE_BYTES, escape, unescape};
use xdscope_core::metrics::ledger::Ledger;

use crate::{check, for_all};

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = vec![".", ";", ",", "=", "%", "%2E", "\n", "cache", "rbac", "shadow_", "tag."];
    let piece = prop_oneof![
        prop::sample::select(pieces).prop_map(String::from),
        any::<char>().prop_map(String::from)
    ];
    prop::collection::vec(piece, 0..20).prop_map(|pieces| pieces.concat())
}

#[check]
fn any_value_comes_back_and_holds_nothing_that_an_extractor_matches() {
    for_all(awkward_text(), |value| {
        let escaped = escape(&value);
        assert_eq!(unescape(&escaped), value);
        let traps = [",", ";", "=", "\n", "cache.", "rbac.", ".shadow_"];
        assert!(
            !escaped.ends_with('.') && !traps.iter().any(|trap| escaped.contains(trap)),
            "{escaped:?}"
        );
    });
}

#[check]
fn ordinary_names_are_left_as_they_are() {
    let name = "outbound|80|v1|cart.shop.svc.cluster.local";
    assert_eq!(escape(name), name);
    assert_eq!(CHANNEL_UP.series(&["xds-grpc"]), "tag.channel=xds-grpc;.xdscope_channel_up");
    assert_eq!(LAST_POLL.series(&[]), "xdscope_last_poll_timestamp_seconds");
}

#[check]
fn long_values_are_cut_but_stay_distinct() {
    let [a, b] = ["a", "b"].map(|end| escape(&("é".repeat(5_000) + end)));
    assert!(a != b && a.len() < MAX_VALUE_BYTES + 32);
}

fn values(ledger: &mut Ledger) -> Vec<u64> {
    ledger.take_writes().0.iter().map(|write| write.value).collect()
}

#[check]
fn a_family_that_saw_only_a_part_zeroes_what_is_gone_from_that_part() {
    let mut ledger = Ledger::default();
    let mut family = ledger.family(&WARMING_SECONDS, 10);
    family.add(&["cluster", "a"], 7);
    family.add(&["secret", "a"], 7);
    family.finish();
    assert_eq!(values(&mut ledger), [7, 7]);
    let mut family = ledger.family(&WARMING_SECONDS, 10);
    family.keep_outside(&["cluster"]);
    family.finish();
    let (writes, _) = ledger.take_writes();
    assert_eq!(
        writes.iter().map(|w| (&*w.series, w.value)).collect::<Vec<_>>(),
        [(&*WARMING_SECONDS.series(&["cluster", "a"]), 0)]
    );
}

#[check]
fn a_new_fault_still_shows_when_old_ones_have_used_up_the_cap() {
    let mut ledger = Ledger::default();
    for name in ["a", "b", "c", "d"] {
        let mut family = ledger.family(&CLUSTER_LOST_ENDPOINTS, 2);
        family.add(&[name], 1);
        family.finish();
    }
    let (writes, dropped) = ledger.take_writes();
    let shown = writes.iter().rfind(|write| write.value == 1).unwrap();
    assert_eq!((&*shown.series, dropped), (&*CLUSTER_LOST_ENDPOINTS.series(&["__overflow__"]), 2));
}
