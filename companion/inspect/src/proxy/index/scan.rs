//! Finds the resources in a dump, in one pass over its text.

use std::ops::Range;

use super::resource::{ResourceKind, ResourceState};
use crate::formats::json::{Cursor, Json, is_spelling_of};

/// Where a resource lies in its dump.
pub struct Place {
    pub kind: ResourceKind,
    pub state: ResourceState,
    pub name: String,
    pub entry: Range<usize>,
    /// The member of the entry that holds the resource. Envoy 1.7 listed some resources bare.
    pub member: &'static str,
}

/// A key in the dump, what lies under it, and the member of an entry that holds the resource.
type Slot = (&'static str, ResourceKind, ResourceState, &'static str);

const BOOTSTRAP: Slot = ("bootstrap", ResourceKind::Bootstrap, ResourceState::Static, "bootstrap");

const LISTS: [Slot; 15] = [
    ("static_listeners", ResourceKind::Listener, ResourceState::Static, "listener"),
    ("dynamic_active_listeners", ResourceKind::Listener, ResourceState::Active, "listener"),
    ("dynamic_warming_listeners", ResourceKind::Listener, ResourceState::Warming, "listener"),
    ("dynamic_draining_listeners", ResourceKind::Listener, ResourceState::Draining, "listener"),
    ("static_route_configs", ResourceKind::RouteConfig, ResourceState::Static, "route_config"),
    ("dynamic_route_configs", ResourceKind::RouteConfig, ResourceState::Active, "route_config"),
    ("static_clusters", ResourceKind::Cluster, ResourceState::Static, "cluster"),
    ("dynamic_active_clusters", ResourceKind::Cluster, ResourceState::Active, "cluster"),
    ("dynamic_warming_clusters", ResourceKind::Cluster, ResourceState::Warming, "cluster"),
    ("static_endpoint_configs", ResourceKind::Endpoints, ResourceState::Static, "endpoint_config"),
    ("dynamic_endpoint_configs", ResourceKind::Endpoints, ResourceState::Active, "endpoint_config"),
    ("static_secrets", ResourceKind::Secret, ResourceState::Static, "secret"),
    ("dynamic_active_secrets", ResourceKind::Secret, ResourceState::Active, "secret"),
    ("dynamic_warming_secrets", ResourceKind::Secret, ResourceState::Warming, "secret"),
    ("ecds_filters", ResourceKind::Extension, ResourceState::Active, "ecds_filter"),
];

/// An item of `dynamic_listeners` holds every version of one listener.
const LISTENER_VERSIONS: [Slot; 4] = [
    ("active_state", ResourceKind::Listener, ResourceState::Active, "listener"),
    ("warming_state", ResourceKind::Listener, ResourceState::Warming, "listener"),
    ("draining_state", ResourceKind::Listener, ResourceState::Draining, "listener"),
    ("error_state", ResourceKind::Listener, ResourceState::Rejected, "failed_configuration"),
];

struct Scan<'a> {
    dump_bytes: usize,
    cursor: Cursor<'a>,
    places: Vec<Place>,
}

pub fn places(dump: &str) -> Vec<Place> {
    let dump = dump.trim_end();
    let cursor = Json::new(dump).get("configs").cursor();
    let mut scan = Scan { dump_bytes: dump.len(), cursor, places: Vec::new() };
    if scan.cursor.enter_object() {
        // Envoy 1.7 keyed the sections by name.
        while scan.cursor.next_member().is_some() {
            scan.section();
        }
    } else {
        scan.each_item(Scan::section);
    }
    scan.places
}

impl Scan<'_> {
    fn section(&mut self) {
        self.each_member(|scan, key| match slot(&LISTS, key) {
            Some(list) => scan.each_item(|scan| scan.entry(list)),
            None if is_spelling_of(key, "dynamic_listeners") => scan.each_item(Self::listener),
            None if key == BOOTSTRAP.0 => scan.entry(BOOTSTRAP),
            None => scan.skip(),
        });
    }

    fn listener(&mut self) {
        let (first, mut name) = (self.places.len(), String::new());
        self.each_member(|scan, key| match slot(&LISTENER_VERSIONS, key) {
            Some(version) => scan.entry(version),
            None if key == "name" => name = Json::new(scan.cursor.skip()).text().into(),
            None => scan.skip(),
        });
        for version in self.places[first..].iter_mut().filter(|place| place.name.is_empty()) {
            version.name.clone_from(&name);
        }
    }

    fn entry(&mut self, (_, kind, state, member): Slot) {
        let start = self.dump_bytes - self.cursor.rest().len();
        let text = self.cursor.skip();
        if !text.starts_with('{') {
            return;
        }
        let entry = Json::new(text);
        let body = entry.get(member).or(entry);
        let name = match kind {
            ResourceKind::Bootstrap => Json::default(),
            ResourceKind::Endpoints => body.get("cluster_name"),
            ResourceKind::Secret => entry.get("name").or(body.get("name")),
            _ => body.get("name"),
        };
        let entry = start..start + text.len();
        self.places.push(Place { kind, state, name: name.text().into(), entry, member });
    }

    /// `visit` must step over the member's value.
    fn each_member(&mut self, mut visit: impl FnMut(&mut Self, &str)) {
        if !self.cursor.enter_object() {
            return self.skip();
        }
        while let Some(key) = self.cursor.next_member() {
            visit(self, &key);
        }
    }

    /// `visit` must step over the item.
    fn each_item(&mut self, mut visit: impl FnMut(&mut Self)) {
        if !self.cursor.enter_list() {
            return self.skip();
        }
        while self.cursor.next_item() {
            visit(self);
        }
    }

    fn skip(&mut self) {
        self.cursor.skip();
    }
}

fn slot(slots: &[Slot], key: &str) -> Option<Slot> {
    slots.iter().find(|slot| is_spelling_of(key, slot.0)).copied()
}
