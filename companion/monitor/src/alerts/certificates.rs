//! The alerts on certificates.

use xdscope_core::checks::{
    secret_expiry, secret_not_before, secret_rejected, secret_rotation_overdue, trust_roots,
};
use xdscope_core::metrics::{Label, catalog};

use super::{Alert, Fleet, Notice, Page, Runbook, Signal, Subject};

pub static CERTIFICATE_EXPIRING: Alert = Alert {
    check: &secret_expiry::CHECK,
    signal: Signal::ExpiresSoon { imminent: &CERTIFICATE_EXPIRY_IMMINENT },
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

pub static CERTIFICATE_EXPIRY_IMMINENT: Page = Page {
    name: "CertificateExpiryImminent",
    summary: "Certificate <secret> has {{ $value | humanizeDuration }} left, and is not being \
        renewed",
    advice: "The certificate has expired, or has less than `expiry_page` left and has not \
        changed for that long. Renew it now.",
};

pub static ROTATION_OVERDUE: Alert = Alert {
    check: &secret_rotation_overdue::CHECK,
    signal: Signal::AboveZero(&catalog::SECRET_ROTATION_OVERDUE),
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

pub static SECRET_REJECTED: Alert = Alert {
    check: &secret_rejected::CHECK,
    signal: Signal::AboveZero(&catalog::SECRET_REJECTED),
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

pub static CERTIFICATE_NOT_YET_VALID: Alert = Alert {
    check: &secret_not_before::CHECK,
    signal: Signal::LiesAhead(&catalog::SECRET_NOT_BEFORE),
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

pub static ROOT_NOT_TRUSTED: Alert = Alert {
    check: &trust_roots::CHECK,
    signal: Signal::RootNotTrusted,
    notice: Notice {
        name: "RootNotTrusted",
        subject: Subject::Proxy,
        summary: "does not trust {{ $value }} of the roots from which other proxies have \
            certificates",
        fleet_summary: "do not trust a root from which other proxies have certificates",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "Another proxy in the cluster has a certificate from a root that is not in \
                this proxy's bundle, so mutual TLS between the two fails. \
                `xdscope:issuing_roots` lists the roots in use, and `xdscope_trust_root_info` \
                those that each proxy trusts. A rotation in which every proxy trusts both roots \
                raises nothing.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "istioctl proxy-config rootca-compare NAME.NS OTHER.NS",
            ],
            fixes: &[
                "Put both roots in the bundle until every workload has a certificate from the \
                 new one.",
                "Restart the pods that still have the old bundle or the old certificate.",
                "If one cluster runs separate meshes on purpose, set `cluster_label` to a label \
                 that tells them apart.",
            ],
        },
        fleet_advice: "The root was replaced without a time in which both were trusted. \
            `XdscopeServiceFailingTraffic` pages once traffic fails.",
    },
};
