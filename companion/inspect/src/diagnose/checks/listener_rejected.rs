//! Listeners that Envoy refused.

use std::collections::HashSet;

use xdscope_core::checks::listener_rejected;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::LISTENER_REJECTED;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::alerts::{Alert, Fleet, Notice, Runbook, Signal, Subject};
use crate::judge::{Facts, rejections};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &listener_rejected::CHECK,
    heading: Heading::Config,
    title: "no listener is refused",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the dump holds a listener's error",
        warns_when: "",
        subjects: "listeners",
    },
    judge,
    healthy: "the dump shows no error",
    next: |proxy| match hints::is_istio(proxy) {
        true => "istioctl analyze --all-namespaces; kubectl get envoyfilters -A".to_owned(),
        false => hints::admin(proxy, "config_dump?resource=dynamic_listeners&mask=error_state"),
    },
    alerts: &[&ALERT],
};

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

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let active: HashSet<&str> =
        proxy.snapshot.listeners.iter().flatten().map(|listener| &*listener.name).collect();
    for (name, reason) in rejections::listeners(proxy, &facts.index).unwrap_or_default() {
        let shown = if name.is_empty() { "a listener" } else { name };
        let serving = if active.contains(shown) { " (its older version still serves)" } else { "" };
        answer.add(Verdict::Fail, name, format!("{shown}{serving}: {reason}"));
    }
}
