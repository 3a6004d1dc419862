use proptest::prelude::*;
use serde_json::json;
use xdscope_core::admin::{dump, hosts};
use xdscope_core::checks::route_missing_cluster::find;
use xdscope_core::istio::{ClusterName, NodeId};
use xdscope_core::snapshot::Snapshot;
use xdscope_core::stats::Stats;
use xdscope_core::watch::documents::source::{Extras, Source};

use crate::{check, for_all};

#[check]
fn both_forms_of_node_id_are_taken_apart() {
    for id in [
        "sidecar~10.0.0.7~web-1.v2.shop~shop.svc.cluster.local",
        "10.0.0.7|web-1.v2.shop|shop.svc.cluster.local",
    ] {
        let node = NodeId::parse(id).unwrap();
        assert_eq!(
            (node.node_type, node.ip, node.name, node.namespace),
            ("sidecar", "10.0.0.7", "web-1.v2", "shop")
        );
    }
    assert_eq!(NodeId::parse("envoy"), None);
}

#[check]
fn each_form_of_cluster_name_gives_its_subset() {
    for name in ["outbound|80|v1|a.b", "outbound_.80_.v1_.a.b", "inbound-vip|80|http/v1|a.b"] {
        let cluster = ClusterName::parse(name).unwrap();
        assert_eq!((cluster.port, cluster.subset, cluster.host), ("80", "v1", "a.b"));
    }
}

#[check]
fn a_stat_is_found_however_the_bootstrap_tags_it() {
    for line in [
        "cluster.xds-grpc;.upstream_rq_total: 7",
        r#"envoy_cluster_upstream_rq_total{cluster_name="xds-grpc"} 7"#,
        r#"envoy_cluster_upstream_rq_total{region="west",envoy_cluster_name="xds-grpc"} 7.0"#,
        "envoy_cluster_xds_grpc_upstream_rq_total{} 7\r\n",
    ] {
        assert_eq!(
            Stats::parse(&mut line.as_bytes()).get("cluster.xds-grpc.upstream_rq_total"),
            Some(7),
            "{line}"
        );
    }
}

#[check]
fn ipv6_addresses_do_not_confuse_the_text_formats() {
    let text = "a::b::added_via_api::true\na::b::[::1]:80::health_flags::healthy\na::b::[::2]:80::health_flags::/failed_eds_health\n";
    let clusters = hosts::clusters(&mut text.as_bytes()).unwrap();
    assert_eq!((clusters["a::b"].healthy, clusters["a::b"].total), (1, 2));
    let listeners = hosts::listener_addresses(&mut "::_80::[::]:80\n".as_bytes()).unwrap();
    assert_eq!(listeners, [("::_80".to_owned(), "[::]:80".to_owned())]);
}

#[check]
fn every_way_to_name_a_cluster_is_checked_in_either_case_style() {
    let action = json!({"weightedClusters": {"clusters": [{"name": "weighted"}, {"name": "warming"}]}, "request_mirror_policies": [{"cluster": "mirror"}]});
    let filters = json!([
        {"name": "thrift", "typed_config": {"route_config": [1], "cluster": {"odd": true}}},
        {"name": "envoy.filters.network.tcp_proxy", "typed_config": {"cluster": "tcp"}},
    ]);
    let dump = json!({"configs": [
        {"@type": ".ClustersConfigDump", "dynamicWarmingClusters": [{"cluster": {"name": "warming"}}]},
        {"@type": ".ListenersConfigDump", "static_listeners": [{"listener": {"filter_chains": [{"filters": filters}]}}]},
        {"@type": ".RoutesConfigDump", "dynamic_route_configs": [{"route_config": {"virtual_hosts": [{"routes": [{"route": action}]}]}}]},
    ]});
    let mut snapshot = Snapshot::default();
    assert_eq!(find(&snapshot), None);
    dump::read_sections(dump.to_string().as_bytes(), &mut snapshot).unwrap();
    let missing: Vec<_> = find(&snapshot).unwrap().iter().map(|route| route.cluster).collect();
    assert_eq!(missing, ["mirror", "tcp", "weighted"]);
}

