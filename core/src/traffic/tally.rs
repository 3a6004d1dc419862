//! Counts exchanges in memory between ticks. Each attribute read crosses into the host, which is
//! nearly all of the filter's cost, so a repeat of a known exchange reads only its key.

use super::attributes::{self, Attribute, integer};
use super::cause;
pub use super::exchange::{Exchange, Protocol};
use super::failure::Reason;
use super::listeners::{Fit, ListenerTable};
use super::outcome::{Ending, Outcome, VIA_UPSTREAM};
use crate::collections::Map;
use crate::istio;
use crate::settings::Traffic;
use crate::snapshot::Direction;
use crate::time::{Millis, Now};

/// A client can connect to any number of destinations, so the config does not limit how many
/// distinct exchanges there are. This bound does, and it also keeps each flush short.
const MAX_DISTINCT: usize = 256;
const MAX_WAITING: usize = 4_096;

/// What is read of every exchange, in the host's own bytes. Exchanges with equal keys have equal
/// labels, so the other attributes are read only for the first of them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// `None` for a whole response from the upstream, whose outcome follows from its cluster.
    ending: Option<(Outcome, Option<Reason>)>,
    destination: Vec<u8>,
    route: Vec<u8>,
    cluster: Vec<u8>,
    route_metadata: Vec<u8>,
    direction: Option<Vec<u8>>,
}

impl Key {
    fn describe(&self, protocol: Protocol, read: &dyn Fn(Attribute) -> Vec<u8>) -> Exchange {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let cluster = text(&self.cluster);
        let cluster_config = attributes::istio_config(&read(Attribute::ClusterMetadata));
        let route_config = attributes::istio_config(&self.route_metadata);
        let direction =
            self.direction.clone().unwrap_or_else(|| read(Attribute::ListenerDirection));
        let (outcome, reason) =
            self.ending.unwrap_or_else(|| (Outcome::forwarded_by(&cluster), None));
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
            outcome,
            reason,
            cluster,
            count: 1,
        }
    }
}

/// How an exchange ended that got no whole upstream response; `None` if it is not to be counted.
fn ending_to_count(
    protocol: Protocol,
    mode: Traffic,
    [details, route, cluster]: [&[u8]; 3],
    read: &dyn Fn(Attribute) -> Vec<u8>,
) -> Option<(Outcome, Option<Reason>)> {
    let http = protocol == Protocol::Http;
    let ending = Ending {
        details: &String::from_utf8_lossy(details),
        flags: integer(&read(Attribute::ResponseFlags)),
        status: http.then(|| integer(&read(Attribute::ResponseCode))),
        route: &String::from_utf8_lossy(route),
        cluster: &String::from_utf8_lossy(cluster),
    };
    let (outcome, reason) = cause::judge(ending, read);
    // Istio puts a network WasmPlugin on HTTP listeners too. Their connections never get a cluster,
    // and are left out because their requests are counted.
    let proxied =
        http || !cluster.is_empty() || matches!(outcome, Outcome::NoCluster | Outcome::Denied);
    (proxied && (mode == Traffic::All || outcome.is_failure())).then_some((outcome, reason))
}

/// What passes through a tunnel is counted on another listener, so the tunnel is left out, however
/// it ends. One that could not be opened is counted, as it may be the only sign of the failure.
fn is_opened_tunnel(
    protocol: Protocol,
    cluster: &[u8],
    outcome: Option<Outcome>,
    read: &dyn Fn(Attribute) -> Vec<u8>,
) -> bool {
    str::from_utf8(cluster).is_ok_and(istio::carries_tunnels)
        && match protocol {
            Protocol::Http => integer(&read(Attribute::ResponseCode)) == 200,
            Protocol::Tcp => {
                !outcome.is_some_and(Outcome::is_failure)
                    || integer(&read(Attribute::ResponseSize)) > 0
            }
        }
}

#[derive(Debug, Default)]
pub struct Tally {
    recent: Map<Key, Exchange>,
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
        let mut ending = None;
        if !whole {
            ending = ending_to_count(protocol, mode, [&details, &route, &cluster], &read);
            if ending.is_none() {
                return;
            }
        }
        if is_opened_tunnel(protocol, &cluster, ending.map(|(outcome, _)| outcome), &read) {
            return;
        }
        let key = Key {
            // Route names may be empty or repeated, so the metadata is part of the key.
            route_metadata: if http { read(Attribute::RouteMetadata) } else { Vec::new() },
            destination: read(Attribute::DestinationAddress),
            // One destination and cluster always have the same direction, which saves this read.
            direction: cluster.is_empty().then(|| read(Attribute::ListenerDirection)),
            ending,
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

    /// What was counted since the last flush, which may hold some of it back for a poll.
    pub fn recent(&self) -> impl Iterator<Item = &Exchange> {
        self.recent.values()
    }

    /// Whether to flush without waiting for the tick.
    pub fn is_full(&self) -> bool {
        self.recent.len() >= MAX_DISTINCT
    }

    /// Forgets what was counted since the last flush.
    pub fn discard_recent(&mut self) {
        self.recent.clear();
    }

    /// Takes out the exchanges whose listener is known.
    ///
    /// A request whose destination is exactly a listener's address is known at once. Any other
    /// exchange may have come through a listener, or a TCP route, that was added after `table` was
    /// made. It is therefore held until the watcher has confirmed the table at a later time, which
    /// is `verified`. If the watcher is slow or dead, it is counted anyway after `patience`.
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
