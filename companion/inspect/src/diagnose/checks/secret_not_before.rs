//! Certificates that are not valid yet.

use xdscope_core::checks::secret_not_before;
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::Life;

pub static CHECK: Check = Check {
    core: &secret_not_before::CHECK,
    heading: Heading::Certificates,
    title: "certificates have become valid",
    fault: "a certificate is not valid yet",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a certificate, or the root in use, starts in the future",
        warns_when: "it starts under 5 minutes after the latest time in files of unknown age",
        subjects: "secrets",
    },
    judge,
    healthy: "all have",
    next: |_| "compare the clock of the CA with that of the proxy's node".to_owned(),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let Some(lives) = &facts.secrets.lives else { return };
    if facts.proxy.as_of().is_none() && !lives.is_empty() {
        return answer.unseen("when this was saved", "give --at".to_owned());
    }
    for Life { secret, start, .. } in lives {
        let Some(start) = start else { continue };
        if is_workload_secret(secret) || is_mesh_trust_bundle(secret) {
            answer.blame = Blame::ControlPlane;
        }
        answer.add(start.verdict, secret, format!("{secret} {start}"));
    }
    if answer.findings.is_empty() {
        answer.pass(CHECK.healthy);
    }
}
