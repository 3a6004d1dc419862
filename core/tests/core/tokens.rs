use proptest::prelude::*;
use xdscope_core::token::could_be_token;

use crate::{check, for_all};

#[check]
fn names_that_programmers_choose_are_not_tokens() {
    for name in [
        "",
        "api",
        "v1beta1",
        "healthz",
        "oauth2",
        ".well-known",
        "favicon.ico",
        "order_history",
        "getUserProfile",
        "grpc.health.v1.Health",
        "envoy.service.discovery.v3.AggregatedDiscoveryService",
    ] {
        assert!(!could_be_token(name), "{name}");
    }
}

#[check]
fn keys_ids_and_text_with_parameters_could_be_tokens() {
    for text in [
        "482913",
        "3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c",
        "eyJhbGciOiJub25lIn0.eyJpc3MiOiJzaG9wIn0.",
        "bot12:abc",
        "aZkQpLmXwR",
        "qwhzkxlpmn",
        "alice@example.com",
        "cart;jsessionid=a",
        "reset%3Fkey",
    ] {
        assert!(could_be_token(text), "{text}");
    }
}

#[check]
fn a_random_key_could_be_a_token_in_any_common_alphabet() {
    const BASE64: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
    for alphabet in [10_usize, 16, 36, 62, 64] {
        for_all(prop::collection::vec(0..alphabet, 32..64), |digits: Vec<usize>| {
            let key: String = digits.iter().map(|digit| char::from(BASE64[*digit])).collect();
            assert!(could_be_token(&key), "{key}");
        });
    }
}
