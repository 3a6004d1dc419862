//! Certificates that have expired, or soon will.

use xdscope_core::checks::secret_expiry::{self, NOTICE_SECONDS};
use xdscope_core::checks::secrets::Expiry;
use xdscope_core::metrics::Label;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::alerts::{Alert, Fleet, Notice, Page, Runbook, Signal, Subject};
use crate::judge::Facts;
use crate::wording::hints;
use crate::wording::time::{span, time};
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &secret_expiry::CHECK,
    heading: Heading::Certificates,
    title: "certificates are valid",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a certificate has expired",
        warns_when: "a root or server certificate has under 14 days left",
        subjects: "secrets",
    },
    judge,
    healthy: "no secret holds a certificate",
    next: |proxy| hints::istioctl(proxy, "proxy-config secret", "certs"),
    alerts: &[&ALERT],
};

pub static ALERT: Alert = Alert {
    check: &secret_expiry::CHECK,
    signal: Signal::ExpiresSoon { imminent: &IMMINENT },
    notice: Notice {
        name: "CertificateExpiring",
        subject: Subject::Labels(&[Label::Secret]),
        summary: "holds <secret>, which has {{ $value | humanizeDuration }} left",
        fleet_summary: "hold <secret>, which expires soon",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "A root, intermediate or server certificate has less than `expiry_warning` \
                left; a negative time means that it has expired. For a bundle, this is the root \
                that the workload's chain ends in, else the one that lasts longest.",
            commands: &["xdscope diagnose pod/NAME -n NS", "istioctl proxy-config secret NAME.NS"],
            fixes: &[
                "`ROOTCA`: add the new root to the bundle, move the CA to it, and remove the old \
                 one once every workload has renewed.",
                "`workload-intermediate-ca`: renew the CA's own certificate, such as istiod's \
                 `cacerts`.",
                "`kubernetes://...`: renew that Secret, or mend its issuer.",
            ],
        },
        fleet_advice: "They share the secret, so one renewal mends them all.",
    },
};

pub static IMMINENT: Page = Page {
    name: "CertificateExpiryImminent",
    summary: "Certificate <secret> has {{ $value | humanizeDuration }} left, and is not being \
        renewed",
    advice: "The certificate has expired, or has less than `expiry_page` left and has not \
        changed for that long. Renew it now.",
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(expiries) = &facts.expiries else { return };
    for Expiry { secret, is_workload, expires, .. } in expiries {
        let Some(expires) = *expires else {
            answer.add(
                Verdict::Unknown,
                secret,
                format!("{secret}: the dump does not show its dates"),
            );
            continue;
        };
        let date = time(expires.saturating_mul(1_000));
        let (verdict, message) = match proxy.as_of().map(|now| expires.checked_sub(now / 1_000)) {
            None => {
                (Verdict::Unknown, format!("expires {date}; give --at to say when this was saved"))
            }
            Some(None) => (Verdict::Fail, format!("expired {date}")),
            Some(Some(left)) => {
                let is_near = !is_workload && left < NOTICE_SECONDS;
                let verdict = if is_near { Verdict::Warn } else { Verdict::Pass };
                (verdict, format!("expires {date}, in {}", span(left)))
            }
        };
        if verdict == Verdict::Fail && (*is_workload || *secret == "ROOTCA") {
            answer.blame = Blame::ControlPlane;
        }
        answer.add(verdict, secret, format!("{secret} {message}"));
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(proxy, "certs"));
    } else if expiries.is_empty() {
        answer.pass(CHECK.healthy);
    }
}
