//! A replica whose config differs from its siblings', and what only looks like one.

use anyhow::Result;

use crate::promtool::{Firing, Form, HEARTBEAT, ONE, SCRAPES, Timeline, firing};

const ROUTES: &str = "xdscope_config_fingerprint{type=rds}";
/// Fingerprints are large, and two may differ in their last digit only.
const BASE: i64 = 1 << 47;

/// Adds a proxy that runs this version of the routes at each minute.
fn replica(timeline: &mut Timeline, pod: &str, version: impl Fn(i64) -> i64) -> String {
    let target = timeline.proxy(pod);
    timeline.add(&target, ROUTES, |minute| Some(BASE + version(minute)));
    timeline.add(&target, "xdscope_config_fingerprint{type=cds}", ONE);
    target
}

fn pushed_at(push: i64) -> impl Fn(i64) -> i64 {
    move |minute| i64::from(minute >= push)
}

fn drift(pod: &str) -> Firing {
    firing("ConfigDrift", "warning", &format!("namespace=shop,pod={pod},resource=rds"))
}

#[test]
fn the_replica_that_misses_an_update_is_named_until_it_catches_up() -> Result<()> {
    for forms in SCRAPES {
        let mut timeline = Timeline::new(forms, 16);
        for (pod, push) in [("web-7d9f-bbbbb", 3), ("web-7d9f-ccccc", 3), ("web-7d9f-ddddd", 14)] {
            let target = replica(&mut timeline, pod, pushed_at(push));
            timeline.add(
                &target,
                &format!("xdscope_proxy_info{{node_name={pod},istio_version=1.30.1}}"),
                ONE,
            );
        }
        timeline.expect(7, &[]);
        timeline.expect(10, &[drift("web-7d9f-ddddd")]);
        timeline.expect(13, &[drift("web-7d9f-ddddd")]);
        timeline.expect(16, &[]);
        timeline.check("")?;
    }
    Ok(())
}

#[test]
fn a_busy_mesh_does_not_hide_drift_and_a_tie_names_both_sides() -> Result<()> {
    let mut timeline = Timeline::new(&[Form::Packed], 20);
    for pod in ["stuck-0", "stuck-1"] {
        replica(&mut timeline, pod, |minute| minute);
    }
    replica(&mut timeline, "stuck-2", |_| 0);
    // This one takes every push but for one resource, so it too keeps changing.
    for (pod, offset) in [("partial-0", 0), ("partial-1", 0), ("partial-2", 100)] {
        replica(&mut timeline, pod, |minute| minute / 4 + offset);
    }
    replica(&mut timeline, "pair-0", pushed_at(2));
    replica(&mut timeline, "pair-1", |_| 0);
    for minute in 13..=20 {
        timeline.expect(minute, &["stuck-2", "partial-2", "pair-0", "pair-1"].map(drift));
    }
    timeline.check("")
}

#[test]
fn pushes_rollouts_canaries_and_other_releases_are_no_drift() -> Result<()> {
    let mut timeline = Timeline::new(&[Form::Packed], 20);
    for number in 0..3 {
        let is_last = i64::from(number == 2);
        replica(&mut timeline, &format!("slow-{number}"), pushed_at(4 + 2 * is_last));
        // Config that changes faster than it is scraped is never seen alike.
        replica(&mut timeline, &format!("busy-{number}"), |minute| 3 * minute + number);

        let template = ["5c8b", "5c8b", "7d9f"][number as usize];
        replica(&mut timeline, &format!("rolling-{template}-bbbb{number}"), |_| is_last);
        let deployment = ["web", "web", "web-canary"][number as usize];
        replica(&mut timeline, &format!("{deployment}-5c8b-bbbb{number}"), |_| is_last);
        let target = format!("namespace=shop,pod=db-{number},controller_revision_hash={template}");
        let target = timeline.proxy_at(target);
        timeline.add(&target, ROUTES, |_| Some(BASE + is_last));

        let target = replica(&mut timeline, &format!("istio-{number}"), |_| is_last);
        timeline.add(
            &target,
            &format!("xdscope_proxy_info{{node_name=istio-{number},istio_version=1.{is_last}}}"),
            ONE,
        );
        let target = format!("namespace=shop,pod=hot-restart-{number}");
        timeline.add(&target, HEARTBEAT, |minute| {
            Some((minute * 60 + 500 * is_last) * (1 + is_last) + 1)
        });
        timeline.add(&target, ROUTES, |_| Some(BASE * (1 + is_last)));

        let target =
            timeline.proxy_at(format!("cluster=c{is_last},namespace=shop,pod=api-{number}"));
        timeline.add(&target, ROUTES, |_| Some(BASE + is_last));
    }
    (0..=20).for_each(|minute| timeline.expect(minute, &[]));
    timeline.check("")
}

#[test]
fn a_frozen_fingerprint_is_reported_as_unknown_and_not_as_drift() -> Result<()> {
    let mut timeline = Timeline::new(&[Form::Packed], 14);
    replica(&mut timeline, "web-0", pushed_at(2));
    replica(&mut timeline, "web-1", pushed_at(2));
    let blind = replica(&mut timeline, "web-2", |_| 0);
    timeline.add(&blind, "xdscope_check_known{check=fingerprints}", |_| Some(0));
    timeline.expect(9, &[]);
    timeline.expect(
        14,
        &[firing("CheckUnknown", "warning", &format!("{blind},resource=fingerprints"))],
    );
    timeline.check("")
}
