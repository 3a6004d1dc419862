//! Certificates that are not renewed, or will soon expire.

use xdscope_core::metrics::catalog::{SECRET_EXPIRY, SECRET_ROTATION_OVERDUE};

use super::channels::outside_outage;
use super::group::{Condition, Group};
use crate::promql::{Selection, unpack};

/// The workload's own certificate lives for hours, so only its renewal is judged.
pub const WORKLOAD_SECRETS: &str = "default|spiffe://[^,]*";

pub fn add(group: &mut Group<'_>) {
    renewal(group);
    expiry(group);
}

fn renewal(group: &mut Group<'_>) {
    let proxy = &group.settings.proxy();
    let failures = r#"istio_agent_num_failed_outgoing_requests{request_type="csr"}"#;
    group.add(Condition {
        name: "CsrFailing",
        record: "xdscope:csr_failing".into(),
        series: proxy.each(&[], &group.risen_in_agent(failures)),
        summary: "cannot get its certificate signed by the CA",
        fleet_summary: "cannot get their certificates signed by the CA",
        ..Condition::default()
    });

    const OVERDUE: &str = "xdscope:rotation_overdue";
    let unexplained = group.fleet(&[], &outside_outage(group, OVERDUE));
    let overdue = Selection::of(&SECRET_ROTATION_OVERDUE).that_are("> 0");
    group.add(Condition {
        series: group.while_known("secret_expiry", &proxy.each(&["secret"], &overdue)),
        // Not counted by secret: under SPIRE each workload's has a name of its own.
        fleet_unless: Some(format!("on () absent({unexplained})")),
        ..Condition::of(&xdscope_inspect::alerts::secret_rotation_overdue::ALERTS[0].notice)
    });
}

fn expiry(group: &mut Group<'_>) {
    const EXPIRING: &str = "xdscope:certificate_expiring";
    let settings = group.settings;
    let (proxy, page) = (&settings.proxy(), settings.expiry_page);
    let others = Selection::of(&SECRET_EXPIRY).without("secret", WORKLOAD_SECRETS);
    let soon = others.map(|at| format!("({at} > 0) - time() < {}", settings.expiry_warning.0));
    group.add(Condition {
        series: group.while_known("secret_expiry", &proxy.each(&["secret"], &soon)),
        ..Condition::of(&xdscope_inspect::alerts::secret_expiry::ALERTS[0].notice)
    });

    // A short-lived certificate is always near its end, but is never held for this long.
    // The fleet's history counts, because a pod that has just started has none.
    let earliest = |when: &str| {
        let held = unpack(&others.map(|at| format!("{at}{when} > 0")), &["secret"]);
        format!("min by (secret) ({held})")
    };
    let unrenewed = format!("{} == {}", earliest(""), earliest(&format!(" offset {page}")));
    let imminent =
        format!("{EXPIRING} < {} and on (secret) ({unrenewed}) or {EXPIRING} <= 0", page.0);
    group.page(
        "CertificateExpiryImminent",
        &format!("min by (secret) ({})", outside_outage(group, &imminent)),
        "Certificate <secret> has {{ $value | humanizeDuration }} left, and is not being renewed",
    );
}
