//! The checks on certificates. The files in `certificates/` are dated in days from `at(0)`.

use serde_json::{Value, json};
use xdscope_core::admin::{certs, dump};
use xdscope_core::checks::{secret_not_before, secret_rejected, secrets, trust_roots};
use xdscope_core::snapshot::{Snapshot, Warming};

use crate::{at, check};

/// Valid from day -100 to 100.
const ROOT: &str = include_str!("certificates/root.pem");
/// The same name and key, until day 900.
const ROOT_SIGNED_AGAIN: &str = include_str!("certificates/root-signed-again.pem");
/// The same name with another key, from day 5 to 500.
const NEXT_ROOT: &str = include_str!("certificates/next-root.pem");
/// `ROOT` issued this and the rest.
const WORKLOAD: &str = include_str!("certificates/workload.pem");
/// For shop.example, from day -10 to 20.
const SHOP: &str = include_str!("certificates/shop.pem");
/// For shop.example, from day -1 to 90.
const SHOP_RENEWED: &str = include_str!("certificates/shop-renewed.pem");
/// From day 2.
const EARLY: &str = include_str!("certificates/early.pem");

fn day(days: i64) -> u64 {
    (at(0).unix / 1_000).checked_add_signed(days * 86_400).unwrap()
}

fn chain(name: &str, pem: &str) -> Value {
    json!({"name": name, "secret": {"tls_certificate": {"certificate_chain": {"inline_string": pem}}}})
}

fn validation(name: &str, context: Value) -> Value {
    json!({"name": name, "secret": {"validation_context": context}})
}

fn roots(name: &str, pems: &[&str]) -> Value {
    validation(name, json!({"trusted_ca": {"inline_string": pems.concat()}}))
}

fn spiffe(config: Value) -> Value {
    validation("ROOTCA", json!({"custom_validator_config": {"typed_config": config}}))
}

fn holding(secrets: &[Value]) -> Snapshot {
    let section = json!({"@type": ".SecretsConfigDump", "dynamic_active_secrets": secrets});
    let mut snapshot = Snapshot::default();
    dump::read_sections(json!({"configs": [section]}).to_string().as_bytes(), &mut snapshot)
        .unwrap();
    snapshot
}

/// Adds `/certs`, with each certificate in two TLS contexts.
fn serving(mut snapshot: Snapshot, served: &[(&str, i64, i64)]) -> Snapshot {
    let time = |days| {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(day(days));
        humantime::format_rfc3339_seconds(time).to_string()
    };
    let contexts = served.iter().chain(served).map(|(serial, from, until)| {
        json!({"ca_cert": [], "cert_chain": [{
            "serial_number": serial, "subject_alt_names": [{"dns": "shop.example"}],
            "valid_from": time(*from), "expiration_time": time(*until),
        }]})
    });
    let answer = json!({"certificates": contexts.collect::<Vec<_>>()}).to_string();
    snapshot.served_certificates = Some(certs::served(answer.as_bytes()).unwrap());
    snapshot
}

fn expiry(snapshot: &Snapshot, secret: &str) -> Option<u64> {
    let all = secrets::expiries(snapshot, day(0), 0.75).unwrap();
    all.iter().find(|expiry| expiry.secret == secret).unwrap().expires
}

fn refused(snapshot: &Snapshot) -> Vec<&str> {
    secret_rejected::find(snapshot).iter().map(|refused| refused.secret).collect()
}

#[check]
fn a_certificate_that_envoy_presents_is_not_refused_however_its_serial_is_written() {
    let both = holding(&[chain("old", SHOP), chain("new", SHOP_RENEWED)]);
    let snapshot = serving(both, &[("0a01", -10, 20), ("8000000000000000000000000000a2", -1, 90)]);
    assert_eq!(snapshot.served_certificates.as_ref().unwrap().len(), 2);
    assert!(refused(&snapshot).is_empty());
    assert_eq!(expiry(&snapshot, "new"), Some(day(90)));
}

#[check]
fn a_refused_renewal_keeps_the_expiry_of_the_certificate_that_is_still_served() {
    let snapshot = serving(holding(&[chain("tls", SHOP_RENEWED)]), &[("a01", -10, 20)]);
    assert_eq!((refused(&snapshot), expiry(&snapshot, "tls")), (vec!["tls"], Some(day(20))));
}

#[check]
fn a_refused_certificate_with_the_dates_of_the_served_one_is_told_by_its_serial() {
    assert_eq!(refused(&serving(holding(&[chain("tls", SHOP)]), &[("a02", -10, 20)])), ["tls"]);
}

#[check]
fn a_refused_first_certificate_does_not_borrow_the_expiry_of_another_secret() {
    let both = holding(&[chain("good", SHOP), chain("bad", SHOP_RENEWED)]);
    let snapshot = serving(both, &[("a01", -10, 20)]);
    assert_eq!((refused(&snapshot), expiry(&snapshot, "bad")), (vec!["bad"], None));
}

#[check]
fn a_certificate_that_waits_for_its_roots_is_not_refused_but_other_waits_hide_nothing() {
    for (secret, warming, is_refused) in [
        ("default", "ROOTCA", false),
        ("kubernetes://tls", "kubernetes://tls-cacert", false),
        ("kubernetes://tls", "kubernetes://absent", true),
    ] {
        let mut snapshot = serving(holding(&[chain(secret, SHOP)]), &[]);
        snapshot.warming_secrets =
            Some(vec![Warming { name: warming.into(), ..Warming::default() }]);
        assert_eq!(!refused(&snapshot).is_empty(), is_refused, "{warming}");
    }
}

