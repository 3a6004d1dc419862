//! When an edit was made.
//!
//! The API server dates neither a deletion nor a patch that only removes a field. But resource
//! versions put all writes in order, so such an edit lies between two that are dated. Within that
//! span it shows as the moment at which a proxy's config or a Service's endpoints changed.

use std::collections::BTreeSet;

use xdscope_core::istio::ClusterName;
use xdscope_inspect::formats::parse_timestamp;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;

use super::edits::{Action, Edit};
use super::path::Path;
use crate::hosts::host_id;
use crate::why::objects::kinds::Role;
use crate::why::objects::{Object, Store};
use crate::why::traffic::name_of;

/// The API server rounds its times down to the second, and has more than one clock.
const ROUNDING: f64 = 2.0;
/// istiod holds an edit back for at most this long.
const PUSH_DELAY: f64 = 10.0;
/// How far a node's clock may be behind the API server's.
const CLOCK_TOLERANCE: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct When {
    pub earliest: f64,
    pub latest: f64,
    /// The field manager, where the API server recorded the write.
    pub by: Option<String>,
}

pub struct Calendar {
    /// Resource versions, each with a time that is no later than its write.
    floors: Vec<(u64, f64)>,
    /// Those whose time is that of the write itself.
    exact: Vec<(u64, f64)>,
    /// When each listener, route table and cluster on the path's proxies last changed.
    updates: Vec<(ResourceKind, f64)>,
    /// When the endpoints of the path's Services last changed.
    endpoints: Vec<f64>,
    /// The ids of the hosts that have answered a request of the proxies that were read.
    answering: BTreeSet<String>,
    has_caller: bool,
    has_both_ends: bool,
    now: f64,
}

impl When {
    fn at(time: f64, by: Option<&str>) -> Self {
        Self { earliest: time, latest: time, by: by.map(str::to_owned) }
    }

    pub fn is_exact(&self) -> bool {
        self.latest - self.earliest <= ROUNDING
    }
}

impl Calendar {
    pub fn new(store: &Store, path: &Path, proxies: &[Proxy], now: f64) -> Self {
        let stamp = |object: &Object| Some((object.version(), object.written()?));
        let (mut floors, mut exact) = (Vec::new(), Vec::new());
        for shelf in &store.shelves {
            floors.extend(shelf.current.iter().filter_map(stamp));
            if shelf.kind.role == Role::State {
                exact.extend(shelf.current.iter().filter(|one| !one.is_ending()).filter_map(stamp));
            }
            for (verb, object) in shelf.history.iter().flatten() {
                floors.extend(stamp(object));
                exact.extend(stamp(object).filter(|_| verb == "ADDED"));
            }
        }
        let read: Vec<&Proxy> = proxies.iter().filter(|proxy| path.passes_through(proxy)).collect();
        let kinds = [ResourceKind::Listener, ResourceKind::RouteConfig, ResourceKind::Cluster];
        let updates = read.iter().flat_map(|proxy| {
            kinds.into_iter().flat_map(|kind| {
                proxy.index().active(kind).filter_map(move |resource| {
                    let millis = parse_timestamp(&resource.entry.get("last_updated").text())?;
                    Some((kind, millis as f64 / 1_000.0))
                })
            })
        });
        let listed = || read.iter().filter(|proxy| proxy.lists(ResourceKind::Listener));
        let is_server =
            |proxy: &Proxy| path.servers.iter().any(|pod| pod.name() == name_of(proxy).0);
        let slices = store.current("EndpointSlice").filter(|slice| path.has_slice(slice));
        let answering =
            proxies.iter().flat_map(|proxy| &proxy.clusters).filter_map(|(name, it)| {
                let has_answered = it.endpoints.iter().any(|host| host.counters.rq_success > 0);
                Some(host_id(ClusterName::parse(name).filter(|_| has_answered)?.host, ""))
            });
        Self {
            answering: answering.collect(),
            floors,
            exact,
            updates: updates.collect(),
            endpoints: slices.filter_map(Object::written).collect(),
            has_caller: listed().any(|proxy| !is_server(proxy)),
            has_both_ends: listed().count() > 1,
            now,
        }
    }

    /// `onset` is when the failure began.
    pub fn date(&self, edit: &Edit, onset: f64) -> When {
        let object = &edit.object;
        let recorded = match edit.action {
            _ if object.version() == 0 => return self.narrowed(edit.noticed, 0.0, self.now, onset),
            Action::Created => {
                let by = object.content_write(None).map(|(_, manager)| manager);
                let first = When::at(object.created().unwrap_or_default(), by);
                return When { latest: edit.noticed.unwrap_or(first.latest), ..first };
            }
            Action::Edited => object.content_write(edit.before.as_ref()),
            Action::Deleted => None,
        };
        let earlier = self.floors.iter().filter(|(version, _)| *version <= object.version());
        let earliest = earlier.map(|(_, time)| *time).fold(0.0, f64::max);
        // If writes that came before this version are younger than all its times, it is undated.
        let is_dated = edit.before.is_some() || object.written() >= Some(earliest - ROUNDING);
        match recorded.filter(|_| is_dated) {
            Some((time, manager)) => When::at(time, Some(manager)),
            None => {
                let later = self
                    .exact
                    .iter()
                    .filter(|(v, time)| *v > object.version() && *time >= earliest);
                let latest = later.map(|(_, time)| *time + 1.0).fold(self.now, f64::min);
                self.narrowed(None, earliest, latest.max(earliest), onset)
            }
        }
    }

    fn narrowed(&self, known: Option<f64>, earliest: f64, latest: f64, onset: f64) -> When {
        let times =
            self.updates.iter().map(|(_, time)| *time).chain(self.endpoints.iter().copied());
        let span = earliest..=(latest + PUSH_DELAY).min(onset + ROUNDING);
        match known.or_else(|| times.filter(|time| span.contains(time)).reduce(f64::max)) {
            Some(time) => When::at(time.min(latest), None),
            None => When { earliest, latest, by: None },
        }
    }

    pub fn has_worked_since_creation(&self, edit: &Edit) -> bool {
        (edit.action, edit.object.kind.title) == (Action::Created, "Service")
            && self.answering.contains(&edit.object.id())
    }

    /// Whether the path's proxies show that the edit made no difference to them. Only some kinds
    /// always end up in a resource that is dated; the others may change nothing but endpoints.
    pub fn had_no_effect(&self, edit: &Edit, when: &When) -> bool {
        let fed: &[ResourceKind] = match edit.object.kind.family() {
            "VirtualService" | "Route" if self.has_caller => {
                &[ResourceKind::Listener, ResourceKind::RouteConfig]
            }
            "AuthorizationPolicy" | "RequestAuthentication" | "Telemetry" if self.has_both_ends => {
                &[ResourceKind::Listener]
            }
            _ => return false,
        };
        let times = self.updates.iter().filter(|(kind, _)| fed.contains(kind));

        let last = times.map(|(_, time)| *time).reduce(f64::max);
        last.is_some_and(|last| last < when.earliest - CLOCK_TOLERANCE)
    }
}
