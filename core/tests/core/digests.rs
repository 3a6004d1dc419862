//! The digests that fingerprints are made of.

use xdscope_core::admin::{WithDigests, dump};

use crate::check;

fn digest(cluster: &str, updated: &str) -> u64 {
    let answer =
        format!(r#"{{"configs": [{{"cluster": {cluster}, "last_updated": "{updated}"}}]}}"#);
    dump::clusters(WithDigests(&mut answer.as_bytes())).unwrap()[0].digest
}

#[check]
fn a_digest_ignores_key_order_times_and_the_pods_address() {
    let one = r#"{"name": "c", "m": {"a": 1, "b": [2]}, "load_assignment": {"x": "10.0.0.1"}}"#;
    let other = r#"{"load_assignment": {"x": "10.0.0.2"}, "m": {"b": [2], "a": 1}, "name": "c"}"#;
    assert_eq!(digest(one, "2026-01-01T00:00:00Z"), digest(other, "2027-01-01T00:00:00Z"));
}

#[check]
fn any_other_difference_changes_a_digest() {
    let values = [
        r#"{"a": 1, "b": 2}"#,
        r#"{"a": 2, "b": 1}"#,
        r#"{"a": {"b": 2}}"#,
        r#"{"b": {"a": 2}}"#,
        "[1, 2]",
        "[2, 1]",
        "[[1], 2]",
        "[1, [2]]",
        "[]",
        "{}",
        "null",
        "true",
        "false",
        "0",
        "1",
        "1.5",
        r#""1""#,
        r#""""#,
    ];
    let digests = values.map(|value| digest(&format!(r#"{{"unknown_field": {value}}}"#), ""));
    assert_eq!(std::collections::BTreeSet::from(digests).len(), values.len());
}
