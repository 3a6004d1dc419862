//! `restart_safe` on a live pod, whose istiod is one of several.

use anyhow::Result;
use serde_json::json;

use super::documents::{CLUSTER, PAY, Push, as_istiods, dump, pod, pod_list, syncz, with_rule};
use super::stand_in::Cluster;

const WANTED: &str = "istiod-canary/config_dump?proxyID=web-1.shop";

/// Of three replicas one has no proxy, one does not answer, and the canary's has `web-1`.
fn cluster(list: &str) -> Result<Cluster> {
    let cluster = Cluster::with_sidecars(&["web-1"])?;
    let replicas = ["istiod-idle", "istiod-down", "istiod-canary"];
    cluster.write(list, &pod_list(&replicas.map(|name| pod(name, "mesh", "discovery"))))?;
    cluster.write("istiod-idle/syncz", "[]")?;
    cluster.write("istiod-canary/syncz", &syncz(&["web-1"], CLUSTER, Push::Accepted))?;
    cluster.write(WANTED, &as_istiods(&dump("web-1")))?;
    Ok(cluster)
}

#[test]
fn the_replica_that_has_the_pod_is_found_in_any_namespace_and_asked_once() -> Result<()> {
    let cluster = cluster("istiods-elsewhere")?;
    cluster.write("istiods", &pod_list(&[]))?;
    cluster.diagnose("web-1.shop")?.shows(&["restart_safe pass"])?;
    let asked: Vec<_> = cluster.calls().into_iter().filter(|c| c.contains("proxyID")).collect();
    let call = "exec pod/istiod-canary -c discovery -n mesh -- pilot-discovery request GET \
                /debug/config_dump?proxyID=web-1.shop";
    assert_eq!(asked, [call]);
    Ok(())
}

#[test]
fn a_rejection_that_is_still_there_at_the_second_look_fails() -> Result<()> {
    let cluster = cluster("istiods")?;
    cluster.write(WANTED, &as_istiods(&with_rule(&dump("web-1"))))?;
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
    cluster.write(WANTED, &as_istiods(&with_rule(&dump("web-1"))))?;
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
    cluster.write(WANTED, &as_istiods(&edited))?;
    cluster.write("web-1/config_dump.later", &edited)?;
    let report = cluster.diagnose("web-1.shop")?;
    report.shows(&["restart_safe pass"])?;
    assert!(report.message("restart_safe").contains("a push was in flight"), "{report:?}");
    Ok(())
}

#[test]
fn a_proxy_whose_name_is_part_of_anothers_is_asked_for_by_its_connection() -> Result<()> {
    let cluster = cluster("istiods")?;
    let both = syncz(&["old-web-1", "web-1"], CLUSTER, Push::Accepted);
    cluster.write("istiod-canary/syncz", &both)?;
    cluster.write(WANTED, &as_istiods(&with_rule(&dump("old-web-1"))))?;
    cluster.write(&format!("{WANTED}-7"), &as_istiods(&dump("web-1")))?;
    for (other, verdict) in [("old-web-1.shop-3", "pass"), ("old-web-1.shop-71", "unknown")] {
        let clients =
            json!({"clients": [{"connectionId": other}, {"connectionId": "web-1.shop-7"}]});
        cluster.write("istiod-canary/connections", &clients.to_string())?;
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
    cluster.write(WANTED, "Proxy not connected to this Pilot instance.")?;
    is_unknown(&cluster, "istiod gave no config for web-1.shop")?;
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
