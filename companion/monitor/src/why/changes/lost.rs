//! Edits of which the API server gives no record, told from what a proxy had or still wants.

use std::collections::BTreeMap;

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CONNECTIONS, OBJECT_CHANGED, REQUESTS};
use xdscope_inspect::judge::held_back::{self, HeldBack};
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;

use super::edits::{Action, Edit};
use super::path::Path;
use crate::hosts::host_id;
use crate::why::objects::kinds::SECRET;
use crate::why::objects::{Object, Store};
use crate::why::traffic::name_of;

/// Of one proxy. Each takes a request.
const MAX_SECRETS: usize = 4;

/// The objects that the path's traffic went by, and of which the store has no version.
pub fn deletions(path: &Path, proxies: &[Proxy], store: &Store) -> Vec<Edit> {
    let mut used = BTreeMap::<(&'static str, String), Option<f64>>::new();
    for proxy in proxies.iter().filter(|proxy| path.passes_through(proxy)) {
        // A counter outlives the config that it is named after.
        for series in [&REQUESTS, &CONNECTIONS].into_iter().flat_map(|all| proxy.own_series.of(all))
        {
            let cluster = ClusterName::parse(series.label(Label::ClusterName));
            let host = cluster.map(|name| host_id(name.host, "")).unwrap_or_default();
            // A request that found no route says nothing of the service that it was meant for.
            let reached_none = path.servers.is_empty() && path.named.len() <= 1;
            if host.is_empty() || !(path.hosts.contains(&host) || reached_none) {
                continue;
            }
            for (kind, label) in [
                ("VirtualService", Label::VirtualService),
                ("DestinationRule", Label::DestinationRule),
            ] {
                let id = series.label(label);
                used.insert((kind, id.to_owned()), changed(proxy, kind, id));
            }
            let is_service = cluster.is_some_and(|name| name.host.contains(".svc."));
            if is_service && !store.services().any(|one| one.hosts().any(|id| id == host)) {
                used.insert(("Service", host), None);
            }
        }
    }
    let deletion = |((family, id), noticed): ((&'static str, String), Option<f64>)| {
        let (name, namespace) = id.rsplit_once('.').filter(|_| !istio::is_made_up(&id))?;
        let shelf = store.whole_shelf(family, namespace)?;
        let edit = Edit::new(Action::Deleted, Object::named(shelf.kind, name, namespace));
        store.ever(family).all(|known| known.id() != id).then_some(Edit { noticed, ..edit })
    };
    used.into_iter().filter_map(deletion).collect()
}

/// The Secrets that a proxy on the path waits for or has refused. Only the proxy dates those.
pub fn secrets(path: &Path, proxies: &[Proxy], store: &Store) -> Vec<Edit> {
    let mut edits = Vec::new();
    for proxy in proxies.iter().filter(|proxy| path.passes_through(proxy)) {
        let namespace = name_of(proxy).1;
        let held_back = BTreeMap::from_iter(held_back::of(proxy, ResourceKind::Secret));
        for (resource, state) in held_back.into_iter().take(MAX_SECRETS) {
            let Some(name) = resource.strip_prefix("kubernetes://") else { continue };
            let (namespace, name) = name.split_once('/').unwrap_or((&namespace, name));
            let name = name.trim_end_matches("-cacert");
            let sent = held_back::since(proxy, ResourceKind::Secret, resource);
            let action = match state {
                HeldBack::Rejected(_) => Action::Edited,
                HeldBack::Warming if is_newly_named(name, store) => continue,
                HeldBack::Warming if store.lacks_secret(namespace, name) => Action::Deleted,
                HeldBack::Warming => continue,
            };
            let edit = Edit::new(action, Object::named(&SECRET, name, namespace));
            edits.push(Edit { noticed: sent.map(|millis| millis as f64 / 1_000.0), ..edit });
        }
    }
    edits
}

/// A Secret that a Gateway has only just begun to name may never have existed.
fn is_newly_named(secret: &str, store: &Store) -> bool {
    let names = |gateway: &Object| gateway.spec().to_string().contains(&format!("\"{secret}\""));
    store.current("Gateway").filter(|gateway| names(gateway)).any(|gateway| {
        let mut versions = store.ever("Gateway").filter(|old| old.kind == gateway.kind);
        versions.any(|old| old.id() == gateway.id() && !names(old))
    })
}

/// When xdscope's watcher saw the object's part of the config change or go.
fn changed(proxy: &Proxy, kind: &str, id: &str) -> Option<f64> {
    let mut all = proxy.own_series.of(&OBJECT_CHANGED).iter().filter(|series| series.value > 0);
    let own = all.find(|one| {
        one.label(Label::Kind).eq_ignore_ascii_case(kind) && one.label(Label::Name) == id
    })?;
    Some(own.value as f64)
}
