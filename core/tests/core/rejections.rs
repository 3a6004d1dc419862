//! What is known of rejections when several subscriptions share the blame, or counters are reset.

use xdscope_core::stats::Subscription;
use xdscope_core::watch::tracking::rejections::Rejections;

use crate::check;

/// Takes each subscription's count of rejections and time of last acceptance, a look at a time.
#[derive(Default)]
struct Looks(Rejections, u64);

impl Looks {
    fn then(&mut self, counters: &[(&'static str, u64, u64)]) -> Option<bool> {
        let subscriptions = counters.iter().map(|&(scope, rejected, accepted_at)| {
            (scope, Subscription { rejected, accepted_at, ..Subscription::default() })
        });
        self.1 += 10;
        self.0.observe(&subscriptions.collect(), self.1);
        self.0.is_rejected()
    }
}

#[check]
fn an_update_to_one_suspect_leaves_a_rejection_unknown_until_all_have_had_one() {
    for [a, b] in [["http_rds_80", "http_rds_443"], ["sds_kubernetes_a", "sds_kubernetes_b"]] {
        let mut looks = Looks::default();
        assert_eq!(looks.then(&[(a, 0, 1), (b, 0, 1)]), Some(false));
        assert_eq!(looks.then(&[(a, 1, 1), (b, 1, 1)]), Some(true));
        assert_eq!(looks.then(&[(a, 1, 1), (b, 1, 25)]), None);
        assert_eq!(looks.then(&[(a, 1, 1), (b, 1, 35)]), None);
        assert_eq!(looks.then(&[(a, 1, 45), (b, 1, 35)]), Some(false));
    }
}

#[check]
fn an_update_to_a_subscription_that_was_never_suspected_changes_nothing() {
    let mut looks = Looks::default();
    looks.then(&[("http_rds_80", 0, 1)]);
    assert_eq!(looks.then(&[("http_rds_80", 1, 1)]), Some(true));
    assert_eq!(looks.then(&[("http_rds_80", 1, 1), ("http_rds_new", 0, 25)]), Some(true));
}

#[check]
fn a_rejection_ends_with_its_only_subscription_and_is_unknown_when_one_of_two_goes() {
    let mut looks = Looks::default();
    looks.then(&[("http_rds_80", 0, 1), ("http_rds_443", 0, 1)]);
    assert_eq!(looks.then(&[("http_rds_80", 1, 1), ("http_rds_443", 1, 1)]), Some(true));
    assert_eq!(looks.then(&[("http_rds_80", 1, 1)]), None);
    assert_eq!(looks.then(&[]), Some(false));
}

#[check]
fn a_reset_of_the_counters_neither_ends_a_rejection_nor_makes_one() {
    const CDS: &str = "cluster_manager_cds";
    let mut looks = Looks::default();
    looks.then(&[(CDS, 0, 1)]);
    assert_eq!(looks.then(&[(CDS, 3, 1)]), Some(true));
    assert_eq!(looks.then(&[(CDS, 0, 1)]), Some(true));
    assert_eq!(looks.then(&[(CDS, 0, 1)]), Some(true));
    assert_eq!(looks.then(&[(CDS, 0, 45)]), Some(false));
    assert_eq!(looks.then(&[(CDS, 2, 45)]), Some(true));
    assert_eq!(looks.then(&[(CDS, 2, 65)]), Some(false));
    assert_eq!(looks.then(&[(CDS, 0, 65)]), Some(false));
    assert_eq!(looks.0.total, 5);
}

#[check]
fn counters_that_were_reset_before_the_first_look_are_unknown_until_an_update() {
    let mut looks = Looks::default();
    looks.0.note_reset("cds", Subscription { accepted_at: 1, ..Subscription::default() });
    assert_eq!(looks.then(&[("cds", 0, 1)]), None);
    assert_eq!(looks.then(&[("cds", 0, 15)]), Some(false));
}