#[check]
fn without_the_served_certificates_a_refusal_is_unknown() {
    let snapshot = holding(&[chain("tls", SHOP)]);
    assert!(
        refused(&snapshot).is_empty() && !secret_rejected::CHECK.coverage(&snapshot).is_whole()
    );
    assert!(certs::served(&br#"{"configs": []}"#[..]).is_err());
}

#[check]
fn the_served_certificates_are_read_again_only_when_a_secret_changes() {
    let stamp = |secret: Value| secret_rejected::stamp(&holding(&[secret]));
    assert_eq!(stamp(chain("tls", SHOP)), stamp(chain("tls", SHOP)));
    assert!(stamp(chain("tls", SHOP)) != stamp(chain("tls", SHOP_RENEWED)));
    assert_eq!(stamp(roots("ROOTCA", &[ROOT])), None);
    let mut waiting = holding(&[chain("tls", SHOP)]);
    waiting.warming_secrets = Some(vec![Warming { name: "roots".into(), ..Warming::default() }]);
    assert!(secret_rejected::stamp(&waiting) != stamp(chain("tls", SHOP)));
}

#[check]
fn a_spiffe_bundle_expires_with_its_first_trust_domain_to_run_out() {
    let domain =
        |pems: &[&str]| json!({"name": "d", "trust_bundle": {"inline_string": pems.concat()}});
    let expires =
        |domains: Value| expiry(&holding(&[spiffe(json!({"trust_domains": domains}))]), "ROOTCA");
    assert_eq!(expires(json!([domain(&[ROOT, NEXT_ROOT])])), Some(day(500)));
    assert_eq!(expires(json!([domain(&[NEXT_ROOT]), domain(&[ROOT])])), Some(day(100)));
    assert_eq!(expires(json!([domain(&[ROOT]), {"trust_bundle": {"filename": "/ca"}}])), None);
}

#[check]
fn a_spiffe_bundle_map_is_read_like_a_list_of_domains() {
    let encoded: String = ROOT.lines().filter(|line| !line.starts_with('-')).collect();
    let map = json!({"trust_domains": {"mesh": {"keys": [{"x5c": [encoded]}]}}}).to_string();
    let snapshot = holding(&[spiffe(json!({"trust_bundles": {"inline_string": map}}))]);
    assert_eq!(expiry(&snapshot, "ROOTCA"), Some(day(100)));
}

#[check]
fn a_certificate_is_early_only_until_it_starts_and_a_future_root_may_wait_in_a_bundle() {
    let snapshot = holding(&[
        chain("tls", EARLY),
        chain("default", WORKLOAD),
        roots("ROOTCA", &[NEXT_ROOT, ROOT]),
        roots("clients", &[NEXT_ROOT]),
    ]);
    assert_eq!(secret_not_before::find(&snapshot, day(0)), [("tls", day(2)), ("clients", day(5))]);
    assert_eq!(secret_not_before::find(&snapshot, day(5)), []);
}

#[check]
fn the_issuing_root_is_among_the_trusted_ones_exactly_when_its_key_is_trusted() {
    let issuing = trust_roots::issuing(&holding(&[chain("default", WORKLOAD)])).unwrap();
    for (bundle, is_trusted) in
        [(vec![NEXT_ROOT, ROOT], true), (vec![ROOT_SIGNED_AGAIN], true), (vec![NEXT_ROOT], false)]
    {
        let unrelated = roots("kubernetes://tls-cacert", &[ROOT]);
        let snapshot = holding(&[chain("default", WORKLOAD), roots("ROOTCA", &bundle), unrelated]);
        assert_eq!(trust_roots::issuing(&snapshot).as_ref(), Some(&issuing));
        let trusted = trust_roots::trusted(&snapshot);
        assert_eq!(trusted.iter().any(|root| root.fingerprint() == issuing), is_trusted);
    }
}

#[check]
fn another_root_at_the_end_of_a_chain_is_neither_its_issuer_nor_its_start() {
    let alone = holding(&[chain("default", WORKLOAD)]);
    let appended = chain("default", &[WORKLOAD, ROOT, NEXT_ROOT].concat());
    let snapshot = holding(&[appended, roots("ROOTCA", &[ROOT, NEXT_ROOT])]);
    assert_eq!(trust_roots::issuing(&snapshot), trust_roots::issuing(&alone));
    assert_eq!(expiry(&snapshot, "ROOTCA"), Some(day(100)));
    assert_eq!(secret_not_before::find(&snapshot, day(0)), []);
}

#[check]
fn a_root_that_starts_before_1970_keeps_its_expiry() {
    use base64::Engine as _;
    use base64::engine::general_purpose::STANDARD;
    use xdscope_core::certificate::Certificate;

    let body: String = ROOT.lines().filter(|line| !line.starts_with('-')).collect();
    let mut der = STANDARD.decode(body).unwrap();
    // The tag and length of the first UTCTime, whose year follows.
    let start = der.windows(2).position(|bytes| bytes == [0x17, 13]).unwrap();
    der[start + 2..start + 4].copy_from_slice(b"50");
    let pem = format!("-----BEGIN CERTIFICATE-----\n{}\n-----END", STANDARD.encode(der));
    let [early, root] = [&pem, ROOT].map(|pem| Certificate::parse_pem(pem).unwrap()[0].clone());
    assert_eq!((early.not_before, early.not_after), (0, root.not_after));
}
