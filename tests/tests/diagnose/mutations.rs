//! The fuzz targets for access logs and bootstraps, on their seeds with random damage.

use xdscope_scenarios::fuzzing;

const PIECES: [&str; 14] = [
    "\"",
    "\" \"",
    " ",
    "\n",
    "\t",
    "é",
    "\u{1b}[2J",
    "-",
    "[",
    "{",
    "?a/b/c",
    "@",
    "18446744073709551615",
    ": |\n  ",
];

fn damaged(seed: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = seed.as_bytes().to_vec();
    for _ in 0..random.usize(1..=4) {
        let start = random.usize(..bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        bytes.splice(start..end, PIECES[random.usize(..PIECES.len())].bytes());
    }
    bytes
}

#[test]
fn a_damaged_access_log_never_panics_or_lets_a_query_through() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1_000 {
        fuzzing::access_log(&damaged(include_str!("../../fixtures/access.log"), &mut random));
    }
}

#[test]
fn a_damaged_bootstrap_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        fuzzing::bootstrap(&damaged(include_str!("../../fixtures/envoy.yaml"), &mut random));
    }
}
