//! The alert on a replica that runs other config than its siblings.

use xdscope_core::checks::fingerprints;
use xdscope_core::metrics::Label;

use crate::alerts::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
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
