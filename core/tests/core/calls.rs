//! Each call is counted against the service that its caller wanted.

use std::cell::RefCell;
use std::collections::BTreeMap;

use xdscope_core::snapshot::{Cluster, Listener, Route, RouteConfig, Snapshot, VirtualHost};
use xdscope_core::time::Now;
use xdscope_core::traffic::calls::{Calls, key_of};
use xdscope_recorder::{Field, OpenConnections, Recorder};

use crate::check;
use crate::envoy::{Logged, Store, grpc, http, routed, tcp};

const PAY: &str = "outbound|80|v1|pay.bank";

/// A watcher with a cap of 8.
#[derive(Default)]
struct Watcher {
    calls: Calls,
    admitted: RefCell<Vec<u8>>,
    now: Now,
    config: Snapshot,
}

impl Watcher {
    /// What one second's exchanges add, as in `pay.bank ok 3`.
    fn count(&mut self, exchanges: &[(&Logged, usize)]) -> Vec<String> {
        self.count_recorded(|recorder, store| {
            for (logged, times) in exchanges {
                (0..*times).for_each(|_| _ = logged.record(recorder, store));
            }
        })
    }

    /// What a connection adds that is still open at the recorder's first look.
    fn open(&mut self, logged: &Logged) -> String {
        let (logged, mut open) =
            (logged.clone().with(Field::Connected, "10.0.0.1:4"), Box::new(OpenConnections::NONE));
        open.opened(7);
        let counted = self.count_recorded(|recorder, store| {
            (0..5).for_each(|_| open.age(|followed| logged.look_at(followed, recorder, store)));
        });
        counted.join(", ")
    }

    fn count_recorded(&mut self, record: impl FnOnce(&mut Recorder, &Store)) -> Vec<String> {
        let store = Store::default();
        let mut recorder = store.recorder(false);
        record(&mut recorder, &store);
        recorder.hand_over(&mut store.vm());
        let tally = store.vm().tally(&self.config);
        let increments = self.calls.count(&mut tally.recent(), 8, self.now, &|change| {
            let mut admitted = self.admitted.borrow_mut();
            change(&admitted).into_iter().for_each(|changed| *admitted = changed);
            true
        });
        let mut sums = BTreeMap::<String, u64>::new();
        for (series, amount) in increments {
            let labels = series.split(';').next().unwrap().replace("tag.name=", "");
            *sums.entry(labels.replace(",outcome=", " ")).or_default() += amount;
        }
        sums.into_iter().map(|(labels, amount)| format!("{labels} {amount}")).collect()
    }

    fn one(&mut self, logged: Logged) -> String {
        self.count(&[(&logged, 1)]).join(", ")
    }
}

fn asking(logged: Logged, cluster: &str, path: &str) -> Logged {
    let logged = logged.with(Field::Cluster, cluster).with(Field::Destination, "10.0.0.9:80");
    logged.with(Field::Host, "pay").with(Field::Path, path)
}

#[check]
fn a_caller_tells_an_error_answer_from_a_success() {
    let answered = tcp("").number(Field::SentBytes, 5);
    for (logged, cluster, counted) in [
        (routed(), PAY, "pay.bank ok 1"),
        (http(403, "", "via_upstream"), PAY, "pay.bank error_answer 1"),
        (grpc("7", "", "via_upstream"), PAY, "pay.bank error_answer 1"),
        (grpc("0", "", "via_upstream"), PAY, "pay.bank ok 1"),
        (http(503, "UF", "upstream_reset"), PAY, "pay.bank connect_failed 1"),
        (answered, PAY, "pay.bank ok 1"),
        (tcp("").number(Field::ReceivedBytes, 5), PAY, "pay.bank no_answer 1"),
        (tcp(""), PAY, ""),
        (http(500, "", "via_upstream"), "inbound|80||", "__inbound__ ok 1"),
        (http(403, "", "rbac_access_denied"), "inbound|80||", "__inbound__ denied_rbac 1"),
        (routed(), "inbound-vip|80|http|pay.bank", "pay.bank ok 1"),
        (routed(), "backend", "backend ok 1"),
    ] {
        assert_eq!(Watcher::default().one(asking(logged, cluster, "/")), counted);
    }
}

