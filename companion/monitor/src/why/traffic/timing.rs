//! When a flow last worked, and whether each of its failures is still happening.
//!
//! The rules average over minutes, so they join an outage to one that was repaired just before.

use std::collections::BTreeMap;

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::traffic::calls::{INBOUND, OK};
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::proxy::Proxy;

use super::failures::name_of;
use super::flows::{Flow, Flows};
use crate::api::Sample;
use crate::promql::equals;
use crate::wait::Scraped;
use crate::why::evidence::BETWEEN_SAMPLES;

/// Fewer calls than this may all have failed by chance, in a flow that mostly works.
const TELLING_CALLS: u64 = 4;

/// The two scrapes between which a success was last counted.
#[derive(Clone, Copy)]
pub struct LastSuccess {
    pub after: f64,
    pub by: f64,
}

impl Flow {
    /// The service as the filter's own series name it.
    fn counted_as(&self) -> &str {
        if self.is_inbound() { INBOUND } else { &self.service }
    }

    /// `seen` are its calls between two readings of one of its pods, by their result.
    fn refresh(&mut self, seen: &BTreeMap<&str, u64>) {
        let seconds = BETWEEN_SAMPLES.as_secs_f64();
        self.has_no_success = !seen.contains_key(OK) && seen.values().sum::<u64>() >= TELLING_CALLS;
        let is_absent = |result: &&String| !seen.contains_key(result.as_str());
        // A rare failure is often absent for a moment, unless others have taken all the calls.
        let is_due =
            |result: &&String| self.failing[*result] * seconds >= 1.0 || self.has_no_success;
        self.paused = self.failing.keys().filter(is_absent).filter(is_due).cloned().collect();
        for (&result, &count) in seen {
            let is_usual = self.is_usually_unanswered() && result == Reason::NoAnswer.name();
            if result != OK && !is_usual && !self.failing.is_empty() {
                self.failing.entry(result.to_owned()).or_insert(count as f64 / seconds);
            }
        }
    }
}

impl Flows {
    /// Brings the flows of this proxy's workload up to date with its own counters.
    pub fn refresh(&mut self, proxy: &Proxy) {
        let (pod, namespace) = name_of(proxy);
        let calls = proxy.rising_calls();
        for flow in self.all.iter_mut().filter(|flow| flow.is_of(&pod, &namespace)) {
            let own = calls.iter().filter(|([service, _], _)| service == flow.counted_as());
            let seen: BTreeMap<_, _> =
                own.map(|([_, result], count)| (result.as_str(), *count)).collect();
            if !seen.is_empty() {
                flow.refresh(&seen);
            }
        }
    }
}

impl LastSuccess {
    /// The earliest among this pod's `flows`, if each has had a success in the last hour.
    pub fn ask(scraped: &Scraped<'_>, pod: &str, namespace: &str, flows: &[&Flow]) -> Option<Self> {
        let (labels, now) = (&scraped.labels, scraped.prometheus.now().ok()?);
        let own = [equals(&labels.namespace, namespace), equals(&labels.pod, pod)].join(", ");
        let calls = format!("{}{{{own}}}", SERVICE_CALLS.name);
        let [name, outcome] = [Label::Name, Label::Outcome].map(Label::name);
        let latest = |less: &str| {
            let rises = format!("timestamp({calls}) - {less} / (irate({calls}[3m]) > 0)");
            let query = labels.each(&[name, outcome], &format!("max_over_time(({rises})[1h:5s])"));
            let all = scraped.prometheus.query(&query, now).ok()?;
            let of_flow = |flow: &&Flow| {
                let is_own = |one: &&Sample| {
                    scraped.cluster.is_none_or(|only| one.label(&labels.cluster) == only)
                        && one.label(outcome) == OK
                        && unescape(one.label(name)) == flow.counted_as()
                };
                Some(all.iter().find(is_own)?.value)
            };
            flows.iter().map(of_flow).collect::<Option<Vec<f64>>>()?.into_iter().reduce(f64::min)
        };
        // A rise divided by its rate is the time between the two scrapes.
        Some(Self { after: latest(&format!("idelta({calls}[3m])"))?, by: latest("0")? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(before: &[(&str, f64)], seen: &[(&str, u64)]) -> Flow {
        let failing = before.iter().map(|(result, rate)| (result.to_string(), *rate)).collect();
        let mut flow = Flow { failing, ..Flow::default() };
        flow.refresh(&seen.iter().copied().collect());
        flow
    }

    #[test]
    fn a_failure_gives_way_to_the_one_that_is_happening_now() {
        let flow = after(&[("no_route", 9.0)], &[("error_answer", 5)]);
        assert_eq!((flow.main_result(), flow.has_no_success), ("error_answer", true));
        assert!(after(&[("no_route", 9.0)], &[(OK, 20)]).paused.contains("no_route"));
    }

    #[test]
    fn a_rare_failure_has_not_paused_for_being_absent_a_moment() {
        assert!(after(&[("reset", 0.1)], &[(OK, 20)]).paused.is_empty());
        assert!(!after(&[("reset", 0.1)], &[("reset", 1)]).has_no_success);
    }
}
