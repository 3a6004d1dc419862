//! Certificates that peers or clients refuse, and rotations that only look like it.

use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, SanType};
use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::diff;
use xdscope_inspect::wording::time::time;
use xdscope_inspect::wording::verdict::Verdict::{self, Fail, Pass, Unknown, Warn};

use crate::agreement;
use crate::proxy::{NOW, Saved, http_listener, typed};

const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY;

type Ca = CertifiedIssuer<'static, KeyPair>;

/// Valid between these offsets from the time of the saved sidecar.
fn valid(from: i64, until: i64) -> CertificateParams {
    let at =
        |offset: i64| rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs((NOW + offset) as u64);
    let mut params = CertificateParams::default();
    (params.not_before, params.not_after) = (at(from), at(until));
    params
}

fn authority(name: &str, from: i64, until: i64) -> CertificateParams {
    let mut params = valid(from, until);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

/// Every root has the same name, as Istio's do.
fn root(from: i64, until: i64) -> Ca {
    Ca::self_signed(authority("mesh", from, until), KeyPair::generate().unwrap()).unwrap()
}

fn leaf(mut params: CertificateParams, names: &[&str], issuer: &Ca) -> String {
    let name = |name: &&str| match name.starts_with("spiffe") {
        true => SanType::URI((*name).try_into().unwrap()),
        false => SanType::DnsName((*name).try_into().unwrap()),
    };
    params.subject_alt_names = names.iter().map(name).collect();
    params.serial_number = Some(7.into());
    params.signed_by(&KeyPair::generate().unwrap(), issuer).unwrap().pem()
}

fn workload(issuer: &Ca) -> String {
    leaf(valid(-60, DAY), &["spiffe://example.org/web"], issuer)
}

fn chain(name: &str, pem: &str) -> Value {
    json!({"name": name, "tls_certificate": {"certificate_chain": {"inline_string": pem}}})
}

fn roots(name: &str, pem: &str) -> Value {
    json!({"name": name, "validation_context": {"trusted_ca": {"inline_string": pem}}})
}

fn spiffe_roots(domain: &str, pem: &str) -> Value {
    let domains =
        json!({"trust_domains": [{"name": domain, "trust_bundle": {"inline_string": pem}}]});
    let validator = typed("extensions.transport_sockets.tls.v3.SPIFFECertValidatorConfig", domains);
    json!({"name": "ROOTCA", "validation_context": {"custom_validator_config": validator}})
}

fn in_mesh(own_chain: &str, bundle: Value) -> Saved {
    Saved::sidecar().with_secret(chain("default", own_chain)).with_secret(bundle)
}

#[test]
fn a_root_warns_fourteen_days_before_it_expires() {
    let with_days = |days| {
        let root = root(-YEAR, days * DAY);
        in_mesh(&workload(&root), roots("ROOTCA", &root.pem())).diagnose()
    };
    with_days(13).has(&secret_expiry::CHECK, Warn, &["ROOTCA"]);
    with_days(15).is_quiet();
}

#[test]
fn a_root_of_the_same_name_with_another_key_is_not_trusted_and_a_rotation_is() {
    let (old, new) = (root(-YEAR, YEAR), root(-DAY, YEAR));
    let report = in_mesh(&workload(&new), roots("ROOTCA", &old.pem())).diagnose();
    report.has(&trust_roots::CHECK, Fail, &["default", "ROOTCA", "another key"]);
    assert_eq!(report.problem, "control_plane");
    in_mesh(&workload(&new), roots("ROOTCA", &(old.pem() + &new.pem()))).diagnose().is_quiet();
}

#[test]
fn a_chain_needs_its_intermediate_unless_the_bundle_holds_that() {
    let root = root(-YEAR, YEAR);
    let key = KeyPair::generate().unwrap();
    let middle = Ca::signed_by(authority("plugged-in", -DAY, YEAR), key, &root).unwrap();
    let own = workload(&middle);
    let report = in_mesh(&own, roots("ROOTCA", &root.pem())).diagnose();
    report.has(&trust_roots::CHECK, Fail, &["plugged-in", "does not hold it"]);
    for (own_chain, bundle) in
        [(own.clone() + &root.pem() + &middle.pem(), root.pem()), (own, middle.pem())]
    {
        let report = in_mesh(&own_chain, roots("ROOTCA", &bundle)).diagnose();
        report.has(&trust_roots::CHECK, Pass, &["verified"]).is_quiet();
    }
}

#[test]
fn a_chain_that_carries_its_own_root_is_still_not_trusted() {
    let (ours, theirs) = (root(-YEAR, YEAR), root(-YEAR, YEAR));
    let report =
        in_mesh(&(workload(&theirs) + &theirs.pem()), roots("ROOTCA", &ours.pem())).diagnose();
    report.has(&trust_roots::CHECK, Fail, &[]);
}

#[test]
fn another_control_planes_identity_only_warns_and_hidden_roots_are_unknown() {
    let (ours, theirs) = (root(-YEAR, YEAR), root(-YEAR, YEAR));
    let proxy = Saved::sidecar().with_secret(chain("identity_cert", &workload(&theirs)));
    let report = proxy.with_secret(roots("mesh_ca", &ours.pem())).diagnose();
    report.has(&trust_roots::CHECK, Warn, &["identity_cert", "mesh_ca"]);
    let on_disk =
        json!({"name": "ROOTCA", "validation_context": {"trusted_ca": {"filename": "/r"}}});
    in_mesh(&workload(&theirs), on_disk).diagnose().has(&trust_roots::CHECK, Unknown, &[]);
}

#[test]
fn a_spiffe_bundle_is_judged_by_the_root_in_use_for_the_workloads_domain() {
    let (expired, current, next) = (root(-YEAR, -DAY), root(-DAY, YEAR), root(30 * DAY, YEAR));
    let report =
        in_mesh(&workload(&expired), spiffe_roots("example.org", &expired.pem())).diagnose();
    report.has(&secret_expiry::CHECK, Fail, &["ROOTCA expired"]);
    let report = in_mesh(&workload(&current), spiffe_roots("other.org", &current.pem())).diagnose();
    report.has(&trust_roots::CHECK, Fail, &[]);
    let all = expired.pem() + &current.pem() + &next.pem();
    in_mesh(&workload(&current), spiffe_roots("example.org", &all)).diagnose().is_quiet();
}

fn listed(from: i64, until: i64, serial: &str, name: &str) -> String {
    let at = |offset: i64| time((NOW + offset) as u64 * 1_000);
    let details = json!({"serial_number": serial, "subject_alt_names": [{"dns": name}],
        "valid_from": at(from), "expiration_time": at(until)});
    json!({"certificates": [{"cert_chain": [details]}]}).to_string()
}

#[test]
fn a_certificate_that_starts_in_the_future_fails_even_when_certs_lists_it() {
    let root = root(-YEAR, YEAR);
    let mut proxy =
        in_mesh(&leaf(valid(5 * 3_600, DAY), &["web"], &root), roots("ROOTCA", &root.pem()));
    proxy.diagnose().has(&secret_not_before::CHECK, Fail, &["default is not yet valid", "in 5h"]);
    proxy.certs = listed(5 * 3_600, DAY, "07", "web");
    proxy.stats.clear();
    proxy.diagnose().has(&secret_not_before::CHECK, Fail, &["default"]);
}

/// A gateway's listener that presents a certificate for `names`.
fn gateway(names: &[&str], server_names: &[&str], domains: &[&str]) -> Saved {
    let pem = leaf(valid(-DAY, YEAR), names, &root(-YEAR, YEAR));
    presenting("storefront", &pem, server_names, domains)
}

fn presenting(secret: &str, pem: &str, server_names: &[&str], domains: &[&str]) -> Saved {
    let hosts: Vec<_> = domains.iter().map(|domain| json!({"domains": [domain]})).collect();
    let mut listener = http_listener(json!({"route_config": {"virtual_hosts": hosts}}));
    let tls =
        json!({"common_tls_context": {"tls_certificate_sds_secret_configs": [{"name": secret}]}});
    let filter_chain = &mut listener["filter_chains"][0];
    filter_chain["transport_socket"] =
        typed("extensions.transport_sockets.tls.v3.DownstreamTlsContext", tls);
    filter_chain["filter_chain_match"] = json!({"server_names": server_names});
    Saved::sidecar().with_listener(listener).with_secret(chain(secret, pem))
}

#[test]
fn a_host_that_the_certificate_does_not_cover_is_named() {
    for (proxy, host) in [
        (gateway(&["www.example.com"], &["pay.example.com"], &[]), "pay.example.com"),
        (gateway(&["*.example.com"], &["a.b.example.com"], &[]), "a.b.example.com"),
        (gateway(&["*.example.com"], &[], &["example.com:443"]), "example.com"),
        (gateway(&["www.example.com"], &["*.example.net"], &[]), "*.example.net"),
        (gateway(&["a.example.com"], &["*.example.com"], &["b.example.com"]), "b.example.com"),
    ] {
        let expected = format!("storefront does not cover {host},");
        proxy.diagnose().has(&certificate_hosts::CHECK, Warn, &[&expected]);
    }
}

#[test]
fn a_wildcard_another_case_and_a_host_of_another_chain_are_covered() {
    gateway(&["example.com", "*.Example.com"], &["pay.example.com"], &[]).diagnose().is_quiet();
    gateway(&["a.example.com"], &["*.example.com"], &["a.example.com", "b.example.net"])
        .diagnose()
        .is_quiet();
    gateway(&["a.example.com"], &[], &["*"]).diagnose().is_quiet();
}

#[test]
fn only_certs_tells_whether_a_rotated_certificate_is_in_use() {
    let mut proxy = gateway(&["shop.example.com"], &["shop.example.com"], &[]);
    proxy.diagnose().has(&secret_rejected::CHECK, Unknown, &["/certs", "storefront"]);
    proxy.certs = listed(-DAY, YEAR, "07", "shop.example.com");
    proxy.diagnose().has(&secret_rejected::CHECK, Pass, &[]).is_quiet();
    proxy.certs = listed(-YEAR, 3 * DAY, "06", "shop.example.com");
    let report = proxy.diagnose();
    report.has(&secret_rejected::CHECK, Fail, &["storefront", "serves the earlier certificate"]);
    report.has(&secret_expiry::CHECK, Warn, &["storefront", "in 3days"]);
}

#[test]
fn a_refused_key_is_found_in_the_dump_alone_or_from_the_log_and_ends_with_its_repair() {
    let mut proxy = Saved::named("refused-key");
    let words = ["kubernetes://storefront-cert was rejected", "KEY_VALUES_MISMATCH"];
    proxy.diagnose().has(&secret_rejected::CHECK, Fail, &words).never_says(&["has not sent it"]);
    Saved { log: String::new(), ..proxy.clone() }.diagnose().has(
        &secret_rejected::CHECK,
        Fail,
        &words[..1],
    );

    // Later Envoys give a refused secret no version at all.
    proxy.list("Secrets", "dynamic_active_secrets")[0]["version_info"].take();
    proxy.diagnose().has(&secret_rejected::CHECK, Fail, &words);
    proxy.list("Secrets", "dynamic_active_secrets")[0]["last_updated"] =
        "2026-12-26T09:03:55Z".into();
    proxy.diagnose().is_quiet();
}

/// The secret holds a certificate that starts at `sent`, and `/certs` lists one that starts at
/// `served`.
fn serving(secret: &str, sent: i64, served: i64) -> Saved {
    let pem = leaf(valid(sent, YEAR), &["example.com"], &root(-YEAR, YEAR));
    let certs = listed(served, YEAR, if sent == served { "07" } else { "08" }, "example.com");
    Saved { certs, ..presenting(secret, &pem, &[], &["example.com"]) }
}

fn traced(proxy: &Saved, secret: &str) -> (Verdict, String) {
    let mut links = agreement::links(&proxy.evidence()).into_iter();
    let (.., verdict, detail) = links.find(|link| link.0 == "secret" && link.1 == secret).unwrap();
    (verdict, detail)
}

#[test]
fn a_certificate_that_was_renewed_between_the_dump_and_certs_is_no_fault() {
    for secret in ["default", "storefront"] {
        let proxy = serving(secret, -DAY, 1);
        proxy.diagnose().is_quiet();
        assert_eq!(traced(&proxy, secret).0, Pass);
    }
}

#[test]
fn every_command_says_that_a_certificate_was_refused_while_another_serves() {
    // The second is a return to an older certificate, and the third would start in an hour.
    for (sent, served) in [(-DAY, -30 * DAY), (-30 * DAY, -DAY), (3_600, -DAY)] {
        let proxy = serving("storefront", sent, served);
        let report = proxy.diagnose();
        report.has(&secret_rejected::CHECK, Fail, &["serves the earlier"]);
        report.has(&secret_not_before::CHECK, Pass, &[]);
        let (verdict, detail) = traced(&proxy, "storefront");
        assert!(verdict == Warn && detail.contains("rejected"), "{detail}");

        let replica = Saved { certs: listed(sent, YEAR, "07", "example.com"), ..proxy.clone() };
        let changes = diff::compare(&proxy.evidence(), &replica.evidence()).changes;
        assert_eq!(changes[0].remark.as_deref(), Some("A rejected an update of it"));
        assert!(diff::compare(&proxy.evidence(), &proxy.evidence()).changes.is_empty());
    }
}

#[test]
fn in_files_of_unknown_age_a_start_in_an_hour_fails_and_one_in_a_minute_warns() {
    for (start, verdict) in [(3_600, Fail), (60, Warn)] {
        let proxy = Saved { stats: String::new(), ..serving("storefront", start, start) };
        proxy.diagnose().has(&secret_not_before::CHECK, verdict, &["storefront"]);
        assert_eq!(traced(&proxy, "storefront").0, verdict);
    }
}
