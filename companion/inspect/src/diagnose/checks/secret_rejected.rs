//! Certificates that Envoy was sent and refused, as when the key does not match. The dump lists
//! such a secret as active.

use xdscope_core::checks::secret_rejected;
use xdscope_core::label_values::ConfigType;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::secrets::Uptake;
use crate::judge::{Facts, rejections};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: &secret_rejected::CHECK,
    heading: Heading::Certificates,
    title: "Envoy uses the certificates that it was sent",
    fault: "Envoy refused a certificate",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "`/certs` lacks a secret's certificate, or the dump, the log or xdscope's \
                     watcher shows that Envoy refused it",
        warns_when: "",
        subjects: "secrets",
    },
    judge,
    healthy: "none was refused",
    next: |proxy| {
        let log = hints::log(proxy, "Secret rejected");
        format!("check that the key belongs to the certificate; {log}")
    },
};

const SUSPECTS_SHOWN: usize = 5;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let logged = rejections::logged(ConfigType::Sds, proxy);
    let reason = match logged {
        Some(entry) => format!("the log says: {}", entry.text),
        None => "the usual cause is a key that does not match".to_owned(),
    };
    let mut unconfirmed = Vec::new();
    for (secret, uptake) in &facts.secrets.uptake {
        match uptake {
            Uptake::Refused(fallback) => answer.add(
                Verdict::Fail,
                secret,
                format!("{secret} was rejected, and {fallback}; {reason}"),
            ),
            Uptake::Unconfirmed => unconfirmed.push(secret),
            Uptake::Taken | Uptake::Awaited => {}
        }
    }
    if !answer.findings.is_empty() || CHECK.core.documents().all(|one| proxy.has_whole(one)) {
    } else if !unconfirmed.is_empty() {
        let which = listing::first(&unconfirmed, SUSPECTS_SHOWN);
        let missing = format!("/certs, which alone tells whether Envoy uses {which}");
        answer.unseen(&missing, hints::admin(proxy, "certs"));
    } else if facts.secrets.are_all_seen {
        answer.pass("nothing shows one refused");
    } else {
        answer.unseen("the dump's secrets", hints::admin(proxy, "config_dump"));
    }
}
