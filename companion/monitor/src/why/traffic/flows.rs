//! Who calls whom and with what result, as Prometheus has it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::FAILURES;
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::traffic::calls::INBOUND;
use xdscope_core::traffic::failure::Reason;

use super::failures::Failure;
use super::timing::LastSuccess;
use crate::api::Sample;
use crate::promql::{equals, workload_of};
use crate::wait::Scraped;

const ALL_CALLS: &str = "xdscope:unpacked";
/// Those that the rules judge, which leaves out most of the healthy ones.
const CALLS: &str = "xdscope:calls";
/// Between the last two scrapes.
const LATEST_FAILURES: &str = r#"xdscope:named{window="now"}"#;
const SINCE: &str = "xdscope:calls:failing:since";
const DWINDLING: &str = r#"xdscope:lost:share{service!~"|inbound:.*"} >= 0.2"#;
/// The most series that one query returns.
const MAX_SERIES: usize = 5_000;

/// One workload's calls to one service.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub namespace: String,
    pub workload: String,
    /// The rules' label: a host, or what stands in for one.
    pub service: String,
    /// Calls a second, by the result with which they fail.
    pub failing: BTreeMap<String, f64>,
    /// `None` without the rules.
    pub succeeding: Option<f64>,
    /// When the rules saw it begin to fail.
    pub since: Option<f64>,
    /// The results that are no more frequent than they were before.
    pub usual: BTreeSet<String>,
    /// The results that its latest calls no longer had.
    pub paused: BTreeSet<String>,
    /// By a pod's own counters, just now.
    pub has_no_success: bool,
    /// Whether its successes have fallen well below the usual, which a lull does too.
    pub has_dwindled: bool,
}

/// A counter of failures that rose between its last two scrapes.
pub struct Rising {
    pub namespace: String,
    pub pod: String,
    pub direction: String,
    pub cluster: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Flows {
    pub all: Vec<Flow>,
    pub rising: Vec<Rising>,
    /// Of the flows that are being explained.
    pub last_success: Option<LastSuccess>,
    /// Whether some are taken to fail only because their calls have stopped.
    pub has_mere_stops: bool,
}

impl Flow {
    pub fn rate(&self) -> f64 {
        // The sum of no numbers is -0, which JSON would show.
        self.failing.values().sum::<f64>().abs()
    }

    /// A one-way TCP stream never gets an answer, and has not failed for that.
    pub fn is_usually_unanswered(&self) -> bool {
        self.since.is_none() && self.usual.contains(Reason::NoAnswer.name())
    }

    /// Whether it is what a workload is sent, and not what it sends.
    pub fn is_inbound(&self) -> bool {
        self.service.starts_with("inbound:")
    }

    pub fn is_failing(&self) -> bool {
        self.since.is_some() || !self.failing.is_empty()
    }

    fn has_new_failures(&self) -> bool {
        self.failing.keys().any(|result| !self.usual.contains(result))
    }

    /// Whether its successes have stopped. The rules' window may still hold the last few.
    pub fn is_all_failing(&self) -> bool {
        self.has_no_success || self.succeeding.is_some_and(|ok| ok < 0.05 * self.rate())
    }

    pub fn main_result(&self) -> &str {
        let weight =
            |(result, rate): (&String, &f64)| (!self.paused.contains(result), rate.to_bits());
        self.failing.iter().max_by_key(|one| weight(*one)).map_or("", |(result, _)| result)
    }

