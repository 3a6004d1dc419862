//! Wasm extensions that could not be loaded and fail closed. Envoy accepts what the agent sends in
//! their place, so nothing counts as rejected.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::{Facts, extensions};
use crate::proxy::index::{Filter, ResourceKind};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("extension_refusing", needs: [], searches: [Listeners]),
    heading: Heading::Config,
    title: "no extension has failed closed",
    fault: "an extension that could not be loaded refuses all traffic",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the agent replaced a Wasm extension with a filter that refuses everything",
        warns_when: "",
        subjects: "extensions",
    },
    judge,
    healthy: "none has",
    next: |proxy| hints::log(proxy, "wasm"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    for extension in facts.proxy.index().active(ResourceKind::Extension) {
        let (name, filter) = (extension.name, Filter::new(extension.body));
        if filter.is("RBAC") && extensions::is_refusing_stand_in(name, &filter.settings) {
            let owner = extensions::owner(name).unwrap_or_else(|| name.to_owned());
            answer.add(Verdict::Fail, name, format!("{owner}: {}", extensions::EFFECT));
        }
    }
}
