//! Why traffic failed, from the attributes that Envoy 1.36 and 1.40 give, and the cap on that.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use proptest::prelude::*;
use xdscope_core::metrics::catalog::FAILURES;
use xdscope_core::settings::Traffic;
use xdscope_core::traffic::attributes::Attribute;
use xdscope_core::traffic::cap::{Cap, Change};
use xdscope_core::traffic::failure::Reason;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::outcome::Outcome;
use xdscope_core::traffic::tally::{Exchange, Protocol, Tally};

use crate::{at, check, for_all};

/// The response flags in the order of their bits.
const FLAGS: &str = "LH UH UT LR UR UF UC UO NR DI FI RL UAEX RLSE DC URX SI IH DPE UMSDR RFCF \
    NFCF DT UPE NC OM DF DO DR UDO";

fn bits(names: &str) -> u64 {
    let bit = |name| FLAGS.split_whitespace().position(|flag| flag == name).unwrap();
    names.split_whitespace().map(|name| 1 << bit(name)).sum()
}

/// An exchange as its access log line shows it. One with no status is a TCP connection.
#[derive(Clone, Debug, Default)]
struct Logged<'a> {
    status: Option<u64>,
    flags: u64,
    details: &'a str,
    cluster: &'a str,
    others: Vec<(Attribute, Vec<u8>)>,
}

fn http<'a>(status: u64, flags: &str, details: &'a str) -> Logged<'a> {
    Logged { status: Some(status), details, ..tcp(flags) }
}

fn tcp(flags: &str) -> Logged<'static> {
    Logged { flags: bits(flags), cluster: "cart", ..Logged::default() }
}

impl Logged<'_> {
    fn with(mut self, attribute: Attribute, value: impl Into<Vec<u8>>) -> Self {
        self.others.push((attribute, value.into()));
        self
    }

    /// Returns how many attributes that read.
    fn record(&self, tally: &mut Tally, mode: Traffic) -> usize {
        let reads = Cell::new(0);
        let protocol = if self.status.is_some() { Protocol::Http } else { Protocol::Tcp };
        tally.record(protocol, mode, |attribute| {
            reads.set(reads.get() + 1);
            let other = self.others.iter().find(|(other, _)| *other == attribute);
            match attribute {
                Attribute::ResponseDetails | Attribute::TerminationDetails => self.details.into(),
                Attribute::ResponseFlags => self.flags.to_le_bytes().into(),
                Attribute::ResponseCode => self.status.unwrap().to_le_bytes().into(),
                Attribute::ClusterName => self.cluster.into(),
                Attribute::ListenerDirection => 2_u64.to_le_bytes().into(),
                _ => other.map(|(_, value)| value.clone()).unwrap_or_default(),
            }
        });
        reads.get()
    }

    fn exchange(&self) -> Exchange {
        let mut tally = Tally::default();
        self.record(&mut tally, Traffic::All);
        tally.flush(&ListenerTable::default(), 0, 0, at(0)).pop().unwrap()
    }

    fn reason(&self) -> &'static str {
        self.exchange().reason.map_or("none", Reason::name)
    }
}

#[check]
fn each_ending_has_its_reason() {
    let transport = |logged: Logged<'static>, why| logged.with(Attribute::TransportFailure, why);
    let (refused, tls) = ("delayed connect error: Connection refused", "TLS_error:|268435703:SSL");
    let early = "upstream_reset_before_response_started{...}";
    for (logged, reason) in [
        (transport(http(503, "UF URX", early), refused), "connect_failed"),
        (transport(tcp("UF URX"), refused), "connect_failed"),
        (transport(http(503, "UF", early), tls), "tls"),
        (transport(tcp("UF URX"), tls), "tls"),
        (transport(http(503, "UF", early), "TLS error: Secret is not supplied by SDS"), "tls"),
        (http(503, "UC", early), "reset"),
        (http(200, "UC", "upstream_reset_after_response_started{...}"), "reset"),
        (tcp("UR"), "reset"),
        (http(504, "UT URX", "upstream_per_try_timeout"), "timeout"),
        (http(504, "SI", "stream_idle_timeout"), "timeout"),
        (http(503, "UO", early), "overflow"),
        (http(503, "OM", "overload"), "overflow"),
        (http(503, "DF", "dns_resolution_failure"), "dns"),
        (http(502, "UPE", early), "protocol_error"),
        (http(403, "UAEX", "ext_authz_error"), "policy_unavailable"),
        (http(500, "RLSE", "rate_limiter_error"), "policy_unavailable"),
        (
            http(401, "", "jwt_authn_access_denied{Jwks_remote_fetch_is_failed}"),
            "policy_unavailable",
        ),
        (http(503, "", "wasm_fail_stream"), "proxy_error"),
        (http(200, "", "wasm_fail_stream"), "proxy_error"),
        (http(500, "NFCF", "filter_config_not_found"), "proxy_error"),
    ] {
        assert_eq!(logged.reason(), reason, "{logged:?}");
    }
}