#[check]
fn what_istio_adds_for_a_port_or_a_tunnel_that_is_not_used_lacks_no_cluster() {
    let host = |name: &str, cluster: &str| json!({"name": name, "routes": [{"route": {"cluster": cluster}}]});
    let hosts = [
        host("pay:80", "outbound|80||pay"),
        host("pay:80", "outbound|81||pay"),
        host("pay:8080", "outbound|80|v1|pay"),
        host("gone:80", "outbound|80||gone"),
        host("web:80", "outbound|80|v2|web"),
    ];
    let tunnel = json!({"@type": ".TcpProxy", "cluster": "connect_originate"});
    let listener = json!({"name": "connect_originate", "filter_chains": [{"filters": [{"typed_config": tunnel}]}]});
    let clusters = ["outbound|8080||pay", "outbound|80||web", "outbound|8080||web"]
        .map(|name| json!({"cluster": {"name": name}}));
    let dump = json!({"configs": [
        {"@type": ".ClustersConfigDump", "dynamic_active_clusters": clusters},
        {"@type": ".ListenersConfigDump", "dynamic_listeners": [{"active_state": {"listener": listener}}]},
        {"@type": ".RoutesConfigDump", "dynamic_route_configs": [{"route_config": {"name": "80", "virtual_hosts": hosts}}]},
    ]});
    let mut snapshot = Snapshot::default();
    dump::read_sections(dump.to_string().as_bytes(), &mut snapshot).unwrap();
    let missing: Vec<_> = find(&snapshot).unwrap().iter().map(|route| route.cluster).collect();
    assert_eq!(
        missing,
        ["outbound|80|v1|pay", "outbound|80|v2|web", "outbound|80||gone", "outbound|81||pay"]
    );
}

#[check]
fn a_rejection_that_quotes_a_key_is_cut_before_it() {
    let details = "invalid: private_key { inline_string: \"SECRET\" }";
    let answer =
        json!({"configs": [{"name": "l", "error_state": {"details": details}}]}).to_string();
    let (_, states) = dump::listeners(answer.as_bytes()).unwrap();
    assert_eq!(states.rejected[0].details, "invalid: private_key { [...]");
}

#[check]
fn an_answer_cut_anywhere_is_an_error_not_a_shorter_list() {
    let whole =
        json!({"configs": [{"cluster": {"name": "a"}}, {"cluster": {"name": "b"}}]}).to_string();
    assert_eq!(dump::clusters(whole.as_bytes()).unwrap().len(), 2);
    (0..whole.len()).for_each(|end| assert!(dump::clusters(&whole.as_bytes()[..end]).is_err()));
}

#[check]
fn random_bytes_never_read_as_config() {
    for_all(prop::collection::vec(any::<u8>(), 3..200), |bytes| {
        for source in
            [Source::Bootstrap, Source::Stats, Source::Listeners, Source::Routes, Source::Secrets]
        {
            assert!(
                source
                    .read(&mut bytes.as_slice(), &mut Snapshot::default(), &mut Extras::default())
                    .is_err()
            );
        }
    });
}

#[check]
fn a_gateway_api_route_is_named_only_as_far_as_the_config_tells() {
    for (virtual_service, route, object) in [
        ("db-1~tcp~0~istio-autogenerated-k8s-gateway.shop", "", "TCPRoute/db-1.shop"),
        ("db-1-tls-0-istio-autogenerated-k8s-gateway.shop", "", "TLSRoute/db-1.shop"),
        (
            "infra~edge~istio-autogenerated-k8s-gateway~http~*.infra",
            "shop.pay.v2.0",
            "Route/pay.v2.shop",
        ),
        ("shop~pay.shop.svc.cluster.local.shop", "refunds", ""),
        ("pay-0-istio-autogenerated-k8s-gateway.shop", "", ""),
        ("pay.shop", "shop.pay.0", ""),
    ] {
        assert_eq!(xdscope_core::istio::route_object(virtual_service, route), object);
    }
}
