//! The caps on traffic series.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use xdscope_core::metrics::catalog::FAILURES;
use xdscope_core::settings::Settings;
use xdscope_core::traffic::cap::Change;
use xdscope_core::traffic::counters::Counters;
use xdscope_recorder::Field;

use crate::envoy::{Logged, http};
use crate::{at, check, for_all};

/// Two VMs that share caps of 8.
#[derive(Default)]
struct Proxy {
    vms: [Counters; 2],
    shared: RefCell<BTreeMap<String, Vec<u8>>>,
    counters: BTreeMap<String, u64>,
}

impl Proxy {
    fn fail(&mut self, vm: usize, second: u64, cluster: &str, flags: &str) {
        self.count(vm, second, http(503, flags, "").with(Field::Cluster, cluster));
    }

    fn count(&mut self, vm: usize, second: u64, logged: Logged) {
        let update = |key: &str, change: Change<'_>| {
            let mut shared = self.shared.borrow_mut();
            let value = shared.entry(key.to_owned()).or_default();
            change(value).into_iter().for_each(|changed| *value = changed);
            true
        };
        let settings = Settings { max_series: 8, ..Settings::default() };
        for (series, amount) in
            self.vms[vm].count(&[logged.exchange()], &settings, at(second), &update)
        {
            if series.ends_with(FAILURES.name) {
                *self.counters.entry(series).or_default() += amount;
            }
        }
    }

    fn named(&self, cluster: &str, reason: &str) -> Option<u64> {
        self.counters.get(&FAILURES.own_series(&["outbound", cluster, reason])).copied()
    }

    fn overflow(&self, reason: &str) -> Option<u64> {
        let labels = format!("direction=outbound,cluster_name=__overflow__,reason={reason}");
        self.counters.get(&format!("tag.{labels};.xdscope_failures_total")).copied()
    }
}

#[check]
fn denials_leave_room_for_an_outage_however_long_they_last() {
    let mut proxy = Proxy::default();
    for second in 0..100 {
        proxy.fail(0, second, &format!("service-{}", second % 20), "RL");
    }
    proxy.fail(1, 100, "cart", "UH");
    assert_eq!(proxy.overflow("rate_limited"), Some(80));
    assert_eq!(proxy.named("cart", "no_healthy_upstream"), Some(1));
}

#[check]
fn an_outage_that_lasts_gets_its_name_after_thousands_of_brief_ones() {
    let mut proxy = Proxy::default();
    for service in 0..5_000 {
        proxy.fail(0, service / 5, &format!("service-{service}"), "UH");
        proxy.fail(0, service / 5 + 1, &format!("service-{service}"), "UH");
    }
    for second in 1_001..1_021 {
        proxy.fail(0, second, "cart", "UF");
    }
    assert_eq!(proxy.overflow("connect_failed"), Some(15));
    assert_eq!(proxy.named("cart", "connect_failed"), Some(5));
}

#[check]
fn whatever_the_names_the_cap_holds_and_no_failure_is_lost() {
    let flags = prop::sample::select(vec!["UH", "UF", "RL"]);
    let failures = prop::collection::vec((0..2_usize, 0..12_u8, flags), 0..80);
    for_all(failures, |failures| {
        let mut proxy = Proxy::default();
        for (second, (worker, service, flags)) in (0..).zip(&failures) {
            proxy.fail(*worker, second, &format!("__overflow__{service}"), flags);
        }
        let reasons = ["no_healthy_upstream", "connect_failed", "rate_limited"];
        let overflow_series = reasons.iter().filter_map(|reason| proxy.overflow(reason)).count();
        assert!(proxy.counters.len() - overflow_series <= 8);
        assert_eq!(proxy.counters.values().sum::<u64>(), failures.len() as u64);
    });
}

#[check]
fn a_cluster_named_like_the_overflow_series_does_not_pass_for_it() {
    let mut proxy = Proxy::default();
    proxy.fail(0, 0, "__overflow__", "UH");
    assert_eq!(proxy.named("__overflow__", "no_healthy_upstream"), Some(1));
    assert_eq!(proxy.overflow("no_healthy_upstream"), None);
}
