//! `restart_safe` on istiod's answers as files.

use anyhow::Result;

use super::documents::{CLUSTER, PAY, Push, ROUTES, as_istiods, dump, saved, syncz, with_rule};
use crate::sources::report::Report;

/// The dump of `web-1`, beside the config that istiod would send it and some other files.
fn with_wanted(wanted: &str, more: &[(&str, &str)]) -> Result<Report> {
    let (own, wanted) = (dump("web-1"), as_istiods(wanted));
    let report = Report::of_files(&[&[("dump", &*own), ("istiod", &wanted)], more].concat())?;
    assert_eq!(report.proxies(), 1, "{report:?}");
    Ok(report)
}

#[test]
fn without_istiods_answers_the_check_is_left_out() -> Result<()> {
    assert!(Report::of_bytes(dump("web-1"))?.check("restart_safe").is_null());
    let alone = Report::of_bytes(as_istiods(&dump("web-1")))?;
    assert!(alone.proxies() == 1 && alone.check("restart_safe").is_null());
    Ok(())
}

#[test]
fn a_difference_is_no_failure_while_a_push_is_in_flight_or_if_nothing_was_rejected() -> Result<()> {
    let wanted = with_rule(&dump("web-1"));
    let in_flight = syncz(&["web-1"], CLUSTER, Push::InFlight);
    with_wanted(&wanted, &[("syncz", &in_flight)])?.shows(&["restart_safe pass"])?;
    let another_type = syncz(&["web-1"], ROUTES, Push::InFlight);
    with_wanted(&wanted, &[("syncz", &another_type)])?.shows(&["restart_safe fail"])?;
    let report = with_wanted(&wanted, &[("stats", "cluster_manager.cds.update_rejected: 0\n")])?;
    report.shows(&[&format!("restart_safe warn {PAY}")])
}

#[test]
fn a_cluster_that_only_one_side_has_is_named() -> Result<()> {
    let report = with_wanted(&dump("web-1").replace(r#""inbound|8080||""#, r#""new""#), &[])?;
    report.shows(&["restart_safe fail new"])?;
    let left_over = &report.check("restart_safe")["findings"][1];
    assert!(left_over["verdict"] == "warn" && left_over["subject"] == "inbound|8080||");
    Ok(())
}

#[test]
fn an_error_counts_until_the_proxy_is_seen_to_run_what_istiod_would_send() -> Result<()> {
    let error = format!("Error adding/updating cluster(s) {PAY}: bad ring");
    let rejected = syncz(&["web-1"], CLUSTER, Push::Rejected(&error));
    let report = Report::of_files(&[("dump", &with_rule(&dump("web-1"))), ("syncz", &rejected)])?;
    report.shows(&[&format!("restart_safe fail {PAY}")])?;
    assert!(report.message("restart_safe").contains("DestinationRule pay.shop"));
    with_wanted(&dump("web-1"), &[("syncz", &rejected)])?.shows(&["restart_safe pass"])?;

    let refused = Push::Rejected("cannot fetch the module");
    let extension = syncz(&["web-1"], "core.v3.TypedExtensionConfig", refused);
    with_wanted(&dump("web-1"), &[("syncz", &extension)])?.shows(&["restart_safe fail"])
}

#[test]
fn a_syncz_with_no_error_or_of_another_replica_proves_nothing() -> Result<()> {
    for (pod, words) in [("web-1", "the config that istiod would send"), ("web-2", "lacks web-1")] {
        let listed = syncz(&[pod], CLUSTER, Push::Accepted);
        let report = Report::of_files(&[("dump", &dump("web-1")), ("syncz", &listed)])?;
        report.shows(&["restart_safe unknown"])?;
        assert!(report.status == 0 && report.message("restart_safe").contains(words), "{report:?}");
    }
    Ok(())
}

#[test]
fn a_syncz_alone_is_a_report_on_each_of_its_proxies() -> Result<()> {
    let report = Report::of_bytes(syncz(&["web-1", "web-2"], ROUTES, Push::Rejected("bad regex")))?;
    assert_eq!((report.status, report.proxies()), (1, 2));
    assert!(report.message("restart_safe").ends_with(": bad regex"));
    Ok(())
}

#[test]
fn among_several_proxies_istiods_config_goes_with_the_pod_in_its_name() -> Result<()> {
    let wanted = as_istiods(&with_rule(&dump("web-12")));
    let report = Report::of_files(&[
        ("web-1.json", &dump("web-1")),
        ("web-1-stats.txt", &saved("stats.txt")),
        ("web-12.json", &dump("web-12")),
        ("istiod-web-12.json", &wanted),
    ])?;
    assert!(report.proxies() == 2 && report.check("restart_safe").is_null(), "{report:?}");
    assert_eq!(report.json["proxies"][1]["verdict"], "fail");
    Ok(())
}
