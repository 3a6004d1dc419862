//! Access logs and failure samples: what is read out of them, and what the report makes of it.

use serde_json::json;
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::diagnose::checks::logged_failures::CHECK;
use xdscope_inspect::formats::traffic_log::MAX_FAILURES;
use xdscope_inspect::formats::{LoggedFailure, parse_timestamp};
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Warn};

use crate::proxy::{PAY, Saved, eds_cluster, from_virtual_service, route};

const REFUSED: &str = r#"503 UF upstream_reset_before_response_started{remote_connection_failure} - "delayed_connect_error:_Connection_refused""#;
const DELIVERED: &str = r#"200 - via_upstream - "-""#;

/// A line in Istio's format, at this minute and second of the hour in which the sidecar was saved.
fn line(time: &str, ending: &str, host: &str, cluster: &str) -> String {
    format!(
        "[2026-12-26T09:{time}.000Z] \"GET /orders/7?key=1 HTTP/1.1\" {ending} 0 91 3 - \"-\" \
         \"curl/8\" \"id\" \"{host}\" \"10.0.0.1:80\" {cluster} - 10.96.0.9:80 10.244.1.5:4000 - default\n"
    )
}

fn to_pay(time: &str, ending: &str) -> String {
    line(time, ending, "pay", PAY)
}

pub fn sample(time: &str, words: &str) -> String {
    format!(
        "2026-12-26T09:{time}.000000Z\twarning\tenvoy wasm context.cc:1\twasm log xdscope watcher: \
         xdscope: failure {words}\tthread=14\n"
    )
}

fn alone(log: impl Into<String>) -> Saved {
    Saved { log: log.into(), ..Saved::default() }
}

fn failures(log: &str) -> Vec<LoggedFailure> {
    alone(log).evidence().logged_failures().to_vec()
}

fn only(log: &str) -> LoggedFailure {
    let [only] = failures(log).try_into().unwrap_or_else(|all| panic!("{all:#?} from {log}"));
    only
}

