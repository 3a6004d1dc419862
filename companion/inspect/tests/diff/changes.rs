//! Real differences, and how they are told.

use serde_json::{Value, json};
use xdscope_inspect::diff::{Presence, report};

use crate::dump::{Dump, HOSTS, PAY, compare, fields, made_from, objects, route, text};

const ROUTES: &str = "virtual_hosts[pay.shop.svc.cluster.local:80].routes";

fn routed() -> Dump {
    let routes = vec![route("/a", "first"), route("/b", "second"), route("/c", "third")];
    Dump::sidecar().with(|dump| *dump.routes() = routes)
}

#[test]
fn a_changed_route_names_its_field_and_only_its_own_virtual_service() {
    let found =
        routed().against(&routed().with(|b| b.routes()[1]["route"]["timeout"] = "2s".into()));
    assert_eq!(fields(&found), [format!(r#"{ROUTES}[1].route.timeout: none -> "2s""#)]);
    assert_eq!(objects(&found), ["VirtualService second.shop"]);
    assert!(
        text(&found).ends_with("× A and B differ in 1 of 1 route table.\n"),
        "{}",
        text(&found)
    );
}

#[test]
fn an_inserted_route_is_one_change() {
    let found = routed().against(&routed().with(|b| b.routes().insert(0, route("/new", "new"))));
    let [only] = &fields(&found)[..] else { panic!("{}", text(&found)) };
    assert!(only.starts_with(&format!(r#"{ROUTES}[0]: none -> {{match: {{prefix: "/new"}}"#)));
    assert_eq!(objects(&found), ["VirtualService new.shop"]);
}

#[test]
fn routes_in_another_order_differ() {
    let found = routed().against(&routed().with(|b| b.routes().swap(1, 2)));
    assert_eq!(fields(&found), [format!("{ROUTES}[2]: (at position 2) -> (at position 1)")]);
    assert_eq!(objects(&found), ["VirtualService third.shop"]);
}

#[test]
fn a_missing_virtual_host_names_the_objects_of_its_routes() {
    let found = routed().against(&routed().with(|b| drop(b.virtual_hosts().remove(0))));
    assert_eq!(objects(&found).len(), 3);
}

#[test]
fn a_changed_or_missing_cluster_names_its_destination_rule() {
    let ruled =
        Dump::sidecar().with(|a| a.pay()["metadata"] = made_from("destination-rule", "pay"));
    let found = ruled.against(&ruled.clone().with(|b| b.pay()["lb_policy"] = "RANDOM".into()));
    assert_eq!(fields(&found), [r#"lb_policy: "LEAST_REQUEST" -> "RANDOM""#]);
    assert_eq!(objects(&found), ["DestinationRule pay.shop"]);

    let warming = ruled.clone().with(|b| {
        let entry = b.clusters().pop().unwrap();
        b.list("Clusters", "dynamic_warming_clusters").push(entry);
    });
    let found = ruled.against(&warming);
    assert_eq!(objects(&found), ["DestinationRule pay.shop"]);
    let line = format!("- cluster {PAY} is only in A; B has a version that is still warming");
    assert!(text(&found).contains(&line), "{}", text(&found));
    assert_eq!(warming.against(&ruled).changes[0].presence, Presence::OnlyInB);
}

#[test]
fn values_that_only_look_alike_differ() {
    let with = |value: &Value| Dump::sidecar().with(|dump| dump.pay()["extra"] = value.clone());
    for (a, b) in [
        (json!({"version": "1.0"}), json!({"version": "1"})),
        (json!({"version": "v1"}), json!({"Version": "v1"})),
        (json!({"http2_protocol_options": {}}), json!({})),
        (json!({"a": 1, "b": 2}), json!({"a": 2, "b": 1})),
        (json!([[1], 2]), json!([1, [2]])),
        (json!([1, 1]), json!([1])),
        (json!(true), json!(false)),
    ] {
        assert_eq!(with(&a).against(&with(&b)).changes.len(), 1, "{a} and {b}");
    }
}

#[test]
fn another_endpoint_differs() {
    let dump = Dump::sidecar().0.to_string();
    let line = HOSTS.lines().find(|line| line.starts_with(PAY) && line.contains("::cx_active"));
    let address = line.unwrap().split("::").nth(1).unwrap();
    let moved = HOSTS.replace(address, "10.9.9.9:80");
    let found = compare(&format!("{dump}\n{HOSTS}"), &format!("{dump}\n{moved}"));
    let expected = [format!("address: {address} -> none"), "address: none -> 10.9.9.9:80".into()];
    assert_eq!(fields(&found), expected);
}

#[test]
fn a_gateways_other_certificate_differs_and_is_described() {
    let [a, b] = [(); 2].map(|()| Dump::sidecar().with_certificate("kubernetes://edge"));
    let [only] = &fields(&a.against(&b))[..] else { panic!("not one field") };
    assert_eq!(only.matches(" (expires ").count(), 2, "{only}");
}

#[test]
fn no_key_material_and_no_terminal_control_is_printed() {
    let with = |value: Value| Dump::sidecar().with(|dump| dump.pay()["extra"] = value);
    let secrets = |word: &str| {
        json!({
            "privateKey": {"inlineString": word},
            "other": format!("-----BEGIN PRIVATE KEY-----{word}"),
            "local_jwks": {"inline_string": word},
            "\u{1b}[2J": format!("\u{1b}[2J{}", word.len()),
        })
    };
    for a in [Dump::sidecar(), with(secrets("hunter2"))] {
        let found = a.against(&with(secrets("hunter22")));
        let printed = text(&found) + &report::json(&found);
        assert!(printed.contains("(not shown)"), "{printed}");
        assert!(!printed.contains("hunter") && !printed.contains('\u{1b}'), "{printed}");
    }
}

#[test]
fn two_long_texts_are_shown_where_they_part() {
    let script = |end: &str| format!("{}return {end}", "é ".repeat(500));
    let [a, b] = ["1", "2"]
        .map(|end| Dump::sidecar().with(|d| d.pay()["alt_stat_name"] = script(end).into()));
    let [only] = &fields(&a.against(&b))[..] else { panic!("not one field") };
    assert!(only.contains(r#"return 1" -> ..."#) && only.ends_with(r#"return 2""#), "{only}");
}

#[test]
fn a_value_that_nests_without_end_is_compared_as_a_whole() {
    let dump = Dump::sidecar().with(|dump| dump.pay()["extra"] = "HERE".into()).0.to_string();
    let nested = |leaf| format!("{}{leaf}{}", "[".repeat(20_000), "]".repeat(20_000));
    let [a, b] = [1, 2].map(|leaf| dump.replace(r#""HERE""#, &nested(leaf)));
    assert_eq!(fields(&compare(&a, &b)).len(), 1);
}
