//! The hosts to which an edit of a route has begun to send traffic. Only those must have an endpoint,
//! because a route that leads to an idle service may stay as it is.

use std::collections::BTreeSet;

use crate::hosts::{destinations, mesh_hosts};
use crate::wait::edit::Edit;
use crate::wait::neighbours::Neighbours;
use crate::wait::standing::BlindSpot;

#[derive(Default)]
pub struct NewBackends {
    ids: BTreeSet<String>,
    /// Why the version before the edit could not be read. They may then not be new.
    doubt: Option<String>,
}

impl NewBackends {
    pub fn of(edit: &Edit, neighbours: &Neighbours<'_>) -> Self {
        let now: BTreeSet<String> = destinations(&edit.stored).collect();
        if now.is_empty() {
            return Self::default();
        }
        let before = neighbours.version_before(edit);
        let old = match &before {
            Ok(before) if !before.is_null() => destinations(before).collect(),
            // With no route, the calls for a host go to that host.
            _ => mesh_hosts(&edit.stored).collect(),
        };
        Self { ids: &now - &old, doubt: before.err().map(|error| format!("{error:#}")) }
    }

    pub fn surely_has(&self, id: &str) -> bool {
        self.doubt.is_none() && self.ids.contains(id)
    }

    /// `idle` holds the hosts to which some proxy sends traffic, and for which it has no endpoint.
    pub fn blind_spot(&self, edit: &Edit, idle: &BTreeSet<String>) -> Option<BlindSpot> {
        let (host, object) = (self.ids.intersection(idle).next()?, &edit.object);
        let what = format!("whether {object} already led to {host}, which has no healthy endpoint");
        Some(BlindSpot { what, why: self.doubt.clone()? })
    }
}
