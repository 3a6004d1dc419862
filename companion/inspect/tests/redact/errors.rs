//! Errors keep their reason and their names, and lose the value that they repeat.

use xdscope_inspect::formats::refusal::summarise;
use xdscope_inspect::redact;

#[test]
fn an_error_loses_the_value_that_it_repeats() {
    for (error, cut) in [
        (
            "Incorrect configuration: open the door 1%. Couldn't find valid command at position 8",
            "Incorrect configuration: (hidden). Couldn't find valid command at position 8",
        ),
        (
            r#"script load error: [string "k = t["door"]..."]:3: '=' expected near 'door'"#,
            "script load error: [string (hidden)]:3: '=' expected near (hidden)",
        ),
        (
            r#"script load error: [string "error("no key for admin")"]:1: no key for admin"#,
            "script load error: [string (hidden)]:1: (hidden)",
        ),
        ("invalid URI redis://me:open the gate@db/0", "invalid URI redis://(hidden)@db/0"),
        ("bad value Bearer door here", "bad value Bearer (hidden) here"),
        ("duplicate descriptor: pin=1234", "duplicate descriptor: (hidden)"),
        ("duplicate descriptor: key=7 open the gate", "duplicate descriptor: (hidden)"),
        ("Invalid path: /keys/9f86d081884c7d659a2f", "Invalid path: /keys/(hidden)"),
        ("missing ): ^(door", "missing ): (hidden)"),
        ("invalid header value 'it's open' for x-team", "invalid header value (hidden) for x-team"),
        (
            r#"Unable to parse JSON as proto: {"pin": 1234}"#,
            "Unable to parse JSON as proto: (hidden)",
        ),
        (r#"cannot use "open door"#, "cannot use (hidden)"),
        ("malformed IP address: hunter2", "malformed IP address: (hidden)"),
        ("malformed IP address: open the gate", "malformed IP address: (hidden)"),
        ("a new kind of error: password.", "a new kind of error: (hidden)."),
        ("a new kind of error: OpenTheGate", "a new kind of error: (hidden)"),
        ("cannot use open-the-gate here", "cannot use (hidden) here"),
        ("a new kind of error with zqwkrtplm in it", "a new kind of error with (hidden) in it"),
        ("bad token eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln", "bad token (hidden)"),
        (
            "invalid URI https://me:door@idp/keys?sig=door",
            "invalid URI https://(hidden)@idp/keys?(hidden)",
        ),
        ("invalid path /hooks/9f86d081884c7d659a2f", "invalid path /hooks/(hidden)"),
    ] {
        assert_eq!(summarise(error).text, cut);
        assert_eq!(redact::error(cut, ""), cut, "a snapshot's messages are cut again when read");
    }
}

#[test]
fn a_passphrase_is_lost_wherever_envoy_puts_it_and_the_reason_stays() {
    for (error, reason) in [
        (
            "duplicate descriptor in the local rate descriptor: key=@, user=@",
            "duplicate descriptor",
        ),
        ("a new kind of error with key=@ in it: must be short", "must be short"),
        ("invalid URI https://idp/keys?sig=@", "https://idp/keys?"),
        (
            "path_match_policy.path_template /@ is invalid: Invalid literal",
            "is invalid: Invalid literal",
        ),
        ("path_rewrite_policy.path_template_rewrite @ is invalid", "is invalid"),
        (
            "mismatch between variables in path_match_policy /@ and path_rewrite_policy /@",
            "mismatch",
        ),
        ("Invalid path: @", "Invalid path"),
        ("unable to read file: key: @", "unable to read file"),
        ("file @ does not exist", "does not exist"),
        ("Failed to load trusted CA certificates from @", "trusted CA certificates"),
        ("malformed IP address: @", "malformed IP address"),
        ("Specified path_redirect is @", "path_redirect"),
        ("Invalid uri specified for redirection for custom response: @", "Invalid uri"),
        ("Invalid hex-encoded SHA-256 @", "hex-encoded SHA-256"),
        (r#"Error(line 1, column 9, token "@): syntax error; last read: '"@'"#, "column 9"),
        ("Failed to load Lua code in Lua StringMatcher:@", "Failed to load Lua"),
        ("script load error: @", "script load error"),
        ("Unable to convert YAML as JSON: @", "Unable to convert"),
        ("Unable to parse JSON as proto (INVALID_ARGUMENT: bad): @", "Unable to parse"),
        ("More than 1 alternative header specified in token: @", "alternative header"),
        ("@ is not supported type of metadata", "is not supported"),
        ("regex '['] @' RE2 program size of 200 > max program size of 100", "max program size"),
        ("Duplicated credential key: 'x' @'", "Duplicated credential"),
    ] {
        let cut = summarise(&error.replace('@', "gate not closed")).text;
        assert!(!cut.contains("gate") && !cut.contains("closed") && cut.contains(reason), "{cut}");
        assert_eq!(redact::error(&cut, ""), cut);
    }
}

#[test]
fn an_error_that_repeats_no_value_stays_whole() {
    for error in [
        "Error adding/updating listener(s) 0.0.0.0_8080: Provider 'origins-0' in jwt_authn config has invalid local jwks: [n] field is missing for a RSA key",
        "Error adding/updating cluster(s) outbound|80|v1|ads-7d9f8b6c5d.shop.svc.cluster.local: The table size of maglev must be prime number",
        "gRPC client cluster 'productpage_envoy_accesslog' is not static",
        "route: unknown cluster 'zebra'",
        "Didn't find a registered implementation for type: envoy.extensions.filters.http.lua.v3.Lua",
        "Only unique values for domains are permitted. Duplicate entry of domain zebra.example.com in route 80",
        "error adding listener: 'zebra' has duplicate address '0.0.0.0:80' as existing listener",
        "Failed to load private key from <inline>, Cause: error:0b000074:X.509 certificate routines:OPENSSL_internal:KEY_VALUES_MISMATCH",
        "failed to connect to xds-grpc: connection refused",
        "Only 'CLUSTER_PROVIDED' is allowed with cluster type 'ORIGINAL_DST'",
        "filter chain 'zebra' has the same matching rules defined as 'okapi'",
        "Didn't find a registered implementation for 'zebra.auth' with type URL: ''",
        "dial tcp [fd00::1]:15012: connect: connection refused",
        "grpc: received message larger than max (5242880 vs. 4194304)",
        "rpc error: code = Unavailable desc = connection refused",
        "stream closed with status 14 after 3 attempts",
        "file /etc/zebra-certs/tls.crt does not exist",
        "malformed IP address: zebra.example.com",
        "failed to read file: permission denied",
        "Invalid path: /etc/zebra-certs/tls.crt",
        r#""transport: Error while dialing: dial tcp: lookup istiod.istio-system.svc on 10.96.0.10:53: no such host""#,
        "x509: certificate has expired or is not yet valid: current time 2027-01-15T08:00:00Z is after 2027-01-14T08:00:00Z",
    ] {
        assert_eq!(summarise(error).text, error);
    }
}
