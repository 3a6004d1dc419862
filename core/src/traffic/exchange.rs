//! A request or connection that has ended, and the series that count it.

use super::cap::Count;
use super::failure::Reason;
use super::listeners::{Fit, ListenerTable};
use super::outcome::Outcome;
use crate::metrics::catalog::series::{Connections, Failures, Requests};
use crate::metrics::{LabelSet, Metric};
use crate::snapshot::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Tcp,
}

/// Some number of exchanges that are alike.
#[derive(Debug)]
pub struct Exchange {
    pub(super) protocol: Protocol,
    pub(super) direction: Direction,
    pub(super) destination: String,
    pub(super) listener: (Fit, String),
    pub(super) route: String,
    pub cluster: String,
    pub(super) virtual_service: String,
    pub(super) destination_rule: String,
    pub(super) outcome: Outcome,
    /// `None` unless Envoy failed them.
    pub reason: Option<Reason>,
    pub count: u64,
}

fn metric_and_values<'a, const N: usize, Labels: LabelSet<'a, N>>(
    labels: Labels,
) -> (&'static Metric, Vec<&'a str>) {
    (Labels::METRIC, labels.values().to_vec())
}

impl Exchange {
    /// Their series of `requests_total` or `connections_total`.
    pub fn labels(&self) -> (&'static Metric, Vec<&str>) {
        let Self { route, cluster: cluster_name, virtual_service, destination_rule, .. } = self;
        let (direction, outcome) = (self.direction.name(), self.outcome.name());
        let listener = if self.listener.0 == Fit::None { "unknown" } else { &self.listener.1 };
        match self.protocol {
            Protocol::Http => metric_and_values(Requests {
                direction,
                listener,
                route,
                cluster_name,
                virtual_service,
                destination_rule,
                outcome,
            }),
            Protocol::Tcp => metric_and_values(Connections {
                direction,
                listener,
                cluster_name,
                virtual_service,
                destination_rule,
                outcome,
            }),
        }
    }

    /// What they add to `requests_total` or `connections_total`.
    pub fn total(&self) -> Count<'_> {
        Count::new(self.labels(), self.count, None)
    }

    /// What they add to `failures_total`.
    pub fn failure(&self) -> Option<Count<'_>> {
        let reason = self.reason?;
        let labels = Failures {
            direction: self.direction.name(),
            cluster_name: &self.cluster,
            reason: reason.name(),
        };
        Some(Count::new(metric_and_values(labels), self.count, Some(reason.class())))
    }

    /// Looks the listener up in `table`. The listener may have been removed since the exchange, so
    /// an earlier answer is replaced only by one that fits better.
    pub(super) fn resolve(&mut self, table: &ListenerTable) {
        let (fit, name) = table.resolve(&self.destination, self.direction);
        if fit > self.listener.0 {
            self.listener = (fit, name.to_owned());
        }
        if self.protocol == Protocol::Tcp && self.virtual_service.is_empty() {
            let service = table.tcp_virtual_service(&self.listener.1, &self.cluster);
            service.clone_into(&mut self.virtual_service);
        }
    }
}
