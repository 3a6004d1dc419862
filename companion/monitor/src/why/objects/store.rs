//! The objects of the namespaces that a failing request passes through.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use xdscope_console::names;
use xdscope_inspect::fetch::api_server::{ApiServer, MAX_LISTED, Query};
use xdscope_inspect::fetch::parallel;
use xdscope_inspect::judge::routes::authors::Authors;
use xdscope_inspect::wording::listing;

use super::kinds::{self, Kind, Role};
use super::object::Object;

/// Enough for a few callers, a server and what that calls in turn.
const MAX_NAMESPACES: usize = 6;
/// Each history takes a second of waiting, so they must overlap.
const AT_ONCE: usize = 48;
const KINDS_NAMED: usize = 4;

/// The objects of one kind, in one namespace or in all.
pub struct Shelf {
    pub kind: &'static Kind,
    /// Empty for all.
    pub namespace: String,
    api_version: &'static str,
    pub current: Vec<Object>,
    pub is_whole: bool,
    /// Each remembered write's verb and result, oldest first. `None` if they could not be read.
    pub history: Option<Vec<(String, Object)>>,
}

#[derive(Default)]
pub struct Store {
    api: Option<ApiServer>,
    pub root_namespace: String,
    pub namespaces: BTreeSet<String>,
    pub shelves: Vec<Shelf>,
    /// Each kind and namespace that was asked for, whatever came of it.
    asked: Vec<(&'static Kind, String)>,
    /// What could not be done, and why, with the kinds that it was tried on.
    failed: BTreeMap<(&'static str, String), BTreeSet<&'static str>>,
}

impl Store {
    pub fn new(api: Option<ApiServer>, root_namespace: &str) -> Self {
        Self { api, root_namespace: root_namespace.to_owned(), ..Self::default() }
    }

    /// Adds these namespaces, and whatever reaches into them from outside.
    pub fn load<'a>(&mut self, namespaces: impl IntoIterator<Item = &'a str>) {
        for namespace in namespaces.into_iter().filter(|name| names::namespace(name).is_ok()) {
            if self.namespaces.len() < MAX_NAMESPACES {
                self.namespaces.insert(namespace.to_owned());
            }
        }
        // The second round lists by namespace what the user may not list across all of them.
        for _ in 0..2 {
            let wanted = kinds::ALL.iter().flat_map(|kind| {
                self.places_of(kind).into_iter().map(move |namespace| (kind, namespace))
            });
            let wanted: Vec<_> = wanted.filter(|one| !self.asked.contains(one)).collect();
            let Some(api) = &self.api else { return };
            let read =
                parallel::map(wanted.clone(), "reading objects", AT_ONCE, |(kind, place)| {
                    read(api, kind, place)
                });
            for ((kind, namespace), read) in wanted.into_iter().zip(read) {
                let mut fail =
                    |verb, why| self.failed.entry((verb, why)).or_default().insert(kind.plural);
                match read {
                    Ok(Some((shelf, no_history))) => {
                        no_history.map(|why| fail("watch", why));
                        (!shelf.is_whole).then(|| fail("list", format!("over {MAX_LISTED} exist")));
                        self.shelves.push(shelf);
                    }
                    // The cluster has no such kind, so there is nothing to ask for elsewhere.
                    Ok(None) => self.shelves.push(Shelf::empty(kind, &namespace)),
                    Err(_) if namespace.is_empty() => {}
                    Err(error) => _ = fail("list", format!("in {namespace}, {error:#}")),
                }
                self.asked.push((kind, namespace));
            }
        }
    }

    fn places_of(&self, kind: &'static Kind) -> BTreeSet<String> {
        let is_refused = self.asked.contains(&(kind, String::new()))
            && !self.shelves.iter().any(|shelf| shelf.kind == kind && shelf.namespace.is_empty());
        let (own, root) = (self.namespaces.iter().cloned(), self.root_namespace.clone());
        match kind.role {
            Role::Routing if !is_refused => [String::new()].into(),
            Role::Routing | Role::Proxies | Role::Receivers => own.chain([root]).collect(),
            Role::Mesh => [root].into(),
            Role::Workload | Role::Local | Role::State => own.collect(),
        }
    }

    /// The objects of a family that exist now.
    pub fn current(&self, family: &'static str) -> impl Iterator<Item = &Object> {
        self.shelves_of(family).flat_map(|shelf| &shelf.current)
    }

    /// The same, and then their earlier versions and the deleted ones.
    pub fn ever(&self, family: &'static str) -> impl Iterator<Item = &Object> {
        let history = self.shelves_of(family).flat_map(|shelf| shelf.history.iter().flatten());
        self.current(family).chain(history.map(|(_, object)| object))
    }

    pub fn authors(&self) -> Authors {
        let all = ["VirtualService", "DestinationRule", "Route"]
            .into_iter()
            .flat_map(|family| self.current(family));
        Authors(all.map(|object| (object.kind.title, Arc::clone(&object.json))).collect())
    }

    fn shelves_of(&self, family: &'static str) -> impl Iterator<Item = &Shelf> {
        self.shelves.iter().filter(move |shelf| shelf.kind.family() == family)
    }

    /// The list that would hold the object, if all of that was seen.
    pub fn whole_shelf(&self, family: &'static str, namespace: &str) -> Option<&Shelf> {
        let holds = |shelf: &&Shelf| shelf.namespace.is_empty() || shelf.namespace == namespace;
        self.shelves_of(family).filter(holds).find(|shelf| shelf.is_whole)
    }

    /// The version before this one, while etcd has it.
    pub fn before(&self, object: &Object) -> Option<Object> {
        let shelf = self.shelves.iter().find(|shelf| shelf.kind == object.kind)?;
        let namespace = names::namespace(object.namespace()).ok()?;
        let path = object.kind.path(shelf.api_version, &namespace);
        let json = self
            .api
            .as_ref()?
            .as_it_was(&path, object.name(), object.version().checked_sub(1)?)
            .ok()?;
        let older = Object::new(object.kind, json);
        (1..object.version()).contains(&older.version()).then_some(older)
    }

    pub fn lacks_secret(&self, namespace: &str, name: &str) -> bool {
        self.api.as_ref().is_some_and(|api| matches!(api.has("Secret", namespace, name), Ok(false)))
    }

    /// Whether every list was read, so that "nothing changed" can be said.
    pub fn has_all(&self) -> bool {
        self.api.is_some() && self.failed.keys().all(|(verb, _)| *verb != "list")
    }

    pub fn unseen(&self) -> impl Iterator<Item = String> {
        self.failed.iter().map(|((verb, why), kinds)| {
            let kinds = listing::first(&Vec::from_iter(kinds), KINDS_NAMED);
            let cost = if *verb == "watch" { ", so a deletion may be missed" } else { "" };
            format!("cannot {verb} {kinds}: {why}{cost}")
        })
    }
}

impl Shelf {
    fn empty(kind: &'static Kind, namespace: &str) -> Self {
        let (namespace, current) = (namespace.to_owned(), Vec::new());
        Self { kind, namespace, api_version: "", current, is_whole: true, history: None }
    }
}

/// Also returns why there is no history, where there should be one.
fn read(
    api: &ApiServer,
    kind: &'static Kind,
    namespace: String,
) -> Result<Option<(Shelf, Option<String>)>> {
    let own = format!("metadata.name={namespace}");
    let only: Query<'_> = match kind.title {
        // Other ConfigMaps are none of the mesh's business, and may hold secrets.
        "ConfigMap" => &[("fieldSelector", "metadata.name=istio")],
        "Namespace" => &[("fieldSelector", &own)],
        _ => &[],
    };
    for &api_version in kind.versions {
        let path = kind.path(api_version, &namespace);
        let Some(list) = api.list(&path, only)? else { continue };
        let current = list.items.into_iter().map(|json| Object::new(kind, json)).collect();
        let events = (kind.title != "EndpointSlice").then(|| api.history(&path, only));
        let why = events.as_ref().and_then(|read| Some(format!("{:#}", read.as_ref().err()?)));
        let history = events.and_then(Result::ok).map(|events| {
            events.into_iter().map(|event| (event.verb, Object::new(kind, event.object))).collect()
        });
        let is_whole = list.is_whole;
        return Ok(Some((Shelf { kind, namespace, api_version, current, is_whole, history }, why)));
    }
    Ok(None)
}