#[check]
fn an_hbone_tunnel_is_counted_only_if_it_could_not_be_opened() {
    let late_reset = "upstream_reset_after_response_started{...}";
    let carried =
        |logged: Logged<'static>| logged.with(Attribute::ResponseSize, 9_u64.to_le_bytes());
    for (cluster, logged, is_counted) in [
        ("main_internal", http(200, "", "via_upstream"), false),
        ("main_internal", http(200, "DC", "downstream_remote_disconnect"), false),
        ("main_internal", http(200, "UC", late_reset), false),
        ("connect_originate", tcp(""), false),
        ("outer_connect_originate", carried(tcp("UR")), false),
        ("main_internal", http(403, "", "rbac_access_denied_matched_policy[none]"), true),
        ("main_internal", http(503, "UF", "upstream_reset_before_response_started{...}"), true),
        ("connect_originate", tcp("UF URX"), true),
        ("outbound|80||main_internal", http(200, "", "via_upstream"), true),
    ] {
        let mut tally = Tally::default();
        let logged = Logged { cluster, ..logged };
        logged.record(&mut tally, Traffic::All);
        assert_eq!(!tally.is_empty(), is_counted, "{logged:?}");
    }
}

#[check]
fn what_only_looks_like_an_outage_is_not_one() {
    for (logged, reason) in [
        (http(503, "URX", "via_upstream"), "none"),
        (http(503, "", "direct_response"), "none"),
        (tcp(""), "none"),
        (tcp("UR").with(Attribute::ResponseSize, 9_u64.to_le_bytes()), "other"),
        (http(101, "UC", "upstream_reset_after_response_started{...}"), "other"),
        (http(503, "LH", "health_check_failed"), "other"),
        (http(503, "FI", "fault_filter_abort"), "fault_injected"),
        (http(408, "SI", "stream_idle_timeout"), "bad_request"),
        (http(501, "DPE", "http1.invalid_transfer_encoding"), "bad_request"),
        (http(503, "UAEX", "ext_authz_denied"), "denied_ext_authz"),
        (http(429, "RL", "local_rate_limited"), "rate_limited"),
        (http(401, "", "jwt_authn_access_denied{Jwt_is_missing}"), "denied_jwt"),
        (http(403, "", "rbac_access_denied_matched_policy[jwt_authn]"), "denied_rbac"),
    ] {
        assert_eq!(logged.reason(), reason, "{logged:?}");
    }
}

#[check]
fn a_client_that_leaves_is_a_failure_only_after_waiting_for_a_connection() {
    let left = |attempts: u64, millis: u64| {
        http(0, "DC", "downstream_remote_disconnect")
            .with(Attribute::UpstreamAttempts, attempts.to_le_bytes())
            .with(Attribute::RequestDuration, (millis * 1_000_000).to_le_bytes())
    };
    assert_eq!(left(1, 999).reason(), "connect_failed");
    assert_eq!(left(1, 20).reason(), "none");
    assert_eq!(left(0, 999).reason(), "none");
    assert_eq!(left(1, 999).with(Attribute::UpstreamLocalAddress, "10.0.0.1:9").reason(), "none");
}

#[check]
fn an_exchange_has_a_reason_exactly_when_its_outcome_is_a_failure() {
    let details =
        prop::sample::select(vec!["", "via_upstream", "direct_response", "access_denied"]);
    let flags = prop::collection::vec(0..30_u32, 0..3);
    for_all((prop::option::of(0..600_u64), flags, details), |(status, flags, details)| {
        let flags = flags.iter().fold(0, |all, bit| all | 1 << bit);
        let exchange = Logged { status, flags, details, ..tcp("") }.exchange();
        let name = *exchange.labels().1.last().unwrap();
        let (outcome, _) = Outcome::ALL.iter().find(|(outcome, _)| outcome.name() == name).unwrap();
        assert_eq!(exchange.reason.is_some(), outcome.is_failure());
    });
}

