//! Listeners that Envoy refused.

use std::collections::HashSet;

use xdscope_core::checks::listener_rejected;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::{Facts, rejections};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &listener_rejected::CHECK,
    heading: Heading::Config,
    title: "no listener is refused",
    fault: "Envoy refused a listener",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the dump holds a listener's error",
        warns_when: "",
        subjects: "listeners",
    },
    judge,
    healthy: "the dump shows no error",
    next: |proxy| match proxy.is_istio() {
        true => "istioctl analyze --all-namespaces; kubectl get envoyfilters -A".to_owned(),
        false => hints::admin(proxy, "config_dump?resource=dynamic_listeners&mask=error_state"),
    },
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let active: HashSet<&str> = proxy.listeners().map(|listener| &*listener.name).collect();
    for (name, reason) in rejections::listeners(proxy).unwrap_or_default() {
        let shown = if name.is_empty() { "a listener" } else { name };
        let serving = if active.contains(shown) { " (its older version still serves)" } else { "" };
        answer.add(Verdict::Fail, name, format!("{shown}{serving}: {reason}"));
    }
}
