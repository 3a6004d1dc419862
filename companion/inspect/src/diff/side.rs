//! One of the two proxies that are compared.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use xdscope_core::snapshot::Snapshot;

use crate::index::{Index, Kind, Resource, State};
use crate::source::{Evidence, endpoints};

pub struct Side<'a> {
    /// `A` or `B`.
    pub letter: char,
    pub evidence: &'a Evidence,
    pub index: Index,
}

/// One side's resources of one kind.
#[derive(Default)]
pub struct Shelf<'a> {
    /// Those that serve, by name.
    pub serving: BTreeMap<Cow<'a, str>, Resource<'a>>,
    /// The names under which a version waits or was refused.
    pub held_back: HashMap<&'a str, State>,
    /// Route tables that are part of a listener. istioctl lists them as if RDS had sent them.
    pub inline: HashSet<&'a str>,
    /// Whether the source would show those that come from the bootstrap.
    pub shows_static: bool,
}

impl<'a> Side<'a> {
    pub fn new(letter: char, evidence: &'a Evidence) -> Self {
        Self { letter, evidence, index: Index::of(evidence) }
    }

    /// Whether the source has a list of this kind, even an empty one.
    pub fn shows(&self, kind: Kind) -> bool {
        let Snapshot { listeners, route_configs, clusters, secrets, .. } = &self.evidence.snapshot;
        let is_listed = match kind {
            Kind::Listener => listeners.is_some(),
            Kind::RouteConfig => route_configs.is_some(),
            Kind::Cluster => clusters.is_some(),
            Kind::Secret => secrets.is_some(),
            Kind::Endpoints => !self.evidence.clusters.is_empty(),
            // Envoy leaves this section out of a dump in which it would be empty.
            Kind::Extension => self.shows(Kind::Bootstrap) && self.shows(Kind::Listener),
            Kind::Bootstrap => false,
        };
        is_listed || self.index.all(kind).next().is_some()
    }

    pub fn shelf(&self, kind: Kind) -> Shelf<'_> {
        let mut shelf = Shelf { shows_static: self.shows(Kind::Bootstrap), ..Shelf::default() };
        for resource in self.index.all(kind) {
            match (kind, resource.state) {
                (Kind::RouteConfig, State::Static) => _ = shelf.inline.insert(resource.name),
                (_, State::Static | State::Active) => {
                    shelf.shows_static |= resource.state == State::Static;
                    shelf.serving.entry(name_of(kind, &resource)).or_insert(resource);
                }
                (_, State::Draining) => {}
                (_, state) => _ = shelf.held_back.insert(resource.name, state),
            }
        }
        shelf
    }
}

/// A listener in a bootstrap often has no name, and is then known by its address.
fn name_of<'a>(kind: Kind, resource: &Resource<'a>) -> Cow<'a, str> {
    match (kind, resource.name) {
        (Kind::Listener, "") => endpoints::address(resource.body.get("address")).into(),
        (_, name) => name.into(),
    }
}
