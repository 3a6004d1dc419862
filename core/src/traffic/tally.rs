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

/// What is read of every exchange, in the host's own bytes. It fixes all the rest.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    outcome: Option<Outcome>,
    destination: Vec<u8>,
    route: Vec<u8>,
    cluster: Vec<u8>,
    route_metadata: Vec<u8>,
    direction: Option<Vec<u8>>,
}

impl Key {
    #[inline(never)]
    fn describe(&self, protocol: Protocol, read: &dyn Fn(Attribute) -> Vec<u8>) -> Exchange {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let cluster = text(&self.cluster);
        let cluster_config = attributes::istio_config(&read(Attribute::ClusterMetadata));
        let route_config = attributes::istio_config(&self.route_metadata);
        let direction =
            self.direction.clone().unwrap_or_else(|| read(Attribute::ListenerDirection));
        Exchange {
            protocol,
            direction: match integer(&direction) {
                1 => Direction::Inbound,
                2 => Direction::Outbound,
                _ => Direction::Unspecified,
            },
            destination: text(&self.destination),
            listener: Default::default(),
            route: text(&self.route),
            virtual_service: istio::virtual_service(&route_config),
            destination_rule: istio::destination_rule(&cluster_config),
            outcome: self.outcome.unwrap_or_else(|| Outcome::forwarded_by(&cluster)),
            cluster,
            count: 1,
        }
    }
}

/// The outcome of anything but a whole upstream response; `None` if it is not to be counted.
#[inline(never)]
fn outcome_to_count(
    protocol: Protocol,
    mode: Traffic,
    [details, route, cluster]: [&[u8]; 3],
    read: &dyn Fn(Attribute) -> Vec<u8>,
) -> Option<Outcome> {
    let http = protocol == Protocol::Http;
    let outcome = Outcome::of(Ending {
        details: &String::from_utf8_lossy(details),
        flags: integer(&read(Attribute::ResponseFlags)),
        status: http.then(|| integer(&read(Attribute::ResponseCode))),
        route: &String::from_utf8_lossy(route),
        cluster: &String::from_utf8_lossy(cluster),
    });
    // A network WasmPlugin is also put before HTTP, whose connections never get a cluster.
    let proxied =
        http || !cluster.is_empty() || matches!(outcome, Outcome::NoCluster | Outcome::Denied);
    (proxied && (mode == Traffic::All || outcome.is_failure())).then_some(outcome)
}

#[derive(Debug, Default)]
pub struct Tally {
    recent: BTreeMap<Key, Exchange>,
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
        let route = if http { read(Attribute::RouteName) } else { Vec::new() };
        let cluster = read(Attribute::ClusterName);
        // A whole response's outcome follows from its cluster, which is in the key.
        let mut outcome = None;
        if !whole {
            outcome = outcome_to_count(protocol, mode, [&details, &route, &cluster], &read);
            if outcome.is_none() {
                return;
            }
        }
        let key = Key {
            // Route names may be empty or repeated, so the metadata is part of the key.
            route_metadata: if http { read(Attribute::RouteMetadata) } else { Vec::new() },
            destination: read(Attribute::DestinationAddress),
            // A destination and a cluster fix the direction; with no cluster it must be read.
            direction: cluster.is_empty().then(|| read(Attribute::ListenerDirection)),
            outcome,
            route,
            cluster,
        };
        match self.recent.get_mut(&key) {
            Some(known) => known.count = known.count.saturating_add(1),
            None => {
                let exchange = key.describe(protocol, &read);
                self.recent.insert(key, exchange);
            }
        }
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
