//! The objects that a part of a resource was made from.

use xdscope_core::istio;

use crate::formats::json::{Json, Object};
use crate::judge::routes::owner::{self, Owner};
use crate::proxy::index::istio_source;

/// The keys that lead from a listener or a route table down to its routes.
const WAY_TO_ROUTES: [&str; 7] = [
    "filter_chains",
    "default_filter_chain",
    "filters",
    "typed_config",
    "route_config",
    "virtual_hosts",
    "routes",
];
/// The longest real way has eleven steps, counting each list's.
const MAX_STEPS: usize = 12;

/// The object that this very route or cluster names.
pub fn of(part: &Object<'_>) -> Option<Owner> {
    match istio::destination_rule(&istio_source(part)) {
        name if name.is_empty() => owner::of(part),
        name => Some(Owner::of_istio_cluster(name, &part.get("name").text())),
    }
}

/// The objects that this part names, or else those that the routes in it do.
pub fn within(part: Json<'_>) -> Vec<Owner> {
    let mut found = Vec::new();
    collect(part, MAX_STEPS, &mut found);
    found
}

fn collect(part: Json<'_>, steps_left: usize, found: &mut Vec<Owner>) {
    let Some(steps_left) = steps_left.checked_sub(1).filter(|_| part.exists()) else { return };
    if part.is_array() {
        return part.items().for_each(|item| collect(item, steps_left, found));
    }
    let part = part.object();
    match of(&part) {
        Some(object) => found.push(object),
        None => WAY_TO_ROUTES.iter().for_each(|key| collect(part.get(key), steps_left, found)),
    }
}
