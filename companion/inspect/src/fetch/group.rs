//! Decides which saved documents are of the same proxy. In doubt they stay apart: one proxy's
//! counters must never vouch for another.

use std::collections::{BTreeMap, BTreeSet};

use super::file_name::{Claim, own_name, words};
use crate::proxy::Proxy;

/// Matching by file name compares each document with every other, so past this many they stay apart.
const MAX_MATCHED_BY_NAME: usize = 200;

/// Kinds of document of which a proxy has only one. Two of a kind may be from two proxies.
const SINGLE_KINDS: [fn(&Proxy) -> bool; 8] = [
    |part| part.stat("server.uptime").is_some(),
    |part| part.stat("control_plane.connected_state").is_some(),
    |part| part.stat("cluster_manager.cds.update_attempt").is_some(),
    |part| part.log.is_some(),
    |part| part.traffic_log.as_ref().is_some_and(|log| log.exchanges > 0),
    |part| part.certs.is_some(),
    |part| part.server_state.is_some(),
    |part| part.snapshot.secrets.is_some() && !is_whole_dump(part),
];

/// Documents found in folders and archives: no proxy spans two folders.
pub fn by_folder(documents: Vec<Proxy>) -> Vec<Proxy> {
    let mut folders = BTreeMap::<String, Vec<Proxy>>::new();
    for document in documents {
        folders.entry(folder(&document).to_owned()).or_default().push(document);
    }
    folders.into_values().flat_map(by_proxy).collect()
}

pub fn by_proxy(documents: Vec<Proxy>) -> Vec<Proxy> {
    let nodes: BTreeSet<&str> = documents.iter().filter_map(Proxy::node_name).collect();
    let folders: BTreeSet<&str> = documents.iter().map(folder).collect();
    let count = |has: fn(&Proxy) -> bool| documents.iter().filter(|part| has(part)).count();
    let several_proxies = nodes.len() > 1 || count(is_whole_dump) > 1;
    let repeats = SINGLE_KINDS.into_iter().any(|has| count(has) > 1) || repeats_hosts(&documents);
    if folders.len() > 1 && (several_proxies || repeats) {
        by_folder(documents)
    } else if several_proxies {
        around_dumps(documents)
    } else {
        by_name(documents)
    }
}

/// Whether two documents list the same cluster's hosts. Lists of different clusters are no repeat,
/// since `istioctl` can narrow its output to one.
fn repeats_hosts(documents: &[Proxy]) -> bool {
    let mut seen = BTreeSet::new();
    let mut clusters = documents.iter().flat_map(|part| part.snapshot.hosts.iter().flatten());
    clusters.any(|(name, _)| !seen.insert(name))
}

/// The documents are taken to be one proxy's, unless their names say otherwise. `web-stats.txt`
/// goes with neither `pay-stats.txt` nor `pay-dump.json`, but `stats` goes with `stats/prometheus`.
fn by_name(documents: Vec<Proxy>) -> Vec<Proxy> {
    let has_hosts: fn(&Proxy) -> bool = |part| part.snapshot.hosts.is_some();
    let mut rivals = contradicting(&documents);
    for has in SINGLE_KINDS.into_iter().chain(repeats_hosts(&documents).then_some(has_hosts)) {
        let names: BTreeSet<String> = documents.iter().filter(|d| has(d)).map(own_name).collect();
        if names.len() > 1 {
            rivals.extend(names);
        }
    }
    let mut groups = BTreeMap::<String, Vec<Proxy>>::new();
    for document in documents {
        let name = Some(own_name(&document)).filter(|name| rivals.contains(name));
        groups.entry(name.unwrap_or_default()).or_default().push(document);
    }
    groups.into_iter().filter_map(|(name, group)| join(group, name.is_empty())).collect()
}

/// The own names of documents that are named after different proxies.
fn contradicting(documents: &[Proxy]) -> BTreeSet<String> {
    let claims: BTreeSet<(Claim<'_>, String)> =
        documents.iter().map(|d| (Claim::of(d), own_name(d))).collect();
    let contradicts = |a: &Claim<'_>, b: &Claim<'_>| a.contradicts(b) || b.contradicts(a);
    let is_contested = |claim| {
        claims.len() > MAX_MATCHED_BY_NAME
            || claims.iter().any(|(other, _)| contradicts(claim, other))
    };
    claims.iter().filter(|(claim, _)| is_contested(claim)).map(|(_, name)| name.clone()).collect()
}

/// A bug report keeps a proxy's `stats/prometheus` one level down.
fn folder(document: &Proxy) -> &str {
    let folder = document.label.rsplit_once('/').map_or("", |(folder, _)| folder);
    folder.strip_suffix("/stats").unwrap_or(folder)
}

fn is_whole_dump(document: &Proxy) -> bool {
    let snapshot = &document.snapshot;
    snapshot.warming_clusters.is_some()
        && (snapshot.bootstrap.is_some() || snapshot.listener_states.is_some())
}

fn around_dumps(documents: Vec<Proxy>) -> Vec<Proxy> {
    let (dumps, others): (Vec<_>, Vec<_>) = documents.into_iter().partition(is_whole_dump);
    let mut groups: Vec<Vec<Proxy>> = dumps.into_iter().map(|dump| vec![dump]).collect();
    let mut apart = Vec::new();
    for document in others {
        match owner(&groups, &document) {
            Some(index) => groups[index].push(document),
            None => apart.push(document),
        }
    }
    groups.into_iter().flat_map(by_name).chain(apart).collect()
}

/// The one dump with the same node id or, failing that, with the most words in common in its
/// file name: `web-stats.txt` goes with `web-dump.json`, not with `pay-dump.json`.
fn owner(groups: &[Vec<Proxy>], document: &Proxy) -> Option<usize> {
    if groups.len() > MAX_MATCHED_BY_NAME {
        return None;
    }
    let dumps = || groups.iter().map(|group| &group[0]).enumerate();
    let own_words = words(document);
    let mut fitting = dumps().filter(|(index, dump)| match document.node_name() {
        Some(node) => dump.node_name() == Some(node),
        None if document.pod.is_some() => {
            let node = dump.istio_node().map(|id| id.name).or(dump.node_name());
            dump.pod.as_deref().or(node) == document.pod.as_deref()
        }
        None => {
            // Every word that sets this dump's name apart from the others must be there.
            let mut distinctive = words(dump);
            let other = dumps().find(|(other, _)| other != index).map(|(_, dump)| words(dump));
            distinctive.retain(|word| !other.as_ref().is_some_and(|other| other.contains(word)));
            !distinctive.is_empty() && distinctive.is_subset(&own_words)
        }
    });
    fitting.next().filter(|_| fitting.next().is_none()).map(|(index, _)| index)
}

fn join(mut documents: Vec<Proxy>, may_take_folder_name: bool) -> Option<Proxy> {
    // Where documents disagree the first wins, so the whole dump goes first, and then the latest
    // counters.
    documents
        .sort_by_key(|part| std::cmp::Reverse((is_whole_dump(part), part.stat("server.uptime"))));
    let first = documents.first()?;
    let shared_folder = Some(folder(first))
        .filter(|_| may_take_folder_name)
        .filter(|shared| !shared.is_empty() && documents.iter().all(|d| folder(d) == *shared));
    let label = match documents.iter().all(|part| part.label == first.label) {
        true => first.label.clone(),
        false => shared_folder.map_or_else(|| format!("{} and others", first.label), str::to_owned),
    };
    let mut documents = documents.into_iter();
    let mut proxy = Proxy { label, ..documents.next()? };
    documents.for_each(|part| proxy.absorb(part));
    Some(proxy)
}
