//! Faults that no single gauge on one proxy shows.

use anyhow::Result;

use crate::promtool::{ONE, SCRAPES, Timeline, firing};

#[test]
fn a_fleets_rejected_cluster_pages_for_its_stated_time_though_the_next_push_came_at_once()
-> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 19);
    for number in 0..5 {
        let target = timeline.proxy(&format!("web-{number}"));
        timeline.add(&target, "xdscope_config_rejected{type=cds}", |_| Some(0));
        let last = "xdscope_config_last_rejected_timestamp_seconds{type=cds}";
        timeline.add(&target, last, |minute| (minute >= 2).then_some(110));
    }
    let summary =
        "5 proxies rejected a cds update, and the rejection may still stand, in namespace shop";
    let page = firing("FleetConfigRejected", "critical", "namespace=shop,type=cds");
    timeline.expect_pages(5..=16, &[page.saying(summary.into())]);
    timeline
        .expect(19, &[firing("FleetConfigRecentlyRejected", "warning", "namespace=shop,type=cds")]);
    timeline.check("")
}

#[test]
fn a_rejection_that_keeps_being_cleared_or_becomes_unknown_is_always_warned_of() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 18);
    let busy = timeline.proxy("busy");
    timeline
        .add(&busy, "xdscope_config_rejected{type=cds}", |at| Some((at < 5 || at % 2 == 0).into()));
    timeline.add(&busy, "xdscope_config_last_rejected_timestamp_seconds{type=cds}", ONE);
    let unsure = timeline.proxy("unsure");
    timeline.add(&unsure, "xdscope_config_rejected{type=rds}", ONE);
    timeline.add(&unsure, "xdscope_config_rejections_total{type=rds}", ONE);
    timeline
        .add(&unsure, "xdscope_check_known{check=config_rejected_rds}", |at| Some((at < 4).into()));
    for minute in 2..=18 {
        timeline.expect_any(minute, &["ConfigRejected", "ConfigRecentlyRejected"], "pod=busy");
        timeline.expect_any(minute, &["ConfigRejected", "CheckUnknown"], "pod=unsure");
    }
    timeline.check("")
}

#[test]
fn a_rejection_that_istiod_counts_warns_in_the_proxys_namespace_until_it_is_old() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 12);
    let istiod = "namespace=istio-system,pod=istiod-0";
    for series in [
        "pilot_total_xds_rejects{type=rds}",
        "pilot_xds_rds_reject{node=web-0.shop,err=Internal}",
        "pilot_total_xds_rejects{type=sds}",
    ] {
        timeline.add(istiod, series, |minute| (minute >= 2).then_some(1));
    }
    let warnings = ["namespace=shop,type=rds", "type=sds"];
    timeline.expect(1, &[]);
    timeline.expect(5, &warnings.map(|labels| firing("IstiodConfigRejected", "warning", labels)));
    timeline.expect(12, &[]);
    timeline.check("--rejection-memory 8m")
}

#[test]
fn only_the_proxies_that_lack_a_root_in_use_in_their_cluster_are_warned_of() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 3);
    for (place, issuing, trusted) in [
        ("cluster=split,pod=before", "old", &["old"][..]),
        ("cluster=split,pod=after", "new", &["old", "new"]),
        ("cluster=both,pod=before", "old", &["old", "new"]),
        ("cluster=both,pod=after", "new", &["old", "new"]),
        ("cluster=both,pod=capped", "__overflow__", &["old", "__overflow__"]),
        ("cluster=apart,pod=alone", "own", &["own"]),
    ] {
        let target = timeline.proxy_at(format!("namespace=shop,{place}"));
        timeline.add(&target, &format!("xdscope_issuing_root_info{{root={issuing}}}"), ONE);
        for root in trusted {
            timeline.add(&target, &format!("xdscope_trust_root_info{{root={root}}}"), ONE);
        }
    }
    timeline.expect(
        3,
        &[firing("RootNotTrusted", "warning", "cluster=split,namespace=shop,pod=before")],
    );
    timeline.check("")
}
