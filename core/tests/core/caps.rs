//! Which findings get a series of their own, given that Envoy never frees one.

use xdscope_core::metrics::catalog::{CLUSTER_LOST_ENDPOINTS, SECRET_EXPIRY};
use xdscope_core::metrics::ledger::{Ledger, Priority};
use xdscope_core::metrics::{Metric, OVERFLOW};

use crate::check;

/// Offers one finding as the metric's only one, and returns the name under which it is shown.
fn shown_as(
    ledger: &mut Ledger,
    (metric, cap): (&'static Metric, usize),
    name: &str,
    priority: Priority,
    polls: u64,
) -> Option<String> {
    ledger.family(metric, cap).finish();
    let mut family = ledger.family(metric, cap);
    family.offer(&[name], 1, priority, polls);
    family.finish();
    let written = ledger.take_writes().0.into_iter().find(|write| write.value == 1)?;
    Some(written.series.split(['=', ';']).nth(1)?.to_owned())
}

static LOST: (&Metric, usize) = (&CLUSTER_LOST_ENDPOINTS, 100);

/// How many of this many services, each lost for `polls`, get a series of their own.
fn churn(ledger: &mut Ledger, prefix: &str, services: usize, polls: u64) -> usize {
    let names = (0..services).map(|number| format!("{prefix}{number}"));
    let named = names.filter(|name| {
        shown_as(ledger, LOST, name, Priority::Ordinary, polls).as_ref() == Some(name)
    });
    named.count()
}

#[check]
fn passing_findings_take_few_places_and_none_of_the_overflow_series() {
    let mut ledger = Ledger::default();
    assert_eq!(churn(&mut ledger, "blip", 1_000, 0), 0);
    assert_eq!(churn(&mut ledger, "short", 1_000, 3), 26);
    assert_eq!(shown_as(&mut ledger, LOST, "next", Priority::Ordinary, 3), None);
    assert_eq!(shown_as(&mut ledger, LOST, "real", Priority::Ordinary, 12).unwrap(), "real");
}

#[check]
fn a_fault_that_fails_traffic_is_named_at_once_after_idle_ones_have_taken_all_they_may() {
    let mut ledger = Ledger::default();
    assert_eq!(churn(&mut ledger, "idle", 200, 100), 75);
    assert_eq!(shown_as(&mut ledger, LOST, "idle", Priority::Ordinary, 100).unwrap(), OVERFLOW);
    assert_eq!(shown_as(&mut ledger, LOST, "cart", Priority::FailsTraffic, 0).unwrap(), "cart");
    assert_eq!(shown_as(&mut ledger, LOST, "cart", Priority::Ordinary, 0).unwrap(), "cart");
}

#[check]
fn the_workloads_certificate_has_a_place_past_a_full_cap() {
    let (mut ledger, tiny) = (Ledger::default(), (&SECRET_EXPIRY, 1));
    assert_eq!(shown_as(&mut ledger, tiny, "a", Priority::Ordinary, 0).unwrap(), "a");
    assert_eq!(shown_as(&mut ledger, tiny, "b", Priority::Ordinary, 0).unwrap(), OVERFLOW);
    assert_eq!(
        shown_as(&mut ledger, tiny, "default", Priority::OwnIdentity, 0).unwrap(),
        "default"
    );
}

#[check]
fn names_that_contain_the_overflow_marker_count_against_the_cap() {
    assert_eq!(churn(&mut Ledger::default(), "a__overflow__", 200, 100), 75);
}
