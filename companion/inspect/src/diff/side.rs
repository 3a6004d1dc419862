//! One of the two proxies that are compared.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::formats::endpoints;
use crate::judge::held_back::{self, HeldBack};
use crate::judge::secrets::{Uptake, uptake};
use crate::proxy::Proxy;
use crate::proxy::index::{Resource, ResourceKind, ResourceState};

pub struct Side<'a> {
    /// `A` or `B`.
    pub letter: char,
    pub proxy: &'a Proxy,
}

/// One side's resources of one kind.
#[derive(Default)]
pub struct Shelf<'a> {
    /// Those that serve, by name.
    pub serving: BTreeMap<Cow<'a, str>, Resource<'a>>,
    /// The names under which a version waits or was refused.
    pub held_back: HashMap<&'a str, HeldBack>,
    /// Empty but for secrets.
    pub uptake: BTreeMap<&'a str, Uptake>,
    /// Route tables that are part of a listener. istioctl lists them as if RDS had sent them.
    pub inline: HashSet<&'a str>,
    /// Whether the source would show those that come from the bootstrap.
    pub shows_static: bool,
}

impl Side<'_> {
    /// Whether the source has a list of this kind, even an empty one.
    pub fn shows(&self, kind: ResourceKind) -> bool {
        self.proxy.lists(kind) || self.proxy.index().all(kind).next().is_some()
    }

    pub fn shelf(&self, kind: ResourceKind) -> Shelf<'_> {
        let mut shelf = Shelf {
            held_back: held_back::of(self.proxy, kind),
            uptake: if kind == ResourceKind::Secret {
                uptake::of(self.proxy)
            } else {
                BTreeMap::new()
            },
            shows_static: self.shows(ResourceKind::Bootstrap),
            ..Shelf::default()
        };
        for resource in self.proxy.index().all(kind) {
            match (kind, resource.state) {
                (ResourceKind::RouteConfig, ResourceState::Static) => {
                    _ = shelf.inline.insert(resource.name)
                }
                (_, ResourceState::Static | ResourceState::Active) => {
                    shelf.shows_static |= resource.state == ResourceState::Static;
                    shelf.serving.entry(name_of(kind, &resource)).or_insert(resource);
                }
                _ => {}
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