    pub fn is_of(&self, pod: &str, namespace: &str) -> bool {
        self.namespace == namespace && [pod, workload_of(pod)].contains(&self.workload.as_str())
    }
}

impl Flows {
    /// Every flow that fails, and the healthy ones into or out of `namespace`. Those that the rules
    /// call an outage come first, and then those with the most failures.
    pub fn ask(scraped: &Scraped<'_>, namespace: &str, host: &str) -> Result<Self> {
        let (labels, now) = (&scraped.labels, scraped.prometheus.now()?);
        let ask = |series: &str| -> Result<Vec<Sample>> {
            let mut all =
                scraped.prometheus.query(&format!("topk({MAX_SERIES}, {series})"), now)?;
            all.retain(|one| scraped.cluster.is_none_or(|only| one.label(&labels.cluster) == only));
            Ok(all)
        };
        let mut flows = BTreeMap::<[String; 3], Flow>::new();
        let key = |one: &Sample| {
            [&labels.namespace, "workload", "service"].map(|label| one.label(label).to_owned())
        };
        for one in ask(&format!(r#"{CALLS}{{result!="ok"}} > 0"#))? {
            let flow = flows.entry(key(&one)).or_default();
            *flow.failing.entry(one.label("result").to_owned()).or_default() += one.value;
            flow.succeeding = Some(0.0);
        }
        for one in ask(&format!(r#"{CALLS}{{result!="ok"}} unless xdscope:added"#))? {
            flows.entry(key(&one)).or_default().usual.insert(one.label("result").to_owned());
        }
        // An outage of a whole service names no workload, and is given to its callers further down.
        let (shared, own): (Vec<_>, _) =
            ask(SINCE)?.into_iter().partition(|one| one.label("workload").is_empty());
        for one in own {
            flows.entry(key(&one)).or_default().since = Some(one.value);
        }
        for one in ask(DWINDLING)? {
            flows.entry(key(&one)).or_default().has_dwindled = true;
        }
        for flow in flows.values_mut().filter(|flow| flow.is_usually_unanswered()) {
            flow.failing.remove(Reason::NoAnswer.name());
        }
        let mut latest = BTreeMap::<[String; 3], BTreeSet<String>>::new();
        for one in ask(LATEST_FAILURES)? {
            latest.entry(key(&one)).or_default().insert(one.label("result").to_owned());
        }
        for (key, results) in latest {
            let flow = flows.entry(key).or_default();
            flow.paused =
                flow.failing.keys().filter(|one| !results.contains(*one)).cloned().collect();
        }
        let near = [
            equals(&labels.namespace, namespace),
            equals("service", host),
            format!(r#"service=~".*[.]{namespace}([.]svc[.].*)?""#),
        ];
        let near = near.map(|matcher| format!(r#"{ALL_CALLS}{{result="ok", {matcher}}}"#));
        // Under no service, the rules count all of a workload's successes once more.
        for one in ask(&format!(r#"{CALLS}{{result="ok", service=""}} or {}"#, near.join(" or ")))?
        {
            let [namespace, workload, mut service] = key(&one);
            if service == INBOUND {
                service = format!("inbound:{workload}.{namespace}");
            } else if service.is_empty() && !flows.contains_key(&key(&one)) {
                continue;
            }
            let flow = flows.entry([namespace, workload, service]).or_default();
            *flow.succeeding.get_or_insert_default() += one.value;
        }
        for one in shared {
            let service = one.label("service");
            let callers =
                flows.iter_mut().filter(|(key, flow)| key[2] == service && flow.has_new_failures());
            callers.for_each(|(_, flow)| _ = flow.since.get_or_insert(one.value));
        }

        let has_rules = !flows.is_empty();
        let own = [Label::Direction, Label::ClusterName, Label::Reason].map(Label::name);
        let mut rising = Vec::new();
        for one in ask(&labels.each(&own, &format!("irate({}[3m]) > 0", FAILURES.name)))? {
            let [direction, cluster, reason] = own.map(|label| unescape(one.label(label)));
            let name = one.proxy(labels);
            let counter =
                Rising { namespace: name.namespace, pod: name.pod, direction, cluster, reason };
            if !has_rules {
                let failing = &mut flows.entry(counter.flow()).or_default().failing;
                *failing.entry(counter.reason.clone()).or_default() += one.value;
            }
            rising.push(counter);
        }
        let named = |([namespace, workload, service], flow): ([String; 3], Flow)| Flow {
            namespace,
            workload,
            service,
            ..flow
        };
        let mut all: Vec<Flow> = flows.into_iter().map(named).collect();
        all.sort_by(|a, b| {
            b.since.is_some().cmp(&a.since.is_some()).then(b.rate().total_cmp(&a.rate()))
        });
        Ok(Self { all, rising, ..Self::default() })
    }

    /// Whether the rules have seen another workload's calls to the failure's service begin to fail.
    pub fn is_shared(&self, failure: &Failure) -> bool {
        let own = self.all.iter().find(|flow| !flow.service.is_empty() && failure.is_in(flow));
        let mut others =
            self.all.iter().filter(|flow| !flow.is_of(&failure.pod, &failure.namespace));
        others.any(|flow| {
            own.is_some_and(|own| own.service == flow.service)
                && flow.since.is_some()
                && flow.has_new_failures()
        })
    }
}

impl Rising {
    /// The namespace, workload and service under which the rules would record it.
    fn flow(&self) -> [String; 3] {
        let (namespace, workload) = (&self.namespace, workload_of(&self.pod));
        let service = match ClusterName::parse(&self.cluster) {
            _ if self.direction == "inbound" => format!("inbound:{workload}.{namespace}"),
            Some(name) => name.host.to_owned(),
            None if self.cluster.is_empty() || istio::is_passthrough(&self.cluster) => {
                String::new()
            }
            None if self.cluster == istio::BLACK_HOLE_CLUSTER => String::new(),
            None => self.cluster.clone(),
        };
        [namespace.clone(), workload.to_owned(), service]
    }
}
