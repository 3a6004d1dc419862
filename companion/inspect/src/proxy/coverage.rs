//! Tells the snapshot how much of each list the files hold, where core cannot know that itself.

use xdscope_core::coverage::{Coverage, Document};
use xdscope_core::snapshot::Snapshot;

pub fn state(snapshot: &mut Snapshot, has_every_cluster: bool) {
    if !has_every_cluster {
        snapshot.cover(Document::Clusters, Coverage::PARTIAL);
    }
    // Envoy leaves the routes out of a dump in which no listener asks for any.
    let uses_no_rds = (snapshot.active_listeners())
        .is_some_and(|mut listeners| listeners.all(|listener| listener.rds_names.is_empty()));
    if uses_no_rds {
        snapshot.route_configs.get_or_insert_default();
    }
}
