//! Saved input with seeded damage: nothing may panic, and the lazy JSON reader must agree with
//! `serde_json`.

use fastrand::Rng;
use serde_json::{Value, json};
use xdscope_inspect::diagnose::diagnose_bytes;
use xdscope_inspect::formats::json::Json;
use xdscope_inspect::trace::trace_bytes;

use crate::proxy::{Saved, read};

const TEXTS: [&str; 8] = ["", "*", "\u{1b}[2J", "é", "a\"b\\", "[::1]", "/a/../*", "}],"];

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    let parts = |rng: &mut Rng| {
        (0..rng.usize(..4)).map(|_| random_value(rng, depth + 1)).collect::<Vec<_>>()
    };
    match rng.usize(..if depth > 3 { 5 } else { 7 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => json!([0, 1, -1, 65_535, i64::MAX][rng.usize(..5)]),
        3 | 4 => TEXTS[rng.usize(..TEXTS.len())].into(),
        5 => parts(rng).into(),
        _ => {
            parts(rng).into_iter().zip(["a", "b\"", "é"]).map(|(value, key)| (key, value)).collect()
        }
    }
}

fn rebuilt(json: Json<'_>) -> Value {
    match json.source().bytes().next() {
        Some(b'[') => json.items().map(rebuilt).collect(),
        Some(b'{') => {
            json.object().members().map(|(key, _)| (key, rebuilt(json.get(key)))).collect()
        }
        Some(b'"') => json.text().into(),
        _ => json
            .flag()
            .map(Value::from)
            .or(json.number::<i64>().map(Value::from))
            .unwrap_or_default(),
    }
}

#[test]
fn the_lazy_reader_sees_what_serde_json_does_and_ends_on_any_cut() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let value = random_value(&mut rng, 0);
        for text in [value.to_string(), format!("{value:#}")] {
            assert_eq!(rebuilt(Json::new(&text)), value, "{text}");
            rebuilt(Json::new(&text[..text.floor_char_boundary(rng.usize(..=text.len()))]));
        }
    }
}

/// Replaces about one value in fifty.
fn damage(value: &mut Value, rng: &mut Rng) {
    match value {
        _ if rng.usize(..50) == 0 => *value = random_value(rng, 2),
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, rng)),
        Value::Object(members) => members.values_mut().for_each(|member| damage(member, rng)),
        _ => {}
    }
}

#[test]
fn a_dump_with_values_of_any_type_is_traced_without_a_panic_or_an_escape() {
    let mut rng = Rng::with_seed(2);
    let mut reached_a_cluster = 0;
    for (name, target, inbound) in [
        ("policy", "http://web:8080/public", true),
        ("plain-client", "http://pay/", false),
        ("tls-gateway", "https://pay.example.com:8443/", false),
        ("hidden-route", "http://shop.example.com:8080/api/orders", false),
        ("wildcard-tcp", "tcp://orders.db.example.net:5432", false),
        ("waypoint", "http://photos.gallery/public/a", false),
    ] {
        let proxy = Saved::named(name);
        for _ in 0..40 {
            let mut dump = proxy.dump.clone();
            damage(&mut dump, &mut rng);
            let report =
                trace_bytes(format!("{dump}\n{}", proxy.lines).as_bytes(), target, inbound)
                    .unwrap();
            assert!(!report.contains('\u{1b}'), "{report}");
            reached_a_cluster += usize::from(report.contains(r#""kind": "cluster""#));
        }
    }
    assert!(reached_a_cluster > 20, "the damage hides the later links: {reached_a_cluster}");
}

#[test]
fn a_log_or_a_listing_with_text_spliced_in_is_read_without_a_panic_or_an_escape() {
    let mut rng = Rng::with_seed(3);
    for name in [
        "logs/rejections-1.40.log",
        "logs/json.log",
        "logs/untrusted-istiod.log",
        "trace/plain-client.txt",
    ] {
        let whole = read(&format!("saved/{name}"));
        for _ in 0..25 {
            let mut text = whole.clone();
            for _ in 0..20 {
                let start = text.floor_char_boundary(rng.usize(..text.len()));
                let end = text.floor_char_boundary(start + rng.usize(..10));
                text.replace_range(start..end, TEXTS[rng.usize(..TEXTS.len())]);
            }
            assert!(!diagnose_bytes(text.as_bytes()).contains('\u{1b}'), "{text}");
        }
    }
}
