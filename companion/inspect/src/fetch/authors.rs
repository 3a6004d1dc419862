//! Lists the objects that may have been merged into those which a pod's config names.

use std::collections::BTreeSet;
use std::time::Duration;

use super::api_server::ApiServer;
use super::kubectl::{Kubectl, is_kubernetes_name};
use super::{Origin, parallel};
use crate::judge::routes::authors::Authors;
use crate::judge::routes::owner::{DESTINATION_RULE, EITHER_ROUTE, Owner, VIRTUAL_SERVICE};
use crate::proxy::Proxy;

const MAX_LISTS: usize = 16;

/// Saved files need not be of the cluster that kubectl points at, so only a pod is asked about.
/// What cannot be listed is left out, and the config's own names then stand.
pub fn read<'a>(
    proxy: &Proxy,
    owners: impl Iterator<Item = &'a Owner>,
    timeout: Duration,
) -> Authors {
    let wanted = owners.flat_map(|owner| {
        let kinds: &[&str] = match owner.kind.as_str() {
            VIRTUAL_SERVICE => &[VIRTUAL_SERVICE],
            DESTINATION_RULE => &[DESTINATION_RULE],
            EITHER_ROUTE => &["HTTPRoute", "GRPCRoute"],
            _ => &[],
        };
        kinds.iter().map(|kind| (*kind, owner.namespace().to_owned()))
    });
    let (mut wanted, mut authors) = (BTreeSet::from_iter(wanted), Authors::default());
    // The list of all namespaces holds those of each.
    let all = wanted.clone();
    wanted.retain(|(kind, place)| place.is_empty() || !all.contains(&(kind, String::new())));
    let Origin::Pod(pod) = &proxy.origin else { return authors };
    let kubectl =
        Kubectl { namespace: None, context: pod.options.context.as_deref(), timeout, advice: "" };
    let Some(Ok(api)) = (!wanted.is_empty()).then(|| ApiServer::connect(&kubectl)) else {
        return authors;
    };
    add(&mut authors, &api, wanted.iter().cloned());
    let further = authors.namespaces_of_delegates().map(|one| (VIRTUAL_SERVICE, one.to_owned()));
    let further: BTreeSet<_> = further.filter(|list| !wanted.contains(list)).collect();
    add(&mut authors, &api, further.into_iter());
    authors
}

fn add(
    authors: &mut Authors,
    api: &ApiServer,
    lists: impl Iterator<Item = (&'static str, String)>,
) {
    let lists = lists.filter(|(_, place)| place.is_empty() || is_kubernetes_name(place));
    let read = |(kind, namespace): (&'static str, String)| {
        let group = if kind.ends_with("Route") {
            "gateway.networking.k8s.io"
        } else {
            "networking.istio.io"
        };
        let place =
            if namespace.is_empty() { namespace } else { format!("/namespaces/{namespace}") };
        let list = api.list(&format!("/apis/{group}/v1{place}/{}s", kind.to_lowercase()), &[]);
        let whole = list.ok().flatten().filter(|list| list.is_whole);
        whole
            .into_iter()
            .flat_map(|list| list.items)
            .map(|object| (kind, object.into()))
            .collect::<Vec<_>>()
    };
    let lists = lists.take(MAX_LISTS).collect();
    authors.0.extend(
        parallel::map(lists, "reading objects", parallel::AT_ONCE, read).into_iter().flatten(),
    );
}
