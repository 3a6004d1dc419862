//! Finds the resources in a dump, in one pass over its text.

use std::ops::Range;

use crate::formats::json::{Cursor, Json, is_spelling_of};
use crate::formats::resource::{ResourceKind, ResourceState};
use crate::formats::sections::{BOOTSTRAP, DYNAMIC_LISTENERS, LISTENER_VERSIONS, LISTS, List};

/// Where a resource lies in its dump.
pub struct Place {
    pub kind: ResourceKind,
    pub state: ResourceState,
    pub name: String,
    pub entry: Range<usize>,
    /// The member of the entry that holds the resource. Envoy 1.7 listed some resources bare.
    pub member: &'static str,
}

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
        self.each_member(|scan, key| match list_under(&LISTS, key) {
            Some(list) if list.key == BOOTSTRAP.key => scan.entry(list),
            Some(list) if list.key == DYNAMIC_LISTENERS.key => scan.each_item(Self::listener),
            Some(list) => scan.each_item(|scan| scan.entry(list)),
            None => scan.skip(),
        });
    }

    fn listener(&mut self) {
        let (first, mut name) = (self.places.len(), String::new());
        self.each_member(|scan, key| match list_under(&LISTENER_VERSIONS, key) {
            Some(version) => scan.entry(version),
            None if key == "name" => name = Json::new(scan.cursor.skip()).text().into(),
            None => scan.skip(),
        });
        for version in self.places[first..].iter_mut().filter(|place| place.name.is_empty()) {
            version.name.clone_from(&name);
        }
    }

    fn entry(&mut self, list: List) {
        let (List { kind, state, .. }, (_, member)) = (list, list.place());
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

fn list_under(lists: &[List], key: &str) -> Option<List> {
    lists.iter().find(|list| is_spelling_of(key, list.key)).copied()
}
