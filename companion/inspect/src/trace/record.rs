//! What became of the traffic that a cluster really sent.
//!
//! Config does not show whether an application listens on its port, or what it speaks there. The
//! hosts' counters do, and Envoy starts them anew whenever the cluster's config changes.

use std::collections::HashSet;

use xdscope_core::istio::ClusterName;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::traffic::calls::OK;
use xdscope_core::traffic::failure::Reason;

use super::chain::{Chain, LinkKind};
use super::config::Config;
use crate::formats::endpoints::{Counters, Endpoint};
use crate::formats::json::Object;
use crate::judge::failing_share;
use crate::proxy::Proxy;
use crate::wording::verdict::Verdict;

/// A pod that starts or stops refuses a connection, so one proves nothing.
const FEWEST_REFUSALS: u64 = 2;
/// An application may answer a few requests with 5xx and the next one well.
const FEWEST_ERRORS: u64 = 10;

/// The sums over the hosts that the request may be sent to.
#[derive(Clone, Copy, Default)]
pub struct Record {
    succeeded: u64,
    failed: u64,
    refused: u64,
    timed_out: u64,
    /// Requests whose client left before an answer came.
    abandoned: u64,
    open_connections: u64,
    open_requests: u64,
}

impl Record {
    pub fn of(hosts: impl Iterator<Item = Counters>, is_http: bool) -> Self {
        hosts.fold(Self::default(), |sum, host| Self {
            // For TCP, Envoy counts each connection that was made as a request.
            succeeded: (sum.succeeded).saturating_add(if is_http {
                host.rq_success
            } else {
                host.rq_total
            }),
            failed: sum.failed.saturating_add(host.rq_error.max(host.cx_connect_fail)),
            refused: sum.refused.saturating_add(host.cx_connect_fail),
            timed_out: sum.timed_out.saturating_add(host.rq_timeout),
            abandoned: sum.abandoned.saturating_add(if is_http { abandoned(host) } else { 0 }),
            open_connections: sum.open_connections.saturating_add(host.cx_active),
            open_requests: sum.open_requests.saturating_add(host.rq_active),
        })
    }

    pub fn has_worked(self) -> bool {
        self.succeeded > 0
    }

    fn since(self, first: Self) -> Self {
        Self {
            succeeded: self.succeeded.saturating_sub(first.succeeded),
            failed: self.failed.saturating_sub(first.failed),
            refused: self.refused.saturating_sub(first.refused),
            timed_out: self.timed_out.saturating_sub(first.timed_out),
            abandoned: self.abandoned.saturating_sub(first.abandoned),
            ..self
        }
    }

    /// Whether it has worked, and yet may be failing now.
    fn is_ambiguous(self) -> bool {
        (self.refused >= FEWEST_REFUSALS && self.open_connections == 0)
            || failing_share::matters(self.failed, self.failed.saturating_add(self.succeeded))
            || self.timed_out >= FEWEST_REFUSALS
            || (self.abandoned >= FEWEST_REFUSALS && self.open_requests > 0)
    }

    fn symptom(self) -> String {
        match self {
            Self { abandoned, failed, .. } if abandoned > failed => {
                format!("the clients of {abandoned} requests gave up, and none was answered")
            }
            Self { refused, failed, .. } if refused == failed => {
                format!("all {failed} connections failed")
            }
            Self { timed_out, failed, .. } if timed_out == failed => {
                format!("all {failed} requests timed out")
            }
            Self { failed, .. } => format!("all {failed} requests failed"),
        }
    }
}

fn abandoned(host: Counters) -> u64 {
    // A request whose connection fails is an error, but is not in the total.
    let errors = host.rq_error.saturating_sub(host.cx_connect_fail);
    [host.rq_success, errors, host.rq_active].into_iter().fold(host.rq_total, u64::saturating_sub)
}

/// A cluster's record since its config last changed and, of a proxy that was read twice, between
/// the readings.
pub struct Records {
    ever: Record,
    lately: Option<Record>,
    is_http: bool,
    have_all_failed: bool,
}

