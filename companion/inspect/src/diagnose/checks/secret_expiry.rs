//! Certificates that have expired, or soon will.

use xdscope_core::checks::secret_expiry::{self, NOTICE_SECONDS};
use xdscope_core::checks::secrets::Expiry;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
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
