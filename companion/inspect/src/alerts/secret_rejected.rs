//! The alert on a certificate that Envoy was sent and is not using.

use xdscope_core::checks::secret_rejected;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SECRET_REJECTED;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &secret_rejected::CHECK,
    signal: Signal::AboveZero(&SECRET_REJECTED),
    notice: Notice {
        name: "SecretRejected",
        subject: Subject::Labels(&[Label::Secret]),
        summary: "refused the certificate in <secret>, and serves an older one or none",
        fleet_summary: "refused the certificate in <secret>, and serve an older one or none",
        fleet: Fleet::Pages,
        runbook: Runbook {
            meaning: "Envoy was sent a certificate that it could not load, most often because \
                the key does not match. It goes on serving the previous one, if it had one. A \
                pod that starts now has none, and fails every TLS handshake.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep -iE 'rejected|private key'",
                "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET certs",
            ],
            fixes: &[
                "Write the Secret again, with a key and a chain that belong together.",
                "Do not restart the pods that still serve the previous certificate.",
            ],
        },
        fleet_advice: "Failed handshakes are not counted as traffic, so this is the only page \
            that a gateway without a certificate gets.",
    },
};
