//! Made-up traffic, as xdscope counts it and as Istio's standard metrics do. Each case has a
//! cluster of its own, so that many fit in one timeline.

use std::ops::Range;

use anyhow::Result;
use xdscope_core::traffic::calls::{INBOUND, UNROUTED};

use crate::promtool::{Firing, Form, HEARTBEAT, SCRAPES, Timeline, firing};

pub const PAY: &str = "pay.bank.svc.cluster.local";
pub const CART: &str = "cart.shop.svc.cluster.local";

/// Times are counted in scrapes, of which there are two a minute.
pub const ONSET: i64 = 20;
pub const REPAIR: i64 = 44;
pub const END: i64 = 52;
pub const BEFORE: Range<i64> = 0..ONSET;
pub const DURING: Range<i64> = ONSET..REPAIR;
pub const AFTER: Range<i64> = REPAIR..END;
pub const ALWAYS: Range<i64> = 0..END;

pub struct Traffic {
    pub timeline: Timeline,
    is_istios: bool,
    pages: Vec<Firing>,
}

impl Traffic {
    /// Runs a test on each form of xdscope's series, and on Istio's.
    pub fn from_each_source(test: impl Fn(&mut Self)) -> Result<()> {
        Self::from_xdscope("", &test)?;
        Self::run(SCRAPES[0], true, "--traffic-source istio", &test)
    }

    pub fn from_xdscope(flags: &str, test: impl Fn(&mut Self)) -> Result<()> {
        SCRAPES.into_iter().try_for_each(|forms| Self::run(forms, false, flags, &test))
    }

    /// Each page must be there five minutes after the onset, and gone three after the repair.
    fn run(
        forms: &'static [Form],
        is_istios: bool,
        flags: &str,
        test: &dyn Fn(&mut Self),
    ) -> Result<()> {
        let mut timeline = Timeline::new(forms, END);
        (timeline.step, timeline.last_group_first) = (30, forms.len() > 1);
        let mut traffic = Self { timeline, is_istios, pages: Vec::new() };
        test(&mut traffic);
        let Self { mut timeline, pages, .. } = traffic;
        timeline.expect_pages((0..ONSET + 4).chain(REPAIR + 6..=END), &[]);
        timeline.expect_pages(ONSET + 10..=REPAIR, &pages);
        let ever = r#"count(max_over_time(ALERTS{severity="critical", alertstate="firing"}[1h])) or vector(0)"#;
        timeline.expect_series(END, ever, &[("", pages.len() as i64)]);
        timeline.check(flags)
    }

    /// `pod` is written `NAME.NAMESPACE`. Returns its target labels.
    pub fn pod(&mut self, case: &str, pod: &str) -> String {
        self.pod_living(case, pod, 0..END + 1, 1)
    }

    pub fn pod_living(
        &mut self,
        case: &str,
        pod: &str,
        life: Range<i64>,
        successes_counted: i64,
    ) -> String {
        let (name, namespace) = pod.split_once('.').unwrap();
        let target = format!("cluster={case},namespace={namespace},pod={name}");
        let living = |value: i64, time| life.contains(&time).then_some(value);
        self.timeline.add(&target, "up", |time| living(1, time));
        if !self.is_istios {
            self.timeline.add(&target, HEARTBEAT, |time| living(time * 30 + 1, time));
            self.timeline
                .add(&target, "xdscope_successes_counted", |time| living(successes_counted, time));
        }
        target
    }

    /// So many calls between two scrapes, during each of these spells. A counter is born at its first.
    pub fn calls(
        &mut self,
        target: &str,
        service: &str,
        outcome: &str,
        spells: &[(Range<i64>, i64)],
    ) {
        let series = match self.is_istios {
            true => istios_series(service, outcome),
            false => format!("xdscope_service_calls_total{{name={service},outcome={outcome}}}"),
        };
        self.timeline.add(target, &series, |time| {
            let sent = |(spell, each): &(Range<i64>, i64)| {
                each * (time.min(spell.end) - spell.start).max(0)
            };
            Some(spells.iter().map(sent).sum()).filter(|total| *total > 0)
        });
    }

    /// Thirty calls a scrape succeed, but during the outage so many of them end in this other way.
    pub fn outage(&mut self, target: &str, service: &str, outcome: &str, failing: i64) {
        self.calls(target, service, "ok", &[(BEFORE, 30), (DURING, 30 - failing), (AFTER, 30)]);
        self.calls(target, service, outcome, &[(DURING, failing)]);
    }

    pub fn pages(&mut self, name: &str, labels: &str) {
        self.pages.push(firing(name, "critical", labels));
    }

    pub fn pay_pages(&mut self, case: &str, reason: &str) {
        self.pages(
            "ServiceFailingTraffic",
            &format!("cluster={case},namespace=bank,service={PAY},reason={reason}"),
        );
    }
}

/// The labels are those of Istio's reference of its standard metrics.
fn istios_series(service: &str, outcome: &str) -> String {
    let (code, flags) = match outcome {
        "ok" => (200, "-"),
        "error_answer" | "denied_rbac" => (403, "-"),
        "connect_failed" | "passthrough" => (503, "UF"),
        "no_answer" => (0, "DC"),
        "no_healthy_upstream" => (503, "UH"),
        "no_route" => (404, "NR"),
        "rate_limited" => (429, "RL"),
        "reset" => (503, "UC"),
        "timeout" => (504, "UT"),
        _ => panic!("no series stands for {outcome}"),
    };
    let reporter = if service == INBOUND { "destination" } else { "source" };
    let host = if service == UNROUTED { "unknown" } else { service };
    let name = if outcome == "passthrough" { "PassthroughCluster" } else { "pay" };
    format!(
        "istio_requests_total{{reporter={reporter},source_workload=web,request_protocol=http,\
         destination_service={host},destination_service_name={name},response_code={code},response_flags={flags}}}"
    )
}
