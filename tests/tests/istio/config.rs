//! Config that istiod sends and Envoy rejects, waits on, or cannot follow.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::certificates::{Authority, DAY};
use xdscope_sandbox::wait;
use xdscope_scenarios::alerts::Alerts;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::objects::{https_gateway, patch_for_web, resource, tls_secret};
use crate::shop::{self, API, BILLING, DB, SOON, WATCHING};

#[test]
fn rejected_listeners_and_clusters_are_held_until_mended() -> Result<()> {
    let mesh = shop::open("rejections")?;
    mesh.install("-n shop")?;
    let mut web = mesh.run(Workload::named("web").old().opted_in("shop"))?;
    web.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&web])?;

    let chain = json!({"filter_chain_match": {"transport_protocol": "tls"}, "filters": []});
    let address = json!({"socket_address": {"address": "127.0.0.1", "port_value": 18080}});
    let listener = json!({"name": "twins", "address": address, "filter_chains": [chain, chain]});
    let mistake = patch_for_web("LISTENER", json!({}), "ADD", listener);
    mesh.apply(&mistake)?;
    let rejected = [
        "config_rejected{type=lds} = 1",
        "listener_rejected{listener=twins,reason=filter_chain_conflict} = 1",
        "config_rejected{type=cds} = 0",
        WATCHING[0],
    ];
    web.expect(SOON, &rejected)?;
    web.expect_throughout(5, &rejected)?;
    alerts.expect(
        SOON,
        &["ConfigRejected{pod=web,resource=lds} = 1", "ListenerRejected{resource=twins} = 1"],
    )?;
    mesh.delete(&mistake)?;
    web.expect(SOON, &["config_rejected = 0", "listener_rejected = 0"])?;
    alerts.expect(SOON, &["ConfigRejected is absent", "ListenerRejected is absent"])?;

    // A changed cluster, because istiod sends an added one again with every push.
    let billing = json!({"cluster": {"service": BILLING.host}});
    let mistake =
        patch_for_web("CLUSTER", billing, "MERGE", json!({"lb_policy": "CLUSTER_PROVIDED"}));
    mesh.apply(&mistake)?;
    let rejected = ["config_rejected{type=cds} = 1", "config_rejections_total{type=cds} = 1"];
    web.expect(SOON, &rejected)?;
    web.expect_throughout(5, &rejected)?;
    alerts.expect(SOON, &["ConfigRejected{pod=web,resource=cds} = 1"])?;

    let ports = json!([{"name": "tcp", "number": 7000, "protocol": "TCP"}]);
    let unrelated =
        json!({"hosts": ["other.invalid"], "addresses": ["127.96.1.7"], "ports": ports});
    mesh.apply(&resource("ServiceEntry", "unrelated", unrelated))?;
    web.expect(
        SOON,
        &["config_rejected = 0", "config_last_rejected_timestamp_seconds{type=cds} > 0"],
    )?;
    let clusters =
        web.admin("/config_dump?resource=dynamic_active_clusters&name_regex=.*billing.*")?;
    ensure!(clusters.contains("billing") && !clusters.contains("CLUSTER_PROVIDED"), "{clusters}");
    alerts.expect(
        SOON,
        &["ConfigRejected is absent", "ConfigRecentlyRejected{pod=web,resource=cds} = 1"],
    )?;
    alerts.ensure_only_ever(&["ConfigRejected", "ListenerRejected", "ConfigRecentlyRejected"])?;
    web.ensure_unharmed()
}

#[test]
fn absent_clusters_and_secrets_are_named_before_traffic_meets_them() -> Result<()> {
    let mesh = shop::open("absences")?;
    mesh.install("-n shop")?;
    let mut web = mesh.run(Workload::named("web").label("app", "billing").label("db", "yes"))?;
    let mut edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    web.expect(SOON, &WATCHING)?;
    edge.expect(SOON, &WATCHING)?;
    let alerts = alerts::watch(&[&web, &edge])?;
    absent_clusters(&mesh, &web, &alerts)?;
    absent_secrets(&mesh, &edge, &alerts)?;
    alerts.ensure_only_ever(&[
        "RouteMissingCluster",
        "ServiceFailingTraffic",
        "StuckWarming",
        // The gateway has one replica, which counts as its whole fleet.
    ])?;
    web.ensure_unharmed()?;
    edge.ensure_unharmed()
}

