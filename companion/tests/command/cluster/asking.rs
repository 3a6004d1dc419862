//! `restart_safe` on a live pod, whose istiod is one of several.

use anyhow::Result;

use super::documents::{CLUSTER, Push, dump, pod, pod_list, syncz};
use super::stand_in::Cluster;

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
fn istiod_is_asked_for_no_debug_page_but_syncz() -> Result<()> {
    let cluster = cluster("istiods")?;
    let rejected = syncz(&["web-1"], CLUSTER, Push::Rejected("bad ring"));
    cluster.write("istiod-canary/syncz", &rejected)?;
    assert!(cluster.diagnose("web-1.shop")?.message("restart_safe").ends_with(": bad ring"));
    let calls = cluster.calls();
    let mut pages = calls.iter().filter(|call| call.contains("/debug/"));
    assert!(pages.all(|call| call.ends_with("/debug/syncz")), "{calls:?}");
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
