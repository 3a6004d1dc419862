//! Slices cover every name, stay small, and never make a check misfire.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::strategy::ValueTree as _;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use xdscope_core::settings::Inventory;
use xdscope_core::snapshot::Snapshot;
use xdscope_core::watch::documents::source::{Extras, Source};

use super::admin::name_regex;
use super::proxy::{Proxy, Sent, service};
use crate::check;

/// Up to `count` distinct names that are often prefixes of each other, and hold what a regex, a query or a
/// comparison of bytes could trip over.
fn awkward_names(seed: u8, count: usize) -> Vec<String> {
    let pieces = vec![
        "a", "b", "z", "7", "17", "|", ".", "*", "\\", "(", "]", "&x=", "%", "#", "+", " ", "\n",
        "\0", "\x7f", "日",
    ];
    let name = prop::collection::vec(prop::sample::select(pieces), 1..7).prop_map(|it| it.concat());
    let seeded = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut runner = TestRunner::new_with_rng(Config::default(), seeded);
    let names = prop::collection::vec(name, count).new_tree(&mut runner).unwrap().current();
    names.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}

/// Requires each cluster to be counted once, and to have its loss of endpoints seen.
fn assert_every_cluster_is_read_once(proxy: &mut Proxy) {
    let names: Vec<String> = proxy.admin.clusters.keys().cloned().collect();
    let count = names.len() as u64;
    proxy.settings.max_series = 20_000;
    proxy.run(60);
    assert_eq!(proxy.value("clusters", ""), count + 2, "with two static ones: {:?}", proxy.log);
    names.iter().for_each(|name| proxy.admin.push_endpoints(name, 0));
    proxy.seconds_until(90, |proxy| proxy.lost() == count);
}

#[check]
fn every_name_lies_in_exactly_one_slice_and_so_does_every_new_one() {
    for seed in 0..3 {
        let mut proxy = Proxy::with_names(&awkward_names(seed, 200), 1).in_small_slices();
        proxy.settings.inventory = Inventory::Off;
        proxy = proxy.settled();
        assert!(proxy.count_sent("include_eds") > 4);
        for name in awkward_names(seed + 100, 60) {
            proxy.admin.put_cluster(&name, 1);
        }
        assert_every_cluster_is_read_once(&mut proxy);
        for sent in proxy.sent.iter().filter(|sent| sent.path.contains("name_regex")) {
            let escaped = sent.path.split_once("name_regex=").unwrap().1;
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"%._()$*-".contains(&byte);
            assert!(escaped.bytes().all(is_plain), "{}", sent.path);
        }
    }
}

#[check]
fn slices_whose_regex_is_refused_are_cut_elsewhere_or_not_at_all() {
    let long = |index| format!("{}-{}", index % 7, "long-name-".repeat(3)) + &service(index);
    for longest_regex in [400, 0] {
        let mut proxy = Proxy::with_names(&(0..200).map(long).collect::<Vec<_>>(), 10);
        // The shortest limit still admits the regexes that the light documents are read with.
        proxy.admin.longest_regex = Some(longest_regex.max(r"[^|]*".len()));
        proxy = proxy.settled();
        assert_every_cluster_is_read_once(&mut proxy);
        let refused = |sent: &&Sent| name_regex(&sent.path).len() > longest_regex.max(5);
        assert!((1..100).contains(&proxy.sent.iter().filter(refused).count()));
        assert_eq!(proxy.log, Vec::<String>::new());
    }
}

#[check]
fn a_large_mesh_under_pushes_is_read_in_small_answers_and_a_loss_shows_within_a_minute() {
    let mut proxy = Proxy::new(5_000, 2).under_pushes().settled();
    // The worst moment for a change is just after its slice has been read.
    let first_slice_reads = |proxy: &Proxy| {
        let of_first =
            |path: &str| path.contains("include_eds") && name_regex(path).starts_with("(?:$");
        proxy.sent.iter().filter(|sent| of_first(&sent.path)).count()
    };
    for (endpoints, lost) in [(0, 1), (2, 0)] {
        let before = first_slice_reads(&proxy);
        proxy.seconds_until(60, |proxy| first_slice_reads(proxy) > before);
        proxy.admin.push_endpoints(&service(1), endpoints);
        proxy.seconds_until(60, |proxy| proxy.lost() == lost);
    }
    let config = proxy.sent.iter().filter(|sent| !sent.path.contains("route_configs"));
    let (bytes, millis) =
        config.fold((0, 0), |most, sent| (sent.bytes.max(most.0), sent.millis.max(most.1)));
    assert!(bytes < 800_000 && millis < 100, "{bytes} bytes, {millis} ms");
    // An edit of every cluster is taken in without a blind spell.
    (1..5_000).for_each(|index| proxy.admin.put_cluster(&service(index), 2));
    proxy.run_while(130, |proxy| proxy.knows("cluster_lost_endpoints"));
    // A pod that is limited to a quarter of a core keeps up too.
    proxy.slowdown = 4;
    proxy.run_while(150, |it| {
        it.knows("cluster_lost_endpoints") && it.knows("route_missing_cluster")
    });
}

#[check]
fn fifty_thousand_endpoints_stay_known_under_pushes_and_never_come_in_one_answer() {
    let mut proxy = Proxy::new(100, 500).under_pushes();
    proxy.admin.has_secret = true;
    proxy = proxy.settled();
    proxy.run_while(200, |proxy| proxy.knows("cluster_lost_endpoints"));
    assert!(proxy.sent.iter().all(|sent| sent.bytes < 1_000_000));
    assert!(!proxy.log.concat().contains("admin_cluster"), "{:?}", proxy.log);
}

