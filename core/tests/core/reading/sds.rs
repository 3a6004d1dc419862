//! An SDS server that answers every probe and fails every stream.

use xdscope_core::snapshot::Node;

use super::proxy::Proxy;
use crate::check;

fn with_sds(clusters: usize, envoy_version: &str) -> Proxy {
    let mut proxy = Proxy::new(clusters, 2);
    let node = Node { envoy_version: envoy_version.to_owned(), ..Node::default() };
    proxy.watcher.resume(Some(node), Default::default(), Default::default());
    proxy.admin.has_secret = true;
    proxy.admin.filters_clusters = envoy_version >= "1.38";
    proxy = proxy.settled();
    proxy.run(30);
    proxy
}

#[check]
fn failing_streams_are_seen_in_a_small_mesh_and_in_any_from_envoy_1_38() {
    for (clusters, envoy_version) in [(100, "1.36.4"), (600, "1.38.2")] {
        let mut proxy = with_sds(clusters, envoy_version);
        assert!(proxy.knows("channel_up") && proxy.value("channel_up", "channel=sds") == 1);
        for _ in 0..30 {
            proxy.admin.failed_sds_streams += 1;
            proxy.run(1);
        }
        assert!(proxy.knows("channel_up") && proxy.value("channel_up", "channel=sds") == 0);
    }
}

#[check]
fn streams_that_cannot_be_seen_are_unknown_but_hide_no_outage_of_xds() {
    let mut proxy = with_sds(600, "1.37.0");
    proxy.run_while(200, |proxy| !proxy.knows("channel_up"));
    assert_eq!(proxy.count_sent("/clusters"), 0);
    assert!(proxy.log.concat().contains("stats matcher"), "{:?}", proxy.log);
    proxy.admin.xds_failures = 1;
    proxy.seconds_until(15, |it| {
        it.knows("channel_up") && it.value("channel_up", "channel=xds") == 0
    });
}
