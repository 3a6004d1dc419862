use proptest::prelude::*;
use xdscope_core::snapshot::Direction;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::tally::Tally;
use xdscope_recorder::{Field, Mailbox};

use crate::envoy::{Store, routed};
use crate::{at, check, for_all};

fn table() -> ListenerTable {
    let listeners = [
        ("virtualOutbound", "0.0.0.0:15001"),
        ("virtualInbound", "0.0.0.0:15006"),
        ("any_80", "0.0.0.0:80"),
        ("exact", "10.0.0.1:80"),
        ("any6_80", "[::]:80"),
    ];
    ListenerTable::new(
        &listeners.map(|(name, address)| (name.to_owned(), address.to_owned())),
        [].iter(),
    )
}

fn record(tally: &mut Tally, destination: &str) {
    let store = Store::default();
    let mut recorder = store.recorder(false);
    routed().with(Field::Destination, destination).record(&mut recorder, &store);
    recorder.hand_over(&mut store.vm());
    Mailbox::of(b"shop")
        .empty(&mut store.vm(), |batch: Vec<u8>| tally.add(&batch, &Default::default()));
}

#[check]
fn a_listener_is_the_exact_address_else_the_wildcard_port_else_the_virtual_one() {
    for (destination, direction, listener) in [
        ("10.0.0.1:80", Direction::Outbound, "exact"),
        ("10.0.0.2:80", Direction::Outbound, "any_80"),
        ("[fd00::2]:80", Direction::Outbound, "any6_80"),
        ("10.0.0.2:81", Direction::Outbound, "virtualOutbound"),
        ("10.0.0.2:80", Direction::Inbound, "virtualInbound"),
    ] {
        assert_eq!(table().resolve(destination, direction).1, listener);
    }
}

#[check]
fn every_request_is_flushed_once_however_flushes_fall() {
    for_all(prop::collection::vec((0..4_u8, any::<bool>(), 0..9_u64), 0..60), |events| {
        let (mut tally, mut flushed) = (Tally::default(), 0);
        for (second, (host, flush, table_age)) in (10..).zip(&events) {
            record(&mut tally, &format!("10.0.0.{host}:80"));
            if *flush {
                flushed += tally
                    .flush(&table(), at(second - table_age).steady, 5_000, at(second))
                    .iter()
                    .map(|e| e.count)
                    .sum::<u64>();
            }
        }
        flushed += tally.flush(&table(), 0, 0, at(99)).iter().map(|e| e.count).sum::<u64>();
        assert!(tally.is_empty() && flushed == events.len() as u64);
    });
}
