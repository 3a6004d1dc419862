//! A proxy's resources by kind and name, still as text, for `diagnose`, `trace` and `diff`.
//!
//! One pass over each dump notes where every resource lies. A resource is parsed only as far as
//! someone looks at it.

mod filters;
mod scan;

use std::collections::{BTreeMap, HashMap};

pub use crate::formats::resource::{Resource, ResourceKind, ResourceState};
pub use filters::{Filter, filter_chains, istio_source};

use crate::formats::json::Json;
use crate::formats::{ConfigText, KeptText};
use scan::Place;

/// It holds the dumps unpacked.
pub struct Index {
    dumps: Vec<ConfigText>,
    shelves: BTreeMap<ResourceKind, Shelf>,
}

/// The resources of one kind.
#[derive(Default)]
struct Shelf {
    /// Each with the position of its dump.
    places: Vec<(usize, Place)>,
    /// Positions in `places`.
    active_by_name: HashMap<String, usize>,
}

impl Index {
    pub fn of_dumps(dumps: &[KeptText]) -> Self {
        let dumps: Vec<ConfigText> = dumps.iter().map(KeptText::open).collect();
        let mut shelves = BTreeMap::<ResourceKind, Shelf>::new();
        for (dump, text) in dumps.iter().enumerate() {
            for place in scan::places(text.as_str()) {
                shelves.entry(place.kind).or_default().add(dump, place);
            }
        }
        Self { dumps, shelves }
    }

    /// In every state, in the order of the dumps.
    pub fn all(&self, kind: ResourceKind) -> impl Iterator<Item = Resource<'_>> {
        let places = self.shelves.get(&kind).into_iter().flat_map(|shelf| &shelf.places);
        places.map(|place| self.resource(place))
    }

    /// Those that serve: the static ones, and the active ones from xDS.
    pub fn active(&self, kind: ResourceKind) -> impl Iterator<Item = Resource<'_>> {
        self.all(kind).filter(|resource| resource.state.serves())
    }

    /// The resource that serves under this name. Of route tables only those from RDS are found.
    pub fn get(&self, kind: ResourceKind, name: &str) -> Option<Resource<'_>> {
        let shelf = self.shelves.get(&kind)?;
        Some(self.resource(&shelf.places[*shelf.active_by_name.get(name)?]))
    }

    /// Absent where no bootstrap was seen.
    pub fn bootstrap(&self) -> Json<'_> {
        self.all(ResourceKind::Bootstrap).next().map(|resource| resource.body).unwrap_or_default()
    }

    /// A network or HTTP filter, with its settings looked up if they come over ECDS. A reference
    /// whose extension was not seen keeps the reference's name as its `kind`.
    pub fn filter<'a>(&'a self, filter: Json<'a>) -> Filter<'a> {
        let inline = Filter::new(filter);
        let delivered =
            inline.is_reference.then(|| self.get(ResourceKind::Extension, &inline.name));
        delivered.flatten().map_or(inline, |extension| Filter::new(extension.body))
    }

    fn resource<'a>(&'a self, (dump, place): &'a (usize, Place)) -> Resource<'a> {
        let entry = Json::new(&self.dumps[*dump].as_str()[place.entry.clone()]);
        let body = entry.get(place.member).or(entry);
        Resource { name: &place.name, state: place.state, body, entry }
    }
}

impl Shelf {
    /// A resource that several files hold is kept as the first of them has it.
    fn add(&mut self, dump: usize, place: Place) {
        // An inline table's name means nothing to Envoy, and many may share one.
        let is_inline_table =
            place.kind == ResourceKind::RouteConfig && place.state == ResourceState::Static;
        if place.state.serves() && !is_inline_table {
            let position = self.places.len();
            let first = *self.active_by_name.entry(place.name.clone()).or_insert(position);
            if self.places.get(first).is_some_and(|known| known.0 != dump) && !place.name.is_empty()
            {
                return;
            }
        }
        self.places.push((dump, place));
    }
}
