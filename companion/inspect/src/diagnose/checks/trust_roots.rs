//! A workload certificate that the proxy's own roots do not vouch for. Its peers have the same
//! roots, so none of them accepts it.

use xdscope_core::checks::trust_roots;
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::{self, Trust, listed};
use crate::proxy::index::{Resource, ResourceKind};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: &trust_roots::CHECK,
    heading: Heading::Certificates,
    title: "the workload's chain ends in a trusted root",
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

/// A proxy has one identity, or a few under SPIRE. Each is tried against every root.
const MAX_IDENTITIES: usize = 16;
const BUNDLES_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let holding =
        |key| facts.index.active(ResourceKind::Secret).filter(move |s| s.body.get(key).exists());
    let mut identities: Vec<_> =
        holding("tls_certificate").filter(|s| is_workload_secret(s.name)).collect();
    let mut bundles: Vec<_> =
        holding("validation_context").filter(|s| is_mesh_trust_bundle(s.name)).collect();
    // Under other names, the roots may be meant for someone else's certificates.
    let mut verdict = Verdict::Fail;
    if identities.is_empty() && bundles.is_empty() {
        let has_id = |secret: &Resource<'_>| secrets::spiffe_id(secret.body).is_some();
        identities.extend(holding("tls_certificate").filter(has_id));
        bundles.extend(holding("validation_context"));
        verdict = Verdict::Warn;
    }
    let roots: Vec<_> = bundles.iter().map(|bundle| bundle.body).collect();
    let names: Vec<_> = bundles.iter().map(|bundle| bundle.name).collect();
    let names = listing::first(&names, BUNDLES_SHOWN);
    for Resource { name, body, .. } in
        identities.iter().take(MAX_IDENTITIES).filter(|_| !roots.is_empty())
    {
        match secrets::trust(*body, &roots) {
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
                answer.add(verdict, name, message);
            }
        }
    }
    if answer.findings.is_empty() {
        match listed::are_all_seen(&facts.proxy.snapshot) {
            true => answer.pass(CHECK.healthy),
            false => answer.unseen("the dump's secrets", hints::admin(facts.proxy, "config_dump")),
        }
    }
}
