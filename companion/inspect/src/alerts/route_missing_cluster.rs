//! The alert on a route to a cluster that the proxy does not have.

use xdscope_core::checks::route_missing_cluster;
use xdscope_core::metrics::catalog::ROUTE_MISSING_CLUSTER;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &route_missing_cluster::CHECK,
    signal: Signal::AboveZero(&ROUTE_MISSING_CLUSTER),
    notice: Notice {
        name: "RouteMissingCluster",
        subject: Subject::Service,
        summary: "routes from <route_config> to <cluster_name>, which it does not have",
        fleet_summary: "route to a cluster of <service> that they do not have",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "A route, weighted destination, mirror or TCP proxy names a cluster that \
                the proxy does not have. Requests that take it get 503; a mirror is only \
                skipped.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "xdscope trace pod/NAME -n NS http://HOST:PORT/PATH",
                "istioctl analyze -n NS",
            ],
            fixes: &[
                "Define the subset in a DestinationRule. Add subsets before the routes that use \
                 them, and remove them after.",
                "Correct the host or port in the VirtualService.",
                "Make the service visible to this proxy: `exportTo`, or the Sidecar's `egress` \
                 hosts.",
            ],
        },
        fleet_advice: "The VirtualService or DestinationRule is shared.",
    },
};