#[check]
fn a_client_that_sent_nothing_has_failed_where_the_server_is_known_to_speak_first() {
    let greeted = asking(tcp(""), PAY, "").with(Field::Destination, "10.0.0.9:3306");
    assert_eq!(Watcher::default().one(greeted), "pay.bank no_answer 1");
}

#[check]
fn working_connections_teach_whether_an_idle_one_has_failed() {
    let idle = asking(tcp(""), PAY, "");
    let (server, client) = (Field::ServerSpokeFirst, Field::ClientSpokeFirst);
    for (usual, odd, counted) in [(server, client, "pay.bank no_answer 1"), (client, server, "")] {
        let mut watcher = Watcher::default();
        for opening in [usual, usual, odd] {
            let mut working = idle.clone().number(Field::SentBytes, 5);
            working.opening = Some(opening);
            assert_eq!(watcher.one(working), "pay.bank ok 1");
        }
        watcher.now.steady += 60_000;
        assert_eq!([watcher.open(&idle), watcher.one(idle.clone())], [counted; 2]);
    }
}

#[check]
fn until_then_idle_connections_fail_if_they_pile_up_and_not_while_the_server_closes_them() {
    let (mut watcher, idle) = (Watcher::default(), asking(tcp(""), PAY, ""));
    for _ in 0..30 {
        assert_eq!(watcher.one(idle.clone()), "");
        watcher.now.steady += 6_000;
        assert_eq!(watcher.open(&idle), "", "a pool has replaced it");
        watcher.now.steady += 60_000;
    }
    assert_eq!(watcher.open(&idle), "pay.bank no_answer 1");
    watcher.one(idle.clone().with(Field::Destination, "10.0.0.9:81"));
    assert_eq!(watcher.open(&idle), "pay.bank no_answer 1", "another port is no sign of life");
}

#[check]
fn a_busy_services_error_answers_are_all_counted_once_one_is_seen() {
    let [fine, refused] =
        [200, 503].map(|status| asking(http(status, "", "via_upstream"), PAY, "/"));
    let counted =
        Watcher::default().count(&[(&fine, 5), (&refused, 1), (&fine, 500), (&refused, 500)]);
    assert_eq!(counted, ["pay.bank error_answer 501", "pay.bank ok 505"]);
}

#[check]
fn a_failure_with_no_cluster_belongs_to_the_service_that_used_to_answer() {
    let mut watcher = Watcher::default();
    let not_found = |path| asking(http(404, "NR", "route_not_found"), "", path);
    assert_eq!(watcher.one(not_found("/orders/1")), "__unrouted__ no_route 1");
    watcher.one(asking(routed(), PAY, "/orders/1"));
    for (logged, counted) in [
        (not_found("/orders/2"), "pay.bank no_route 1"),
        (not_found("/wp-login.php"), "__unrouted__ no_route 1"),
        (
            asking(http(503, "UC", "upstream_reset"), "PassthroughCluster", "/x"),
            "pay.bank passthrough 1",
        ),
        (asking(tcp("UF"), "PassthroughCluster", ""), "pay.bank passthrough 1"),
        (asking(routed(), "PassthroughCluster", "/x"), "pay.bank ok 1"),
        (asking(http(503, "", "direct_response"), "", "/orders/3"), "pay.bank direct_response 1"),
        (asking(http(301, "", "direct_response"), "", "/orders/3"), "__unrouted__ ok 1"),
    ] {
        assert_eq!(watcher.one(logged), counted);
    }
}

#[check]
fn a_redirect_fails_only_if_it_leads_back_to_where_a_service_used_to_answer() {
    let (mut watcher, working) = (Watcher::default(), asking(routed(), PAY, "/orders/1"));
    let to =
        |url| asking(http(301, "", "direct_response"), "", "/orders/2").with(Field::Location, url);
    let (looping, healthy) = ("pay.bank redirected 1", "__unrouted__ ok 1");
    assert_eq!(watcher.one(to("https://pay/orders/2")), healthy);
    watcher.one(working.clone());
    for (url, counted) in [
        ("https://pay/orders/2", looping),
        ("http://pay/orders/2?page=1", looping),
        ("https://pay/orders/2/", healthy),
        ("https://pay:8443/orders/2", healthy),
        ("https://moved/orders/2", healthy),
    ] {
        assert_eq!(watcher.one(to(url)), counted, "{url}");
    }
    watcher.one(working.with(Field::Destination, "10.0.0.9:443"));
    assert_eq!(watcher.one(to("https://pay/orders/2")), healthy, "its clients have followed it");
}

