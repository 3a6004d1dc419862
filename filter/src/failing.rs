//! The list in shared data of the clusters that requests are failing to reach.

use xdscope_core::traffic::tally::Tally;
use xdscope_core::watch::reading::failing::{clusters_to_report, listed_with};

use crate::shared;

/// Asks the poller to read the endpoints of the clusters that recent traffic could not reach.
pub fn report(tally: &Tally) {
    let names = clusters_to_report(tally);
    if !names.is_empty() {
        shared::update_bytes(shared::FAILING_CLUSTERS, &mut |list| listed_with(list, &names));
    }
}

/// Empties the list, and returns what it held.
pub fn take() -> Vec<u8> {
    let mut taken = Vec::new();
    shared::update_bytes(shared::FAILING_CLUSTERS, &mut |list| {
        taken = list.to_vec();
        (!list.is_empty()).then(Vec::new)
    });
    taken
}
