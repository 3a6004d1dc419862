//! What a gateway counts as a lost way in to a service.

use xdscope_core::admin::{WithDigests, dump};
use xdscope_core::snapshot::{Node, Snapshot};
use xdscope_core::watch::tracking::entrances::Entrances;

use crate::check;

/// A gateway with one virtual host. An empty service stands for a route that answers by itself.
fn gateway(table: &str, domain: &str, service: &str) -> Snapshot {
    let answer = format!(
        r#"{{"configs": [{{"route_config": {{"name": "{table}", "virtual_hosts": [
            {{"name": "site", "domains": ["{domain}"], "routes": [{{"route": {{"cluster": "{service}"}}}}]}}
        ]}}}}]}}"#
    );
    Snapshot {
        node: Some(Node { id: "router~10.0.0.1~edge.shop~local".into(), ..Node::default() }),
        route_configs: dump::route_configs(WithDigests(&mut answer.as_bytes())).ok(),
        static_listeners: Some(Vec::new()),
        listeners: Some(Vec::new()),
        ..Snapshot::default()
    }
}

#[check]
fn only_a_tls_name_that_is_seen_to_be_gone_is_lost() {
    let unread = Snapshot { route_configs: None, ..gateway("https.443", "a.test", "pay") };
    for (table, after, expected) in [
        ("https.443", gateway("https.443", "a.tset", "pay"), &["pay"][..]),
        ("https.443", gateway("https.443.renamed", "a.test", "pay"), &[]),
        ("https.443", gateway("https.443", "a.test", "pay-v2"), &[]),
        ("https.443", gateway("https.443", "a.test", ""), &[]),
        ("https.443", unread, &[]),
        ("http.80", gateway("http.80", "a.tset", "pay"), &[]),
        ("http.80", gateway("http.81", "a.test", "pay"), &["pay"]),
    ] {
        let mut entrances = Entrances::default();
        assert!(entrances.lost(&gateway(table, "a.test", "pay")).is_empty());
        let lost: Vec<String> = entrances.lost(&after).into_iter().map(|(_, name)| name).collect();
        assert_eq!(lost, expected);
    }
}
