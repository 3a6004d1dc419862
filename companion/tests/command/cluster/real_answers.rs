//! The four states in which a restart breaks a pod, as a real istiod and Envoy described them.
//! The files are cut down to the resources that matter.

use std::path::PathBuf;

use anyhow::Result;

use crate::run::{command, repository};
use crate::sources::report::Report;

fn files(names: &str) -> Vec<PathBuf> {
    let folder = repository().join("companion/inspect/tests/saved/restart");
    names.split(' ').map(|name| folder.join(format!("{name}.json"))).collect()
}

#[track_caller]
fn expect(names: &str, verdict: &str, words: &[&str]) -> Result<()> {
    let report = Report::of(&files(names))?;
    let message = report.message("restart_safe");
    assert!(report.proxies() == 1 && words.iter().all(|word| message.contains(word)), "{message}");
    report.shows(&[&format!("restart_safe {verdict}")])
}

#[test]
fn a_rejected_route_table_fails_until_it_is_mended() -> Result<()> {
    let words = ["from VirtualService billing.shop, was rejected", "DOWNSTREAM_REMOTE_ADDR"];
    expect("sidecar-dump sidecar-bad-route sidecar-bad-route-syncz", "fail 80", &words)?;
    expect("sidecar-dump sidecar-mended sidecar-quiet-syncz", "pass", &[])
}

#[test]
fn a_rejected_cluster_fails_after_istiod_has_forgotten_the_error() -> Result<()> {
    let verdict = "fail outbound|80||billing.shop.svc.cluster.local";
    let words = ["DestinationRule billing.shop", "ring_hash_lb_config.minimum_ring_size"];
    expect("sidecar-dump sidecar-bad-cluster sidecar-quiet-syncz", verdict, &words)
}

#[test]
fn a_wrong_key_fails_by_either_certs_or_syncz_and_is_unknown_with_neither() -> Result<()> {
    let (both, verdict) = ("wrong-key-dump wrong-key-istiod", "fail kubernetes://edge");
    expect(&format!("{both} wrong-key-certs"), verdict, &["Secret edge.shop"])?;
    expect(&format!("{both} wrong-key-syncz"), verdict, &["KEY_VALUES_MISMATCH"])?;
    expect(both, "unknown", &["whether Envoy took istiod's secrets"])?;
    // The error is about an earlier certificate, since /certs shows the present one in use.
    expect("gateway-dump gateway-certs gateway-mended wrong-key-syncz", "pass", &[])
}

#[test]
fn a_deleted_secret_fails_until_it_is_back() -> Result<()> {
    let words = ["from Secret edge.shop, is gone from istiod"];
    expect("gateway-dump gateway-certs gateway-deleted", "fail kubernetes://edge", &words)?;
    expect("gateway-dump gateway-certs gateway-mended", "pass", &[])
}

#[test]
fn diff_takes_istiods_config_for_a_source() -> Result<()> {
    for (names, status) in
        [("sidecar-dump sidecar-mended", 0), ("sidecar-dump sidecar-bad-route", 1)]
    {
        let output = command("diff").args(files(names)).output()?;
        assert_eq!(output.status.code(), Some(status), "{output:?}");
    }
    Ok(())
}
