//! The alert on route tables that have shrunk.

use xdscope_core::checks::inventory;

use crate::alerts::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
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
