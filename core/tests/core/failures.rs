//! Why traffic failed, from the attributes that Envoy 1.36 and 1.40 give.

use proptest::prelude::*;
use xdscope_core::traffic::failure::Reason;
use xdscope_core::traffic::outcome::Outcome;
use xdscope_recorder::Field;

use crate::envoy::{Logged, grpc, http, tcp};
use crate::{check, for_all};

impl Logged {
    fn reason(&self) -> &'static str {
        let reason = self.exchange().reason;
        assert_eq!(self.counted(true).map(|exchange| exchange.reason), reason.map(Some));
        reason.map_or("none", Reason::name)
    }
}

#[check]
fn each_ending_has_its_reason() {
    let transport = |logged: Logged, why| logged.with(Field::TransportFailure, why);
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
        (grpc("14", "", "wasm_fail_stream"), "proxy_error"),
        (grpc("2", "", "ext_proc_error_gRPC_error_14"), "proxy_error"),
        (grpc("14", "SI", "stream_idle_timeout"), "timeout"),
        (grpc("4", "", "max_duration_timeout"), "timeout"),
        (grpc("4", "", "max_duration_timeout").with(Field::HasDeadline, "1S"), "no_answer"),
        (http(500, "NFCF", "filter_config_not_found"), "proxy_error"),
    ] {
        assert_eq!(logged.reason(), reason, "{logged:?}");
    }
}

#[check]
fn an_hbone_tunnel_is_counted_only_if_it_could_not_be_opened() {
    let late_reset = "upstream_reset_after_response_started{...}";
    let carried = |logged: Logged| logged.number(Field::SentBytes, 9);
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
        let logged = logged.with(Field::Cluster, cluster);
        assert_eq!(logged.counted(false).is_some(), is_counted, "{logged:?}");
    }
}

#[check]
fn what_only_looks_like_an_outage_is_not_one() {
    for (logged, reason) in [
        (http(503, "URX", "via_upstream"), "none"),
        (http(503, "", "direct_response"), "none"),
        (tcp(""), "none"),
        (grpc("0", "", "cached"), "none"),
        (grpc("14", "", "direct_response"), "none"),
        (http(200, "DC", "downstream_remote_disconnect"), "none"),
        (http(200, "", "max_duration_timeout").with(Field::HasDeadline, "1S"), "none"),
        (grpc("2", "SI", "stream_idle_timeout"), "bad_request"),
        (grpc("2", "", "request_payload_too_large"), "bad_request"),
        (grpc("7", "", "lua_response"), "other"),
        (tcp("UR").number(Field::SentBytes, 9), "other"),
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
fn a_client_that_leaves_blames_the_endpoint_only_after_waiting_for_a_connection() {
    let left = |attempts: u64, millis: u64| {
        http(0, "DC", "downstream_remote_disconnect")
            .number(Field::Attempted, attempts)
            .number(Field::LastedHalfASecond, millis * 1_000_000)
    };
    assert_eq!(left(1, 999).reason(), "connect_failed");
    assert_eq!(left(1, 20).reason(), "no_answer");
    assert_eq!(left(0, 999).reason(), "no_answer");
    assert_eq!(left(1, 999).with(Field::Connected, "10.0.0.1:9").reason(), "no_answer");
}

#[check]
fn an_exchange_has_a_reason_exactly_when_it_failed_or_got_no_answer() {
    let details =
        prop::sample::select(vec!["", "via_upstream", "direct_response", "access_denied"]);
    let flags = prop::collection::vec(0..30_u32, 0..3);
    for_all((prop::option::of(0..600_u64), flags, details), |(status, flags, details)| {
        let flags = flags.iter().fold(0, |all, bit| all | 1 << bit);
        let logged = status.map_or(tcp(""), |status| http(status, "", details));
        let exchange = logged.number(Field::Flags, flags).exchange();
        let name = *exchange.labels().1.last().unwrap();
        let (outcome, _) = Outcome::ALL.iter().find(|(outcome, _)| outcome.name() == name).unwrap();
        let is_unanswered = *outcome == Outcome::ClientGone && matches!(status, Some(0 | 100));
        assert_eq!(exchange.reason.is_some(), outcome.is_failure() || is_unanswered);
    });
}