fn absent_clusters(mesh: &Mesh, web: &Proxy, alerts: &Alerts) -> Result<()> {
    let (host, db) = ("front.shop.svc.cluster.local", "db.shop.svc.cluster.local");
    let front = Target { host, ..API };
    let to = |subset: &str| json!({"host": API.host, "subset": subset});
    let half = |subset: &str| json!({"destination": to(subset), "weight": 50});
    let http = json!({"hosts": [host], "http": [
        {"match": [{"uri": {"prefix": "/split"}}], "route": [half("v1"), half("weighted")]},
        {"route": [{"destination": to("routed")}], "mirror": to("mirrored")},
    ]});
    let tcp = json!({"hosts": [db], "tcp": [{"route": [{"destination": {"host": db, "subset": "proxied"}}]}]});
    let ports = json!([{"name": "http", "number": 80, "protocol": "HTTP"}]);
    mesh.apply(&resource("ServiceEntry", "front", json!({"hosts": [host], "ports": ports})))?;
    let mistakes =
        [resource("VirtualService", "front", http), resource("VirtualService", "db", tcp)];
    mistakes.iter().try_for_each(|mistake| mesh.apply(mistake))?;

    let missing = |subset: &str| {
        let labels =
            format!("cluster_name=outbound|80|{subset}|{},virtual_service=front.shop", API.host);
        format!("route_missing_cluster{{route_config=80,{labels}}} = 1")
    };
    web.expect(
        SOON,
        &[
            &missing("routed"),
            &missing("weighted"),
            &missing("mirrored"),
            &format!("route_missing_cluster{{cluster_name=outbound|9000|proxied|{db}}} = 1"),
            "route_missing_cluster = 4",
            "requests_total is absent",
        ],
    )?;
    alerts
        .expect(SOON, &["RouteMissingCluster{pod=web} = 4", "ServiceFailingTraffic is absent"])?;

    wait::until(SOON, || {
        front.get(web, "/", 503)?;
        ensure!(web.connect(DB)?.echo().is_err(), "a connection to an absent cluster worked");
        alerts.expect(1, &["ServiceFailingTraffic{severity=critical} = 2"])
    })?;
    web.expect(
        SOON,
        &[
            "requests_total{outcome=no_cluster,virtual_service=front.shop} > 0",
            "connections_total{outcome=no_cluster,virtual_service=db.shop} > 0",
        ],
    )?;

    mistakes.iter().try_for_each(|mistake| mesh.delete(mistake))?;
    web.expect(SOON, &["route_missing_cluster = 0"])?;
    wait::until(SOON, || web.connect(DB)?.echo())?;
    alerts.expect(SOON, &["RouteMissingCluster is absent", "ServiceFailingTraffic is absent"])?;
    Ok(())
}

fn absent_secrets(mesh: &Mesh, edge: &Proxy, alerts: &Alerts) -> Result<()> {
    let issued = Authority::expiring_in(400 * DAY)?.workload_secret(-DAY, 300 * DAY)?;
    let add_secret = |name: &str| mesh.kubernetes.apply(&tls_secret(name, &issued));
    let serve_with = |secret: &str| mesh.apply(&https_gateway(secret));
    add_secret("present")?;
    serve_with("present")?;
    edge.expect(SOON, &["secret_expiry_timestamp_seconds{secret=kubernetes://present} > 0"])?;

    serve_with("for-listener")?;
    let tls = json!({"mode": "MUTUAL", "credentialName": "for-cluster"});
    edge.expect(
        SOON,
        &[
            "warming_seconds{type=listener,name=0.0.0.0_8443} > 0",
            "warming_seconds{type=secret,name=kubernetes://for-listener} > 0",
            "listener_info{listener=0.0.0.0_8443} = 1",
        ],
    )?;
    let rule = json!({
        "host": BILLING.host,
        "workloadSelector": {"matchLabels": {"app": "edge"}},
        "trafficPolicy": {"tls": tls},
    });
    mesh.apply(&resource("DestinationRule", "billing", rule))?;
    // Both stop waiting after 15 s and go active, broken. Then only the secrets tell.
    edge.expect(
        SOON,
        &[
            "warming_seconds{type=secret,name=kubernetes://for-cluster} > 16",
            "warming_seconds{type=secret,name=kubernetes://for-listener} > 16",
            "resources{type=cluster,state=warming} = 0",
            "warming_seconds{type=cluster} is quiet",
        ],
    )?;
    alerts.expect(
        SOON,
        &[
            "StuckWarming{pod=edge,resource=kubernetes://for-listener} = 1",
            "StuckWarming{pod=edge,resource=kubernetes://for-cluster} = 1",
        ],
    )?;

    add_secret("for-listener")?;
    add_secret("for-cluster")?;
    edge.expect(SOON, &["warming_seconds = 0"])?;
    alerts.expect(SOON, &["StuckWarming is absent"]).map(drop)
}
