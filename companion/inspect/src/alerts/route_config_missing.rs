//! The alert on a listener that has no route table.

use xdscope_core::checks::route_config_missing;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::ROUTE_CONFIG_MISSING;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &route_config_missing::CHECK,
    signal: Signal::AboveZero(&ROUTE_CONFIG_MISSING),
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