#[check]
fn only_the_slice_that_has_changed_is_read_again() {
    let mut proxy = Proxy::new(600, 2).in_small_slices().settled();
    proxy.admin.bytes_per_route = 50;
    proxy.admin.push_routes(&(0..600).map(service).collect::<Vec<_>>());
    // The slices of a first reading are uneven, and the next one joins the smallest.
    proxy.admin.put_cluster(&service(300), 2);
    proxy.run(30);
    proxy.sent.clear();
    proxy.admin.put_cluster(&service(300), 2);
    proxy.run(30);
    let contents = proxy.sent.iter().filter(|it| it.path.contains("active_clusters&name_regex"));
    let share = contents.map(|sent| sent.bytes).sum::<u64>() * 100 / (600 * 1_050);
    assert!((1..25).contains(&share), "{share}% of the clusters were read");
    assert_eq!(
        proxy.count_sent("route_configs"),
        proxy.count_sent("route_configs&mask=last_updated")
    );
}

#[check]
fn services_that_come_and_go_between_slices_are_never_missing_but_a_real_one_is() {
    let mut proxy = Proxy::new(2_500, 0).settled();
    // A service comes each second, and lives for about as long as a slice of clusters goes unread.
    let mut living: Vec<(String, usize)> = Vec::new();
    for second in 0..120 {
        living.push((service(2_500 + second), second + 12 + second % 17));
        proxy.admin.put_cluster(&service(2_500 + second), 1);
        for (name, _) in living.extract_if(.., |(_, end)| *end == second) {
            proxy.admin.remove_cluster(&name);
        }
        proxy.admin.push_routes(&living.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>());
        proxy.run_while(1, |proxy| proxy.value("route_missing_cluster", "") == 0);
    }
    proxy.admin.push_routes(&["absent".to_owned()]);
    proxy.seconds_until(90, |proxy| proxy.value("route_missing_cluster", "absent") == 1);
}

#[check]
fn nothing_is_missing_or_known_while_the_first_slices_are_read() {
    let mut proxy = Proxy::new(600, 2).in_small_slices();
    proxy.slowdown = 10;
    proxy.seconds_until(150, |proxy| {
        assert_eq!(proxy.value("route_missing_cluster", ""), 0);
        assert!([0, 602].contains(&proxy.value("clusters", "")));
        proxy.knows("route_missing_cluster")
    });
    assert_eq!(proxy.value("clusters", ""), 602);
}

#[check]
fn a_route_table_with_a_bar_in_its_name_is_read() {
    let mut proxy = Proxy::new(3, 1);
    proxy.admin.route_table = "inbound|80".to_owned();
    proxy.admin.push_routes(&["absent".to_owned()]);
    proxy.seconds_until(30, |proxy| proxy.value("route_missing_cluster", "absent") == 1);
}

#[check]
fn a_cluster_whose_requests_fail_is_read_at_once_and_followed_until_it_is_mended() {
    let mut proxy = Proxy::new(100, 150).under_pushes().settled();
    proxy.requested = Some(service(42));
    for _ in 0..3 {
        proxy.run(10);
        proxy.admin.push_endpoints(&service(42), 0);
        proxy.seconds_until(5, |proxy| proxy.lost() == 1);
        proxy.run(70);
        proxy.admin.push_endpoints(&service(42), 150);
        proxy.seconds_until(12, |proxy| proxy.lost() == 0);
    }
}

#[check]
fn an_outage_that_is_shown_costs_no_reading_while_nothing_is_pushed() {
    let mut proxy = Proxy::new(100, 2).settled();
    proxy.requested = Some(service(42));
    proxy.admin.push_endpoints(&service(42), 0);
    proxy.run(30);
    proxy.sent.clear();
    proxy.run_while(600, |proxy| proxy.lost() == 1);
    assert_eq!(proxy.count_sent("include_eds"), 0);
}

#[check]
fn a_mesh_that_grows_at_once_is_still_read_in_small_answers() {
    let mut proxy = Proxy::new(20, 1).settled();
    (20..2_000).for_each(|index| proxy.admin.put_cluster(&service(index), 1));
    proxy.seconds_until(60, |it| {
        it.value("clusters", "") == 2_002 && it.knows("cluster_lost_endpoints")
    });
    assert!(proxy.sent.iter().all(|sent| sent.millis < 100));
}

#[check]
fn endpoints_are_counted_by_health_over_every_locality() {
    let dump = r#"{"configs": [{"@type": ".EndpointsConfigDump", "dynamic_endpoint_configs": [
        {"endpoint_config": {"cluster_name": "mixed", "endpoints": [
            {"lb_endpoints": [{"health_status": "UNHEALTHY"}, {}]},
            {"lb_endpoints": [{"health_status": "DEGRADED"}, {"health_status": "DRAINING"}]}]}},
        {"endpoint_config": {"cluster_name": "empty", "endpoints": [{"lb_endpoints": []}]}}]}]}"#;
    let mut snapshot = Snapshot::default();
    Source::Endpoints.read(&mut dump.as_bytes(), &mut snapshot, &mut Extras::default()).unwrap();
    let configs = snapshot.endpoint_configs.unwrap();
    let counts: Vec<_> = configs.iter().map(|(name, it)| (&**name, it.healthy, it.total)).collect();
    assert_eq!(counts, [("mixed", 2, 4), ("empty", 0, 0)]);
}
