//! Decides which item of one list is which of another, so that an inserted route shows as one
//! change, and not as a change to every route after it.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::digest::digest;
use crate::formats::json::Json;
use crate::redact::hidden;

/// Lists whose order means nothing to Envoy, in the shared spelling.
const UNORDERED: [&str; 10] = [
    "additionalAddresses",
    "domains",
    "endpoints",
    "filterChains",
    "lbEndpoints",
    "matchSubjectAltNames",
    "matchTypedSubjectAltNames",
    "serverNames",
    "services",
    "virtualHosts",
];

pub struct Pairing {
    /// The positions in A and in B of each item that may differ. An item that only one list has
    /// lacks the other position.
    pub unequal: Vec<[Option<usize>; 2]>,
    /// Where order matters, the positions of the first item that comes too early in B.
    pub moved: Option<[usize; 2]>,
}

/// For each item of A its position in B, and for each item of B whether it is spoken for.
struct Matches {
    in_b: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// `list` is the key that the two lists stand under.
pub fn pair(list: &str, a: &[Json<'_>], b: &[Json<'_>]) -> Pairing {
    let is_ordered = !UNORDERED.contains(&list);
    let mut matches = Matches { in_b: vec![None; a.len()], is_taken: vec![false; b.len()] };
    matches.join_by(a, b, digest);
    let is_equal: Vec<bool> = matches.in_b.iter().map(Option::is_some).collect();
    // Items with no name all share the empty one, and so are joined in their order.
    matches.join_by(a, b, |item| item.get("name").text());
    // A snapshot hides the names in an unknown extension.
    if a.iter().chain(b).any(|item| hidden::is_within(&item.get("name").text())) {
        matches.join_by(a, b, |_| ());
    }
    // As many items are left on each side when some were renamed in their places.
    if is_ordered && a.len() == b.len() {
        matches.join_by(a, b, |_| ());
    }
    let Matches { in_b, is_taken } = matches;
    let of_a = (0..a.len()).filter(|at| !is_equal[*at]).map(|at| [Some(at), in_b[at]]);
    let only_in_b = (0..b.len()).filter(|at| !is_taken[*at]).map(|at| [None, Some(at)]);
    let joined = || in_b.iter().enumerate().filter_map(|(at, in_b)| Some([at, (*in_b)?]));
    let moved = joined().zip(joined().skip(1)).find(|(before, item)| item[1] < before[1]);
    Pairing {
        unequal: of_a.chain(only_in_b).collect(),
        moved: moved.filter(|_| is_ordered).map(|(_, item)| item),
    }
}

impl Matches {
    /// Joins the items that are still single and have the same key, first with first.
    fn join_by<'a, K: Hash + Eq>(
        &mut self,
        a: &[Json<'a>],
        b: &[Json<'a>],
        key: impl Fn(Json<'a>) -> K,
    ) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (at, item) in b.iter().enumerate().filter(|(at, _)| !self.is_taken[*at]) {
            waiting.entry(key(*item)).or_default().push_back(at);
        }
        for (item, in_b) in a.iter().zip(&mut self.in_b).filter(|(_, in_b)| in_b.is_none()) {
            *in_b = waiting.get_mut(&key(*item)).and_then(VecDeque::pop_front);
            if let Some(at) = *in_b {
                self.is_taken[at] = true;
            }
        }
    }
}
