//! The traffic in a proxy's log, as a bounded list of failures however long the log is.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use xdscope_core::istio::ClusterName;
use xdscope_core::time::Millis;
use xdscope_core::traffic::failure::Class;

use super::access_log::Exchange;
pub use super::logged_failure::Beside;
use super::logged_failure::{self, LoggedFailure};
use crate::redact;

pub const MAX_FAILURES: usize = 200;
/// A failure that has not been logged for this long is over. Samples come once a minute.
pub const PAUSE_THAT_ENDS_A_FAILURE: Millis = 5 * 60_000;
/// Workers write their lines this much out of order.
const WRITTEN_WITHIN: Millis = 2_000;

/// Snapshots store this type under these names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TrafficLog {
    /// The most frequent come first.
    pub failures: Vec<LoggedFailure>,
    /// The lines of access log.
    pub exchanges: u64,
    /// The failures of the kinds that there was no room for.
    pub left_out: u64,
    pub ends: Option<Millis>,
    pub is_istio: bool,
    /// The first few hosts at which a request succeeded.
    pub served: BTreeSet<String>,
}

impl TrafficLog {
    /// Two logs of one proxy. They may overlap, so their counts are not added.
    pub(crate) fn joined(mut self, other: Self) -> Self {
        other.failures.into_iter().for_each(|failure| self.join(failure));
        self.exchanges = self.exchanges.max(other.exchanges);
        self.left_out = self.left_out.max(other.left_out);
        self.ends = self.ends.max(other.ends);
        self.is_istio |= other.is_istio;
        self.served.extend(other.served);
        self.sorted()
    }

    pub(super) fn redacted(mut self) -> Self {
        self = self.sorted();
        self.failures.iter_mut().for_each(LoggedFailure::redact);
        self.served = self.served.iter().map(|host| redact::exchange::host(host)).collect();
        self
    }

    fn join(&mut self, new: LoggedFailure) {
        let is_the_same = |known: &&mut LoggedFailure| {
            // Envoy's own format does not name the cluster, which a sample does.
            let by_host = known.cluster.is_empty() != new.cluster.is_empty()
                && known.beside.is_some() != new.beside.is_some()
                && known.host == new.host;
            known.is_like(&new) && (known.target() == new.target() || by_host)
        };
        let Some(known) = self.failures.iter_mut().find(is_the_same) else {
            return self.failures.push(new);
        };
        *known = match (known.beside, new.beside) {
            (Some(_), None) => with_sample(known, new),
            (None, Some(_)) => with_sample(&new, known.clone()),
            _ if new.last > known.last => new,
            _ => return,
        };
    }

    fn sorted(mut self) -> Self {
        self.failures.sort_by_key(|failure| Reverse((worth(failure), failure.last)));
        for dropped in self.failures.drain(self.failures.len().min(MAX_FAILURES)..) {
            self.left_out = self.left_out.saturating_add(dropped.count);
        }
        self.failures.sort_by(|a, b| (b.count, a.target()).cmp(&(a.count, b.target())));
        self
    }
}

/// An access log has the exact figures, and a sample has the peer and the VirtualService.
fn with_sample(logged: &LoggedFailure, sample: LoggedFailure) -> LoggedFailure {
    let is_long_before = |a: &LoggedFailure, b: &LoggedFailure| {
        a.last.zip(b.last).is_some_and(|(a, b)| b.saturating_sub(a) > PAUSE_THAT_ENDS_A_FAILURE)
    };
    if is_long_before(&sample, logged) {
        return logged.clone();
    }
    if is_long_before(logged, &sample) {
        return sample;
    }
    LoggedFailure {
        count: logged.count.max(sample.count),
        first: logged.first.into_iter().chain(sample.first).min(),
        last: logged.last.or(sample.last),
        beside: logged.beside,
        protocol: logged.protocol.clone(),
        duration: logged.duration,
        ..sample
    }
}

/// Which kinds keep their place, so that a scanner cannot push an outage out.
fn worth(failure: &LoggedFailure) -> (bool, bool) {
    let is_outage = failure.class() == Some(Class::Outage);
    (!failure.cluster.is_empty() && !failure.leads_anywhere(), is_outage)
}

/// Counts a log as it is read.
#[derive(Default)]
pub(super) struct Tally {
    log: TrafficLog,
    by_target: HashMap<String, Vec<Kind>, foldhash::fast::RandomState>,
    kinds: usize,
}

struct Kind {
    failure: LoggedFailure,
    /// How many exchanges had been logged before its first, and by its last.
    began: u64,
    seen: u64,
}

