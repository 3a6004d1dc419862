//! The alert on proxies that do not trust each other.

use xdscope_core::checks::trust_roots;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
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
