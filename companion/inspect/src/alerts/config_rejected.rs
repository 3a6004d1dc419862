//! The alerts on updates that Envoy refused.

use xdscope_core::checks::config_rejected;
use xdscope_core::metrics::Label;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&LATEST, &EARLIER];

pub static LATEST: Alert = Alert {
    check: &config_rejected::CHECK,
    signal: Signal::LatestUpdateRejected,
    notice: Notice {
        name: "ConfigRejected",
        subject: Subject::Labels(&[Label::Type]),
        summary: "rejected its latest <type> update, and runs older config",
        fleet_summary: "{{ if eq $labels.type \"cds\" }}rejected a cds update, and the \
            rejection may still stand{{ else }}rejected their latest <type> update, and run \
            older config{{ end }}",
        fleet: Fleet::Pages,
        runbook: Runbook {
            meaning: "Envoy refused the latest update of this type, and runs what it had \
                before. Later changes may not arrive either, and a new pod may never become \
                ready.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep -i rejected",
                "kubectl logs -n istio-system -l app=istiod --tail 2000 | grep 'ACK ERROR'",
                "istioctl analyze -n NS",
            ],
            fixes: &[
                "Correct or revert the resource that the log names. EnvoyFilters are the \
                 usual cause, above all after an upgrade.",
                "For `rds`, look for a host that two VirtualServices or ServiceEntries both \
                 claim.",
                "For `sds`, check that the Secret's key matches its certificate.",
            ],
        },
        fleet_advice: "A shared resource is bad. Revert the latest change to the mesh, and \
            pause rollouts until then. For `cds` the page lasts until `rejection_page` after the \
            last rejection, even once later updates are accepted: a proxy cannot tell an \
            unrelated push from a repair, so the rejection may still stand.",
    },
};

pub static EARLIER: Alert = Alert {
    check: &config_rejected::CHECK,
    signal: Signal::EarlierUpdateRejected,
    notice: Notice {
        name: "ConfigRecentlyRejected",
        subject: Subject::Labels(&[Label::Type]),
        summary: "rejected <type> config {{ $value | humanizeDuration }} ago, and may still \
            lack it",
        fleet_summary: "rejected <type> config lately, and may still lack it",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "Envoy refused a cluster or endpoint update within `rejection_memory`, \
                and has accepted one since. Over delta xDS the later update may be about \
                another cluster, and istiod does not send the refused one again. The warning \
                ends with time, not with a repair.",
            commands: &[
                "kubectl logs NAME -n NS -c istio-proxy | grep -i rejected",
                "istioctl proxy-status NAME.NS",
            ],
            fixes: &[
                "If the cluster that the log names has been corrected, nothing is needed.",
                "Otherwise correct its DestinationRule, ServiceEntry or EnvoyFilter.",
            ],
        },
        fleet_advice: "The same for a shared resource.",
    },
};
