//! Certificates that run out.

use anyhow::Result;
use xdscope_sandbox::certificates::{Authority, DAY, root_secret, unix_now};
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::certificates::intermediate;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::new_control;

use crate::monitored::{SEEN_WITHIN, monitored, monitored_with};

#[test]
fn a_two_minute_certificate_that_is_not_renewed_is_overdue_before_it_expires() -> Result<()> {
    const OVERDUE: &str = "XdscopeRotationOverdue";
    let (sidecar, alerts) = monitored()?;
    // Three quarters of its life are over 15 s from now.
    let expires = unix_now() + 45;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-75, 45)?)?;
    sidecar.expect_throughout(12, &["secret_rotation_overdue is absent"])?;
    alerts.only_ever(&[])?;
    sidecar.expect(3 + SEEN_WITHIN, &["secret_rotation_overdue{secret=default} = 1"])?;
    alerts.warn(OVERDUE, "")?;
    assert!(unix_now() < expires, "the warning came after the expiry");
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-60, DAY)?)?;
    sidecar.expect(SEEN_WITHIN, &["secret_rotation_overdue = 0"])?;
    alerts.clear_after(&[OVERDUE])
}

#[test]
fn of_two_roots_the_one_that_the_chain_ends_in_counts_and_else_the_latest() -> Result<()> {
    const EXPIRING: &str = "XdscopeCertificateExpiring";
    const NOT_TRUSTED: &str = "XdscopeRootNotTrusted";
    let (old, new) = (Authority::expiring_in(3 * DAY)?, Authority::expiring_in(900 * DAY)?);
    let control = new_control(Options::default())?;
    control.put_secret(&root_secret(&[&new, &old]))?;
    let (sidecar, alerts) = monitored_with(control)?;
    let root_is = |root: &Authority| {
        let expiry = format!("secret_expiry_timestamp_seconds{{secret=ROOTCA}} = {}", root.expires);
        sidecar.expect(SEEN_WITHIN, &[&expiry])
    };
    // The first certificate is from a third authority, which the proxy itself does not trust.
    root_is(&new)?;
    alerts.expect(&["RootNotTrusted = 2"], || Ok(()))?;
    alerts.only_ever(&[NOT_TRUSTED])?;

    sidecar.control.put_secret(&old.workload_secret(-60, DAY)?)?;
    root_is(&old)?;
    alerts.warn(EXPIRING, "ROOTCA")?;
    sidecar.control.put_secret(&new.workload_secret(-60, DAY)?)?;
    root_is(&new)?;
    alerts.clear_after(&[NOT_TRUSTED, EXPIRING])
}

#[test]
fn an_intermediate_ca_near_its_end_warns_unless_it_is_short_lived() -> Result<()> {
    const EXPIRING: &str = "XdscopeCertificateExpiring";
    const EXPIRY: &str = "secret_expiry_timestamp_seconds{secret=workload-intermediate-ca}";
    let (sidecar, alerts) = monitored()?;
    let sign_with = |from: i64, until: i64| -> Result<i64> {
        let authority = intermediate(&sidecar.control.authority, from, until)?;
        sidecar.control.put_secret(&authority.workload_secret(-60, DAY)?)?;
        Ok(authority.expires)
    };
    let expires = sign_with(-360 * DAY, 3 * DAY)?;
    sidecar.expect(SEEN_WITHIN, &[&format!("{EXPIRY} = {expires}")])?;
    alerts.warn(EXPIRING, "workload-intermediate-ca")?;
    sign_with(-DAY, 3 * DAY)?;
    sidecar.expect(SEEN_WITHIN, &[&format!("{EXPIRY} = 0")])?;
    alerts.clear_after(&[EXPIRING])
}
