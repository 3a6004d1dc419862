//! What differs between two healthy replicas, and is no difference.

use serde_json::{Map, Value, json};

use crate::dump::{Dump, HOSTS, OWN_IP, assert_same, compare, fields, made_from, text};

const OTHER_IP: &str = "10.244.2.9";

/// The value as istiod might print it: keys in camel case, and in any order.
fn respelled(value: &Value, random: &mut fastrand::Rng) -> Value {
    let camel = |key: &str| {
        let mut words = key.split('_');
        let first = words.next().unwrap().to_owned();
        words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
    };
    match value {
        Value::Array(items) => items.iter().map(|item| respelled(item, random)).collect(),
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().map(|(key, value)| (camel(key), respelled(value, random))).collect();
            random.shuffle(&mut members);
            Value::Object(Map::from_iter(members))
        }
        scalar => scalar.clone(),
    }
}

#[test]
fn the_order_and_spelling_of_keys_hide_no_change_and_make_none() {
    let options = json!({"proxy_100_continue": true, "http2_protocol_options": {}});
    let a = Dump::sidecar().with(|a| a.pay()["http_protocol_options"] = options);
    let changed =
        a.clone().with(|b| b.pay()["http_protocol_options"]["proxy_100_continue"] = false.into());
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        assert_same(&a.against(&Dump(respelled(&a.0, &mut random))));
        let found = Dump(respelled(&changed.0, &mut random)).against(&a);
        assert_eq!(fields(&found), ["http_protocol_options.proxy_100_continue: false -> true"]);
    }
}

#[test]
fn versions_and_times_are_no_difference() {
    let a = Dump::sidecar().with(|a| a.pay()["metadata"] = made_from("destination-rule", "pay"));
    let a = a.0.to_string();
    let b = a.replace("00:00:00Z/7", "08:00:00Z/91").replace("T09:02:14", "T10:30:00");
    let found = compare(&a, &b.replace("1.28.0", "1.29.1").replace("io/v1/", "io/v1alpha3/"));
    assert_same(&found);
    assert!(text(&found).contains("note: A runs Istio 1.28.0, and B runs 1.29.1"));
}

#[test]
fn other_ways_to_write_one_value_are_no_difference() {
    let with = |value: &Value| Dump::sidecar().with(|dump| dump.pay()["extra"] = value.clone());
    for (a, b) in [
        (json!(100), json!(100.0)),
        (json!("1024"), json!(1024)),
        (json!({"list": [], "unset": null}), json!({})),
        (json!({"domains": ["a", "b"]}), json!({"domains": ["b", "a"]})),
        (json!({"inline_string": "[redacted]"}), json!({"inlineString": "a key"})),
    ] {
        assert_same(&with(&a).against(&with(&b)));
    }
    assert_same(&Dump::sidecar().against(&Dump::sidecar().with(|b| b.virtual_hosts().reverse())));
}

#[test]
fn each_pods_own_address_name_and_certificate_are_no_difference() {
    let own = |dump: Dump, ip: &str, name: &str| {
        let named = dump.with(|dump| dump.pay()["extra"] = json!({"pod": name}));
        named.with_listener(ip).with_certificate("default")
    };
    let a = own(Dump::sidecar(), OWN_IP, "web-1");
    assert_same(&a.against(&own(Dump::sidecar().replica(OTHER_IP), OTHER_IP, "web-2")));
}

#[test]
fn the_pods_of_a_headless_service_listen_for_each_other_and_do_not_differ() {
    let a = Dump::sidecar().with_listener(OTHER_IP).with_listener("10.244.3.3");
    let b = Dump::sidecar().replica(OTHER_IP).with_listener("10.244.3.3").with_listener(OWN_IP);
    assert_same(&a.against(&b));
}

#[test]
fn an_address_that_only_starts_like_the_pods_own_differs() {
    let a = Dump::sidecar().with_listener(&format!("{OWN_IP}1"));
    let b = Dump::sidecar().replica(OTHER_IP).with_listener(&format!("{OTHER_IP}1"));
    assert_eq!(a.against(&b).changes.len(), 2);
}

#[test]
fn the_second_address_of_a_dual_stack_pod_is_its_own_too() {
    let dual = |dump: Dump, ip: &str| {
        let metadata = json!({"INSTANCE_IPS": format!("10.0.0.1,{ip}")});
        dump.with(|dump| dump.bootstrap()["node"]["metadata"] = metadata).with_listener(ip)
    };
    let b = dual(Dump::sidecar().replica(OTHER_IP), "fd00::2:9");
    assert_same(&dual(Dump::sidecar(), "fd00::1:5").against(&b));
}

#[test]
fn the_health_of_an_endpoint_is_no_difference() {
    let dump = Dump::sidecar().0.to_string();
    let ejected = HOSTS.replace("health_flags::healthy", "health_flags::/failed_outlier_check");
    let found = compare(&format!("{dump}\n{HOSTS}"), &format!("{dump}\n{ejected}"));
    assert_same(&found);
    assert!(text(&found).contains("1 endpoint list"), "{}", text(&found));
}
