//! The alerts on routes and endpoints.

use xdscope_core::checks::{
    cluster_lost_endpoints, inventory, route_config_missing, route_missing_cluster,
};
use xdscope_core::metrics::{Label, catalog};

use super::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ROUTE_MISSING_CLUSTER: Alert = Alert {
    check: &route_missing_cluster::CHECK,
    signal: Signal::AboveZero(&catalog::ROUTE_MISSING_CLUSTER),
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

pub static ROUTE_CONFIG_MISSING: Alert = Alert {
    check: &route_config_missing::CHECK,
    signal: Signal::AboveZero(&catalog::ROUTE_CONFIG_MISSING),
    notice: Notice {
        name: "RouteConfigMissing",
        subject: Subject::Labels(&[Label::RouteConfig]),
        summary: "has no route table <route_config>, so its listener answers 404",
        fleet_summary: "have no route table <route_config>, so its listeners answer 404",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "An active listener names a route table that the proxy never accepted, so \
                every request to it gets 404. The pod is Ready all the same. Usually it started \
                while the table was being rejected, and older pods still run the last good one.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep -i rejected",
                "istioctl analyze -n NS",
            ],
            fixes: &[
                "Correct the resource that the log names. Look for a host that two \
                 VirtualServices or ServiceEntries both claim, or an EnvoyFilter that patches \
                 routes.",
                "Pause rollouts until then, because each new pod loses the table.",
            ],
        },
        fleet_advice: "Every new pod that needs this table lacks it. \
            `XdscopeLostRoutesFailingTraffic` pages once requests fail.",
    },
};

pub static ENDPOINTS_LOST: Alert = Alert {
    check: &cluster_lost_endpoints::CHECK,
    signal: Signal::AboveZero(&catalog::CLUSTER_LOST_ENDPOINTS),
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

pub static ROUTES_SHRUNK: Alert = Alert {
    check: &inventory::CHECK,
    signal: Signal::VirtualHostsShrunk,
    notice: Notice {
        name: "RoutesShrunk",
        subject: Subject::Proxy,
        summary: "has lost much of its route tables, and has {{ $value }} virtual hosts left",
        fleet_summary: "have lost much of their route tables",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "The proxy has less than `shrink_ratio` of the virtual hosts that it had \
                within `shrink_window`. The alert ends when that peak is forgotten, mended or \
                not.",
            commands: &[
                "istioctl proxy-config routes NAME.NS",
                "xdscope trace pod/NAME -n NS http://HOST:PORT/PATH",
                "kubectl get sidecars,gateways.networking.istio.io,virtualservices -A",
            ],
            fixes: &[
                "If a Sidecar, `exportTo` or `discoverySelectors` was narrowed on purpose, \
                 nothing is needed.",
                "Restore a Gateway or VirtualServices that were deleted.",
                "If the resources are there, istiod pushed from an incomplete view. Restart that \
                 istiod.",
            ],
        },
        fleet_advice: "Suspect istiod or a mesh-wide resource.",
    },
};
