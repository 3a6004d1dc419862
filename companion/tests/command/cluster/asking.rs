//! `restart_safe` on a live pod, whose istiod is one of several.

use anyhow::Result;
use serde_json::{Value, json};

use super::documents::{CLUSTER, PAY, Push, dump, pod, pod_list, syncz, with_rule};
use super::stand_in::Cluster;
use crate::run::repository;

const CANARY: &str = "istiod-canary";

/// Of three replicas one has no proxy, one does not answer, and the canary's has `web-1`.
fn cluster(list: &str) -> Result<Cluster> {
    let cluster = Cluster::with_sidecars(&["web-1"])?;
    let replicas = ["istiod-idle", "istiod-down", "istiod-canary"];
    cluster.write(list, &pod_list(&replicas.map(|name| pod(name, "mesh", "discovery"))))?;
    cluster.write("istiod-idle/syncz", "[]")?;
    cluster.write("istiod-canary/syncz", &syncz(&["web-1"], CLUSTER, Push::Accepted))?;
    Ok(cluster)
}

#[test]
fn the_replica_that_has_the_pod_is_found_in_any_namespace_and_asked_only_what_is_harmless()
-> Result<()> {
    let cluster = cluster("istiods-elsewhere")?;
    cluster.write("istiods", &pod_list(&[]))?;
    let _istiod = cluster.serve(CANARY, &dump("web-1"))?;
    cluster.diagnose("web-1.shop")?.shows(&["restart_safe pass"])?;
    let calls = cluster.calls();
    let with = |words| calls.iter().filter(move |call| call.contains(words));
    assert!(with("/debug/").all(|call| call.ends_with("/debug/syncz")), "{calls:?}");
    assert_eq!(with("15020").count(), 0, "a second scrape can crash the agent: {calls:?}");
    let forwarding = "port-forward pod/istiod-canary :15010 --address=127.0.0.1 -n mesh";
    assert_eq!(with(":15010").collect::<Vec<_>>(), [forwarding]);
    Ok(())
}

#[test]
fn a_rejection_that_is_still_there_at_the_second_look_fails() -> Result<()> {
    let cluster = cluster("istiods")?;
    let _istiod = cluster.serve(CANARY, &with_rule(&dump("web-1")))?;
    cluster
        .write("istiod-canary/syncz", &syncz(&["web-1"], CLUSTER, Push::Rejected("bad ring")))?;
    let report = cluster.diagnose("web-1.shop")?;
    report.shows(&[&format!("restart_safe fail {PAY}")])?;
    assert!(report.status == 1 && report.message("restart_safe").ends_with(": bad ring"));
    Ok(())
}

#[test]
fn an_unanswered_push_excuses_a_difference_unless_the_log_shows_that_resource_rejected()
-> Result<()> {
    let cluster = cluster("istiods")?;
    let _istiod = cluster.serve(CANARY, &with_rule(&dump("web-1")))?;
    cluster.write("istiod-canary/syncz", &syncz(&["web-1"], CLUSTER, Push::InFlight))?;
    cluster.diagnose("web-1.shop")?.shows(&["restart_safe pass"])?;
    let entry = format!(
        "2026-12-26T09:02:17.000000Z\twarning\tenvoy config\tdelta config for \
         type.googleapis.com/envoy.config.{CLUSTER} rejected: Error adding/updating cluster(s) \
         {PAY}: bad ring\n"
    );
    cluster.write("web-1/log", &entry)?;
    cluster.diagnose("web-1.shop")?.shows(&[&format!("restart_safe fail {PAY}")])
}

#[test]
fn a_push_that_lands_between_the_two_looks_is_no_failure() -> Result<()> {
    let cluster = cluster("istiods")?;
    let edited = with_rule(&dump("web-1"));
    let _istiod = cluster.serve(CANARY, &edited)?;
    cluster.write("web-1/config_dump.later", &edited)?;
    let report = cluster.diagnose("web-1.shop")?;
    report.shows(&["restart_safe pass"])?;
    assert!(report.message("restart_safe").contains("a push was in flight"), "{report:?}");
    Ok(())
}

#[test]
fn another_commands_connection_under_the_pods_name_hides_no_error() -> Result<()> {
    let cluster = cluster("istiods")?;
    let mut listed: Value =
        serde_json::from_str(&syncz(&["web-1"], CLUSTER, Push::Rejected("bad ring")))?;
    let unanswered = json!({"sent": "3", "acked": "", "sentTime": "2026-12-26T09:03:00Z"});
    let resources = json!({format!("type.googleapis.com/envoy.config.{CLUSTER}"): unanswered});
    listed.as_array_mut().unwrap().push(json!({"proxy": "web-1.shop", "resources": resources}));
    cluster.write("istiod-canary/syncz", &listed.to_string())?;
    assert!(cluster.diagnose("web-1.shop")?.message("restart_safe").ends_with(": bad ring"));
    Ok(())
}

