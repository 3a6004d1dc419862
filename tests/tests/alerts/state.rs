//! Faults that no single gauge on one proxy shows.

use anyhow::Result;

use crate::promtool::{ONE, SCRAPES, Samples, Timeline, firing};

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
    let page = firing("FleetConfigRejected", "critical", "namespace=shop,type=cds");
    timeline.expect_pages(5..=16, &[page]);
    timeline.expect_pages([19], &[]);
    timeline.expect_any(19, &["ConfigRecentlyRejected"], "resource=cds");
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
    for minute in 3..=18 {
        timeline.expect_any(minute, &["ConfigRejected", "ConfigRecentlyRejected"], "pod=busy");
        timeline.expect_any(minute, &["ConfigRejected", "CheckUnknown"], "pod=unsure");
    }
    timeline.check("")
}

#[test]
fn a_rejection_that_istiod_counts_warns_until_it_is_mended_or_old() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 18);
    // Each case is a cluster. In the second, another proxy's first rejection raises the total.
    let cases: [(&str, Samples, Samples); 3] = [
        ("standing", |_| Some(1), |_| Some(115)),
        (
            "mended",
            |minute| Some(1 + minute / 9),
            |minute| Some(if minute < 6 { 115 } else { 350 }),
        ),
        ("busy", Some, |minute| Some(minute * 60 - 5)),
    ];
    let istiod = |case| format!("cluster={case},namespace=istio-system,pod=istiod-0,node=worker");
    let named = |pod| format!("pilot_xds_rds_reject{{node={pod}.shop,err=Internal}}");
    for (case, total, last_push) in cases {
        let target = timeline.proxy_at(format!("cluster={case},namespace=shop,pod=web"));
        timeline.add(&target, "xdscope_config_last_update_timestamp_seconds{type=cds}", last_push);
        timeline.add(&istiod(case), &named("web"), |minute| (minute >= 2).then_some(1));
        let so_far = |minute: i64| total(minute.min(17)).filter(|_| minute >= 2);
        timeline.add(&istiod(case), "pilot_total_xds_rejects{type=rds}", so_far);
    }
    timeline.add(&istiod("mended"), &named("gone"), |minute| (minute >= 9).then_some(1));
    timeline.add(&istiod("busy"), "pilot_total_xds_rejects{type=sds}", |minute| {
        (minute >= 2).then_some(1)
    });
    let [standing, mended, busy] = cases.map(|(case, ..)| {
        firing(
            "IstiodConfigRejected",
            "warning",
            &format!("cluster={case},namespace=shop,pod=web,resource=rds"),
        )
    });
    timeline.expect(1, &[]);
    timeline.expect(6, &[standing.clone(), mended, busy.clone()]);
    timeline.expect(13, &[standing, busy.clone()]);
    timeline.expect(18, &[busy]);
    let of_no_proxy = r#"count(ALERTS{problem="IstiodConfigRejected", namespace=""})"#;
    timeline.expect_series(6, of_no_proxy, &[("", 1)]);
    timeline.expect_series(18, of_no_proxy, &[]);
    timeline.check("--rejection-memory 12m")
}

#[test]
fn only_the_proxies_that_lack_a_root_in_use_in_their_cluster_are_warned_of() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 5);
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
        5,
        &[firing("RootNotTrusted", "warning", "cluster=split,namespace=shop,pod=before")],
    );
    timeline.check("")
}
