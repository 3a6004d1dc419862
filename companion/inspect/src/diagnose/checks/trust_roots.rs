//! A workload certificate that the proxy's own roots do not vouch for. Its peers have the same
//! roots, so none of them accepts it.

use xdscope_core::checks::trust_roots;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::{Identities, Trust};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: &trust_roots::CHECK,
    heading: Heading::Certificates,
    title: "the workload's chain ends in a trusted root",
    fault: "the workload's chain ends in no trusted root",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "no root of the mesh's bundle has signed the workload's chain",
        warns_when: "no root of any bundle has signed a SPIFFE certificate, under another control plane's names",
        subjects: "secrets",
    },
    judge,
    healthy: "it does not hold both a workload certificate and roots",
    next: |proxy| hints::istioctl(proxy, "proxy-config secret", "certs"),
};

const BUNDLES_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let Identities { trust, bundles, distrust } = &facts.secrets.identities;
    let names = listing::first(bundles, BUNDLES_SHOWN);
    for (name, trust) in trust {
        match trust {
            Trust::Trusted => {
                answer.add(Verdict::Pass, name, format!("{name} is verified by {names}"))
            }
            Trust::Undecided => {
                let message = format!(
                    "{name}: the dump hides a certificate, or its signature is of a rare kind"
                );
                answer.add(Verdict::Unknown, name, message);
            }
            Trust::Untrusted { issuer, has_namesake } => {
                let lack = match has_namesake {
                    true => "has a root of that name, but with another key",
                    false => "does not hold it",
                };
                let message = format!(
                    "the chain of {name} is not trusted: it ends at the CA \"{issuer}\", and \
                     {names} {lack}, so mutual TLS fails"
                );
                answer.add(*distrust, name, message);
            }
        }
    }
    if answer.findings.is_empty() {
        match facts.secrets.are_all_seen {
            true => answer.pass(CHECK.healthy),
            false => answer.unseen("the dump's secrets", hints::admin(facts.proxy, "config_dump")),
        }
    }
}
