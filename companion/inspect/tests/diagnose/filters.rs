//! Filters that Envoy accepts, and that cannot do their work.

use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Warn};

use crate::proxy::{PAY, Saved, http_listener, typed};

fn http_filter(kind: &str, settings: Value) -> Value {
    json!({"http_filters": [typed(&format!("extensions.filters.http.{kind}"), settings)]})
}

#[test]
fn each_caller_of_an_absent_cluster_is_named_with_what_comes_of_it() {
    let callers = |cluster: &str| {
        let grpc = json!({"envoy_grpc": {"cluster_name": cluster}});
        let uri = json!({"uri": "http://elsewhere/", "cluster": cluster});
        let authz = |settings| http_filter("ext_authz.v3.ExtAuthz", settings);
        let limit = |deny| {
            let settings =
                json!({"failure_mode_deny": deny, "rate_limit_service": {"grpc_service": grpc}});
            http_filter("ratelimit.v3.RateLimit", settings)
        };
        let providers = json!({"providers": {"one": {"remote_jwks": {"http_uri": uri}}}});
        let zipkin = typed("config.trace.v3.ZipkinConfig", json!({"collector_cluster": cluster}));
        let log = json!({"common_config": {"grpc_service": grpc}});
        let log = typed("extensions.access_loggers.grpc.v3.HttpGrpcAccessLogConfig", log);
        let wrapped = json!({"http_filters": [{"typedConfig": {
            "@type": "type.googleapis.com/udpa.type.v1.TypedStruct",
            "typeUrl": "type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz",
            "value": {"grpcService": {"envoyGrpc": {"clusterName": cluster}}},
        }}]});
        [
            (authz(json!({"grpc_service": grpc})), Fail, "ext_authz"),
            (
                authz(json!({"failure_mode_allow": true, "http_service": {"server_uri": uri}})),
                Warn,
                "unchecked",
            ),
            (wrapped, Fail, "ext_authz"),
            (http_filter("jwt_authn.v3.JwtAuthentication", providers), Fail, "JWKS"),
            (limit(true), Fail, "rate limit"),
            (limit(false), Warn, "no limit is enforced"),
            (json!({"tracing": {"provider": zipkin}}), Warn, "spans are lost"),
            (json!({"access_log": [log]}), Warn, "access log"),
        ]
    };
    let with = |settings| Saved::sidecar().with_listener(http_listener(settings)).diagnose();
    for (settings, verdict, words) in callers("opa") {
        with(settings).has(
            &filter_missing_cluster::CHECK,
            verdict,
            &["opa does not exist", "in edge", words],
        );
    }
    for (settings, ..) in callers(PAY) {
        with(settings).is_quiet();
    }
}

fn jwt_filter(modulus: &str) -> Value {
    let keys = json!({"keys": [{"kty": "RSA", "e": "AQAB", "kid": "abc", "n": modulus}]});
    let provider = json!({"issuer": "https://login.example.com", "local_jwks": {"inline_string": keys.to_string()}});
    http_filter("jwt_authn.v3.JwtAuthentication", json!({"providers": {"origins-0": provider}}))
}

#[test]
fn each_of_istiods_placeholder_keys_is_found_and_a_real_key_is_not() {
    let with =
        |modulus| Saved::sidecar().with_listener(http_listener(jwt_filter(modulus))).diagnose();
    for modulus in [
        "RXJyb3ItSXN0aW9kRmFpbGVkVG9GZXRjaEp3a3NVcmktaHR0cHM6Ly9sb2dpbg",
        "vqS7RN4b34i3_5YyhygtBe33gI6GK_0ldW8WMZaunS28T-WAzJOAoZ7E9Y0mHS8v",
        "0xObjM0UvS_oaazjpEYlAbwctEJ4L8pH3OuTb7qth7gUwqet-EzQB4dgFdvSdMgr",
    ] {
        with(modulus).has(&jwks_placeholder::CHECK, Fail, &["https://login.example.com", "401"]);
    }
    with("taue3FcPVB_rghMEqTTvq2SP9AqWGP7PSagbbAZZOe4TLrPO4fzQ8GsrDelQReF1").is_quiet();
}

#[test]
fn filters_that_come_over_ecds_are_checked_too() {
    let grpc = json!({"grpc_service": {"envoy_grpc": {"cluster_name": "opa"}}});
    let filters =
        [jwt_filter("failedToFetchJwtPubKey"), http_filter("ext_authz.v3.ExtAuthz", grpc)];
    let entries = filters.map(|filter| json!({"ecds_filter": filter["http_filters"][0]}));
    let mut proxy = Saved::sidecar();
    let section = json!({"@type": "envoy.admin.v3.EcdsConfigDump", "ecds_filters": entries});
    proxy.dump["configs"].as_array_mut().unwrap().push(section);
    proxy.diagnose().has(&jwks_placeholder::CHECK, Fail, &[]).has(
        &filter_missing_cluster::CHECK,
        Fail,
        &["opa"],
    );
}