#[check]
fn a_service_is_in_use_until_it_has_been_silent_for_much_longer_than_usual() {
    for (pause, silence, is_in_use) in
        [(1, 6, true), (1, 20, false), (25, 60, true), (25, 120, false)]
    {
        let mut watcher = Watcher::default();
        assert!(!watcher.calls.was_in_use("pay.bank", 0));
        for _ in 0..300 {
            watcher.now.steady += pause * 1_000;
            watcher.one(asking(routed(), PAY, "/"));
        }
        let moment = watcher.now.steady + silence * 1_000;
        assert_eq!(watcher.calls.was_in_use("pay.bank", moment), is_in_use, "{pause} {silence}");
    }
}

#[check]
fn errors_are_put_down_to_an_edit_only_if_they_follow_it_and_leave_no_success() {
    let [fine, error] = [200, 404].map(|status| asking(http(status, "", "via_upstream"), PAY, "/"));
    for (seconds_before, successes, is_counted) in [(0, 0, true), (0, 1, false), (200, 0, false)] {
        let mut watcher = Watcher::default();
        let mut counted = Vec::new();
        for second in 0..430 {
            watcher.now.steady += 1_000;
            if second == 400 - seconds_before {
                watcher.calls.note_edit(key_of("pay.bank"), watcher.now.steady, watcher.now);
            }
            counted = match second {
                ..400 => watcher.count(&[(&fine, 1)]),
                _ => watcher.count(&[(&error, 1), (&fine, successes)]),
            };
        }
        assert_eq!(counted.contains(&"pay.bank 1".to_owned()), is_counted, "{counted:?}");
    }
}

const VAULT: &str = "outbound|80||vault.bank";

/// What the last second adds, five minutes after `before` has given way to `after`.
fn after_a_change(before: &[&Logged], is_edit: bool, after: &[&Logged]) -> Vec<String> {
    let (mut watcher, mut counted) = (Watcher::default(), Vec::new());
    for second in 0..360 {
        watcher.now.steady += 1_000;
        if second == 60 && is_edit {
            watcher.calls.note_edit(key_of("pay.bank"), watcher.now.steady, watcher.now);
        }
        let calls = if second < 60 { before } else { after };
        counted = watcher.count(&Vec::from_iter(calls.iter().map(|logged| (*logged, 1))));
    }
    counted
}

#[check]
fn calls_that_an_edit_sends_to_a_service_that_refuses_them_are_the_first_services() {
    let [pay, vault] =
        [(PAY, "/orders"), (VAULT, "/keys")].map(|(to, path)| asking(routed(), to, path));
    let refused = asking(http(403, "", "via_upstream"), VAULT, "/orders");
    let denied = asking(http(403, "", "rbac_access_denied"), VAULT, "/orders");
    let open = asking(tcp("").number(Field::SentBytes, 5), PAY, "");
    let shut = asking(tcp("").number(Field::ReceivedBytes, 5), VAULT, "");
    let (errors, edited) = ("pay.bank error_answer 1", "pay.bank 1");
    let cases: [(&[&Logged], &[&Logged], &[&str]); 5] = [
        (&[&pay], &[&refused], &[edited, errors]),
        (&[&pay], &[&refused, &pay], &[edited, errors, "pay.bank ok 1"]),
        (&[&pay, &vault], &[&refused, &vault], &[edited, errors, "vault.bank ok 1"]),
        (&[&pay], &[&denied], &["pay.bank denied_rbac 1"]),
        (&[&open], &[&shut], &["pay.bank no_answer 1"]),
    ];
    for (before, after, counted) in cases {
        assert_eq!(after_a_change(before, true, after), counted);
    }
}

#[check]
fn a_service_keeps_its_own_errors_beside_another_with_the_same_first_segment() {
    let [pay, vault] = [PAY, VAULT].map(|cluster| asking(routed(), cluster, "/api"));
    let error = asking(http(500, "", "via_upstream"), VAULT, "/api");
    let own = "vault.bank error_answer 1";
    assert_eq!(after_a_change(&[&vault, &pay], true, &[&error, &pay]), ["pay.bank ok 1", own]);
    assert_eq!(after_a_change(&[&pay], false, &[&error]), [own]);
}