#[check]
fn a_repeated_connection_that_worked_reads_four_attributes_and_in_failures_mode_three() {
    let mut tally = Tally::default();
    tcp("").record(&mut tally, Traffic::All);
    assert_eq!(tcp("").record(&mut tally, Traffic::All), 4);
    assert_eq!(tcp("").record(&mut tally, Traffic::Failures), 3);
}

/// Two workers that share a cap of 8 on failures.
#[derive(Default)]
struct Proxy {
    workers: [Cap; 2],
    shared: RefCell<Vec<u8>>,
    counters: BTreeMap<String, u64>,
}

impl Proxy {
    fn fail(&mut self, worker: usize, second: u64, cluster: &str, flags: &str) {
        let exchange = Logged { cluster, ..http(503, flags, "") }.exchange();
        let update = |change: Change<'_>| {
            let changed = change(&self.shared.borrow());
            changed.into_iter().for_each(|bytes| _ = self.shared.replace(bytes));
            true
        };
        let counts = exchange.failure().into_iter().collect();
        for (series, amount) in self.workers[worker].place(counts, 8, at(second), &update) {
            if series.ends_with(FAILURES.name) {
                *self.counters.entry(series).or_default() += amount;
            }
        }
    }

    fn named(&self, cluster: &str, reason: &str) -> Option<u64> {
        self.counters.get(&FAILURES.own_series(&["outbound", cluster, reason])).copied()
    }

    fn overflow(&self, reason: &str) -> Option<u64> {
        let labels = format!("direction=outbound,cluster_name=__overflow__,reason={reason}");
        self.counters.get(&format!("tag.{labels};.xdscope_failures_total")).copied()
    }
}

#[check]
fn denials_leave_room_for_an_outage_however_long_they_last() {
    let mut proxy = Proxy::default();
    for second in 0..100 {
        proxy.fail(0, second, &format!("service-{}", second % 20), "RL");
    }
    proxy.fail(1, 100, "cart", "UH");
    assert_eq!(proxy.overflow("rate_limited"), Some(80));
    assert_eq!(proxy.named("cart", "no_healthy_upstream"), Some(1));
}

#[check]
fn an_outage_that_lasts_gets_its_name_after_thousands_of_brief_ones() {
    let mut proxy = Proxy::default();
    for service in 0..5_000 {
        proxy.fail(0, service / 5, &format!("service-{service}"), "UH");
        proxy.fail(0, service / 5 + 1, &format!("service-{service}"), "UH");
    }
    for second in 1_001..1_021 {
        proxy.fail(0, second, "cart", "UF");
    }
    assert_eq!(proxy.overflow("connect_failed"), Some(15));
    assert_eq!(proxy.named("cart", "connect_failed"), Some(5));
}

#[check]
fn whatever_the_names_the_cap_holds_and_no_failure_is_lost() {
    let flags = prop::sample::select(vec!["UH", "UF", "RL"]);
    let failures = prop::collection::vec((0..2_usize, 0..12_u8, flags), 0..80);
    for_all(failures, |failures| {
        let mut proxy = Proxy::default();
        for (second, (worker, service, flags)) in (0..).zip(&failures) {
            proxy.fail(*worker, second, &format!("__overflow__{service}"), flags);
        }
        let reasons = ["no_healthy_upstream", "connect_failed", "rate_limited"];
        let overflow_series = reasons.iter().filter_map(|reason| proxy.overflow(reason)).count();
        assert!(proxy.counters.len() - overflow_series <= 8);
        assert_eq!(proxy.counters.values().sum::<u64>(), failures.len() as u64);
    });
}

#[check]
fn a_cluster_named_like_the_overflow_series_does_not_pass_for_it() {
    let mut proxy = Proxy::default();
    proxy.fail(0, 0, "__overflow__", "UH");
    assert_eq!(proxy.named("__overflow__", "no_healthy_upstream"), Some(1));
    assert_eq!(proxy.overflow("no_healthy_upstream"), None);
}
