//! Decides which failures get a line in the log.
//!
//! A kind of failure is a destination and a reason. It takes one of a few places when it starts,
//! writes at most one line a minute, and gives the place up after a quiet minute. The number of
//! places is therefore the most lines that the proxy writes in a minute.

use super::exchange::Exchange;
use super::failure::{Class, Reason};
use super::sample;
use crate::time::{Millis, Now};
use crate::{hash, istio};

const PAUSE: Millis = 60_000;
const PLACES_IN_EACH_GROUP: usize = 10;

/// Each has places of its own, so that a scanner or a standing denial cannot hide an outage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Outage,
    OtherInACluster,
    /// The client chose the destination, so there can be any number of these.
    NoService,
}

#[derive(Debug)]
struct Kind {
    id: u64,
    group: Group,
    reason: Reason,
    next_line: Millis,
    /// The failures since its last line, and the latest of them.
    count: u64,
    description: String,
}

#[derive(Debug, Default)]
pub struct Sampler {
    kinds: Vec<Kind>,
}

impl Sampler {
    pub fn note(&mut self, exchange: &Exchange) {
        let (Some(reason), Some(evidence)) = (exchange.reason, &exchange.evidence) else { return };
        let cluster = exchange.cluster.as_str();
        let leads_anywhere = istio::is_passthrough(cluster) || cluster == istio::BLACK_HOLE_CLUSTER;
        let (group, asked_for) = match reason.class() {
            _ if leads_anywhere => (Group::NoService, evidence.asked_for.as_str()),
            Class::Outage if cluster.is_empty() => {
                (Group::Outage, exchange.virtual_service.as_str())
            }
            Class::Outage => (Group::Outage, ""),
            _ if cluster.is_empty() => (Group::NoService, evidence.asked_for.as_str()),
            _ => (Group::OtherInACluster, ""),
        };
        let id = hash::of_parts(&[exchange.direction.name(), cluster, asked_for, reason.name()]);
        let taken = self.kinds.iter().filter(|kind| kind.group == group).count();
        if taken < PLACES_IN_EACH_GROUP && self.kinds.iter().all(|kind| kind.id != id) {
            let description = String::new();
            self.kinds.push(Kind { id, group, reason, next_line: 0, count: 0, description });
        }
        if let Some(kind) = self.kinds.iter_mut().find(|kind| kind.id == id) {
            kind.count = kind.count.saturating_add(exchange.count);
            kind.description.clone_from(&evidence.description);
        }
    }

    /// The lines that are due.
    pub fn lines(&mut self, now: Now) -> Vec<String> {
        self.kinds.retain(|kind| kind.count > 0 || now.steady < kind.next_line);
        let mut lines = Vec::new();
        for kind in self.kinds.iter_mut().filter(|kind| now.steady >= kind.next_line) {
            kind.next_line = now.after(PAUSE);
            lines.push(sample::line(
                kind.reason,
                std::mem::take(&mut kind.count),
                &kind.description,
            ));
        }
        lines
    }
}
