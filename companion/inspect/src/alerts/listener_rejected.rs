//! The alert on a listener that Envoy refused.

use xdscope_core::checks::listener_rejected;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::LISTENER_REJECTED;

use super::alert::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static ALERTS: &[&Alert] = &[&ALERT];

pub static ALERT: Alert = Alert {
    check: &listener_rejected::CHECK,
    signal: Signal::AboveZero(&LISTENER_REJECTED),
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
