//! One of the two proxies that are compared.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use xdscope_core::snapshot::Snapshot;

use crate::formats::endpoints;
use crate::proxy::Proxy;
use crate::proxy::index::{Index, Resource, ResourceKind, ResourceState};

pub struct Side<'a> {
    /// `A` or `B`.
    pub letter: char,
    pub proxy: &'a Proxy,
    pub index: Index,
}

/// One side's resources of one kind.
#[derive(Default)]
pub struct Shelf<'a> {
    /// Those that serve, by name.
    pub serving: BTreeMap<Cow<'a, str>, Resource<'a>>,
    /// The names under which a version waits or was refused.
    pub held_back: HashMap<&'a str, ResourceState>,
    /// Route tables that are part of a listener. istioctl lists them as if RDS had sent them.
    pub inline: HashSet<&'a str>,
    /// Whether the source would show those that come from the bootstrap.
    pub shows_static: bool,
}

impl<'a> Side<'a> {
    pub fn new(letter: char, proxy: &'a Proxy) -> Self {
        Self { letter, proxy, index: Index::of(proxy) }
    }

    /// Whether the source has a list of this kind, even an empty one.
    pub fn shows(&self, kind: ResourceKind) -> bool {
        let Snapshot { listeners, route_configs, clusters, secrets, .. } = &self.proxy.snapshot;
        let is_listed = match kind {
            ResourceKind::Listener => listeners.is_some(),
            ResourceKind::RouteConfig => route_configs.is_some(),
            ResourceKind::Cluster => clusters.is_some(),
            ResourceKind::Secret => secrets.is_some(),
            ResourceKind::Endpoints => !self.proxy.clusters.is_empty(),
            // Envoy leaves this section out of a dump in which it would be empty.
            ResourceKind::Extension => {
                self.shows(ResourceKind::Bootstrap) && self.shows(ResourceKind::Listener)
            }
            ResourceKind::Bootstrap => false,
        };
        is_listed || self.index.all(kind).next().is_some()
    }

    pub fn shelf(&self, kind: ResourceKind) -> Shelf<'_> {
        let mut shelf =
            Shelf { shows_static: self.shows(ResourceKind::Bootstrap), ..Shelf::default() };
        for resource in self.index.all(kind) {
            match (kind, resource.state) {
                (ResourceKind::RouteConfig, ResourceState::Static) => {
                    _ = shelf.inline.insert(resource.name)
                }
                (_, ResourceState::Static | ResourceState::Active) => {
                    shelf.shows_static |= resource.state == ResourceState::Static;
                    shelf.serving.entry(name_of(kind, &resource)).or_insert(resource);
                }
                (_, ResourceState::Draining) => {}
                (_, state) => _ = shelf.held_back.insert(resource.name, state),
            }
        }
        shelf
    }
}

/// A listener in a bootstrap often has no name, and is then known by its address.
fn name_of<'a>(kind: ResourceKind, resource: &Resource<'a>) -> Cow<'a, str> {
    match (kind, resource.name) {
        (ResourceKind::Listener, "") => endpoints::address(resource.body.get("address")).into(),
        (_, name) => name.into(),
    }
}
