//! Every exchange reaches the watcher once, and nothing grows while there is none.

use std::cell::{Cell, RefCell};

use proptest::prelude::*;
use xdscope_core::traffic::tally::Exchange;
use xdscope_recorder::{Field, Row};

use crate::envoy::{Store, http, routed, tcp};
use crate::{check, for_all};

fn total(exchanges: &[Exchange]) -> u64 {
    exchanges.iter().map(|exchange| exchange.count).sum()
}

#[check]
fn a_frequent_success_reads_only_its_names_and_in_failures_mode_less() {
    let direct = http(200, "", "direct_response");
    for (logged, failures_only, reads) in [
        (routed(), false, 5),
        (routed(), true, 1),
        (direct, false, 5),
        (tcp("").number(Field::SentBytes, 1), false, 5),
        (tcp(""), true, 3),
    ] {
        let store = Store::default();
        let mut recorder = store.recorder(failures_only);
        (0..16).for_each(|_| _ = logged.record(&mut recorder, &store));
        assert_eq!(logged.record(&mut recorder, &store), reads, "{logged:?}");
    }
}

#[check]
fn each_request_is_collected_once_however_writes_race() {
    for_all(prop::collection::vec((0..3_usize, 0..3_usize), 0..30), |turns| {
        let store = Store::default();
        let recorders = [(); 2].map(|()| RefCell::new(store.recorder(false)));
        let (sent, collected) = (Cell::new(0), Cell::new(0));
        // The first two actors are workers, and the third is a watcher.
        let act = |actor: usize, mut vm: crate::envoy::Vm<'_>| match recorders.get(actor) {
            None => {
                let taken = total(&vm.collect());
                collected.set(collected.get() + taken);
            }
            Some(recorder) => {
                let Ok(mut recorder) = recorder.try_borrow_mut() else { return };
                sent.set(sent.get() + 1);
                routed().record(&mut recorder, &store);
                recorder.hand_over(&mut vm);
            }
        };
        for (actor, rival) in turns {
            let (mut vm, act, store) = (store.vm(), &act, &store);
            vm.rival = Some(Box::new(move || act(rival, store.vm())));
            act(actor, vm);
        }
        assert_eq!(collected.get() + total(&store.collect()), sent.get());
    });
}

#[check]
fn with_no_watcher_nothing_grows_and_one_that_comes_late_gets_every_count() {
    for watcher_had_run in [false, true] {
        let store = Store::default();
        let mut recorder = store.recorder(false);
        if watcher_had_run {
            store.collect();
        }
        let mut sizes = Vec::new();
        for _ in 0..1_000 {
            routed().record(&mut recorder, &store);
            recorder.tick(&mut store.vm());
            sizes.push(store.bytes());
        }
        assert_eq!(sizes.first(), sizes.last());
        let early = total(&store.collect());
        recorder.tick(&mut store.vm());
        assert_eq!(early + total(&store.collect()), 1_000);
    }
}

#[check]
fn a_flood_that_fills_the_mailbox_costs_names_but_no_count() {
    let store = Store::default();
    let mut recorder = store.recorder(false);
    let failed = http(503, "UF", "upstream_reset");
    failed.record(&mut recorder, &store);
    for number in 0..8_000 {
        routed().with(Field::Route, format!("{number:900}")).record(&mut recorder, &store);
    }
    failed.record(&mut recorder, &store);
    assert!(store.bytes() < 5 << 20, "{} bytes", store.bytes());

    let mut exchanges = store.collect();
    recorder.tick(&mut store.vm());
    exchanges.extend(store.collect());
    assert_eq!(total(&exchanges), 8_002);
    assert!(exchanges.len() < 5_000, "the mailbox did not fill");
    exchanges.retain(|exchange| exchange.reason.is_some());
    assert_eq!(total(&exchanges), 2);
}

#[check]
fn long_values_stay_apart_and_do_not_hide_the_reason() {
    let store = Store::default();
    let mut recorder = store.recorder(false);
    let long = "é".repeat(20_000);
    for ending in ["a", "b", "a"] {
        let mut logged = http(403, "", &format!("rbac_access_denied_matched_policy[{long}]"));
        for field in [
            Field::Route,
            Field::RouteConfig,
            Field::Cluster,
            Field::ClusterConfig,
            Field::Destination,
            Field::Host,
            Field::Method,
            Field::Path,
            Field::Peer,
        ] {
            logged = logged.with(field, format!("{long}{ending}"));
        }
        logged.record(&mut recorder, &store);
    }
    recorder.hand_over(&mut store.vm());
    let exchanges = store.collect();
    let mut seen: Vec<_> =
        exchanges.iter().map(|it| (it.count, it.reason.unwrap().name())).collect();
    seen.sort_unstable();
    assert_eq!(seen, [(1, "denied_rbac"), (2, "denied_rbac")]);
    assert!(exchanges[0].labels().1 != exchanges[1].labels().1);
}

/// A recorder may outlive its release by as long as a connection stays open.
#[check]
fn a_row_keeps_its_format_and_a_field_from_a_later_release_is_passed_over() {
    let batch = b"\x07\0\0\0\0\0\0\0\x0b\0\x12\0\xf0\x01\0?\x04\x04\0cart\x0f\x04\0POST";
    let rows: Vec<Row<'_>> = Row::all_in(batch).collect();
    let [row]: [Row<'_>; 1] = rows.try_into().unwrap();
    assert_eq!((row.count, row.key.len()), (7, 11));
    assert_eq!([Field::Cluster, Field::Method].map(|field| row.bytes(field)), [b"cart", b"POST"]);
}
