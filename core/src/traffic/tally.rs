//! Counts exchanges in memory between ticks. Each attribute read crosses into the host, which is
//! nearly all of the filter's cost, so a repeat of a known exchange reads only its key.

use std::collections::BTreeMap;

use super::attributes::{self, Attribute, integer};
use super::listeners::{Fit, ListenerTable};
use super::outcome::{Ending, Outcome, VIA_UPSTREAM};
use crate::istio;
use crate::metrics::{Metric, catalog};
use crate::settings::Traffic;
use crate::snapshot::Direction;
use crate::time::{Millis, Now};

/// A client chooses its destination, so distinct exchanges are bounded here and not by config.
/// The bound also keeps one flush short.
const MAX_DISTINCT: usize = 256;
const MAX_WAITING: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Tcp,
}

/// Some number of exchanges that are alike.
#[derive(Debug)]
pub struct Exchange {
    protocol: Protocol,
    direction: Direction,
    destination: String,
    listener: (Fit, String),
    route: String,
    cluster: String,
    virtual_service: String,
    destination_rule: String,
    outcome: Outcome,
    pub count: u64,
}

impl Exchange {
    pub fn labels(&self) -> (&'static Metric, Vec<&str>) {
        let listener = if self.listener.0 == Fit::None { "unknown" } else { &self.listener.1 };
        let mut labels = vec![self.direction.name(), listener];
        labels.extend((self.protocol == Protocol::Http).then_some(self.route.as_str()));
        labels.extend([&*self.cluster, &self.virtual_service, &self.destination_rule]);
        labels.push(self.outcome.name());
        match self.protocol {
            Protocol::Http => (&catalog::REQUESTS, labels),
            Protocol::Tcp => (&catalog::CONNECTIONS, labels),
        }
    }

    /// Keeps the better fit: the listener may have come or gone since the exchange.
    fn resolve(&mut self, table: &ListenerTable) {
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

#[derive(Debug, Default)]
pub struct Tally {
    key: Vec<u8>,
    recent: BTreeMap<Vec<u8>, Exchange>,
    /// Exchanges whose listener is not yet certain, with when they were taken from `recent`.
    waiting: Vec<(Millis, Exchange)>,
}

impl Tally {
    /// Counts one exchange. `read` gives an attribute's bytes, empty when it is absent.
    pub fn record(
        &mut self,
        protocol: Protocol,
        mode: Traffic,
        read: impl Fn(Attribute) -> Vec<u8>,
    ) {
        let http = protocol == Protocol::Http;
        let details =
            read(if http { Attribute::ResponseDetails } else { Attribute::TerminationDetails });
        let whole = details == VIA_UPSTREAM.as_bytes();
        if whole && mode != Traffic::All {
            return;
        }
        let if_http = |attribute| if http { read(attribute) } else { Vec::new() };
        let (route, cluster) = (if_http(Attribute::RouteName), read(Attribute::ClusterName));
        let details = String::from_utf8_lossy(&details);
        let (route, cluster) = (String::from_utf8_lossy(&route), String::from_utf8_lossy(&cluster));
        let mut ending =
            Ending { details: &details, route: &route, cluster: &cluster, ..Ending::default() };
        if !whole {
            ending.flags = integer(&read(Attribute::ResponseFlags));
            ending.status = http.then(|| integer(&read(Attribute::ResponseCode)));
        }
        let outcome = Outcome::of(ending);
        // A network WasmPlugin is also put before HTTP, whose connections never get a cluster.
        let proxied =
            http || !cluster.is_empty() || matches!(outcome, Outcome::NoCluster | Outcome::Denied);
        if !proxied || (mode != Traffic::All && !outcome.is_failure()) {
            return;
        }
        // Route names may be empty or repeated, so the metadata is part of the key.
        let route_metadata = if_http(Attribute::RouteMetadata);
        let destination = read(Attribute::DestinationAddress);
        // A destination and a cluster fix the direction; with no cluster it must be read.
        let direction = cluster.is_empty().then(|| read(Attribute::ListenerDirection));

        self.key.clear();
        self.key.push(outcome as u8);
        let parts = [route.as_bytes(), cluster.as_bytes(), &route_metadata, &destination];
        for part in parts.into_iter().chain(direction.as_deref()) {
            self.key.extend(part.len().to_le_bytes());
            self.key.extend(part);
        }
        if let Some(known) = self.recent.get_mut(self.key.as_slice()) {
            known.count = known.count.saturating_add(1);
            return;
        }
        let cluster_config = attributes::istio_config(&read(Attribute::ClusterMetadata));
        let direction = direction.unwrap_or_else(|| read(Attribute::ListenerDirection));
        let exchange = Exchange {
            protocol,
            direction: match integer(&direction) {
                1 => Direction::Inbound,
                2 => Direction::Outbound,
                _ => Direction::Unspecified,
            },
            destination: String::from_utf8_lossy(&destination).into_owned(),
            listener: Default::default(),
            route: route.into_owned(),
            cluster: cluster.into_owned(),
            virtual_service: istio::virtual_service(&attributes::istio_config(&route_metadata)),
            destination_rule: istio::destination_rule(&cluster_config),
            outcome,
            count: 1,
        };
        self.recent.insert(self.key.clone(), exchange);
    }

    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.waiting.is_empty()
    }

    /// Whether to flush without waiting for the tick.
    pub fn is_full(&self) -> bool {
        self.recent.len() >= MAX_DISTINCT
    }

    /// Forgets what was counted since the last flush.
    pub fn discard_recent(&mut self) {
        self.recent.clear();
    }

    /// The exchanges whose listener is settled. Any but an exact match could be a listener
    /// that is newer than the table, so it waits until the table is known to be as new as it
    /// (`verified`), or for `patience` at most.
    pub fn flush(
        &mut self,
        table: &ListenerTable,
        verified: Millis,
        patience: Millis,
        now: Now,
    ) -> Vec<Exchange> {
        let due = |since: Millis| since <= verified || now.since(since) >= patience;
        // Exchanges wait in order of time, so those that are due come first.
        let surplus = self.waiting.len().saturating_sub(MAX_WAITING);
        let ready = self.waiting.partition_point(|(since, _)| due(*since)).max(surplus);
        let mut settled = Vec::new();
        if ready > 0 {
            let mut waiting = std::mem::take(&mut self.waiting).into_iter();
            settled.extend(waiting.by_ref().take(ready).map(|(_, exchange)| exchange));
            self.waiting.extend(waiting);
        }
        settled.iter_mut().for_each(|exchange| exchange.resolve(table));
        for mut exchange in std::mem::take(&mut self.recent).into_values() {
            exchange.resolve(table);
            let certain = exchange.listener.0 == Fit::Exact && exchange.protocol == Protocol::Http;
            if certain || due(now.steady) {
                settled.push(exchange);
            } else {
                self.waiting.push((now.steady, exchange));
            }
        }
        settled
    }
}
