//! The alert on a cluster that has lost its endpoints.

use xdscope_core::checks::cluster_lost_endpoints;
use xdscope_core::metrics::catalog::CLUSTER_LOST_ENDPOINTS;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &cluster_lost_endpoints::CHECK,
    signal: Signal::AboveZero(&CLUSTER_LOST_ENDPOINTS),
    notice: Notice {
        name: "EndpointsLost",
        subject: Subject::Service,
        summary: "has no healthy endpoint left in <cluster_name>",
        fleet_summary: "have no healthy endpoint left in a cluster of <service>",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "The cluster had healthy endpoints and has none. A service that is scaled \
                to zero on purpose looks the same.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "istioctl proxy-config endpoints NAME.NS --cluster 'CLUSTER'",
                "kubectl get endpointslices -n SERVICE_NS -l kubernetes.io/service-name=SERVICE",
            ],
            fixes: &[
                "No pod is ready: mend or scale up the workload.",
                "Only a subset is empty: its labels match no pod any more.",
                "Endpoints are listed as unhealthy: outlier detection has ejected them all. Look \
                 at their errors.",
                "If it is meant, silence the alert by its `service` label.",
            ],
        },
        fleet_advice: "This covers all the ports and subsets of the service.",
    },
};