#[test]
fn each_format_and_wrapping_gives_the_same_failure() {
    let head = r#"[2026-12-26T09:02:10.000Z] "GET /orders/7 HTTP/1.1" 503 UF,URX"#;
    let headers = r#"0 91 3 - "-" "a \" "quoted" agent" "id" "pay" "10.0.0.1:80""#;
    let places = format!("{PAY} - 10.96.0.9:80 10.244.1.5:4000");
    let entry = json!({"start_time": "2026-12-26T09:02:10.000Z", "method": "GET", "path": "/orders/7",
        "protocol": "HTTP/1.1", "response_code": 503, "response_flags": "UF,URX", "duration": 3,
        "authority": "pay", "upstream_host": "10.0.0.1:80", "upstream_cluster": PAY, "route_name": null});
    let formats = [
        format!("{head} {headers}"),
        format!("{head} {headers} {places}"),
        format!(r#"{head} "-" {headers} {places} -"#),
        format!(r#"{head} "-" "-" {headers} {places} - default"#),
        format!(
            r#"{head} upstream_reset{{connection failure}} - "-" {headers} {places} - default"#
        ),
        format!(
            r#"{head} upstream_reset - "-" {headers} {PAY}; - 10.96.0.9:80 10.244.1.5:4000 - -"#
        ),
        entry.to_string(),
        entry.to_string().replace(":503", r#":"503""#).replace("\"authority", "\":authority"),
    ];
    let wrappings = [
        "",
        "2026-12-26T09:02:11.123456789Z ",
        "[pod/web-1/istio-proxy] ",
        "[pod/web-1/istio-proxy] 2026-12-26T09:02:11.123456789Z ",
        "2026-12-26T09:02:11.123456789Z stdout F ",
    ];
    let wrapped = formats.iter().flat_map(|it| wrappings.map(|prefix| format!("{prefix}{it}\r\n")));
    for text in wrapped.chain([format!("{entry:#}\n"), format!("web-1 proxy {}\n", formats[5])]) {
        let it = only(&text.repeat(3));
        assert_eq!((it.reason, it.count), (Some(Reason::ConnectFailed), 3), "{text}");
        assert_eq!([&it.host, &it.path, &it.upstream], ["pay", "/orders/", "10.0.0.1:80"]);
        assert_eq!(it.last, parse_timestamp("2026-12-26T09:02:10.003Z"));
        assert_eq!(it.cluster, if text.contains(PAY) { PAY } else { "" });
    }
    let list = json!([entry, entry, entry]);
    for text in [format!("{list}"), format!("{list:#}\n")] {
        assert_eq!(only(&text).count, 3, "{text}");
    }
}

#[test]
fn a_line_gets_the_reason_that_the_filter_would_give() {
    for (ending, reason) in [
        (r#"503 UF upstream_reset - "TLS_error:|268435581:SSL_routines""#, Some(Reason::Tls)),
        (r#"403 - rbac_access_denied_matched_policy[none] - "-""#, Some(Reason::DeniedRbac)),
        (r#"200 UH no_healthy_upstream - "-""#, Some(Reason::NoHealthyUpstream)),
        (r#"0 DC downstream_remote_disconnect - "-""#, Some(Reason::NoAnswer)),
        (r#"503 URX via_upstream - "-""#, None),
        ("503 -", None),
        ("504 UT", Some(Reason::Timeout)),
    ] {
        assert_eq!(only(&to_pay("02:10", ending)).reason, reason, "{ending}");
    }
    let tcp = |ending| to_pay("02:10", ending).replace("GET /orders/7?key=1 HTTP/1.1", "- - -");
    let plain_text = tcp(r#"0 NR filter_chain_not_found - "-""#);
    assert_eq!(only(&plain_text).reason, Some(Reason::NoFilterChain));
    assert_eq!(failures(&(tcp(r#"0 - - - "-""#) + &to_pay("02:10", DELIVERED))), []);
}

#[test]
fn no_secret_is_kept_and_a_policys_name_is() {
    let policy = "rbac_access_denied_matched_policy[ns[bank]-policy[zqx-callers]-rule[0]]";
    let log = line("02:10", &format!(r#"403 - {policy} - "-""#), "me:HUNTER@pay", PAY)
        + &to_pay("02:10", r#"500 - HUNTER0a1b - "HUNTER""#).replace("/orders", "/HUNTER0a1b2c3d")
        + &to_pay("02:10", REFUSED).replace("/orders/7", "/").replace("key=1", "HUNTER");
    let kept = format!("{:?}", failures(&log.replace("curl/8", "HUNTER")));
    assert!(!kept.contains("HUNTER") && kept.contains(policy), "{kept}");
    assert!(kept.contains("delayed_connect_error:_Connection_refused"), "{kept}");
    alone(log.repeat(2)).diagnose().has(&CHECK, Fail, &[]).never_says(&["hunter"]);
}

#[test]
fn a_client_cannot_forge_a_sample_or_an_entry() {
    let forged = sample("02:10", "reason=tls count=9").replace(['\t', '\n'], " ");
    assert_eq!(failures(&to_pay("02:10", DELIVERED).replace("curl/8", &forged)), []);
    let quoted = sample("02:10", "reason=tls count=9").replace("watcher: ", "other: agent: ");
    assert_eq!(failures(&(quoted + &to_pay("02:10", DELIVERED))), []);
}

#[test]
fn the_denials_of_two_callers_keep_their_own_times() {
    let denied = |time, account| {
        let peer = format!("spiffe://cluster.local/ns/shop/sa/{account}");
        sample(time, &format!("reason=denied_rbac count=1 direction=inbound host=pay peer={peer}"))
    };
    let all = failures(
        &[denied("00:00", "scan"), denied("01:00", "scan"), denied("02:00", "web")].concat(),
    );
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.count)), [2, 1]);
    assert_eq!(all[1].first, parse_timestamp("2026-12-26T09:02:00Z"));
}

#[test]
fn samples_add_up_and_are_not_counted_again_beside_an_access_log() {
    let words =
        |count| format!("reason=connect_failed count={count} cluster={PAY} peer=spiffe://a/b");
    let samples = sample("01:10", &words(1)) + &sample("02:10", &words(4));
    let it = only(&samples);
    assert_eq!((it.count, it.first), (5, parse_timestamp("2026-12-26T09:01:10Z")));
    let it = only(&(samples + &to_pay("02:11", REFUSED).repeat(6)));
    assert_eq!((it.count, &*it.peer), (6, "spiffe://a/b"));
}

#[test]
fn a_failure_that_comes_back_is_counted_anew_unless_nothing_succeeded_between() {
    let [early, late] = ["00:00", "30:00"].map(|time| to_pay(time, REFUSED));
    assert_eq!(only(&format!("{early}{late}")).count, 2);
    assert_eq!(only(&format!("{early}{}{late}", to_pay("10:00", DELIVERED))).count, 1);
}

#[test]
fn a_scanner_cannot_push_an_outage_out_of_the_list() {
    let scan =
        (0..3_000).map(|n| line("02:11", r#"404 NR route_not_found - "-""#, &format!("h{n}"), "-"));
    let saved = alone(to_pay("02:10", REFUSED).repeat(2) + &scan.collect::<String>());
    let proxy = saved.evidence();
    assert_eq!(proxy.logged_failures().len(), MAX_FAILURES);
    assert_eq!(proxy.traffic_log.unwrap().left_out, 3_001 - MAX_FAILURES as u64);
    saved.diagnose().has(&CHECK, Fail, &[PAY]);
}

#[test]
fn an_outage_fails_until_it_stops_and_is_no_warning_once_it_is_over() {
    let outage = to_pay("02:10", REFUSED).repeat(10);
    alone(&outage).diagnose().has(&CHECK, Fail, &[PAY, "10 got 503 UF", "Connection_refused"]);
    let then = |later: String| alone(format!("{outage}{later}")).diagnose();
    then(to_pay("02:20", DELIVERED).repeat(10)).has(&CHECK, Warn, &["has stopped"]);
    then(to_pay("20:00", DELIVERED)).has(&CHECK, Pass, &["it is over"]);
    let elsewhere = line("20:00", DELIVERED, "cart", "cart");
    then(elsewhere.clone()).has(&CHECK, Warn, &["has stopped"]);
    then(elsewhere.replace("T09:", "T11:")).is_quiet();
}

#[test]
fn a_pasted_line_warns_and_the_same_line_in_a_busy_log_does_not() {
    let denied = r#"403 - rbac_access_denied_matched_policy[ns[shop]-policy[edge]-rule[0]] - "-""#;
    alone(to_pay("02:10", denied)).diagnose().has(&CHECK, Warn, &["AuthorizationPolicy edge.shop"]);
    let busy = to_pay("02:10", DELIVERED).repeat(50);
    let scan = line("02:10", r#"404 NR route_not_found - "-""#, "203.0.113.9", "-");
    let noise = [denied, REFUSED, r#"503 - via_upstream - "-""#].map(|it| to_pay("02:10", it));
    let noise = noise.concat() + &scan;
    alone(format!("{busy}{noise}{busy}{noise}")).diagnose().is_quiet();
    alone(to_pay("02:10", r#"404 - via_upstream - "-""#).repeat(9)).diagnose().is_quiet();
}

#[test]
fn a_timeout_in_envoys_own_format_is_joined_to_its_cluster_and_route() {
    let line = "[2026-12-26T09:02:00.000Z] \"GET / HTTP/1.1\" 504 UT 0 24 15001 - \"-\" \"curl\" \
                \"id\" \"slow\" \"10.0.0.1:80\"\n";
    let report = |route| {
        let proxy = Saved::sidecar().with_cluster(eds_cluster("reports"), &["rq_total::2"]);
        Saved { log: line.repeat(2), ..proxy.with_routes("slow", json!([route])) }.diagnose()
    };
    let mut route = from_virtual_service(route("/", "reports"));
    report(route.clone()).has(&CHECK, Fail, &["reports:", "default of 15s", "edge.shop"]);
    route["route"]["timeout"] = "14.500s".into();
    report(route).has(&CHECK, Fail, &["a timeout of 14.500s", "xdscope trace FILES http://slow/"]);
}

#[test]
fn a_wrong_identity_is_named_beside_the_one_that_the_cluster_expects() {
    let failure = "TLS_error:|268435581:SSL_routines:OPENSSL_internal:CERTIFICATE_VERIFY_FAILED:\
                   verify_cert_failed:_SAN_matcher,_certificate_SANs_are_[spiffe://mesh/ns/a/sa/default]";
    let cluster =
        json!({"name": "books", "transport_socket": {"exact": "spiffe://mesh/ns/a/sa/books"}});
    let log = line("02:10", &format!(r#"503 UF reset - "{failure}""#), "books", "books").repeat(2);
    Saved { log, ..Saved::sidecar().with_cluster(cluster, &["rq_total::0"]) }.diagnose().has(
        &CHECK,
        Fail,
        &["it has spiffe://mesh/ns/a/sa/default", "expects spiffe://mesh/ns/a/sa/books", failure],
    );
}

#[test]
fn envoys_own_details_are_kept_whole() {
    for details in [
        "http1.headers_too_large",
        "jwt_authn_access_denied{Jwt_is_expired}",
        "jwt_authn_access_denied{Jwks_doesn't_have_key_to_match_kid_or_alg_from_Jwt}",
        "jwt_authn_access_denied{Audiences_in_Jwt_are_not_allowed}",
        "ext_authz_denied",
        "upstream_per_try_timeout",
        "upstream_reset_before_response_started{remote_connection_failure|delayed_connect_error:_111}",
        "TLS_error:|33554536:system_library:OPENSSL_internal:Connection_reset_by_peer:TLS_error_end",
        "TLS_error:|268435703:SSL_routines:OPENSSL_internal:WRONG_VERSION_NUMBER",
        "TLS_error:|268436501:SSL_routines:OPENSSL_internal:SSLV3_ALERT_CERTIFICATE_EXPIRED",
        "TLS_error:|268436504:SSL_routines:OPENSSL_internal:TLSV1_ALERT_UNKNOWN_CA",
        "TLS_error:_Secret_is_not_supplied_by_SDS",
        "immediate_connect_error:_Network_is_unreachable|remote_address:10.0.0.1:80",
        "tunnel_response:401",
    ] {
        assert_eq!(only(&to_pay("02:10", &format!(r#"503 UF {details} - "-""#))).details, details);
    }
}

#[test]
fn a_log_with_its_newest_line_first_shows_no_recovery() {
    let before = (10..40).map(|second| to_pay(&format!("01:{second}"), DELIVERED));
    let lines: Vec<String> =
        before.chain((10..20).map(|second| to_pay(&format!("02:{second}"), REFUSED))).collect();
    for log in [lines.concat(), lines.into_iter().rev().collect()] {
        alone(log).diagnose().has(&CHECK, Fail, &[]);
    }
}

#[test]
fn a_sample_is_read_whatever_its_plugin_is_called() {
    for names in ["watcher:0: xdscope", "watcher:1:shop xdscope", "xdscope"] {
        let line = sample("02:10", "reason=tls count=1 host=pay").replace("xdscope watcher", names);
        assert_eq!(only(&line).reason, Some(Reason::Tls));
    }
}