impl Tally {
    pub fn add_exchange(&mut self, exchange: &Exchange<'_>) {
        self.log.ends = self.log.ends.max(exchange.at());
        self.log.is_istio = self.log.is_istio || !exchange.direction().is_empty();
        let (outcome, reason) = exchange.judge();
        if outcome.is_success() {
            self.note_delivery(exchange);
            let own = ClusterName::parse(&exchange.cluster)
                .map(|name| name.host)
                .filter(|it| !it.is_empty());
            let (host, served) =
                (logged_failure::bounded(own.unwrap_or(exchange.host())), &mut self.log.served);
            if !exchange.has_error_status() && served.len() < MAX_FAILURES && !served.contains(host)
            {
                served.insert(host.to_owned());
            }
        }
        if reason.is_some() || exchange.has_error_status() {
            let beside = Some(Beside::default());
            self.add(LoggedFailure { beside, ..exchange.as_failure(reason) });
        }
        self.log.exchanges += 1;
    }

    pub fn add_sample(&mut self, sample: LoggedFailure) {
        self.log.ends = self.log.ends.max(sample.last);
        self.add(sample);
    }

    /// A request that failed before it had a cluster is known by its host or its address, or by
    /// nothing. So one that succeeds counts for each of those.
    fn note_delivery(&mut self, exchange: &Exchange<'_>) {
        let names = [&*exchange.cluster, exchange.host(), &exchange.destination, ""];
        for (position, name) in names.iter().enumerate() {
            if names[..position].contains(name) {
                continue;
            }
            let kinds = self.by_target.get_mut(logged_failure::bounded(name)).into_iter().flatten();
            // An upstream's error is delivered too, but is no recovery from such errors.
            let kinds =
                kinds.filter(|it| it.failure.reason.is_some() || !exchange.has_error_status());
            // Log viewers export the newest line first, so the times decide what came after.
            let is_after = |time: Option<Millis>| {
                exchange.at().is_none_or(|at| Some(at.saturating_add(WRITTEN_WITHIN)) >= time)
            };
            for LoggedFailure { beside, first, last, .. } in kinds.map(|kind| &mut kind.failure) {
                let Some(beside) = beside else { continue };
                beside.delivered += u64::from(is_after(*first));
                beside.delivered_since_last += u64::from(is_after(*last));
            }
        }
    }

    fn add(&mut self, mut new: LoggedFailure) {
        let seen = self.log.exchanges;
        let kinds = self.by_target.entry(new.target().to_owned()).or_default();
        let is_the_same = |known: &&mut Kind| {
            known.failure.is_like(&new) && known.failure.beside.is_some() == new.beside.is_some()
        };
        let Some(known) = kinds.iter_mut().find(is_the_same) else {
            kinds.push(Kind { failure: new, began: seen, seen });
            self.kinds += 1;
            return self.make_room();
        };
        let old = &known.failure;
        let pause = new.last.zip(old.last).map_or(0, |(new, old)| new.saturating_sub(old));
        // Traffic that is rare and always fails is one failure, however long its pauses are.
        let had_recovered = old.beside.is_none_or(|beside| beside.delivered_since_last > 0);
        if pause > PAUSE_THAT_ENDS_A_FAILURE && had_recovered {
            known.began = seen;
        } else {
            new.count = new.count.saturating_add(old.count);
            new.first = old.first.into_iter().chain(new.first).min();
            new.last = new.last.max(old.last);
            new.beside = old.beside.map(|beside| Beside { delivered_since_last: 0, ..beside });
        }
        (known.failure, known.seen) = (new, seen);
    }

    /// Halves the table when it is full, which costs little for each line.
    fn make_room(&mut self) {
        if self.kinds < 2 * MAX_FAILURES {
            return;
        }
        let mut kinds: Vec<Kind> = self.by_target.drain().flat_map(|(_, kinds)| kinds).collect();
        kinds.sort_by_cached_key(|it| Reverse((worth(&it.failure), it.seen, it.failure.last)));
        for dropped in kinds.drain(MAX_FAILURES..) {
            self.log.left_out = self.log.left_out.saturating_add(dropped.failure.count);
        }
        self.kinds = kinds.len();
        for kind in kinds {
            self.by_target.entry(kind.failure.target().to_owned()).or_default().push(kind);
        }
    }

    /// `None` if the log had no traffic in it.
    pub fn finish(self) -> Option<TrafficLog> {
        let Self { mut log, by_target, kinds } = self;
        if log.exchanges == 0 && kinds == 0 {
            return None;
        }
        let mut kinds: Vec<Kind> = by_target.into_values().flatten().collect();
        kinds.sort_by(|a, b| (a.began, a.failure.target()).cmp(&(b.began, b.failure.target())));
        for Kind { mut failure, began, .. } in kinds {
            if let Some(beside) = &mut failure.beside {
                beside.logged = log.exchanges - began;
            }
            log.join(failure);
        }
        Some(log.redacted())
    }
}
