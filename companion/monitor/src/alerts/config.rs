//! The alerts on config that was rejected, is stuck warming or has drifted.

use xdscope_core::checks::{config_rejected, fingerprints, listener_rejected, warming};
use xdscope_core::metrics::{Label, catalog};

use super::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static CONFIG_REJECTED: Alert = Alert {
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

pub static CONFIG_RECENTLY_REJECTED: Alert = Alert {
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

pub static LISTENER_REJECTED: Alert = Alert {
    check: &listener_rejected::CHECK,
    signal: Signal::AboveZero(&catalog::LISTENER_REJECTED),
    notice: Notice {
        name: "ListenerRejected",
        subject: Subject::Labels(&[Label::Listener, Label::Reason]),
        summary: "rejected listener <listener>: <reason>",
        fleet_summary: "rejected listener <listener>: <reason>",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "Envoy refused this listener. Its older version still serves, if there was \
                one. xdscope logs Envoy's full reason once.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep 'was rejected'",
            ],
            fixes: &[
                "`address_conflict`, `duplicate_listener`: two Services, ServiceEntries or \
                 Sidecar listeners claim one address.",
                "`filter_chain_conflict`: two Gateway servers have the same port and host.",
                "`invalid_field`, `unknown_extension`: an EnvoyFilter does not suit this Envoy \
                 version.",
                "`invalid_tls`, `invalid_route`: correct the certificate, or the inline route, \
                 that the log names.",
            ],
        },
        fleet_advice: "This names the listener behind an `XdscopeFleetConfigRejected` for `lds`.",
    },
};

pub static STUCK_WARMING: Alert = Alert {
    check: &warming::CHECK,
    signal: Signal::WarmsTooLong(&catalog::WARMING_SECONDS),
    notice: Notice {
        name: "StuckWarming",
        subject: Subject::Labels(&[Label::Type, Label::Name]),
        summary: "has had <type> <name> warming for {{ $value | humanizeDuration }}",
        fleet_summary: "have <type> <name> stuck warming",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "A listener, cluster or secret has waited for longer than `warming`. Its \
                older version serves meanwhile, and a warming cluster holds back other cluster \
                updates.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET init_dump",
                "istioctl proxy-config secret NAME.NS",
            ],
            fixes: &[
                "A secret: create the Secret that `credentialName` names, in the proxy's \
                 namespace, and let its service account read it.",
                "A listener: mend the secret, route table or extension that `init_dump` shows it \
                 waiting for.",
                "A cluster: its endpoints never came. Check istiod's log; restarting the pod \
                 asks for them again.",
            ],
        },
        fleet_advice: "A shared Secret is missing, or istiod does not answer for this resource.",
    },
};

pub static CONFIG_DRIFT: Alert = Alert {
    check: &fingerprints::CHECK,
    signal: Signal::DiffersFromReplicas,
    notice: Notice {
        name: "ConfigDrift",
        subject: Subject::Labels(&[Label::Type]),
        summary: "runs different <type> config from its replicas",
        fleet_summary: "run different <type> config from their replicas",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "For `drift_for`, this pod's route tables (`rds`) or clusters (`cds`) have not been \
                those that most of [its replicas](fleet.md#does-one-replica-differ) run. With no \
                such majority, as between two replicas, each is named. The majority can be the side \
                that is wrong.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "xdscope diff pod/NAME pod/ANOTHER_REPLICA -n NS",
                "istioctl proxy-status NAME.NS",
            ],
            fixes: &[
                "It rejected an update: correct the resource that `diagnose` names. Do not restart the \
                 pod first, because a new one has no older config to run.",
                "Its stream gets no updates: restart the pod, or the istiod replica that it is \
                 connected to.",
                "Its labels were changed by hand, so other Sidecars or EnvoyFilters select it: restore \
                 them.",
            ],
        },
        fleet_advice: "Check whether they share an istiod replica, which has then fallen behind.",
    },
};
