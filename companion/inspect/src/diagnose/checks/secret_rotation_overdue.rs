//! Whether the workload's own certificate is being renewed.

use xdscope_core::checks::secret_rotation_overdue;
use xdscope_core::istio::is_workload_secret;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::Life;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &secret_rotation_overdue::CHECK,
    heading: Heading::Certificates,
    title: "the workload's certificate is being renewed",
    fault: "the workload's certificate is overdue for renewal",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "the workload's is past `--rotation-overdue-ratio` of its life",
        warns_when: "",
        subjects: "secrets",
    },
    judge,
    healthy: "it holds no workload certificate",
    next: |proxy| hints::log(proxy, "certificate|sds|ca request"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(lives) = &facts.secrets.lives else { return };
    for Life { secret, is_workload, expiry, is_overdue, .. } in lives {
        let undated = expiry.is_none_or(|expiry| expiry.verdict == Verdict::Unknown);
        if undated && is_workload_secret(secret) {
            answer.add(Verdict::Unknown, secret, format!("{secret}: its age was not seen"));
        } else if *is_overdue {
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
