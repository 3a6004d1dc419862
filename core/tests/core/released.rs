//! The shared-data values of release 0.1.0. Two releases share these during an upgrade, so each
//! must read the other's bytes. The files in `released/` are what that release wrote under each
//! key, and are never regenerated: a new format needs a new key.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xdscope_core::claims::{Claim, Claims};
use xdscope_core::hash;
use xdscope_core::lease::{Candidate, Lease};
use xdscope_core::metrics::catalog::{CLUSTER_LOST_ENDPOINTS, WARMING_SECONDS};
use xdscope_core::plugin::RootId;
use xdscope_core::snapshot::Direction;
use xdscope_core::time::Millis;
use xdscope_core::traffic::cap::Admitted;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::watch::tracking::memory::{History, Memory};
use xdscope_core::watch::tracking::xds::XdsSample;

use crate::{at, check};

/// The released bytes under a key, which must still have its released name.
macro_rules! released {
    ($key:ident, $name:literal) => {{
        assert_eq!(xdscope_core::shared_keys::$key, $name);
        include_bytes!(concat!("released/", $name))
    }};
}

/// Reads a value, and requires it to be written back as the same bytes.
fn read<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> T {
    let value = postcard::from_bytes(bytes).unwrap();
    assert_eq!(postcard::to_allocvec(&value).unwrap(), bytes);
    value
}

#[check]
fn the_admitted_series_keep_their_bytes() {
    let mut admitted = Admitted::default();
    assert!(admitted.admit("one", 9) && admitted.admit("two", 9));
    assert_eq!(admitted.encode(), released!(ADMITTED, "xdscope.admitted"));
}

#[check]
fn the_claims_keep_their_bytes() {
    let mut claims = Claims::default();
    claims.renew(&Claim::new(&RootId::parse("watcher:1:shop"), 77, false, at(0)), at(1));
    claims.renew(&Claim::new(&RootId::parse("http:3:mesh.wide"), 78, true, at(1)), at(2));
    let released = released!(CLAIMS, "xdscope.claims");
    assert_eq!(postcard::to_allocvec(&claims).unwrap(), released);
    read::<Claims>(released);
}

#[check]
fn the_lease_keeps_its_bytes() {
    let mut lease = Lease::default();
    lease.contend(Candidate { vm: 3, is_worker: false }, at(0));
    assert_eq!(read::<Lease>(released!(LEASE, "xdscope.lease")), lease);
}

#[check]
fn the_listener_table_keeps_its_bytes() {
    let table: ListenerTable = read(released!(LISTENERS, "xdscope.listeners"));
    assert_eq!(table.resolve("10.0.0.1:5432", Direction::Outbound).1, "db");
    assert_eq!(table.resolve("10.0.0.2:1", Direction::Outbound).1, "virtualOutbound");
    assert_eq!(table.resolve("10.0.0.2:1", Direction::Inbound).1, "virtualInbound");
    assert_eq!(table.tcp_virtual_service("db", "c"), "db.shop");
}

#[check]
fn the_plain_numbers_keep_their_bytes() {
    let verified: (Millis, Option<u32>) =
        read(released!(LISTENERS_VERIFIED, "xdscope.listeners_verified"));
    assert_eq!(verified, (at(5).steady, Some(7)));
    assert_eq!(
        read::<u64>(released!(SETTINGS_LOGGED, "xdscope.settings_logged")),
        0x1234_5678_9abc_def0
    );
    assert_eq!(read::<u64>(released!(VM_COUNT, "xdscope.vm_count")), 300);
}

#[check]
fn the_memory_keeps_its_bytes_with_a_standing_rejection_and_outage() {
    let mut memory: Memory = read(released!(MEMORY, "xdscope.memory"));
    let cds = memory.rejections.get("cds").unwrap();
    assert_eq!(
        (cds.is_rejected(), cds.total, cds.last_rejected),
        (Some(true), 1, 1_800_000_010_579)
    );
    assert_eq!(memory.warming_since.get(&hash::of_parts(&["secret", "tls"])), Some(&at(0).steady));
    assert!(memory.logged.contains(&hash::of_parts(&["bad", "duplicate listener"])));

    let sample = XdsSample { subscriptions: None, streams: Some(Default::default()) };
    let health = memory.xds.get_mut("xds").unwrap().observe(sample, at(45));
    assert_eq!((health.up, health.down_for), (Some(false), 45_000 - 10_579));
}

#[check]
fn the_history_keeps_its_bytes_so_that_the_next_release_can_zero_old_series() {
    let mut history: History = read(released!(HISTORY, "xdscope.history"));
    assert!(history.had_endpoints.contains(&hash::stable(b"cart")));
    history.ledger.family(&CLUSTER_LOST_ENDPOINTS, 9).finish();
    history.ledger.family(&WARMING_SECONDS, 9).finish();
    let zeroed: Vec<_> = history.ledger.take_writes().0.into_iter().map(|w| w.series).collect();
    let expected =
        [CLUSTER_LOST_ENDPOINTS.series(&["cart"]), WARMING_SECONDS.series(&["secret", "tls"])];
    assert_eq!(zeroed, expected);
}
