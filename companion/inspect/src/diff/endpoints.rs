//! Compares the addresses that EDS gave each cluster. Their health, order and priority depend on
//! where a proxy runs and on what it has met, and so do the hosts of every other type of cluster.

use std::collections::BTreeSet;

use xdscope_core::snapshot::Cluster;

use super::change::{Change, Edit, Field, Presence};
use super::side::Side;
use crate::proxy::index::ResourceKind;

/// Returns how many clusters both sides show the endpoints of.
pub fn compare(a: &Side<'_>, b: &Side<'_>, changes: &mut Vec<Change>) -> usize {
    let addresses = |side: &Side<'_>, cluster: &Cluster| -> Option<BTreeSet<String>> {
        Some(side.proxy.endpoints(&cluster.name)?.iter().map(|one| one.address.clone()).collect())
    };
    let mut compared = 0;
    for cluster in a.proxy.active_clusters().filter(|cluster| cluster.discovery == "EDS") {
        let Some((in_a, in_b)) = addresses(a, cluster).zip(addresses(b, cluster)) else { continue };
        compared += 1;
        let mut edit = Edit::default();
        for address in in_a.symmetric_difference(&in_b) {
            let [a, b] = [&in_a, &in_b].map(|side| side.get(address).cloned());
            edit.add_field(|| Field { path: "address".to_owned(), a, b });
        }
        if !edit.fields.is_empty() {
            let (name, presence) = (cluster.name.clone(), Presence::InBoth);
            changes.push(Change {
                kind: ResourceKind::Endpoints,
                name,
                presence,
                remark: None,
                edit,
            });
        }
    }
    compared
}
