//! The alerts on a root or server certificate that will soon expire.

use xdscope_core::checks::secret_expiry;
use xdscope_core::metrics::Label;

use super::alert::{Alert, Fleet, Notice, Page, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &secret_expiry::CHECK,
    signal: Signal::ExpiresSoon { imminent: &IMMINENT },
    notice: Notice {
        name: "CertificateExpiring",
        subject: Subject::Labels(&[Label::Secret]),
        summary: "holds <secret>, which has {{ $value | humanizeDuration }} left",
        fleet_summary: "hold <secret>, which expires soon",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "A root, intermediate or server certificate has less than `expiry_warning` \
                left; a negative time means that it has expired. For a bundle, this is the root \
                that the workload's chain ends in, else the one that lasts longest.",
            commands: &["xdscope diagnose pod/NAME -n NS", "istioctl proxy-config secret NAME.NS"],
            fixes: &[
                "`ROOTCA`: add the new root to the bundle, move the CA to it, and remove the old \
                 one once every workload has renewed.",
                "`workload-intermediate-ca`: renew the CA's own certificate, such as istiod's \
                 `cacerts`.",
                "`kubernetes://...`: renew that Secret, or mend its issuer.",
            ],
        },
        fleet_advice: "They share the secret, so one renewal mends them all.",
    },
};

pub static IMMINENT: Page = Page {
    name: "CertificateExpiryImminent",
    summary: "Certificate <secret> has {{ $value | humanizeDuration }} left, and is not being \
        renewed",
    advice: "The certificate has expired, or has less than `expiry_page` left and has not \
        changed for that long. Renew it now.",
};
