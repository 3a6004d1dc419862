//! What cannot be read in time is unknown, and what could not be read is tried again.

use super::proxy::{Proxy, service};
use crate::check;

const LOST: &str = "cluster_lost_endpoints";
const MISSING: &str = "route_missing_cluster";

#[check]
fn on_a_starved_proxy_a_loss_is_shown_or_unknown_within_two_minutes_and_a_poll() {
    let mut proxy = Proxy::new(300, 2).under_pushes().in_small_slices().settled();
    proxy.slowdown = 800;
    let mut was_unknown = false;
    for (index, endpoints) in [(299, 0), (299, 2)] {
        proxy.admin.push_endpoints(&service(index), endpoints);
        let is_honest = |it: &Proxy| !it.knows(LOST) || it.lost() == u64::from(endpoints == 0);
        proxy.run(130);
        proxy.run_while(300, is_honest);
        was_unknown |= !proxy.knows(LOST);
    }
    assert!(was_unknown);
    proxy.slowdown = 1;
    proxy.seconds_until(240, |proxy| proxy.knows(LOST) && proxy.lost() == 0);
}

#[check]
fn a_quiet_proxy_stays_known_whatever_its_poll_interval() {
    for poll_interval in [5_000, 300_000] {
        let mut proxy = Proxy::new(10, 2);
        proxy.settings.poll_interval = poll_interval;
        proxy = proxy.settled();
        proxy.run_while(700, |proxy| proxy.knows(LOST) && proxy.knows("secret_expiry"));
        proxy.admin.push_endpoints(&service(1), 0);
        proxy.run_while(610, |proxy| proxy.knows(LOST));
        assert_eq!(proxy.lost(), 1);
    }
}

#[check]
fn hosts_that_go_with_no_push_are_missed_within_two_minutes() {
    let mut proxy = Proxy::new(10, 2).settled();
    proxy.admin.push_endpoints(&service(2), 3);
    proxy.run(40);
    proxy.admin.eject_down_to(&service(1), 0);
    proxy.seconds_until(120, |proxy| proxy.lost() == 1);
}

#[check]
fn one_timeout_blinds_a_check_for_seconds_and_is_not_blamed_on_admin_cluster() {
    for (document, check) in
        [("include_eds", LOST), ("active_clusters", LOST), ("route_configs", MISSING)]
    {
        let mut proxy = Proxy::new(1_200, 1).settled();
        proxy.timeouts = (document, 1);
        proxy.admin.put_cluster(&service(5), 2);
        proxy.seconds_until(40, |proxy| !proxy.knows(check));
        proxy.seconds_until(15, |proxy| proxy.knows(check));
        proxy.run_while(150, |proxy| proxy.knows(check));
        let [line] = proxy.log.as_slice() else { return assert_eq!(proxy.log, ["one line"]) };
        assert!(line.contains("too slow or too big") && !line.contains("admin_cluster"), "{line}");
    }
}

#[check]
fn counters_that_never_come_are_blamed_on_admin_cluster() {
    let mut proxy = Proxy::new(10, 1).settled();
    proxy.timeouts = ("cluster_manager", 2);
    proxy.seconds_until(20, |proxy| !proxy.knows(LOST));
    assert_eq!(proxy.log, ["source stats is unknown: admin did not answer; check admin_cluster"]);
    proxy.seconds_until(60, |proxy| proxy.knows(LOST));
}

#[check]
fn a_document_that_was_only_guessed_to_be_too_big_is_tried() {
    let mut proxy = Proxy::new(100, 1).in_small_slices();
    proxy.run(60);
    assert_eq!((proxy.count_sent("route_configs"), proxy.knows(MISSING)), (0, false));
    proxy.seconds_until(70, |proxy| proxy.knows(MISSING));
}

#[check]
fn a_document_that_is_too_big_is_read_again_once_it_has_shrunk_and_not_before() {
    let mut proxy = Proxy::new(100, 1).in_small_slices();
    proxy.admin.bytes_per_route = 2_000;
    proxy.run_while(700, |proxy| !proxy.knows(MISSING));
    assert_eq!(proxy.count_sent("route_configs"), 1);
    proxy.admin.push_routes(&[service(0)]);
    proxy.seconds_until(10, |proxy| proxy.knows(MISSING));
}

#[check]
fn a_vm_that_gets_the_lease_back_does_not_trust_what_it_read_long_ago() {
    let mut proxy = Proxy::new(100, 150).settled();
    proxy.admin.push_endpoints(&service(99), 0);
    proxy.lose_the_lease_for(600);
    proxy.slowdown = 10;
    proxy.run(1);
    assert!(!proxy.knows(LOST));
    proxy.seconds_until(120, |proxy| proxy.knows(LOST) && proxy.lost() == 1);
}
