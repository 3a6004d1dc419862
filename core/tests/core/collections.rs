use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use xdscope_core::collections::{SortedMap, SortedSet};

use crate::{check, for_all};

#[check]
fn a_sorted_map_answers_like_a_btree_and_has_its_bytes() {
    let steps = prop::collection::vec((0..5_u8, 0..24_u8, 0..1_000_u64), 0..60);
    for_all(steps, |steps| {
        let (mut ours, mut theirs) = (SortedMap::new(), BTreeMap::new());
        for (action, key, value) in steps {
            let key = key.to_string();
            assert_eq!(ours.get(key.as_str()), theirs.get(key.as_str()));
            match action {
                0 | 1 => assert_eq!(ours.insert(key.clone(), value), theirs.insert(key, value)),
                2 => assert_eq!(ours.remove(key.as_str()), theirs.remove(key.as_str())),
                3 => assert_eq!(
                    ours.entry(key.clone()).or_insert(value),
                    theirs.entry(key).or_insert(value)
                ),
                _ => assert!(ours.range(key.clone()..).eq(theirs.range(key..))),
            }
            assert!(ours.iter().eq(&theirs));
        }
        let bytes = postcard::to_allocvec(&theirs).unwrap();
        assert_eq!(postcard::to_allocvec(&ours).unwrap(), bytes);
        assert_eq!(postcard::from_bytes(&bytes), Ok(ours));
    });
}

#[check]
fn a_sorted_set_holds_what_a_btree_does_and_has_its_bytes() {
    for_all(prop::collection::vec(0..300_u64, 0..60), |items| {
        let ours = SortedSet::from_iter(items.clone());
        let theirs = BTreeSet::from_iter(items);
        assert!(ours.iter().eq(&theirs));
        assert!((0..300).all(|item| ours.contains(&item) == theirs.contains(&item)));
        let bytes = postcard::to_allocvec(&theirs).unwrap();
        assert_eq!(postcard::to_allocvec(&ours).unwrap(), bytes);
        assert_eq!(postcard::from_bytes(&bytes), Ok(ours));
    });
}
