//! Whether the workload's own certificate is being renewed.

use xdscope_core::checks::secret_rotation_overdue;
use xdscope_core::checks::secrets::Expiry;
use xdscope_core::istio::is_workload_secret;
use xdscope_core::metrics::catalog::SECRET_ROTATION_OVERDUE;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::alerts::{Alert, Fleet, Notice, Runbook, Signal, Subject};
use crate::judge::Facts;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &secret_rotation_overdue::CHECK,
    heading: Heading::Certificates,
    title: "the workload's certificate is being renewed",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "the workload's is past `--rotation-overdue-ratio` of its life",
        warns_when: "",
        subjects: "secrets",
    },
    judge,
    healthy: "it holds no workload certificate",
    next: |proxy| hints::log(proxy, "certificate|sds|ca request"),
    alerts: &[&ALERT],
};

pub static ALERT: Alert = Alert {
    check: &secret_rotation_overdue::CHECK,
    signal: Signal::AboveZero(&SECRET_ROTATION_OVERDUE),
    notice: Notice {
        name: "RotationOverdue",
        // Proxies are not counted by secret, because under SPIRE each has a name of its own.
        subject: Subject::Proxy,
        summary: "should have renewed its certificate <secret> by now",
        fleet_summary: "should have renewed their certificates by now",
        fleet: Fleet::PagesOnceOutsideOutage,
        runbook: Runbook {
            meaning: "The workload's own certificate is past `rotation_overdue_ratio` of its \
                life; the agent renews at about half. Once it expires, mutual TLS fails while \
                the pod stays Ready.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "istioctl proxy-config secret NAME.NS",
                "kubectl logs NAME -n NS -c istio-proxy | grep -iE 'sds|csr'",
            ],
            fixes: &[
                "If `XdscopeCsrFailing` or `XdscopeChannelDown` also fires, mend that.",
                "Otherwise the agent has missed the renewal. Restart the pod.",
            ],
        },
        fleet_advice: "Restore the CA before the first expiry, which \
            `xdscope_secret_expiry_timestamp_seconds` gives. Proxies that became overdue during \
            an outage of a channel are left to the page for that outage.",
    },
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(expiries) = &facts.expiries else { return };
    for Expiry { secret, is_workload, expires, rotation_overdue } in expiries {
        let undated = expires.is_none() || proxy.as_of().is_none();
        if undated && is_workload_secret(secret) {
            answer.add(Verdict::Unknown, secret, format!("{secret}: its age was not seen"));
        } else if *rotation_overdue {
            let message =
                format!("{secret} is well past the point at which it is normally renewed");
            answer.add(Verdict::Fail, secret, message);
        } else if *is_workload {
            answer.add(Verdict::Pass, secret, format!("{secret} is not overdue"));
        }
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(proxy, "certs"));
    } else if answer.findings.is_empty() {
        answer.pass(CHECK.healthy);
    }
}