#[test]
fn a_secret_is_looked_for_without_being_fetched_and_is_unknown_without_the_right() -> Result<()> {
    let cluster = cluster("istiods")?;
    let saved = |name| {
        std::fs::read_to_string(
            repository().join(format!("companion/inspect/tests/saved/restart/gateway-{name}.json")),
        )
    };
    cluster.write("edge/config_dump", &saved("dump")?)?;
    cluster.write("edge/certs", &saved("certs")?)?;
    cluster.write("istiod-canary/syncz", &syncz(&["edge"], CLUSTER, Push::Accepted))?;
    let _istiod = cluster.serve(CANARY, &saved("dump")?)?;
    for (status, verdict) in [(200, "pass"), (404, "fail kubernetes://edge"), (403, "unknown")] {
        let requests = cluster.answer_api_requests(status)?;
        cluster.diagnose("edge.shop")?.shows(&[&format!("restart_safe {verdict}")])?;
        let head = requests.try_recv()?;
        assert!(head.starts_with("GET /api/v1/namespaces/shop/secrets/edge?includeObject=None "));
        assert!(head.contains("application/json;as=Table;g=meta.k8s.io;v=v1"), "{head}");
    }
    assert!(cluster.calls().iter().all(|call| !call.contains("secret")));
    Ok(())
}

#[test]
fn a_port_that_a_service_without_a_selector_opens_is_no_difference_but_is_unknown() -> Result<()> {
    let cluster = cluster("istiods")?;
    let services = r#""metadata":{"filter_metadata":{"istio":{"services":[{"name":"web","namespace":"shop"}]}}}"#;
    let inbound = r#""name":"inbound|8080||","#;
    let own = format!(
        r#"{{"cluster":{{"name":"inbound|9090||",{services}}}}},{{"cluster":{{"@type":"type.googleapis.com/envoy.config.cluster.v3.Cluster",{inbound}"#
    );
    let usual = format!(
        r#"{{"cluster":{{"@type":"type.googleapis.com/envoy.config.cluster.v3.Cluster",{inbound}"#
    );
    cluster.write("web-1/config_dump", &dump("web-1").replace(&usual, &own))?;
    let _istiod = cluster.serve(CANARY, &dump("web-1"))?;
    for (spec, verdict) in [(json!({}), "unknown"), (json!({"selector": {"app": "api"}}), "warn")] {
        cluster.write("service", &json!({"spec": spec}).to_string())?;
        cluster.diagnose("web-1.shop")?.shows(&[&format!("restart_safe {verdict}")])?;
    }
    Ok(())
}

#[test]
fn where_istiod_gives_no_answer_it_is_unknown_and_the_exit_status_stays() -> Result<()> {
    let is_unknown = |cluster: &Cluster, words: &str| {
        let report = cluster.diagnose("web-1.shop")?;
        assert!(report.status == 0 && report.message("restart_safe").contains(words), "{report:?}");
        report.shows(&["restart_safe unknown"])
    };
    is_unknown(&Cluster::with_sidecars(&["web-1"])?, "(Forbidden)")?;
    let cluster = cluster("istiods")?;
    is_unknown(&cluster, "cannot forward port 15010")?;
    drop(cluster.serve(CANARY, &dump("web-1"))?);
    is_unknown(&cluster, "gave no config on port 15010")?;
    cluster.write("istiod-canary/syncz", "[]")?;
    is_unknown(&cluster, "cannot read /debug/syncz of pod/istiod-down")?;
    cluster.write("istiod-down/syncz", "[]")?;
    is_unknown(&cluster, "web-1.shop is connected to no istiod")
}

#[test]
fn istiod_is_not_asked_about_a_plain_envoy_or_when_the_user_says_so() -> Result<()> {
    let cluster = cluster("istiods")?;
    assert!(cluster.diagnose("web-1.shop --no-istiod")?.check("restart_safe").is_null());
    cluster.write("web-1/config_dump", &dump("web-1").replace("sidecar~10.244.1.5~", "edge-"))?;
    assert!(cluster.diagnose("web-1.shop")?.check("restart_safe").is_null());
    assert!(cluster.calls().iter().all(|call| !call.contains("istiod")));
    Ok(())
}
