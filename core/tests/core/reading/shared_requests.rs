//! Each request makes admin walk every cluster, so one request answers two questions where it can.

use super::proxy::Proxy;
use crate::check;

#[check]
fn a_warming_secret_is_found_with_no_request_of_its_own() {
    let mut proxy = Proxy::new(10, 1).settled();
    proxy.admin.warming_secret = true;
    proxy.seconds_until(20, |proxy| proxy.value("warming_seconds", "name=absent") > 0);
    proxy.admin.warming_secret = false;
    proxy.seconds_until(7, |proxy| proxy.value("warming_seconds", "") == 0);
    assert!(proxy.knows("warming_seconds"));
    assert_eq!(proxy.count_sent("resource=dynamic_warming_secrets"), 0);
}

#[check]
fn hidden_subscriptions_cost_no_request_after_a_push_and_are_read_once_they_show() {
    let mut proxy = Proxy::new(10, 1).under_pushes().settled();
    proxy.run(10);
    proxy.sent.clear();
    proxy.run_while(60, |proxy| !proxy.knows("config_rejected_rds"));
    assert_eq!(proxy.count_sent("/stats"), proxy.count_sent("cluster_manager"));
    for count in [1, 2] {
        proxy.admin.rejected_route_tables = count;
        proxy.seconds_until(7, |proxy| proxy.value("config_rejections_total", "rds") == count);
        assert_eq!(proxy.value("config_rejected", "rds"), 1);
    }
}