impl Records {
    pub fn of(config: &Config<'_>, cluster: &str, hosts: &[Endpoint], is_http: bool) -> Self {
        let ever = Record::of(hosts.iter().map(|host| host.counters), is_http);
        let first = config.proxy.earlier.first().and_then(|sample| sample.clusters.get(cluster));
        let lately = first.map(|first| {
            let addresses: HashSet<_> = hosts.iter().map(|host| &host.address).collect();
            let same = first.endpoints.iter().filter(|host| addresses.contains(&host.address));
            ever.since(Record::of(same.map(|host| host.counters), is_http))
        });
        let have_all_failed = hosts
            .iter()
            .all(|host| host.counters.rq_error > 0 || host.counters.cx_connect_fail > 0);
        Self { ever, lately, is_http, have_all_failed }
    }

    /// Notes hosts at which nothing works. `doubt` is what the config takes for granted of them:
    /// with one, a single failure is evidence enough.
    pub fn judge(&self, doubt: Option<&str>, chain: &mut Chain) {
        let ever = self.ever;
        let is_many = ever.refused >= FEWEST_REFUSALS || ever.failed >= FEWEST_ERRORS;
        let is_enough = (is_many && self.have_all_failed) || (doubt.is_some() && ever.failed > 0);
        let has_failed = |it: Record| it.failed.saturating_add(it.abandoned) >= FEWEST_REFUSALS;
        let account = match self.lately {
            Some(lately) if !lately.has_worked() && has_failed(lately) => {
                format!("{} between two readings", lately.symptom())
            }
            _ if !ever.has_worked() && is_enough => format!("{} so far", ever.symptom()),
            Some(lately) if !lately.has_worked() && ever.is_ambiguous() && ever.failed > 0 => {
                let detail = format!(
                    "{} have failed so far, and none succeeded between two readings",
                    ever.failed
                );
                chain.add(LinkKind::Endpoint, "", Verdict::Warn, detail);
                return;
            }
            lately => {
                chain.wants_second_reading |= lately.is_none() && ever.is_ambiguous();
                return;
            }
        };
        let cause = doubt.map(|doubt| format!("; {doubt}")).unwrap_or_default();
        chain.symptom(LinkKind::Endpoint, format!("nothing sent there works: {account}{cause}"));
    }

    /// Notes TCP connections that are accepted and then get no answer. Envoy counts those as
    /// successes, so only the filter shows them, and it counts all of a service's ports together.
    pub fn judge_answers(&self, proxy: &Proxy, cluster: &str, chain: &mut Chain) {
        let (service, unanswered) = (ClusterName::service_of(cluster), Reason::NoAnswer.name());
        let mut all = proxy.own_series.of(&SERVICE_CALLS).iter();
        if self.is_http
            || !all.any(|it| {
                [Label::Name, Label::Outcome].map(|key| it.label(key)) == [service, unanswered]
            })
        {
            return;
        }
        chain.wants_second_reading |= self.lately.is_none();
        let rising = proxy.rising_calls();
        let count = |result: &str| rising.get(&[service, result].map(str::to_owned)).copied();
        let is_in_use = self.lately.is_some_and(Record::has_worked);
        let Some(failed) = count(unanswered).filter(|_| is_in_use) else { return };
        let account = format!("{failed} calls to {service} got no answer between two readings");
        if failed >= FEWEST_REFUSALS && count(OK).is_none() {
            chain.symptom(LinkKind::Endpoint, format!("nothing sent there works: {account}"));
        } else {
            chain.add(LinkKind::Endpoint, "", Verdict::Warn, account);
        }
    }

    /// Notes a circuit breaker that is full. A moment later it may not be, so only one that has
    /// no room at all, or that let nothing through between two readings, breaks the chain.
    pub fn breaker(&self, cluster: &Object<'_>) -> Option<(Verdict, String)> {
        let mut thresholds = cluster.get("circuit_breakers").get("thresholds").items();
        let limits = thresholds.find(|one| one.get("priority").text() != "HIGH")?;
        let used = match self.is_http {
            true => ("max_requests", self.ever.open_requests),
            false => ("max_connections", self.ever.open_connections),
        };
        [("max_pending_requests", 0), used].into_iter().find_map(|(name, open)| {
            let limit = limits.get(name).number::<u64>().filter(|limit| open >= *limit)?;
            let is_stuck = limit == 0 || self.lately.is_some_and(|lately| !lately.has_worked());
            let detail =
                format!("its circuit breaker is full: {name} is {limit}, with {open} in use");
            Some((if is_stuck { Verdict::Fail } else { Verdict::Warn }, detail))
        })
    }
}
