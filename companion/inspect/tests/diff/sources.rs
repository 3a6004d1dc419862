//! Sources that show only a part of a proxy.

use serde_json::Value;

use crate::dump::{Dump, assert_same, compare, text};

/// As `istioctl proxy-config clusters -o json` prints them, with no type and no static cluster.
fn listed(mut dump: Dump) -> String {
    let bare = dump.clusters().iter_mut().map(|entry| {
        entry["cluster"].as_object_mut().unwrap().remove("@type");
        entry["cluster"].take()
    });
    bare.collect::<Value>().to_string()
}

#[test]
fn what_one_side_does_not_show_is_named_and_is_no_difference() {
    let found = compare(&Dump::sidecar().0.to_string(), &listed(Dump::sidecar()));
    assert_same(&found);
    let printed = text(&found);
    assert!(printed.contains("note: not compared: listeners, which B lacks"), "{printed}");
    assert!(printed.ends_with("√ No difference in 4 clusters.\n"), "{printed}");
}

#[test]
fn a_cluster_that_a_partial_list_lacks_comes_with_a_warning() {
    let fewer = listed(Dump::sidecar().with(|dump| drop(dump.clusters().pop())));
    let printed = text(&compare(&Dump::sidecar().0.to_string(), &fewer));
    assert!(
        printed.contains("is only in A") && printed.contains("B is no whole dump"),
        "{printed}"
    );
}

#[test]
fn sources_with_nothing_in_common_judge_nothing() {
    let stats = include_str!("../saved/sidecar/stats.txt");
    assert!(!compare(&Dump::sidecar().0.to_string(), stats).has_judged());
}
