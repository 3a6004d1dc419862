//! The alert on a resource that is stuck warming.

use xdscope_core::checks::warming;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::WARMING_SECONDS;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &warming::CHECK,
    signal: Signal::WarmsTooLong(&WARMING_SECONDS),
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
