//! Core's tests. They run natively, and as 32-bit Wasm under wasm-bindgen-test.
#![allow(clippy::arithmetic_side_effects, clippy::indexing_slicing, clippy::unwrap_used)]

#[cfg(not(target_arch = "wasm32"))]
use std::prelude::v1::test as check;

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as check;
use xdscope_core::time::Now;

mod calls;
mod caps;
mod channels;
mod collections;
mod coordination;
mod coverage;
mod digests;
mod encoding;
mod entrances;
mod envoy;
mod failures;
mod open_connections;
mod parsers;
mod reading;
mod recorder;
mod rejections;
mod released;
mod samples;
mod secrets;
mod tokens;
mod traffic;
mod traffic_caps;
mod watcher;
mod wire;

/// This many seconds into a test.
fn at(seconds: u64) -> Now {
    Now { steady: 1_000_000_000 + seconds * 1_000, unix: 1_800_000_000_000 + seconds * 1_000 }
}

/// Checks a property on 500 values from a fixed seed.
fn for_all<S: proptest::strategy::Strategy>(strategy: S, property: impl Fn(S::Value)) {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut runner = TestRunner::new_with_rng(Config::with_cases(500), seeded);
    let holds = runner.run(&strategy, |value| {
        property(value);
        Ok(())
    });
    holds.unwrap();
}
