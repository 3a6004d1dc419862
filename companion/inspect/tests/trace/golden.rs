//! Whole reports. `UPDATE_GENERATED=1` rewrites the files that they are held against.

use xdscope_test_support::assert_current;

use crate::proxy::{Saved, Trace, file};

const TRACES: [(&[&str], &str); 9] = [
    (&["plain-client"], "http://pay/"),
    (&["plain-client", "permissive-server"], "http://pay/"),
    (&["policy"], "--inbound http://web:8080/admin/users"),
    (&["policy"], "--inbound http://web:8080/"),
    (&["tls-gateway"], "https://pay.example.com:8443/"),
    (&["envoy-gateway"], "http://shop.example.com/accounts/7"),
    (&["hidden-route"], "http://shop.example.com:8080/api/orders/7"),
    (&["wildcard-tcp"], "tcp://orders.db.example.net:5432"),
    (&["waypoint"], "http://photos.gallery/public/a"),
];

fn trace((names, arguments): (&[&str], &str)) -> Trace {
    let proxies: Vec<_> = names.iter().map(|name| Saved::named(name).evidence()).collect();
    Trace::of(&proxies, arguments)
}

#[test]
fn the_text_reports_are_the_golden_ones() {
    let reports =
        TRACES.map(|case| format!("$ trace {} {}\n{}", case.0.join(" "), case.1, trace(case).text));
    assert_current(file("golden/trace.txt"), &reports.join("\n"));
}

#[test]
fn the_json_reports_are_the_golden_ones() {
    assert_current(
        file("golden/trace.json"),
        &format!("{:#}\n{:#}\n", trace(TRACES[1]).json, trace(TRACES[2]).json),
    );
}
