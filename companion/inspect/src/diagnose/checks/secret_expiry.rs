//! Certificates that have expired, or soon will.

use xdscope_core::checks::secret_expiry;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::Life;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &secret_expiry::CHECK,
    heading: Heading::Certificates,
    title: "certificates are valid",
    fault: "a certificate is past or near its end",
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
    let Some(lives) = &facts.secrets.lives else { return };
    for Life { secret, is_workload, expiry, .. } in lives {
        let Some(expiry) = expiry else {
            answer.add(
                Verdict::Unknown,
                secret,
                format!("{secret}: the dump does not show its dates"),
            );
            continue;
        };
        if expiry.verdict == Verdict::Fail && (*is_workload || secret == "ROOTCA") {
            answer.blame = Blame::ControlPlane;
        }
        let advice = if expiry.verdict == Verdict::Unknown { "; give --at" } else { "" };
        answer.add(expiry.verdict, secret, format!("{secret} {expiry}{advice}"));
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(facts.proxy, "certs"));
    } else if lives.is_empty() {
        answer.pass(CHECK.healthy);
    }
}
