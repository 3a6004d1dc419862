//! Counts each exchange against the service that its caller wanted, which is what the pages read.
//!
//! A request that finds no route, or falls to passthrough, has no cluster to be named after. So the
//! watcher remembers which service answered each host and address, and puts such a failure down to
//! the service that used to answer it. A scanner asks for what never worked, and so names none.
//! The same goes for calls that an edit has sent to another service, which refuses them.

use xdscope_recorder::{Field, Row};

use super::cap::{Cap, Change};
use super::destinations::{Destination, Destinations};
use super::exchange::{Exchange, Protocol};
use super::failure::{Class, Reason};
use super::outcome::Outcome;
use super::sample;
use crate::metrics::OVERFLOW;
use crate::metrics::catalog::{ERRORS_AFTER_EDIT, SERVICE_CALLS};
use crate::snapshot::Direction;
use crate::time::{Millis, Now};
use crate::{hash, istio};

/// The `name` of the proxy's own application, and of failures that belong to no service.
pub const INBOUND: &str = "__inbound__";
pub const UNROUTED: &str = "__unrouted__";

/// The values of `outcome` that are not a [`Reason`]'s name.
pub const OK: &str = "ok";
pub const ERROR_ANSWER: &str = "error_answer";
pub const DIRECT_RESPONSE: &str = "direct_response";
pub const REDIRECTED: &str = "redirected";
pub const PASSTHROUGH: &str = "passthrough";

/// A destination has worked once it has had this many successes.
const WORKED: u8 = 10;
/// A failure adds two to the strain and a success takes one off, so it builds up only while more
/// than a third of the calls fail.
const STRAINED: i64 = 6;
const MAX_STRAIN: i64 = 20;

/// One odd connection must not outweigh what the others have shown.
const MAX_GREETINGS: i8 = 4;
/// A pool replaces an idle connection at once, and the new one is looked at 5 s later.
const KNOWN_ALIVE_FOR: Millis = 20_000;

/// How long after an edit a service's errors may be put down to it.
const SUSPECT_FOR: Millis = 120_000;

/// What a service is remembered by. It differs from the hash of a host with the same name.
pub fn key_of(service: &str) -> u64 {
    !hash::stable(service.as_bytes())
}

/// Hashes of what an exchange asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Asked {
    host_and_path: u64,
    host: u64,
    address: u64,
}

impl Asked {
    pub(super) fn of(row: Row<'_>) -> Self {
        let [host, path, address] = [
            sample::host(row),
            sample::first_segment(row.bytes(Field::Path)),
            row.bytes(Field::Destination),
        ]
        .map(hash::stable);
        match row.has(Field::Tcp) {
            true => Self { host_and_path: address, host: address, address },
            false => Self { host_and_path: hash::pair(host, path), host, address },
        }
    }
}

#[derive(Debug, Default)]
pub struct Calls {
    destinations: Destinations,
    cap: Cap,
    /// A waypoint's traffic is inbound in name only, since it has no application of its own.
    is_waypoint: bool,
}

/// Some number of calls, before the cap has had its say.
struct Call {
    /// Empty for a host outside the mesh. Its client chose that name, so it gets no series.
    service: String,
    destination: u64,
    outcome: &'static str,
    is_outage: bool,
    /// Whether an edit has sent it from that service to another.
    is_diverted: bool,
    count: u64,
}

