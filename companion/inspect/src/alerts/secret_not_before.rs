//! The alert on a certificate that is not valid yet.

use xdscope_core::checks::secret_not_before;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SECRET_NOT_BEFORE;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &secret_not_before::CHECK,
    signal: Signal::LiesAhead(&SECRET_NOT_BEFORE),
    notice: Notice {
        name: "CertificateNotYetValid",
        subject: Subject::Labels(&[Label::Secret]),
        summary: "holds <secret>, which is not valid for another {{ $value | humanizeDuration }}",
        fleet_summary: "hold <secret>, which is not valid yet",
        fleet: Fleet::Pages,
        runbook: Runbook {
            meaning: "The validity of a certificate starts in the future. Envoy loads and \
                presents it, and every peer refuses it.",
            commands: &["xdscope diagnose pod/NAME -n NS", "istioctl proxy-config secret NAME.NS"],
            fixes: &[
                "The issuer's clock is ahead: set it, and have the certificate issued again.",
                "A certificate was rolled out before its start date: put the previous one back.",
            ],
        },
        fleet_advice: "Suspect the clock of the CA, or a shared Secret.",
    },
};
