//! The alert on a workload certificate that is not renewed.

use xdscope_core::checks::secret_rotation_overdue;
use xdscope_core::metrics::catalog::SECRET_ROTATION_OVERDUE;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &secret_rotation_overdue::CHECK,
    signal: Signal::AboveZero(&SECRET_ROTATION_OVERDUE),
    notice: Notice {
        name: "RotationOverdue",
        // Proxies are not counted by secret, because under SPIRE each has a name of its own.
        subject: Subject::Proxy,
        summary: "should have renewed its certificate <secret> by now",
        fleet_summary: "should have renewed their certificates by now",
        fleet: Fleet::PagesOnceOutsideOutage,
        runbook: Runbook {
            meaning: "The workload's own certificate is past `rotation_overdue_ratio` of its \
                life; the agent renews at about half. Once it expires, mutual TLS fails while \
                the pod stays Ready.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "istioctl proxy-config secret NAME.NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep -iE 'sds|csr'",
            ],
            fixes: &[
                "If `XdscopeCsrFailing` or `XdscopeChannelDown` also fires, mend that.",
                "Otherwise the agent has missed the renewal. Restart the pod.",
            ],
        },
        fleet_advice: "Restore the CA before the first expiry, which \
            `xdscope_secret_expiry_timestamp_seconds` gives. Proxies that became overdue during \
            an outage of a channel are left to the page for that outage.",
    },
};
