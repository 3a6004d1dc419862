//! What a check may conclude from part of a proxy.

use xdscope_core::admin::dump;
use xdscope_core::checks::{self, channels, route_config_missing, route_missing_cluster};
use xdscope_core::coverage::{Coverage, Document, Extent};
use xdscope_core::metrics::catalog;
use xdscope_core::snapshot::Snapshot;

use crate::{at, check};

fn read(sections: &str) -> Snapshot {
    let mut snapshot = Snapshot::default();
    dump::read_sections(format!(r#"{{"configs": [{sections}]}}"#).as_bytes(), &mut snapshot)
        .unwrap();
    snapshot
}

/// A listener that uses route table `80`, on a proxy that has the table `table`.
fn proxy(table: &str) -> Snapshot {
    read(&format!(
        r#"{{"@type": ".ClustersConfigDump"}},
        {{"@type": ".RoutesConfigDump", "dynamic_route_configs": [{{"route_config": {{"name": "{table}"}}}}]}},
        {{"@type": ".ListenersConfigDump", "dynamic_listeners": [{{"active_state": {{"listener": {{
            "name": "web", "filter_chains": [{{"filters": [
                {{"name": "http_connection_manager", "typed_config": {{"rds": {{"route_config_name": "80"}}}}}}
            ]}}]
        }}}}}}]}}"#
    ))
}

#[check]
fn no_check_can_see_anything_in_an_empty_snapshot() {
    for check in checks::ALL {
        assert_eq!(
            check.coverage(&Snapshot::default()).extent,
            Extent::Unseen,
            "{}",
            check.id.name
        );
    }
}

#[check]
fn each_check_has_an_id_and_metrics_of_its_own() {
    let exports = checks::ALL.iter().flat_map(|check| check.export.as_ref().unwrap().metrics);
    let metrics: Vec<_> = exports.map(|metric| metric.name).collect();
    for metric in catalog::ALL {
        assert!(
            metrics.iter().filter(|name| **name == metric.name).count() <= 1,
            "{}",
            metric.name
        );
    }
    for check in checks::ALL {
        assert_eq!(checks::ALL.iter().filter(|other| other.id.name == check.id.name).count(), 1);
    }
}

#[check]
fn part_of_the_routes_can_show_a_missing_cluster_but_part_of_the_clusters_cannot() {
    let extent = |partial| {
        let mut snapshot = proxy("80");
        snapshot.cover(partial, Coverage::PARTIAL);
        route_missing_cluster::CHECK.coverage(&snapshot).extent
    };
    assert_eq!(extent(Document::Secrets), Extent::Whole);
    assert_eq!(extent(Document::Routes), Extent::Partial);
    assert_eq!(extent(Document::Clusters), Extent::Unseen);
}

#[check]
fn a_check_is_as_old_as_its_oldest_document() {
    let mut snapshot = proxy("80");
    for (document, seconds) in
        [(Document::Routes, 9), (Document::Clusters, 4), (Document::Stats, 1)]
    {
        snapshot.cover(document, Coverage { as_of: Some(at(seconds)), ..Coverage::WHOLE });
    }
    assert_eq!(route_missing_cluster::CHECK.coverage(&snapshot).as_of, Some(at(4)));
}

#[check]
fn a_listener_lacks_its_route_table_only_when_none_has_that_name() {
    assert_eq!(route_config_missing::find(&proxy("80")), []);
    let snapshot = proxy("8080");
    let missing = route_config_missing::find(&snapshot);
    assert_eq!(
        missing.iter().map(|m| (m.listener, m.route_config)).collect::<Vec<_>>(),
        [("web", "80")]
    );
}

#[check]
fn ads_over_googles_client_is_a_channel_and_ads_over_a_cluster_is_not_a_second_one() {
    let channel = |service: &str| {
        channels::without_cluster(&read(&format!(
            r#"{{"@type": ".BootstrapConfigDump", "bootstrap": {{"dynamic_resources": {{
                "cds_config": {{"ads": {{}}}}, "ads_config": {{"api_type": "GRPC", "grpc_services": [{service}]}}
            }}}}}}"#
        )))
    };
    let purpose = channel(r#"{"google_grpc": {"target_uri": "istiod:15010"}}"#).unwrap().purpose;
    assert_eq!(purpose, channels::Purpose::Xds { ads: true, cds: true, lds: false });
    assert_eq!(channel(r#"{"envoy_grpc": {"cluster_name": "xds"}}"#), None);
}