fn route_to(host: &str) -> Route {
    let clusters = vec![format!("outbound|80|v9|{host}.svc.local")];
    Route { virtual_service: "front.shop".into(), clusters, ..Route::default() }
}

#[check]
fn an_absent_cluster_names_no_service_that_is_unknown_and_in_another_namespace() {
    let source = "/apis/networking.istio.io/v1/namespaces/shop/virtual-service/front";
    let lost = asking(http(503, "NC", "cluster_not_found"), "", "/");
    let lost = lost.with(Field::RouteConfig, source).with(Field::Route, "");
    for (host, counted) in [
        ("crat.shop", "crat.shop.svc.local no_cluster 1"),
        ("cart.bank", "cart.bank.svc.local no_cluster 1"),
        ("cart.bnak", "virtualservice:front.shop no_cluster 1"),
    ] {
        let mut watcher = Watcher::default();
        let virtual_hosts = vec![VirtualHost { routes: vec![route_to(host)], name: "".into() }];
        watcher.config.route_configs =
            Some(vec![RouteConfig { virtual_hosts, ..Default::default() }]);
        let name = "outbound|80||cart.bank.svc.local".into();
        watcher.config.clusters = Some(vec![Cluster { name, ..Default::default() }]);
        assert_eq!(watcher.one(lost.clone()).replace("%2E", "."), counted);
    }
}

#[check]
fn a_connection_to_an_absent_cluster_is_named_by_its_listener() {
    for (address, counted) in [
        ("10.0.0.9:80", "db.shop.svc.local no_cluster 1"),
        ("0.0.0.0:80", "db.shop.svc.local no_cluster 1"),
        ("10.0.0.8:80", ""),
    ] {
        let (mut watcher, tcp_routes) = (Watcher::default(), vec![route_to("db.shop")]);
        watcher.config.listeners =
            Some(vec![Listener { address: address.into(), tcp_routes, ..Default::default() }]);
        assert_eq!(watcher.one(asking(tcp("NC"), "", "")).replace("%2E", "."), counted);
    }
}

#[check]
fn a_scanner_in_the_same_second_is_told_from_a_route_that_was_lost() {
    let mut watcher = Watcher::default();
    watcher.one(asking(routed(), PAY, "/orders/1"));
    let [scan, lost] = ["/wp-login.php", "/orders/2"]
        .map(|path| asking(http(404, "NR", "route_not_found"), "", path));
    assert_eq!(
        watcher.count(&[(&scan, 3), (&lost, 2)]),
        ["__unrouted__ no_route 3", "pay.bank no_route 2"]
    );
}

#[check]
fn an_outside_host_counts_only_while_it_fails_after_having_worked() {
    let [fine, failed] = [routed(), http(503, "UF", "upstream_reset")]
        .map(|it| asking(it, "PassthroughCluster", "/"));
    let mut watcher = Watcher::default();
    assert_eq!(watcher.count(&[(&failed, 50)]), ["__unrouted__ passthrough 50"]);
    assert_eq!(watcher.count(&[(&fine, 500), (&failed, 10)]), [""; 0]);
    assert_eq!(watcher.count(&[(&failed, 4)]), ["__overflow__ passthrough 4"]);
    assert_eq!(watcher.count(&[(&fine, 50), (&failed, 1)]), [""; 0]);
    let blocked = asking(tcp("UH"), "BlackHoleCluster", "");
    assert_eq!(watcher.one(blocked), "__unrouted__ blackhole 1");
    let blocked = asking(http(502, "", "direct_response"), "", "/").with(Field::Route, "block_all");
    assert_eq!(watcher.count(&[(&blocked, 4)]), ["__overflow__ blackhole 4"]);
}

#[check]
fn past_the_cap_an_outage_still_counts_and_a_rare_failure_does_not() {
    let mut watcher = Watcher::default();
    let refused = |cluster: &str| asking(http(503, "UF", "upstream_reset"), cluster, "/");
    (0..260).for_each(|number| _ = watcher.one(refused(&format!("preview-{number}"))));
    assert_eq!(
        watcher.count(&[(&asking(routed(), "busy", "/"), 500), (&refused("busy"), 5)]),
        [""; 0]
    );
    let slowly = [(); 3].map(|()| watcher.one(refused(PAY)));
    assert_eq!(slowly, ["", "", "__overflow__ connect_failed 1"]);
}