impl Calls {
    /// The counters to raise, and by how much.
    pub fn count(
        &mut self,
        exchanges: &mut dyn Iterator<Item = &Exchange>,
        max_series: usize,
        now: Now,
        update_shared: &dyn Fn(Change<'_>) -> bool,
    ) -> Vec<(String, u64)> {
        let (mut increments, mut nameless) = (Vec::new(), Vec::new());
        for exchange in exchanges {
            if !self.is_a_call(exchange, now) {
                continue;
            }
            let call = self.name(exchange, now);
            if call.outcome == OK && !call.service.is_empty() {
                self.destinations.entry(call.destination).note_success(now);
            }
            let Some(series) = self.series(&call, max_series, update_shared) else {
                nameless.push(call);
                continue;
            };
            increments.push((series, call.count));
            let is_broken = |it: &Destination| it.is_suspect(now) && it.had_stopped_by(now.steady);
            if call.outcome == ERROR_ANSWER
                && (call.is_diverted
                    || self.destinations.get(call.destination).is_some_and(is_broken))
            {
                increments.push((ERRORS_AFTER_EDIT.series(&[&call.service]), call.count));
            }
        }
        nameless.iter().for_each(|call| self.weigh(call));
        for call in &nameless {
            increments.extend(self.nameless_series(call).map(|series| (series, call.count)));
        }
        increments
    }

    /// Whether the service's calls are counted, and were not seen to stop before that moment.
    pub fn was_in_use(&self, service: &str, moment: Millis) -> bool {
        self.cap.holds(&SERVICE_CALLS.own_series(&[service, OK]))
            && self.destinations.get(key_of(service)).is_none_or(|it| !it.had_stopped_by(moment))
    }

    /// The service's routes or clusters have changed, at some time after `unchanged_at`.
    pub fn note_edit(&mut self, service: u64, unchanged_at: Millis, now: Now) {
        if self.destinations.get(service).is_some_and(|it| !it.had_stopped_by(unchanged_at)) {
            self.destinations.entry(service).suspect_until = now.after(SUSPECT_FOR);
        }
    }

    /// An idle connection has failed if its server usually speaks first. Where that is not known,
    /// a server that is alive still closes what its clients have left, and one that hangs does not.
    fn is_a_call(&mut self, exchange: &Exchange, now: Now) -> bool {
        if !exchange.is_idle && exchange.greeting == 0 {
            return true;
        }
        let Destination { greetings, alive_until, .. } =
            self.destinations.entry(exchange.asked.address);
        *greetings =
            greetings.saturating_add(exchange.greeting).clamp(-MAX_GREETINGS, MAX_GREETINGS);
        if !exchange.is_still_open {
            *alive_until = now.after(KNOWN_ALIVE_FOR);
        }
        !exchange.is_idle || *greetings > 0 || (*greetings == 0 && *alive_until <= now.steady)
    }

    /// A redirect from HTTP to HTTPS keeps the host and path too. But its clients then succeed at
    /// another port, whereas a loop stands at the very address where they last did.
    fn is_a_loop(&self, Exchange { is_sent_back, asked, .. }: &Exchange) -> bool {
        let worked_here =
            |key| self.destinations.get(key).is_some_and(|it| it.answered_at == asked.address);
        *is_sent_back && worked_here(asked.host) && worked_here(asked.host_and_path)
    }

    /// The service from which an edit has taken these calls, if `own` has never served them. That one
    /// has lost no successes, so under its name they would not page.
    fn diverted_from(&mut self, asked: Asked, own: &str, now: Now) -> Option<String> {
        let of = |service| self.destinations.get(key_of(service));
        let path = self.destinations.get(asked.host_and_path).filter(|it| it.service != own)?;
        let was_edited =
            path.is_suspect(now) || of(&path.service).is_some_and(|it| it.is_suspect(now));
        // Two services that both work may share a host and the first segment of a path.
        let has_only_failed =
            of(own).is_none_or(|it| it.last_success == 0) || path.had_stopped_by(now.steady);
        (was_edited && has_only_failed).then(|| {
            let path = self.destinations.entry(asked.host_and_path);
            path.suspect_until = now.after(SUSPECT_FOR);
            path.service.clone()
        })
    }

    fn name(&mut self, exchange: &Exchange, now: Now) -> Call {
        let (asked, cluster) = (exchange.asked, exchange.cluster.as_str());
        let is_passthrough = istio::is_passthrough(cluster);
        self.is_waypoint |= cluster.starts_with(istio::WAYPOINT_CLUSTER);
        let own = service_of(exchange).filter(|own| !(self.is_waypoint && *own == INBOUND));
        let outcome = match outcome_of(exchange) {
            ERROR_ANSWER if own == Some(INBOUND) => OK,
            outcome if outcome != OK && is_passthrough => PASSTHROUGH,
            OK if self.is_a_loop(exchange) => REDIRECTED,
            outcome => outcome,
        };
        let is_outage =
            !is_passthrough && exchange.reason.map(Reason::class) == Some(Class::Outage);
        let first_choice = match own {
            Some(own) if own != INBOUND && outcome != OK && !is_outage => {
                self.diverted_from(asked, own, now)
            }
            _ => None,
        };
        let is_diverted = first_choice.is_some();
        let remembered = |key| {
            self.destinations.get(key).map(|it| it.service.clone()).filter(|it| !it.is_empty())
        };
        let was_passthrough =
            self.destinations.get(asked.host).is_some_and(|it| it.successes >= WORKED);
        let named = first_choice.or_else(|| route_at_fault(exchange, own));
        let service = named.or(own.map(str::to_owned)).or_else(|| {
            match exchange.reason {
                // A redirect, or a route's own answer, does not show that any service works.
                _ if outcome == OK && cluster.is_empty() => None,
                // Other paths of the host may never have had a route.
                Some(Reason::NoRoute) => remembered(asked.host_and_path),
                _ => remembered(asked.host_and_path).or_else(|| remembered(asked.host)),
            }
        });
        let service = service.unwrap_or_else(|| match exchange.virtual_service.as_str() {
            _ if is_passthrough || was_passthrough => String::new(),
            _ if !is_outage => UNROUTED.to_owned(),
            "" => String::new(),
            route => route_of(exchange).unwrap_or(["virtualservice:", route].concat()),
        });
        // An address leads to one service, whether or not that accepts the connection.
        let is_first = exchange.protocol == Protocol::Tcp && remembered(asked.address).is_none();
        if (outcome == OK || is_first) && own.is_some_and(|own| own != INBOUND) {
            for key in [asked.host_and_path, asked.host, asked.address] {
                let destination = self.destinations.entry(key);
                destination.service.clone_from(&service);
                destination.answered_at = asked.address;
                destination.note_success(now);
            }
        }
        let destination = if service.is_empty() { asked.host } else { key_of(&service) };
        Call { service, destination, outcome, is_outage, is_diverted, count: exchange.count }
    }

    /// A service's failures get a series only after its successes have one, or they would seem to
    /// be all of its traffic.
    fn series(
        &mut self,
        call: &Call,
        max_series: usize,
        update_shared: &dyn Fn(Change<'_>) -> bool,
    ) -> Option<String> {
        let [successes, own] =
            [OK, call.outcome].map(|it| SERVICE_CALLS.own_series(&[&call.service, it]));
        let has_place = match call.service.as_str() {
            "" => false,
            INBOUND | UNROUTED => true,
            _ => self.cap.holds_all(&[&successes, &own], max_series, update_shared),
        };
        has_place.then_some(own)
    }

    fn weigh(&mut self, call: &Call) {
        // What never worked is not worth remembering, unless Envoy could not deliver it.
        if call.outcome != OK
            && !call.is_outage
            && self.destinations.get(call.destination).is_none()
        {
            return;
        }
        let count = i64::try_from(call.count).unwrap_or(i64::MAX);
        let destination = self.destinations.entry(call.destination);
        if call.outcome == OK {
            let successes = u8::try_from(count).unwrap_or(u8::MAX);
            destination.successes = destination.successes.saturating_add(successes);
            destination.strain = destination.strain.saturating_sub(count);
        } else {
            destination.strain = destination.strain.saturating_add(count).saturating_add(count);
        }
    }

    /// The rules cannot judge a destination that has no series, so the watcher does. Its failures
    /// go to the overflow series only while they would page, and its successes go nowhere.
    fn nameless_series(&mut self, call: &Call) -> Option<String> {
        let mut has_worked = false;
        if self.destinations.get(call.destination).is_some() {
            let destination = self.destinations.entry(call.destination);
            destination.strain = destination.strain.clamp(0, MAX_STRAIN);
            has_worked = destination.successes >= WORKED;
            let could_page =
                call.is_outage || (has_worked && ![OK, ERROR_ANSWER].contains(&call.outcome));
            if could_page && destination.strain >= STRAINED {
                return Some(SERVICE_CALLS.series(&[OVERFLOW, call.outcome]));
            }
        }
        (call.outcome == PASSTHROUGH && !has_worked)
            .then(|| SERVICE_CALLS.series(&[UNROUTED, PASSTHROUGH]))
    }
}

/// The service that the exchange's own cluster or route leads to.
fn service_of(exchange: &Exchange) -> Option<&str> {
    let cluster = exchange.missing_cluster.as_deref().unwrap_or(&exchange.cluster);
    let leads_anywhere = cluster.is_empty()
        || istio::is_passthrough(cluster)
        || cluster == istio::BLACK_HOLE_CLUSTER;
    match istio::ClusterName::parse(cluster) {
        Some(name) if name.inbound && !cluster.starts_with(istio::WAYPOINT_CLUSTER) => {
            Some(INBOUND)
        }
        Some(name) => Some(name.host),
        None if leads_anywhere => (exchange.direction == Direction::Inbound).then_some(INBOUND),
        None => Some(cluster),
    }
}

fn route_of(exchange: &Exchange) -> Option<String> {
    let route = istio::gateway_route(&exchange.virtual_service, &exchange.route)?;
    let [name, namespace] = route.name_and_namespace();
    Some(["route:", name, ".", namespace].concat())
}

/// A Gateway API route answers for a backend that is absent or not allowed, unless the backend's
/// own name leads to the same namespace.
fn route_at_fault(exchange: &Exchange, service: Option<&str>) -> Option<String> {
    let route = route_of(exchange).filter(|_| exchange.reason == Some(Reason::NoCluster))?;
    (service.and_then(istio::namespace_of_host) != route.rsplit('.').next()).then_some(route)
}

fn outcome_of(exchange: &Exchange) -> &'static str {
    match (exchange.reason, exchange.outcome) {
        // The endpoint ended a session that had been working.
        (Some(Reason::Other), Outcome::UpstreamFailure) => OK,
        (Some(reason), _) => reason.name(),
        (None, _) if !exchange.is_refused => OK,
        // This is all that a caller sees of a server's sidecar that refuses its connection.
        (None, _) if exchange.protocol == Protocol::Tcp => Reason::NoAnswer.name(),
        (None, Outcome::DirectResponse) => DIRECT_RESPONSE,
        (None, Outcome::Passthrough) => OK,
        (None, _) => ERROR_ANSWER,
    }
}
